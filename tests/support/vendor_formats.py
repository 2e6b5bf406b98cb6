"""What each model vendor accepts and sends. A rule that a request breaks raises `Refused`."""

import json
import re

PORTABLE = {
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "description",
}


class Refused(Exception):
    def __init__(self, why, status=400):
        super().__init__(why)
        self.status = status


def need(condition, why, status=400):
    if not condition:
        raise Refused(why, status)


def only(body, *fields):
    need(not set(body) - set(fields), f"unknown fields {set(body) - set(fields)}")
    need(None not in body.values(), "a null field")


def check_schema(schema, keywords=PORTABLE):
    need(not set(schema) - keywords, f"unsupported keywords {set(schema) - keywords}")
    if schema["type"] == "object":
        need(schema.get("additionalProperties") is False, "additionalProperties must be false")
        need(set(schema["required"]) == set(schema["properties"]), "an optional property")
        for inner in schema["properties"].values():
            check_schema(inner, keywords)
    elif schema["type"] == "array":
        check_schema(schema["items"], keywords)


class OpenAi:
    version, variable = "v1", "authorization"

    def read(self, path, headers, body):
        """Return the model, the instructions, the user turn and the schema."""
        need(path == "/responses", "no such path", 404)
        fields = ("model", "instructions", "input", "max_output_tokens", "store", "reasoning")
        only(body, *fields, "text", "tools", "tool_choice", "max_tool_calls")
        need(body.get("store") is False, "the conversation would be stored")
        need(body["max_output_tokens"] >= 16, "max_output_tokens is below 16")
        if form := body.get("text", {}).get("format"):
            need(form["type"] == "json_schema" and form["strict"] and form["name"], "bad format")
            check_schema(form["schema"], PORTABLE | {"minItems", "maxItems"})
        return body["model"], body["instructions"], body["input"], form and form["schema"]

    def write(self, model, text, links=()):
        notes = [{"type": "url_citation", "url": url, "title": title} for url, title in links]
        aside = {"type": "output_text", "text": "Let me see."}
        part = {"type": "output_text", "text": text, "annotations": notes}
        output = [
            {"type": "reasoning", "summary": []},
            *([{"type": "web_search_call", "status": "completed"}] if links else []),
            {"type": "message", "phase": "commentary", "content": [aside]},
            {"type": "message", "phase": "final_answer", "content": [part]},
        ]
        usage = {"input_tokens": 100, "output_tokens": 20}
        return {
            "status": "completed",
            "error": None,
            "model": model,
            "output": output,
            "usage": usage,
        }

    def error(self, status, message):
        return {"error": {"message": message, "type": "invalid_request_error", "code": None}}

    def page(self, names, query, cursor="after"):
        start = names.index(query[cursor]) + 1 if cursor in query else 0
        shown = names[start : start + 2]
        data = [{"id": name} for name in shown]
        return {"data": data, "has_more": start + 2 < len(names), "last_id": shown[-1]}


class Anthropic(OpenAi):
    variable = "x-api-key"

    def read(self, path, headers, body):
        need(path == "/messages", "no such path", 404)
        need(headers.get("anthropic-version") == "2026-10-21", "anthropic-version is required")
        need("authorization" not in headers, "two kinds of key")
        only(body, "model", "max_tokens", "system", "messages", "output_config")
        need(body["max_tokens"] > 0 and body["system"].strip(), "an empty field")
        [turn] = body["messages"]
        need(turn["role"] == "user" and turn["content"].strip(), "the last turn is not the user's")
        if form := body.get("output_config", {}).get("format"):
            only(form, "type", "schema")
            check_schema(form["schema"])
        return body["model"], body["system"], turn["content"], form and form["schema"]

    def write(self, model, text, links=()):
        content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
        usage = {"input_tokens": 90, "cache_read_input_tokens": 10, "output_tokens": 20}
        usage["cache_creation_input_tokens"] = None
        return {"model": model, "content": content, "stop_reason": "end_turn", "usage": usage}

    def error(self, status, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def page(self, names, query):
        return super().page(names, query, "after_id")


class Gemini:
    version, variable = "v1beta", "x-goog-api-key"

    def read(self, path, headers, body):
        need(found := re.fullmatch(r"/models/([^/]+):generateContent", path), "no such path", 404)
        only(body, "systemInstruction", "contents", "generationConfig")
        config, [turn] = body["generationConfig"], body["contents"]
        fields = ("maxOutputTokens", "temperature", "responseMimeType", "responseJsonSchema")
        only(config, *fields, "thinkingConfig")
        need(config.get("thinkingConfig", {}).get("thinkingLevel", "LOW").isupper(), "bad level")
        need(turn["role"] == "user" and turn["parts"][0]["text"], "the last turn is not the user's")
        if schema := config.get("responseJsonSchema"):
            need(config.get("responseMimeType") == "application/json", "a schema needs JSON")
            check_schema(schema, PORTABLE | {"minItems", "maxItems"})
        instructions = body["systemInstruction"]["parts"][0]["text"]
        return found[1], instructions, turn["parts"][0]["text"], schema

    def write(self, model, text, links=()):
        parts = [{"text": "Hm.", "thought": True}, {"text": text}]
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 15, "thoughtsTokenCount": 5}
        return {"candidates": [candidate], "modelVersion": model, "usageMetadata": usage}

    def error(self, status, message):
        return {"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}

    def page(self, names, query):
        start = int(query.get("pageToken", 0))
        models = [
            {"name": f"models/{name}", "supportedGenerationMethods": ["generateContent"]}
            for name in names[start : start + 2]
        ]
        models.append({"name": "models/embedder", "supportedGenerationMethods": ["embedContent"]})
        more = {"nextPageToken": str(start + 2)} if start + 2 < len(names) else {}
        return {"models": models, **more}


class Local(OpenAi):
    def read(self, path, headers, body):
        need(path == "/chat/completions", "no such path", 404)
        fields = ("model", "messages", "max_tokens", "temperature", "reasoning_effort")
        only(body, *fields, "response_format")
        system, user = body["messages"]
        need((system["role"], user["role"]) == ("system", "user"), "unexpected roles")
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return body["model"], system["content"], user["content"], schema

    def write(self, model, text, links=()):
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 20}
        return {"model": model, "choices": [choice], "usage": usage}

    def error(self, status, message):
        return {"error": {"code": status, "message": message, "type": "invalid_request_error"}}


FORMATS = {"openai": OpenAi(), "anthropic": Anthropic(), "gemini": Gemini(), "local": Local()}


def as_text(reply):
    return reply if isinstance(reply, str) else json.dumps(reply)

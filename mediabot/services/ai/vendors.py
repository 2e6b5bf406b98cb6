"""Each vendor's wire format. Nothing here waits or remembers.

An unset field is left out, never sent as null. An unknown stop reason is an unusable reply.
"""

import abc
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from mediabot.services.ai.wire import (
    Failure,
    by_status,
    code_at,
    count_at,
    dig,
    encode,
    list_at,
    parse,
    seconds_in,
    text_at,
)

Json = dict[str, object]

ANTHROPIC_VERSION = "2026-10-21"
WEB_SEARCHES_MAX = 2

_OPENAI_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|usage_limit_exceeded"
)
_ANTHROPIC_QUOTA = re.compile(r"credit balance is too low|API usage limits")


class Prompt(NamedTuple):
    instructions: str
    # Sent as JSON in the user turn, to keep users' words apart from the instructions.
    document: Mapping[str, object]
    max_tokens: int  # Hidden thinking included.
    schema: Json | None = None  # Limited to the keywords that all three hosted vendors accept.
    local_schema: Json | None = None  # Adds limits that a small local model needs.
    temperature: float | None = None  # Sent only to a Chat Completions server.
    web_search: bool = False  # OpenAI only.


class Reply(NamedTuple):
    text: str
    model: str  # As the vendor names it, if it does.
    input_tokens: int
    output_tokens: int
    fault: str = ""  # Why the reply cannot be used. Its tokens are still counted.
    links: Sequence[tuple[str, str]] = ()  # The URL and title of each citation.


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value not in (None, "", {})}


def _joined(parts: Sequence[object], kind: str) -> str:
    return "".join(text_at(part, "text") for part in parts if dig(part, "type") == kind)


def _stop_fault(reason: str, *complete: str) -> str:
    return "" if reason in complete else reason or "no_stop_reason"


class Vendor(abc.ABC):
    models_path = "/models"
    _next_page = "after"

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    @abc.abstractmethod
    def request(self, prompt: Prompt, model: str, effort: str) -> tuple[str, Json]:
        """Return the path after the base URL, and the body."""

    @abc.abstractmethod
    def reply(self, body: object) -> Reply: ...

    def failure(self, status: int, body: object) -> Failure:
        code, kind = code_at(body, "error", "code"), code_at(body, "error", "type")
        if _OPENAI_QUOTA.search(f"{code} {kind}"):
            return Failure("quota", code or kind, status)
        if code == "model_not_found":
            return Failure("model", code, status)
        return by_status(status, code or kind)

    def models(self, body: object) -> tuple[list[str], dict[str, str]]:
        """Return the names on one page of the list, and the query for the next page, if any."""
        names = [code_at(item, "id") for item in list_at(body, "data")]
        more = dig(body, "has_more") is True and text_at(body, "last_id")
        return names, {self._next_page: more} if more else {}


class OpenAi(Vendor):
    def request(self, prompt: Prompt, model: str, effort: str) -> tuple[str, Json]:
        form = {"type": "json_schema", "name": "reply", "strict": True, "schema": prompt.schema}
        body = _given(
            model=model,
            instructions=prompt.instructions,
            input=encode(prompt.document),
            max_output_tokens=prompt.max_tokens,
            store=False,
            reasoning=_given(effort=effort),
            text=prompt.schema and {"format": form},
        )
        if prompt.web_search:  # With no location at all, it would assume the United States.
            tool = {"type": "web_search", "user_location": {"type": "approximate"}}
            body |= {"tools": [tool], "tool_choice": "required", "max_tool_calls": WEB_SEARCHES_MAX}
        return "/responses", body

    def reply(self, body: object) -> Reply:
        status, code = code_at(body, "status"), code_at(body, "error", "code")
        if status == "failed" and code in {"server_error", "rate_limit_exceeded"}:
            raise Failure("service" if code == "server_error" else "rate", code, 200)
        parts = [
            part
            for item in list_at(body, "output")
            if dig(item, "type") == "message" and dig(item, "phase") != "commentary"
            for part in list_at(item, "content")
        ]
        searches = [
            dig(item, "status")
            for item in list_at(body, "output")
            if dig(item, "type") == "web_search_call"
        ]
        links = [
            (text_at(note, "url"), text_at(note, "title"))
            for part in parts
            for note in list_at(part, "annotations")
            if dig(note, "type") == "url_citation" and "completed" in searches
        ]
        refused = any(dig(part, "type") == "refusal" for part in parts)
        stop = code_at(body, "incomplete_details", "reason") or code or status
        return Reply(
            _joined(parts, "output_text"),
            code_at(body, "model"),
            count_at(body, "usage", "input_tokens"),
            count_at(body, "usage", "output_tokens"),
            "refusal" if refused else _stop_fault(stop, "completed"),
            links,
        )


class Anthropic(Vendor):
    models_path = "/models?limit=1000"
    _next_page = "after_id"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": ANTHROPIC_VERSION}

    def request(self, prompt: Prompt, model: str, effort: str) -> tuple[str, Json]:
        form = prompt.schema and {"type": "json_schema", "schema": prompt.schema}
        return "/messages", _given(
            model=model,
            max_tokens=prompt.max_tokens,
            system=prompt.instructions,
            messages=[{"role": "user", "content": encode(prompt.document)}],
            output_config=_given(format=form, effort=effort),
        )

    def reply(self, body: object) -> Reply:
        read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return Reply(
            _joined(list_at(body, "content"), "text"),
            code_at(body, "model"),
            sum(count_at(body, "usage", name) for name in read),
            count_at(body, "usage", "output_tokens"),
            _stop_fault(code_at(body, "stop_reason"), "end_turn", "stop_sequence"),
        )

    def failure(self, status: int, body: object) -> Failure:
        code = code_at(body, "error", "details", "error_code") or code_at(body, "error", "type")
        spent = status == 400 and _ANTHROPIC_QUOTA.search(text_at(body, "error", "message"))
        if spent or code.endswith("spend_limit_reached"):
            return Failure("quota", code, status)
        if code == "organization_on_hold":
            return Failure("access", code, status)
        return by_status(status, code)


class Gemini(Vendor):
    models_path = "/models?pageSize=1000"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def request(self, prompt: Prompt, model: str, effort: str) -> tuple[str, Json]:
        path = f"/models/{quote(model.removeprefix('models/'), '')}:generateContent"
        return path, {
            "systemInstruction": {"parts": [{"text": prompt.instructions}]},
            "contents": [{"role": "user", "parts": [{"text": encode(prompt.document)}]}],
            "generationConfig": _given(
                maxOutputTokens=prompt.max_tokens,
                responseMimeType=prompt.schema and "application/json",
                responseJsonSchema=prompt.schema,
                thinkingConfig=_given(thinkingLevel=effort.upper()),
            ),
        }

    def reply(self, body: object) -> Reply:
        candidate, usage = dig(body, "candidates", 0), dig(body, "usageMetadata")
        parts = list_at(candidate, "content", "parts")
        stop = code_at(candidate, "finishReason") or code_at(body, "promptFeedback", "blockReason")
        return Reply(
            "".join(text_at(part, "text") for part in parts if not dig(part, "thought")),
            code_at(body, "modelVersion"),
            count_at(usage, "promptTokenCount"),
            count_at(usage, "candidatesTokenCount") + count_at(usage, "thoughtsTokenCount"),
            _stop_fault(stop, "STOP"),
        )

    def failure(self, status: int, body: object) -> Failure:
        error = dig(body, "error") or dig(body, 0, "error")
        details, code = list_at(error, "details"), code_at(error, "status")
        quotas = [text_at(each, "quotaId") for d in details for each in list_at(d, "violations")]
        # A daily quota's error has the same message and delay as a per-minute one.
        if any("PerDay" in name for name in quotas):
            return Failure("quota", code, status)
        if any(dig(detail, "reason") == "API_KEY_INVALID" for detail in details):
            return Failure("access", "API_KEY_INVALID", status)
        if code == "FAILED_PRECONDITION":
            return Failure("access", code, status)
        failure = by_status(status, code)
        delays = (text_at(detail, "retryDelay").removesuffix("s") for detail in details)
        failure.delay = max(map(seconds_in, delays), default=0.0)
        return failure

    def models(self, body: object) -> tuple[list[str], dict[str, str]]:
        names = [
            code_at(item, "name").removeprefix("models/")
            for item in list_at(body, "models")
            if "generateContent" in list_at(item, "supportedGenerationMethods")
        ]
        more = text_at(body, "nextPageToken")
        return names, {"pageToken": more} if more else {}


class Local(Vendor):
    """Chat Completions: the one endpoint on which llama.cpp and Ollama both enforce a schema."""

    def request(self, prompt: Prompt, model: str, effort: str) -> tuple[str, Json]:
        schema = prompt.local_schema or prompt.schema
        form = {"name": "reply", "strict": True, "schema": schema}
        return "/chat/completions", _given(
            model=model,
            messages=[
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": encode(prompt.document)},
            ],
            max_tokens=prompt.max_tokens,  # Ollama does not read the newer name.
            temperature=prompt.temperature,
            reasoning_effort=effort,
            response_format=schema and {"type": "json_schema", "json_schema": form},
        )

    def reply(self, body: object) -> Reply:
        choice = dig(body, "choices", 0)
        # OpenRouter has sent its 200 by the time that a model fails.
        if status := count_at(body, "error", "code") or count_at(choice, "error", "code"):
            failure = self.failure(status, body if dig(body, "error") else choice)
            raise Failure(failure.reason, str(status), 200)
        text, refused = text_at(choice, "message", "content"), dig(choice, "message", "refusal")
        return Reply(
            _without_reasoning(text),
            code_at(body, "model"),
            count_at(body, "usage", "prompt_tokens"),
            count_at(body, "usage", "completion_tokens"),
            "refusal" if refused else _stop_fault(code_at(choice, "finish_reason"), "stop"),
        )

    def failure(self, status: int, body: object) -> Failure:
        # OpenRouter's 403 gives metadata when it is about one input, and not about the key.
        if status == 403 and dig(body, "error", "metadata"):
            return Failure("request", "flagged", status)
        return super().failure(status, body)


def _without_reasoning(text: str) -> str:
    """Remove a model's `<think>` block. The opening tag is absent if the chat template wrote it."""
    if text.lstrip().startswith("{") and parse(text) is not None:
        return text
    _, closing, answer = text.partition("</think>")
    return answer if closing or text.lstrip().startswith("<think>") else text


VENDORS = {"openai": OpenAi(), "anthropic": Anthropic(), "gemini": Gemini(), "local": Local()}

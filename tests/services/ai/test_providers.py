"""Every documented failure of every vendor, over real HTTP; retries and rests on the fake clock."""

import pytest

from mediabot import built_in
from mediabot.features.council.search import Search, Tavily
from mediabot.runtime.errors import Unavailable
from mediabot.services.ai.providers import Provider, as_text
from mediabot.services.ai.vendors import VENDORS, Prompt
from mediabot.services.ai.wire import Failure
from mediabot.testing.fakes import fake_world
from tests.support.outside import free_port
from tests.support.vendors import HANG, MODELS, Raw, Vendors

PROMPT = Prompt("Be brief.", {"question": "hi"}, 100)
ALL = ("openai", "anthropic", "gemini", "local")


def openai(status, code=None, kind="error"):
    return "openai", Raw(status, {"error": {"message": "secret words", "type": kind, "code": code}})


def anthropic(status, kind, message="secret words", code=None):
    error = {"type": kind, "message": message, "details": code and {"error_code": code}}
    return "anthropic", Raw(status, {"type": "error", "error": error})


def gemini(status, name, *details):
    return "gemini", Raw(status, {"error": {"code": status, "status": name, "details": details}})


def tavily(status):
    return "tavily", Raw(status, {"detail": {"error": "secret words"}})


def done(name, **body):
    return name, Raw(200, body)


def said(**part):
    return [{"type": "message", "content": [part]}]


def chat(reason, **message):
    return done("local", choices=[{"finish_reason": reason, "message": message}])


def quota(name):
    return {"violations": [{"quotaId": name}]}


TEXT = [{"type": "text", "text": "Cut sh"}]
ANTHROPIC_STOPS = "max_tokens model_context_window_exceeded schema_enforcement_failed pause_turn"
GEMINI_STOPS = "MAX_TOKENS CONTINUATION SAFETY RECITATION PUP_LIMITED_DISABLED OTHER NEW"
ROWS = {
    "quota": [
        openai(429, kind="insufficient_quota"),
        openai(429, "insufficient_quota"),
        openai(429, "credit_balance_exhausted"),
        openai(429, "project_spend_limit_exceeded"),
        openai(429, "organization_usage_limit_exceeded"),
        anthropic(402, "billing_error"),
        anthropic(429, "rate_limit_error", code="tier_spend_limit_reached"),
        anthropic(400, "invalid_request_error", "Your credit balance is too low"),
        anthropic(400, "invalid_request_error", "You have reached your API usage limits"),
        gemini(402, "RESOURCE_EXHAUSTED"),
        gemini(429, "RESOURCE_EXHAUSTED", quota("RequestsPerDayPerModel"), {"retryDelay": "1s"}),
        *map(tavily, [432, 433]),
    ],
    "rate": [
        openai(429, "rate_limit_exceeded"),
        openai(429, "slow_down"),
        done("openai", status="failed", error={"code": "rate_limit_exceeded"}),
        anthropic(429, "rate_limit_error", code="ramp_limit_exceeded"),
        gemini(429, "RESOURCE_EXHAUSTED", quota("RequestsPerMinutePerModel")),
        tavily(429),
    ],
    "access": [
        *map(openai, [401, 403]),
        anthropic(401, "authentication_error"),
        anthropic(403, "permission_error"),
        anthropic(400, "invalid_request_error", code="organization_on_hold"),
        gemini(400, "INVALID_ARGUMENT", {"reason": "API_KEY_INVALID"}),
        ("gemini", Raw(400, [{"error": {"status": "FAILED_PRECONDITION"}}])),
        gemini(403, "PERMISSION_DENIED"),
        gemini(401, "UNAUTHENTICATED"),
        ("local", Raw(401, {"error": {"code": 401}})),
        ("local", Raw(403, {"error": {"code": 403}})),
        *map(tavily, [401, 403]),
    ],
    "model": [
        openai(404, "model_not_found"),
        openai(400, "model_not_found"),
        anthropic(404, "not_found_error"),
        gemini(404, "NOT_FOUND"),
        ("local", Raw(404)),
    ],
    "request": [
        openai(400, "context_length_exceeded"),
        openai(400, "unsupported_parameter"),
        openai(422),
        ("local", Raw(403, {"error": {"code": 403, "metadata": {"reasons": ["violence"]}}})),
        anthropic(400, "invalid_request_error"),
        anthropic(413, "request_too_large"),
        gemini(400, "INVALID_ARGUMENT"),
        ("local", Raw(400, {"error": {"code": 400, "type": "exceed_context_size_error"}})),
        ("openai", Raw(302, headers={"Location": "/elsewhere"})),
        tavily(400),
        ("tavily", Raw(422, {"detail": [{}]})),
    ],
    "service": [
        *map(openai, [408, 409, 500]),
        openai(503, "server_is_overloaded"),
        done("openai", status="failed", error={"code": "server_error"}),
        *(anthropic(status, "api_error") for status in (408, 409, 500, 504, 529)),
        *(gemini(status, "UNAVAILABLE") for status in (408, 500, 502, 503, 504, 529)),
        ("local", Raw(503, "<html>Loading</html>")),
        done("local", error={"code": 502, "message": "secret words"}),
        done("local", choices=[{"finish_reason": "error", "error": {"code": 502}}]),
        *map(tavily, [500, 434]),
    ],
    "unusable": [
        *((name, Raw(200, "<html>A proxy</html>")) for name in (*ALL, "tavily")),
        *(done(name) for name in ALL),
        done("openai", status="completed", output=[], output_text="Only an SDK makes this."),
        done("openai", status="completed", output=said(type="refusal", refusal="No.")),
        *(
            done("openai", status=status, output=said(type="output_text", text="Cut sh"))
            for status in ("incomplete", "failed", "cancelled", "queued", "in_progress")
        ),
        *(
            done("anthropic", stop_reason=reason, content=TEXT)
            for reason in (*ANTHROPIC_STOPS.split(), "tool_use", "refusal")
        ),
        done("anthropic", stop_reason="end_turn", content=[{"type": "thinking"}]),
        done("gemini", promptFeedback={"blockReason": "SAFETY"}),
        done("gemini", candidates=[{"finishReason": "STOP"}]),
        *(
            done("gemini", candidates=[{"finishReason": reason, "content": {"parts": TEXT}}])
            for reason in GEMINI_STOPS.split()
        ),
        *(chat(reason, content="Cut sh") for reason in ("length", "content_filter", "tool_calls")),
        chat("stop", content=None),
        chat("stop", content="No.", refusal="No."),
        chat("stop", content="<think>Hm.</think> "),
        done("local", choices={"0": 1}, usage=[]),
    ],
}


def provider_of(world, vendors, name, records, lines=""):
    config = built_in.parse_config(vendors.settings(name, **{name: lines}), "test.conf", {})
    return (
        Tavily(world, config) if name == "tavily" else Provider(name, config, world, records.append)
    )


@pytest.fixture(autouse=True)
def _retry_at_once(monkeypatch):
    monkeypatch.setattr("mediabot.services.ai.providers.RETRY_PAUSE_SECONDS", 0.001)


@pytest.mark.parametrize("reason", ROWS)
def test_failures_are_told_apart_over_real_http(real, reason):
    reactor, world = real
    with Vendors().serve() as vendors:
        for name, raw in ROWS[reason]:
            vendors.calls, vendors.script[name], records = [], [raw, raw, "Too late."], []
            service = provider_of(world, vendors, name, records)
            if name == "tavily":
                flow = service.search(Search("owls", "en"))
            else:
                flow = service.ask("plan", PROMPT, 10, as_text)
            with pytest.raises(Failure) as caught:
                reactor.run(flow)
            calls = 2 if reason in {"service", "rate"} and name != "tavily" else 1
            assert (caught.value.reason, len(vendors.calls)) == (reason, calls), (name, raw)
            for record in records:
                assert (record.outcome, record.status, record.retries) == (
                    reason,
                    raw.status,
                    calls - 1,
                )
            assert "secret" not in f"{caught.value} {[vars(each) for each in records]}"
    assert not vendors.refused


@pytest.mark.parametrize("reasoning", ["<think>Hm.</think>", "Hm, {owls}.</think>", ""])
def test_reasoning_is_stripped_with_or_without_its_opening_tag(reasoning):
    answer = '{"answer": "Models write </think>."}'
    choice = {"finish_reason": "stop", "message": {"content": reasoning + answer}}
    assert VENDORS["local"].reply({"choices": [choice]}).text == answer


@pytest.mark.parametrize("name", ALL)
def test_only_a_local_server_is_sent_a_temperature(name):
    _, body = VENDORS[name].request(PROMPT._replace(temperature=0.7), "model", "")
    assert ("temperature" in str(body)) == (name == "local")


def test_transport_and_tls_are_told_apart(real, certificates):
    reactor, world = real
    with Vendors().serve(certificates) as vendors:
        for url, expected in [
            (vendors.url, ("tls", 0)),
            (f"http://127.0.0.1:{free_port()}", ("transport", 1)),
        ]:
            vendors.url, records = url, []
            with pytest.raises(Failure):
                reactor.run(
                    provider_of(world, vendors, "openai", records).ask("", PROMPT, 10, as_text)
                )
            assert (records[0].outcome, records[0].retries) == expected


@pytest.mark.parametrize("name", ALL)
def test_every_page_of_models_is_listed(real, name):
    reactor, world = real
    with Vendors().serve() as vendors:
        assert reactor.run(provider_of(world, vendors, name, []).list_models(10)) == MODELS


class Bench:
    def __init__(self, vendors, lines=""):
        self.world, self.records, self.vendors = fake_world(), [], vendors
        self.world.http.answer = vendors.answer
        self.provider = provider_of(self.world, vendors, "gemini", self.records, lines)

    def step(self, *outcomes):
        """Return the record of one step with a deadline of 20 s."""
        self.vendors.script["gemini"] = list(outcomes)
        try:
            self.world.loop.finish(self.provider.ask("plan", PROMPT, 20, as_text), 20.01)
        except Failure:
            assert self.records[-1].outcome != "usable"
        return self.records[-1]


@pytest.mark.parametrize(
    ("first", "outcome", "ms"),
    [
        (Raw(429, headers={"Retry-After": "2.5"}), "usable", 2500),
        (Raw(429, headers={"Retry-After": "9", "retry-after-ms": "1500"}), "usable", 1500),
        (Raw(503, headers={"Retry-After": "Fri, 01 Jan 2027 00:00:04 GMT"}), "usable", 4000),
        (gemini(429, "RESOURCE_EXHAUSTED", {"retryDelay": "3s"})[1], "usable", 3000),
        (Raw(429, headers={"Retry-After": "inf"}), "usable", 1),
        (Raw(400, headers={"x-should-retry": "true"}), "usable", 1),
        (Unavailable("transport"), "usable", 1),
        (Raw(429, headers={"Retry-After": "30"}), "rate", 0),
        (Raw(500, headers={"x-should-retry": "false"}), "service", 0),
        (HANG, "transport", 20_000),
    ],
)
def test_a_retry_waits_as_told_but_never_past_the_deadline(vendors, first, outcome, ms):
    record = Bench(vendors).step(first)
    assert (record.outcome, record.ms) == (outcome, ms)


@pytest.mark.parametrize("first", [Raw(503), Raw(404), Raw(429), Raw(200, {}), HANG])
def test_the_fallback_model_takes_the_second_call_and_there_is_no_third(vendors, first):
    bench = Bench(vendors, "MODEL=main\nFALLBACK_MODEL=spare\nEFFORT=high")
    record = bench.step(first)
    assert (record.outcome, record.model, record.model_fallback) == ("usable", "spare", True)
    assert bench.step(first, Raw(503)).outcome == "service"
    assert [call.model for call in vendors.calls] == ["main", "spare"] * 2
    assert "thinkingConfig" not in vendors.calls[1].body["generationConfig"]


@pytest.mark.parametrize(
    ("outcome", "steps", "cause"),
    [(Raw(402), 1, "quota"), (Raw(404), 3, "model"), (Raw(400), 5, "")],
)
def test_a_provider_rests_when_out_of_credit_or_failing_and_then_returns(
    vendors, outcome, steps, cause
):
    bench = Bench(vendors)
    for _ in range(steps):
        assert not bench.provider.health.resting
        bench.step(outcome)
    assert bench.provider.health.resting == cause
    bench.world.loop.advance(900)
    assert not bench.provider.health.resting

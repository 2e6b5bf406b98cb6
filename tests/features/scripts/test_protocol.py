import json
import random

import pytest

from mediabot.features.scripts.actions import Action, Invalid, Scene
from mediabot.features.scripts.protocol import ScriptFailed, encode_request, read_response
from mediabot.irc.isupport import ISupport
from mediabot.runtime.errors import Unavailable
from tests.support.scripts import reply

SCENE = Scene("#l[a]b", ISupport(), "Bot[1]!bot@bot.example")


def actions(*listed):
    return read_response(json.dumps({"actions": listed}).encode(), SCENE)


def test_a_request_is_compact_and_unescaped_and_bounded():
    assert encode_request("join", {"nick": "é/😀"}).decode() == (
        '{"protocol":"mediabot-script-v1","event":"join","data":{"nick":"é/😀"}}'
    )
    with pytest.raises(Unavailable, match="over 4194304 bytes"):
        encode_request("join", {"nick": "x" * (4 << 20)})


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        ' \r\n{"ok":"1","errors":[],"actions":null,"other":1}\n',
        '{"ok":1,"errors":null,"protocol":" mediabot-script-v1 "}',
    ],
)
def test_responses_with_no_action(text):
    assert read_response(text.encode(), SCENE) == []


@pytest.mark.parametrize(
    ("stdout", "cause"),
    [
        (b"", "printed nothing"),
        (b"debug\n{}", "not one JSON object"),
        (b"{}{}", "not one JSON object"),
        (b'{"x":NaN}', "NaN"),
        (b'{"x":"\xe9"}', "not UTF-8"),
        pytest.param(b"[" * 60000, "nested too deeply|not one JSON", id="deep"),
        pytest.param(b'{"x":' + b"9" * 60000 + b"}", "not one JSON object", id="digits"),
        (b"[]", "not an object"),
        (b'{"protocol":"v2"}', "protocol must"),
        (b'{"protocol":null}', "protocol must"),
        *((b'{"ok":%s}' % value, "ok must") for value in (b'"true"', b"null", b"2", b"[]")),
        (b'{"errors":"oops"}', "errors must"),
        *(
            (b'{"actions":%s}' % value, "actions must")
            for value in (b"0", b'"0"', b'""', b"false", b"{}")
        ),
    ],
)
def test_broken_envelopes(stdout, cause):
    with pytest.raises(Invalid, match=cause):
        read_response(stdout, SCENE)


@pytest.mark.parametrize(
    ("response", "errors"),
    [
        ({"ok": False, "actions": [reply()]}, []),
        ({"ok": "0", "errors": "oops"}, ["oops"]),
        ({"ok": True, "errors": ["a", {"b": 1}, 3]}, ["a", "3"]),
    ],
)
def test_a_script_can_say_that_it_failed(response, errors):
    with pytest.raises(ScriptFailed) as caught:
        read_response(json.dumps(response).encode(), SCENE)
    assert caught.value.errors == errors


@pytest.mark.parametrize(
    ("fields", "action"),
    [
        ({"type": " Reply ", "text": " hi\n"}, Action("reply", "#l[a]b", "hi")),
        ({"type": "notice", "text": 0, "target": " "}, Action("notice", "#l[a]b", "0")),
        (reply(2.0, target="ben"), Action("reply", "ben", "2")),
        (reply("é" * 400, target="@+#L{A}B"), Action("reply", "@+#L{A}B", "é" * 400)),
        ({"type": "log", "text": "x", "level": "loud"}, Action("log", "info", "x")),
        ({"type": "timer", "name": "a.b", "delay": "3600"}, Action("timer", "a.b", delay=3600)),
        ({"type": "topic", "text": "t" * 300}, Action("topic", text="t" * 300)),
        ({"type": "kick", "nick": "Te[u]K"}, Action("kick", "Te[u]K")),
        ({"type": "ban", "mask": "*!*@2001:db8::/32"}, Action("ban", "*!*@2001:db8::/32")),
        ({"type": "unban", "mask": "*!*@*"}, Action("unban", "*!*@*")),
    ],
)
def test_valid_actions(fields, action):
    assert actions(fields) == [action]


@pytest.mark.parametrize(
    "fields",
    [
        "reply",
        {"text": "hi"},
        {"type": "raw", "text": "QUIT"},
        *(reply(text) for text in ("", None, True, ["x"], "x" * 401, "a\nb", "a\0b", "\ud800")),
        *(
            reply(target=target)
            for target in ("a b", "a,b", ":a", "x" * 201, False, "$*.fr", "#b", "@#b", "&b", "@")
        ),
        reply(target="##l[a]b"),
        {"type": "log", "text": "x", "level": []},
        *({"type": "timer", "name": "a", "delay": delay} for delay in (0, 3601, 1.5, "+1", True)),
        {"type": "timer", "name": "a b", "delay": 1},
        {"type": "topic", "text": "t" * 301},
        {"type": "topic", "text": "t", "target": None},
        *({"type": "kick", "nick": nick} for nick in ("1a", "-a", "a" * 31, "a,b", "bot{1}")),
        {"type": "kick", "nick": "ben", "reason": "é" * 61},
        *(
            {"type": "ban", "mask": mask}
            for mask in ("ben", "a!b@c d", "é!*@x", "*!*@*", "*!*@*.example", "BOT[1]!x@y")
        ),
        {"type": "ban", "mask": f"{'a' * 32}!{'b' * 32}@{'c' * 25}"},
    ],
    ids=lambda fields: ascii(fields)[:60],
)
def test_one_invalid_action_rejects_the_plan(fields):
    with pytest.raises(Invalid, match=r"^action 2: "):
        actions(reply(), fields)


def test_the_number_of_actions_is_bounded():
    assert len(actions(*[reply()] * 20)) == 20
    with pytest.raises(Invalid, match="21 actions"):
        actions(*[reply()] * 21)


@pytest.mark.invariant
def test_whatever_is_accepted_is_safe_to_send():
    chance = random.Random(3)
    values = [None, True, 5, 1.5, [], {}, "", "ben", "#b", "@#l[a]b", "a\rb", "a b", "a!b@c", "é"]
    types = ["reply", "notice", "log", "timer", "topic", "kick", "ban", "unban", "store"]
    names = ["text", "target", "level", "name", "delay", "nick", "reason", "mask", "data"]
    accepted = []
    for _ in range(4000):
        fields = {name: chance.choice(values) for name in chance.sample(names, 5)}
        try:
            accepted += actions({**fields, "type": chance.choice(types)})
        except Invalid as fault:
            assert len(str(fault)) < 120  # noqa: PT017
    assert {action.type for action in accepted} == set(types)
    for action in accepted:
        assert not set(action.subject) & set(" ,\r\n")
        assert "\r" not in action.text
        assert action.subject != "#b"

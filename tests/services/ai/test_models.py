import pytest

from mediabot import built_in
from mediabot.config import reader
from mediabot.runtime.errors import Unavailable
from mediabot.services.ai import spending
from mediabot.services.ai.models import Models
from tests.support.vendors import HANG, Raw

ALL = ("openai", "anthropic", "gemini", "local")


def complete(bot, purpose="wit"):
    flow = bot.bot.service(Models).complete(
        purpose, "Be brief.", {"line": "hi"}, max_tokens=120, seconds=20, temperature=0.7
    )
    return bot.finish(flow, 20)


def refusal(bot, purpose="wit"):
    with pytest.raises(Unavailable) as caught:
        complete(bot, purpose)
    return caught.value.reason


@pytest.mark.parametrize("name", ALL)
def test_each_vendor_completes_and_is_counted(start, vendors, name):
    bot = start(name, **{name: "MODEL=owl\nEFFORT=Low"})
    assert complete(bot) == ("NO_REPLY", name, "owl", False, False)
    assert vendors.calls[0].document == {"line": "hi"}
    [spent] = bot.finish(bot.bot.db.read(spending.since, 0))
    assert spent[1:] == (name, "owl", 1, 0, 100, 20)


@pytest.mark.parametrize("settings", ["", "[openai]", "[local]\n[meta_ai]\nENABLED=0"])
def test_without_a_section_or_a_key_nothing_is_asked(make_bot, settings):
    bot = make_bot(settings)
    assert not bot.bot.service(Models).configured
    assert (refusal(bot), bot.http.all) == ("no_provider", [])


@pytest.mark.parametrize("outcome", [HANG, Raw(401)])
def test_another_provider_stands_in_within_the_deadline(start, vendors, outcome):
    bot = start("openai", "gemini", meta_ai="SYNTHESIZER=gemini")
    vendors.script["gemini"].append(outcome)
    done = complete(bot)
    assert (done.provider, done.provider_fallback) == ("openai", True)


def test_unprompted_talk_gets_a_quarter_of_the_budget_across_a_restart(start, vendors):
    bot = start("local", meta_ai="DAILY_LIMIT=8")
    complete(bot, "wit")
    complete(bot, "spark")
    bot.restart()
    assert (refusal(bot, "wit"), refusal(bot, "spark")) == ("budget", "budget")
    for _ in range(6):
        complete(bot, "recap")
    assert (refusal(bot, "recap"), len(vendors.calls)) == ("budget", 8)
    bot.clock.epoch += 86400
    assert complete(bot).text


@pytest.mark.invariant
def test_a_key_in_the_environment_does_not_turn_a_provider_on(make_bot):
    bot = make_bot()
    bot.bot.config = built_in.parse_config("", "test.conf", {"OPENAI_API_KEY": "openai-key"})
    assert not bot.bot.service(Models).configured


def test_a_quorum_that_can_never_be_met_is_a_fault_in_the_file():
    with pytest.raises(reader.ConfigError, match=r"test\.conf:3: MIN_PROVIDERS: .* which is 1"):
        built_in.parse_config("[local]\n[meta_ai]\nMIN_PROVIDERS=2", "test.conf", {})


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("meanwhile", "asked"),
    [
        (lambda bot: None, ["openai", "gemini"]),
        (lambda bot: bot.chanset("-Wit"), ["openai"]),
        (lambda bot: bot.reload("[meta_ai]\nENABLED=0"), ["openai"]),
    ],
)
def test_no_stand_in_is_shown_the_talk_once_permission_is_gone(start, vendors, meanwhile, asked):
    bot = start("openai", "gemini")
    bot.chanset("+Wit")
    vendors.script["openai"] += [HANG, HANG]
    bot.type("ann", "which distro suits an owl best?")
    meanwhile(bot)
    bot.advance(20)
    assert list(dict.fromkeys(call.service for call in vendors.calls)) == asked

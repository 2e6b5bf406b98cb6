"""Several OpenAI-compatible providers, and the budget in money."""

import pytest

from mediabot import built_in
from mediabot.config.reader import ConfigError
from mediabot.plugin import Level, Unavailable
from mediabot.services.ai.models import Models
from tests.support.asking import SKY_ANSWER, ask

# A fake reply is 100 tokens read and 20 written, so one call costs 0.2.
PRICES = "PRICE_IN=1000\nPRICE_OUT=5000"


def locals_named(vendors, *names):
    lines = vendors.settings("local").removeprefix("[local]\n")
    return {f"local.{name}": f"{lines}MODEL={name}" for name in names}


def test_named_local_providers_form_a_council(start, vendors):
    bot = start("tavily", meta_ai="SYNTHESIZER=Local.B", **locals_named(vendors, "a", "b", "c"))
    assert ask(bot) == SKY_ANSWER
    steps = [f"{call.step} {call.model}" for call in vendors.to("local")]
    assert steps == ["plan a", "plan b", "plan c", "synthesis b"]


def test_providers_chooses_and_orders_them(start, vendors):
    named = locals_named(vendors, "a", "b", "c")
    bot = start("openai", meta_ai="PROVIDERS=local.c openai local.a", **named)
    names = [each.name for each in bot.bot.service(Models).providers]
    assert names == ["local.c", "openai", "local.a"]


def test_a_named_provider_never_gets_anothers_key(start, vendors):
    bot = start("local", **{"local.other": "BASE_URL=https://other.example/v1"})
    sent = []
    bot.http.answer = lambda request: sent.append(request) or vendors.answer(request)
    ask(bot)
    [other, *_] = [each for each in sent if "other.example" in each.url]
    assert "local-key" not in str(other.headers)


def test_the_budget_stops_questions_until_the_next_day(start):
    bot = start("local", "tavily", local=PRICES, meta_ai="DAILY_BUDGET=0.3\nCURRENCY=EUR")
    assert [ask(bot), ask(bot)] == [SKY_ANSWER] * 2
    assert "budget is spent" in ask(bot)[0]
    bot.login("ann", Level.ADMINISTRATOR)
    usage = " ".join(bot.tell("ann", "!aiusage"))
    assert "Spent today: 0.4 EUR of 0.3 EUR" in usage
    assert "0.4 EUR at 1,000 EUR in and 5,000 EUR out per million" in usage
    bot.jump(86400)
    assert ask(bot) == SKY_ANSWER


def test_unprompted_talk_stops_at_a_quarter_of_the_money(start):
    bot = start("local", "tavily", local=PRICES, meta_ai="DAILY_BUDGET=0.8")
    ask(bot)
    with pytest.raises(Unavailable, match="DAILY_BUDGET"):
        bot.finish(bot.bot.service(Models).spend("wit"))
    assert ask(bot) == SKY_ANSWER


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[local.a]\nPRICE_IN=1\n[meta_ai]\nDAILY_BUDGET=2", r"\[local.a\] needs PRICE_IN and"),
        ("[local]\nPRICE_IN=1,500", "an amount such as"),
        ("[meta_ai]\nDAILY_BUDGET=$2", "an amount such as"),
        ("[local.a]\n[meta_ai]\nPROVIDERS=local.b", r"no section \[local.b\]"),
    ],
)
def test_settings_that_would_miscount_are_refused(tmp_path, text, fault):
    (path := tmp_path / "a.conf").write_text(text)
    with pytest.raises(ConfigError, match=fault):
        built_in.load_config(str(path))

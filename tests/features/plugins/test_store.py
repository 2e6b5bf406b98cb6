import pytest

from mediabot.plugin import Refusal, Signature
from mediabot.services.plugins import store
from mediabot.services.plugins.store import Store
from mediabot.store.accounts import Level


def places(bot):
    whole, network = Store(bot.bot, "tea"), bot.network
    return [
        whole,
        Store(bot.bot, "coffee"),
        Store(bot.bot, "tea", room=bot.room()),
        whole.of(network, Signature("ben", "ben")),
        whole.of(network, Signature("ben", "ben", "benny")),
        whole.of(network, Signature("ben", "ben", "benny", 7)),
    ]


def test_each_plugin_channel_and_person_has_keys_that_outlive_a_restart(bot):
    for number, place in enumerate(places(bot)):
        bot.finish(place.put("k", {"é": [number]}))
    bot.restart()
    assert [bot.finish(each.items()) for each in places(bot)] == [
        {"k": {"é": [n]}} for n in range(6)
    ]
    assert [bot.finish(places(bot)[2].delete("k")) for _ in range(2)] == [True, False]
    assert bot.finish(places(bot)[3].clear()) == 1
    assert bot.finish(places(bot)[0].clear()) == 3
    assert bot.finish(places(bot)[0].get("k", "none")) == "none"
    assert bot.finish(places(bot)[1].get("k")) == {"é": [1]}


def test_updates_that_overlap_all_count(bot):
    values = Store(bot.bot, "tea")
    for _ in range(3):
        bot.bot.scope("core").spawn(values.update("cups", lambda cups: cups + 1, 0))
    assert bot.finish(values.update("cups", lambda cups: cups * 2)) == 6


def test_what_is_over_a_limit_is_refused_and_changes_nothing(bot, monkeypatch):
    monkeypatch.setattr(store, "KEYS_MAX", 1)
    values = Store(bot.bot, "tea")
    bot.finish(values.put("a", 1))
    bot.finish(values.put("a", 2))
    for key, value, cause in [("b", 1, "full"), ("a", "é" * 2048, "long"), ("k" * 201, 1, "long")]:
        with pytest.raises(Refusal, match=cause):
            bot.finish(values.put(key, value))
    assert bot.finish(values.items()) == {"a": 2}


def test_forgetme_and_purge_reach_the_values(bot):
    bot.login("ann", Level.OWNER)
    ben = bot.login("ben")
    bot.whisper("ann", "addchan #tea")
    whole, in_channel = Store(bot.bot, "tea"), Store(bot.bot, "tea", room=bot.room("#tea"))
    people = [Signature("ben", "ben"), Signature("b", "b", "ben"), Signature("b", "b", "", ben.id)]
    for place in (whole, in_channel, *(whole.of(bot.network, each) for each in people)):
        bot.finish(place.put("k", 1))
    assert "3 plugin records" in bot.whisper("ann", "forgetme ben confirm")[0]
    bot.whisper("ann", "purge #tea confirm")
    bot.finish(in_channel.put("late", 1))
    assert bot.query("SELECT * FROM plugin_value") == [("tea", 0, 0, "", "", "", "k", "1")]

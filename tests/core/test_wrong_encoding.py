"""Text that a client sent in another encoding is refused, and never stored garbled."""

import pytest

from mediabot.core.commands.arguments import Secret, parse
from mediabot.store.accounts import Level

GARBLED = b"caf\xe9".decode(errors="replace")


@pytest.mark.parametrize(
    "line",
    [
        *("q add {}", "learn x = {}", "learn {} = x", "tell ben {}", "remind me in 1h {}"),
        *("addcmd x message General {}", "chanset description {}", "topic {}", "choose {} | tea"),
        *("poll Lunch? | {} | tea", "rss add {} https://a.example/f", "kickban ben {}"),
    ],
)
def test_a_command_is_refused_and_names_the_cause(bot, line):
    bot.login("ann", Level.OWNER)
    (answer,) = bot.tell("ann", "!" + line.format(GARBLED))
    assert "your client's encoding is not UTF-8" in answer


def test_a_password_that_was_set_that_way_can_still_be_given():
    assert parse(None, [Secret("password")], GARBLED) == ([GARBLED], [])


def test_echo_shows_which_characters_were_lost(bot):
    bot.hear(b":ann!a@h PRIVMSG #lab :!echo caf\xe9")
    assert bot.said() == ["caf\ufffd"]

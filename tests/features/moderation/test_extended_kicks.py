"""`kickban` with an extended ban kicks the members whom the bot can tell that it hits."""

import pytest

from mediabot.features.moderation.realnames import WHO_SECONDS
from mediabot.testing.fake_server import ISUPPORT, source

UNSURE = "only the server can tell"
END_OF_WHO = ":irc.test 315 mediabot #lab :End of WHO"


@pytest.fixture
def start(make_lab):
    def start(offer="$,acrsx"):
        lab = make_lab(isupport=f"{ISUPPORT} EXTBAN={offer}", caps="account-notify")
        lab.hear(f":{source('ben')} ACCOUNT spam1")
        lab.server.unanswered = {"WHO"}
        return lab

    return start


def answer_who(lab, ann="Ann", ben="Big casino wins"):
    for nick, name in {"mediabot": "A bot", "ann": ann, "ben": ben}.items():
        ident, host = lab.network.state.user(nick).source.partition("!")[2].split("@")
        lab.hear(f":irc.test 352 mediabot #lab {ident} {host} irc.test {nick} H :0 {name}")
    lab.hear(END_OF_WHO)
    return lab.orders()


@pytest.mark.parametrize("word", ["$a:spam*", "$x:*!*@ben.example#*"])
def test_an_account_or_a_wrapped_mask_is_matched_at_once(start, word):
    lab = start()
    assert lab.do(f"!kb {word}") == [f"MODE #lab +b {word}", "KICK #lab ben Banned"]
    assert UNSURE not in lab.told


@pytest.mark.parametrize(
    ("offer", "word"),
    [
        ("$,rx", "$r:*casino*"),
        ("$,rx", "$x:*!*@*.example#*casino*"),
        ("~,rt", "~t:5:~realname:big_casino*"),
        (",ar", "a:*!*@*+*casino*"),
    ],
)
def test_real_names_are_asked_for(start, offer, word):
    lab = start(offer)
    assert lab.do(f"!kb {word}") == []
    lab.hear(END_OF_WHO)  # Of an earlier query.
    assert answer_who(lab) == [f"MODE #lab +b {word}", "KICK #lab ben Banned"]
    assert UNSURE not in lab.told


def test_a_real_name_that_is_the_callers_too_is_refused(start):
    lab = start()
    lab.do("!kb $r:*casino*")
    assert answer_who(lab, ann="Casino hater") == []
    assert lab.told == "$r:*casino* would hit you."


def test_without_an_answer_the_ban_is_set_and_the_caller_is_told(start):
    lab = start()
    lab.do("!kb $r:*casino*")
    lab.advance(WHO_SECONDS)
    assert lab.orders() == ["MODE #lab +b $r:*casino*"]
    assert UNSURE in lab.told


def test_a_kind_that_only_the_server_can_match_kicks_nobody(start):
    lab = start()
    assert lab.do("!kb $s:leaf.test") == ["MODE #lab +b $s:leaf.test"]
    assert UNSURE in lab.told

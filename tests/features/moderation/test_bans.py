import random

import pytest

from mediabot.features.moderation import queries as bans
from mediabot.features.moderation import targets
from mediabot.irc.isupport import ISupport
from mediabot.irc.state import User
from mediabot.runtime.errors import Refusal
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import ISUPPORT, source

BEN = "*!*ben@ben.example"
SET, LIFTED = f"MODE #lab +b {BEN}", f"MODE #lab -b {BEN}"


def test_a_ban_is_set_without_a_kick_and_lifted_on_time(lab):
    assert lab.do("!ban Ben 10m loud") == [SET]
    assert lab.told == f"Ban 1: {BEN} (ben) for 10 min, level 75, by ann (loud)."
    lab.advance(599)
    assert lab.orders() == []
    lab.advance(1.01)
    assert lab.orders() == [LIFTED]
    assert lab.query("SELECT * FROM ban") == []


def test_kickban_bans_first_and_kicks_all_whom_it_hits(lab):
    lab.hear(":ben2!~ben@ben.example JOIN #lab")
    assert lab.do("!kb ben 90m rude") == [
        SET,
        "KICK #lab ben :Banned for 1 h 30 min (rude)",
        "KICK #lab ben2 :Banned for 1 h 30 min (rude)",
    ]


def test_a_ban_is_enforced_on_join_even_once_off_the_servers_list(lab):
    lab.do("!kickban ben")
    lab.hear(f":op!o@o MODE #lab -b {BEN}")
    assert lab.orders() == []
    lab.hear(":disguise!~BEN@Ben.Example JOIN #lab")
    assert lab.orders() == [SET, "KICK #lab disguise Banned"]
    lab.join("ben", "#other")
    assert lab.orders() == []


def test_a_ban_that_expired_while_the_bot_was_down_is_lifted(lab):
    lab.do("!ban ben 1h")
    lab.server.bans["#lab"] = [BEN, "*!*@by.hand"]
    assert not [line for line in lab.restart(60).startup if "b *" in line]
    assert [line for line in lab.restart(7200).startup if "b *" in line] == [LIFTED]
    lab.advance(3700)  # Only then is it sure that the clock was right.
    assert lab.query("SELECT * FROM ban") == []


def test_an_expired_ban_that_is_already_gone_is_just_dropped(lab):
    lab.do("!ban ben 1h")
    assert LIFTED not in lab.restart(7200).startup
    lab.advance(3700)
    assert lab.query("SELECT * FROM ban") == []


def test_a_list_that_is_hidden_without_ops_is_not_taken_for_empty(lab):
    lab.do("!ban ben 1h")
    lab.server.gives_ops = False
    lab.restart(7200).advance(300)
    lab.server.bans["#lab"] = [BEN]
    lab.gain_ops()
    assert lab.orders() == [LIFTED]


def test_a_lost_ban_is_set_again_and_whoever_slipped_in_is_kicked(lab):
    lab.do("!kb ben")
    assert lab.restart(60).startup[-2:] == [SET, "KICK #lab ben Banned"]


def test_expiry_and_unban_wait_for_ops(lab):
    lab.do("!ban ben 1m")
    lab.do("!ban *!*@spam.example")
    lab.lose_ops()
    assert lab.do("!unban 2") == []
    assert "not an operator" in lab.told
    lab.advance(3600)
    assert lab.orders() == []
    lab.gain_ops()
    assert lab.orders() == [f"MODE #lab -bb {BEN} *!*@spam.example"]


def test_a_kickban_without_ops_says_so_and_is_carried_out_later(lab):
    lab.lose_ops()
    assert lab.do("!kb ben") == []
    assert lab.told.endswith("I am not an operator on #lab: it takes effect once I am.")
    lab.gain_ops()
    assert lab.orders() == [SET, "KICK #lab ben Banned"]


def test_an_unban_that_overtakes_the_servers_echo_still_lifts(lab):
    lab.server.unanswered = {"MODE"}
    assert lab.do("!ban ben") == [SET]
    lab.hear(":irc.test 368 mediabot #lab :End")
    assert lab.do("!unban ben") == []
    lab.hear(f":mediabot!bot@bot.example {SET}")
    assert lab.orders() == [LIFTED]


def test_a_slow_server_is_sent_one_kick(lab):
    lab.server.unanswered = {"MODE", "KICK"}
    assert lab.do("!kb ben") == [SET, "KICK #lab ben Banned"]
    lab.hear(":irc.test 368 mediabot #lab :End")
    assert lab.orders() == []


def test_a_jump_of_the_wall_clock_is_noticed(lab):
    lab.do("!ban ben 1w")
    lab.clock.epoch += 8 * 86400
    lab.advance(60)
    assert lab.orders() == [LIFTED]


def test_banning_again_changes_the_term(lab):
    lab.do("!ban ben 1m")
    assert lab.do("!ban ben 1h") == []
    assert lab.told.startswith("Ban 1: ")
    lab.advance(120)
    assert lab.orders() == []


def test_somebody_who_has_left_is_banned_by_their_last_host_here(lab):
    lab.hear(f":{source('ben')} QUIT :bye")
    assert lab.do("!ban ben") == [SET]
    lab.type("olga", "hello", "#other")
    assert lab.do("!ban olga") == []
    assert "olga.example" not in lab.told


@pytest.mark.parametrize(
    "terms",
    ["30mm", "0", "0m", "-5m", "1.5", "2 hours", "10 min", "1h 30m", "spam 10m", "11000w", "٣"],
)
def test_a_mistyped_duration_is_never_a_ban_for_good(lab, terms):
    assert lab.do(f"!ban ben {terms}") == []
    assert "10m, 2h30m, 3d, 1w" in lab.told


@pytest.mark.parametrize(
    ("target", "answer"),
    [
        *(
            (mask, "everyone")
            for mask in ["*", "*!*@*", "*!~*@*.*", "?*!*@*", "*@*.com", "*!*@*e*"]
        ),
        *((mask, "everyone") for mask in ["*!*@0.0.0.0/0", "*!*@::/0", "*!*@128.0.0.0/1"]),
        ("mediabot", "hit me"),
        ("*!*@*.example", "hit me"),
        ("ann", "hit you"),
        ("cat", "cat, who does not rank below"),
        ("*!cat@*", "cat, who does not rank below"),
        ("root!*@*", "root, who does not rank below"),
        ("gone", "gone, who does not rank below"),
        ("ben 1h 101", "from 75 to 100"),
        ("ben 1h 74", "from 75 to 100"),
        ("$a:ben", "cannot ban by account"),
        *((mask, "Give a nick") for mask in ["$~a", "m:*!*@abcd", "a!b@c$#x", "x" * 200 + "@h.x"]),
    ],
)
def test_refused_targets(lab, target, answer):
    lab.login("cat", channel_level=100)
    lab.login("root", Level.ADMINISTRATOR)
    lab.login("gone", channel_level=200)
    lab.type("gone", "bye")
    lab.hear(f":{source('gone')} PART #lab")
    assert lab.do(f"!ban {target}") == []
    assert answer in lab.told
    assert lab.query("SELECT * FROM ban") == []


@pytest.mark.invariant
def test_a_ban_is_neither_lifted_nor_shortened_from_below(lab):
    lab.login("boss", channel_level=300)
    lab.do("!ban ben perm 300", "boss")
    for line in ("unban ben", "unban 1", f"unban {BEN}", "ban ben 1s"):
        assert lab.do(f"!{line}") == []
        assert "level 300" in lab.told
    lab.do("!ban ben perm 75", "boss")
    assert lab.do("!unban *BEN@ben.example") == [LIFTED]


def test_bans_are_listed_in_private_and_belong_to_their_channel(lab):
    for number in range(40):
        lab.do(f"!ban *!*@host{number}.test")
    lab.type("ann", "!bans")
    lines = lab.said("ann")
    assert len(lines) == 4
    assert lines[0].startswith("Ban 40: *!*@host39.test for good")
    assert lines[3].endswith("!more)")
    lab.login("olga", channel_level=500, channel="#other")
    assert lab.tell("olga", "!bans", "#other") == ["No bans on #other."]
    assert "no ban" in lab.tell("olga", "!unban 1", "#other")[0]


def test_a_mask_set_by_hand_can_be_lifted(lab):
    lab.server.bans["#lab"] = ["*!*@by.hand"]
    assert lab.do("!unban by.hand") == ["MODE #lab -b *!*@by.hand"]


def test_a_full_list_is_reported_and_the_kick_still_happens(make_lab):
    lab = make_lab(isupport=f"{ISUPPORT} MAXLIST=beI:1")
    lab.hear(":op!o@o MODE #lab +b *!*@by.hand")
    lab.server.unanswered = {"MODE"}
    assert lab.do("!kb ben")[-1] == "KICK #lab ben Banned"
    assert "list is full" in lab.told
    lab.hear(f":irc.test 478 mediabot #lab {BEN} :Channel list is full")
    assert lab.said("ann") == ["The server refused: Channel list is full"]


def test_the_number_of_bans_is_bounded(lab, monkeypatch):
    monkeypatch.setattr(bans, "BANS_MAX", 1)
    lab.do("!ban ben")
    assert lab.do("!ban *!*@spam.example") == []
    assert "limit" in lab.told


def test_an_account_ban_follows_the_account(make_lab):
    lab = make_lab(isupport=f"{ISUPPORT} EXTBAN=,RUm")
    assert lab.do("!ban $a:Troll") == ["MODE #lab +b R:Troll"]
    lab.hear(":new!x@y JOIN #lab TROLL :real", f":{source('ben')} ACCOUNT troll")
    assert lab.orders() == ["KICK #lab new Banned", "KICK #lab ben Banned"]
    assert lab.do("!unban R:troll") == ["MODE #lab -b R:Troll"]


def test_a_quiet_never_kicks_and_ends_on_time(make_lab):
    lab = make_lab(isupport="CHANMODES=bq,k,l,imnt")
    assert lab.do("!quiet ben 5m") == [f"MODE #lab +q {BEN}"]
    lab.hear(f":{source('ben')} PART #lab", f":{source('ben')} JOIN #lab")
    lab.advance(300.01)
    assert lab.orders() == [f"MODE #lab -q {BEN}"]


@pytest.mark.parametrize(
    ("tokens", "account_ban", "quiet"),
    [
        ("EXTBAN=,RUam PREFIX=(qaohv)~&@%+", "b R:x", "b m:n!u@h"),
        ("EXTBAN=$,acjmorxz CHANMODES=eIbq,k,l,imnt", "b $a:x", "q n!u@h"),
        ("EXTBAN=~,acmq ACCOUNTEXTBAN=account,a", "b ~a:x", "b ~q:n!u@h"),
        ("EXTBAN=$,Kacjmnorstuz", "b $a:x", "b $m:n!u@h"),
        ("EXTBAN=,am", None, "b m:n!u@h"),
        ("PREFIX=(qaohv)~&@%+", None, None),
    ],
)
def test_each_servers_spelling(tokens, account_ban, quiet):
    isupport = ISupport()
    isupport.update(tokens.split())
    for kind, target, wanted in (("ban", "$a:x", account_ban), ("quiet", "n!u@h", quiet)):
        try:
            spelt = " ".join(targets.spell(isupport, kind, target))
        except Refusal:
            spelt = None
        assert spelt == wanted


@pytest.mark.parametrize(
    ("mask", "host", "is_hit"),
    [
        ("*!*@192.0.2.0/24", "192.0.2.77", True),
        ("*!*@192.0.2.0/24", "192.0.3.77", False),
        ("*!*@2001:db8::/32", "2001:db8:1::9", True),
        ("other!*@192.0.2.0/24", "192.0.2.77", False),
        ("*!*@user/1984", "user/1984", True),
    ],
)
def test_address_ranges(mask, host, is_hit):
    assert bool(targets.hit_among(ISupport(), mask, [User("n", "n", f"n!u@{host}")])) is is_hit


def test_the_quick_test_never_hides_a_match_and_a_clients_mask_hits_it():
    chance, isupport = random.Random(3), ISupport()

    def word(letters, longest=4):
        return "".join(chance.choices(letters, k=chance.randint(1, longest)))

    for _ in range(3000):
        user = User("", "", f"{word('aB[{')}!{word('~aB', 14)}@{word('aB.')}")
        mask = targets.read(isupport, "{}!{}@{}".format(*(word("ab{**?", 3) for _ in range(3))))
        assert bool(targets.hit_among(isupport, mask, [user])) == isupport.matches(
            mask, user.source
        )
        assert targets.hits(isupport, targets.mask_of(isupport, user.source), user)


def test_the_list_is_not_asked_for_once_the_bot_is_out(make_lab):
    lab = make_lab("[antiflood]\nSEND_INTERVAL_MS=500")
    lab.advance(10)
    for _ in range(10):
        lab.type("ben", "!echo filling the outbox")
    lab.type("ann", "!ban ben 10m")
    lab.server.unanswered = {"JOIN"}
    lab.hear(":op!op@op.example KICK #lab mediabot")
    lab.advance(30)
    assert "MODE #lab b" not in lab.take()

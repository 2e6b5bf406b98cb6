"""Bans on servers that rewrite, cut, merge and refuse entries."""

import pytest

from mediabot.store.accounts import Level
from mediabot.testing.fake_irc.dialects import DIALECTS

ME = ":mediabot!bot@bot.example"
LONG = "*!abcdefghijklmno@h.test"
NARROW, BY_HAND, WIDE = "*!*@a.spam.test", "*!*@b.spam.test", "*!*@*.spam.test"


@pytest.fixture
def on(make_lab):
    def make(dialect, **options):
        lab = make_lab(dialect=dialect, floods=False, **options)
        lab.listed = lambda: sorted(lab.server.bans.get("#lab", ()))
        return lab

    return make


REWRITTEN = [
    ("unreal", "quiet ben", "~quiet:*!*@ben.example"),
    ("unreal", "ban $a:troll", "~account:troll"),
    ("unreal", f"quiet {LONG}", "~quiet:*!*ghijklmno@h.test"),
    ("solanum", f"ban {LONG}", "*!abcdefghij@h.test"),
    ("hybrid", f"ban {LONG}", "*!abcdefghij@h.test"),
    ("ircu", f"ban {LONG}", "*!*ghijklmno@h.test"),
    ("ircu", f"ban {'n' * 20}!*@*", f"{'n' * 15}!*@*"),
    ("inspircd", "ban *!~Ben[1]@*", "*!~Ben[1]@*"),
]


@pytest.mark.parametrize("ending", ["unban", "expiry", "restart"])
@pytest.mark.parametrize(("dialect", "command", "entry"), REWRITTEN)
def test_the_entry_that_the_server_shows_is_the_one_lifted(on, dialect, command, entry, ending):
    lab = on(dialect)
    lab.do(f"!{command} 10m")
    assert lab.listed() == [entry]
    if ending == "unban":
        assert lab.do(f"!unban {command.split()[1]}") == [f"MODE #lab -b {entry}"]
        assert lab.told.startswith("Lifted: ")
    elif ending == "restart":
        lab.restart(600)
    lab.advance(601)
    assert lab.listed() == []


def test_the_caller_hears_of_a_cut(on):
    lab = on("solanum")
    lab.do(f"!ban {LONG}")
    assert lab.told.endswith("The server cut it to *!abcdefghij@h.test")


def test_a_rewriting_that_follows_no_known_rule_is_paired_with_the_right_ban(lab):
    lab.server.unanswered = {"MODE"}
    lab.do("!ban *!*@ignored.test")
    lab.do("!ban *!*@2001:0db8:0:0:0:0:0:1")
    lab.hear(f"{ME} MODE #lab +b *!*@2001:db8:0:0:0:0:0:1")
    assert lab.do("!unban 2") == ["MODE #lab -b *!*@2001:db8:0:0:0:0:0:1"]


def test_a_late_echo_is_not_taken_for_that_of_a_later_ban(lab):
    lab.server.unanswered = {"MODE"}
    lab.do("!ban *!*@host1.test")
    lab.advance(15)
    lab.do("!ban *!*@host2.test")
    lab.hear(f"{ME} MODE #lab +b *!*@host1.test", f"{ME} MODE #lab +b *!*@host2.test")
    assert lab.query("SELECT entry FROM ban") == [("*!*@host1.test",), ("*!*@host2.test",)]


def test_an_entry_is_found_on_the_list_though_its_echo_was_missed(on):
    lab = on("unreal")
    lab.server.unanswered = {"MODE"}
    lab.do("!quiet ben 10m")
    lab.server.unanswered = set()
    lab.server.bans["#lab"] = ["~quiet:*!*@ben.example"]
    lab.restart(600).advance(5)
    assert lab.listed() == []


def test_two_masks_cut_to_one_entry_keep_it_until_both_have_ended(on):
    lab = on("solanum")
    lab.do("!ban *!abcdefghij1@h.test")
    lab.do("!ban *!abcdefghij2@h.test")
    assert lab.do("!unban 1") == []
    assert "another ban shares" in lab.told
    lab.do("!unban 2")
    assert lab.listed() == []


@pytest.mark.parametrize("reply", ["", ":irc.test 482 mediabot #lab :Not today"])
def test_it_never_says_lifted_while_the_entry_stays(lab, reply):
    lab.do("!ban ben")
    lab.server.unanswered = {"MODE"}
    lab.type("ann", "!unban ben")
    lab.hear(*filter(None, [reply]))
    lab.advance(11)
    lab.orders()
    assert "Lifted" not in lab.told
    assert "has not lifted it yet" in lab.told
    assert ("Not today" in lab.told) == bool(reply)
    lab.server.unanswered = set()
    lab.advance(60)
    assert lab.orders() == ["MODE #lab -b *!*ben@ben.example"]


@pytest.mark.parametrize("restart", [False, True])
def test_ircu_gets_back_the_narrower_bans_when_the_wider_one_ends(on, restart):
    lab = on("ircu")
    lab.do(f"!ban {NARROW}")
    lab.hear(f":op!o@o MODE #lab +b {BY_HAND}")
    lab.do(f"!ban {WIDE} 10m")
    lab.do("!ban *!*@later.spam.test")
    assert lab.listed() == [WIDE]
    if restart:
        lab.restart(60)
    lab.advance(700)
    assert lab.listed() == [NARROW, BY_HAND, "*!*@later.spam.test"]


def test_a_displaced_ban_waits_for_the_widest_of_several(on):
    lab = on("ircu")
    lab.hear(f":op!o@o MODE #lab +b {BY_HAND}")
    lab.do(f"!ban {WIDE} 10m")
    lab.do("!ban *!*@*spam.test 20m")
    lab.advance(900)
    assert lab.listed() == ["*!*@*spam.test"]
    lab.advance(400)
    assert lab.listed() == [BY_HAND]


def test_a_ban_returns_when_an_op_lifts_their_own_wider_one(on):
    lab = on("ircu")
    lab.do(f"!ban {NARROW}")
    lab.hear(f":op!o@o MODE #lab -b+b {NARROW} {WIDE}")
    assert lab.orders() == []
    lab.hear(f":op!o@o MODE #lab -b {WIDE}")
    assert lab.listed() == [NARROW]


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("dialect", "typed"), [("ircu", "*!*@*.test"), ("solanum", "*!abcdefghijXYZ@h.test")]
)
def test_no_other_spelling_lifts_a_ban_from_below(on, dialect, typed):
    lab = on(dialect)
    lab.login("boss", channel_level=300)
    lab.do(f"!ban {LONG} perm 300", "boss")
    assert lab.do(f"!unban {typed}") == []
    assert len(lab.listed()) == 1


def test_lists_that_share_a_limit_count_together_and_the_ban_waits_for_room(on):
    lab = on("solanum", isupport=DIALECTS["solanum"].isupport.replace("bqeI:100", "bqeI:3"))
    lab.hear(":op!o@o MODE #lab +qeI a!*@* b!*@* c!*@*")
    assert lab.do("!kb ben")[-1] == "KICK #lab ben Banned"
    assert "make room" in lab.told
    assert "The server refused: Channel list is full" in lab.told
    lab.hear(":op!o@o MODE #lab -e b!*@*")
    assert lab.listed() == ["*!*ben@ben.example"]


@pytest.mark.parametrize(
    "refusal", ["735 mediabot #lab b x", "742 mediabot #lab b bnt", "743 mediabot #lab b x"]
)
def test_solanums_refusals_reach_the_caller(lab, refusal):
    lab.server.unanswered = {"MODE"}
    lab.do("!ban ben")
    lab.hear(f":irc.test {refusal} :Not here")
    assert lab.said("ann") == ["The server refused: Not here"]


def test_a_refusal_goes_to_the_one_whose_order_it_is(lab):
    lab.login("cat", channel_level=100)
    lab.server.unanswered = {"MODE"}
    lab.do("!ban *!*@one.test")
    lab.do("!ban *!*@two.test", "cat")
    lab.hear(":irc.test 478 mediabot #lab *!*@one.test :Full", f"{ME} MODE #lab +b *!*@two.test")
    lab.advance(20)
    assert [line for line in lab.take() if "refused" in line] == [
        "NOTICE ann :The server refused: Full"
    ]


@pytest.mark.parametrize(("setting", "letter"), [("chanmode +m", "m"), ("key secret", "k")])
def test_a_mode_that_services_have_locked_is_reported(lab, setting, letter):
    lab.login("boss", channel_level=450)
    lab.server.unanswered = {"MODE"}
    assert len(lab.do(f"!chanset {setting}", "boss")) == 1
    lab.hear(f":irc.test 742 mediabot #lab {letter} kmnt :Locked")
    assert lab.said("boss") == ["The server refused: Locked"]


def test_a_purge_on_ircu_puts_back_what_a_timed_ban_displaced(on):
    lab = on("ircu")
    lab.login("root", Level.OWNER)
    lab.type("root", "!addchan #attic")
    lab.hear(f":op!o@o MODE #attic +b {BY_HAND}")
    lab.type("root", f"!ban #attic {NARROW}")
    lab.type("root", f"!ban #attic {WIDE} 1h")
    lab.reload("[antiflood]\nSEND_INTERVAL_MS=2000")
    for _ in range(6):
        lab.type("ann", "!echo busy")
    lab.type("root", "!purge #attic confirm")
    lab.advance(60)
    assert sorted(lab.server.bans["#attic"]) == [NARROW, BY_HAND]
    assert "PART #attic" in lab.take()

import random

import pytest

from mediabot.irc.isupport import ISupport, ModeChange
from mediabot.irc.modes import format_modes
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source
from mediabot.testing.harness import PASSWORD

PACED = "[antiflood]\nSEND_INTERVAL_MS=2000"


def test_status_is_given_and_taken(lab):
    assert lab.do("!op") == ["MODE #lab +o ann"]
    assert lab.do("!voice BEN ann") == ["MODE #lab +vv ben ann"]
    assert lab.do("!voice ben") == []
    assert lab.told == "That is already so."
    assert lab.do("!devoice ben") == ["MODE #lab -v ben"]
    assert lab.do("!deop") == ["MODE #lab -o ann"]
    assert lab.query("SELECT details FROM audit WHERE action = 'voice'")[0] == ("BEN ann",)


def test_changes_are_batched_within_the_servers_limit(lab):
    nicks = [f"n{number}" for number in range(9)]
    for nick in nicks:
        lab.join(nick)
    assert lab.do(f"!voice {' '.join(nicks)}") == [
        "MODE #lab +vvvv n0 n1 n2 n3",
        "MODE #lab +vvvv n4 n5 n6 n7",
        "MODE #lab +v n8",
    ]


def test_written_modes_read_back_the_same():
    chance, isupport = random.Random(7), ISupport()
    for _ in range(200):
        signs = [(chance.random() < 0.5, chance.choice("ovblmnt")) for _ in range(6)]
        changes = [
            ModeChange(adding, letter, "x" * isupport.takes_argument(letter, adding))
            for adding, letter in signs
        ]
        assert isupport.parse_modes(format_modes(changes)) == changes


@pytest.mark.parametrize(
    ("meanwhile", "sent"),
    [
        ([], ["MODE #lab +o ben"]),
        ([f":{source('ben')} NICK bob", ":ben!evil@e JOIN #lab"], ["MODE #lab +o bob"]),
        ([f":{source('ben')} QUIT :", ":ben!evil@e JOIN #lab"], []),
        ([f":{source('ann')} QUIT :"], []),
        ([":op!o@o KICK #lab mediabot :out"], []),
    ],
)
def test_a_waiting_op_goes_to_the_client_that_was_meant(make_lab, meanwhile, sent):
    lab = make_lab(PACED)
    lab.advance(60)
    for _ in range(6):
        lab.type("ann", "!echo busy")
    assert lab.do("!op ben") == []
    lab.hear(*meanwhile)
    lab.advance(4)
    assert lab.orders() == sent


@pytest.mark.parametrize(
    ("level", "line"),
    [(24, "voice ben"), (49, "kick ben"), (49, "topic x"), (74, "ban ben"), (99, "op")],
)
def test_each_command_needs_its_level(lab, level, line):
    lab.login("cat", channel_level=level)
    assert lab.do(f"!{line}", "cat") == []
    assert f"level {level + 1} on the channel" in lab.told
    lab.login("cat", channel_level=level + 1)
    assert lab.do(f"!{line}", "cat")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("kick mediabot", "myself"),
        ("deop mediabot", "myself"),
        ("kick cat", "cat, who does not rank below you"),
        ("deop cat", "cat, who does not rank below you"),
        ("kick olga", "olga is not in #lab"),
        ("op ben nobody", "nobody is not in #lab"),
        ("op #other", "not a channel of mine that you are in"),
        ("invite ben", "already in #lab"),
        ("invite a,b", "Usage"),
        ("topic " + "é" * 201, "402 bytes"),
    ],
)
def test_refusals(lab, line, answer):
    lab.login("cat", channel_level=100)
    assert lab.do(f"!{line}") == []
    assert answer in lab.told


def test_kick_topic_and_invite(lab):
    assert lab.do("!kick ben too loud") == ["KICK #lab ben :too loud (ann)"]
    assert lab.do("!topic :Owls, welcome") == ["TOPIC #lab ::Owls, welcome"]
    assert lab.whisper("ann", "topic #lab") == [":Owls, welcome"]
    lab.type("ann", "!invite olga")
    assert "INVITE olga #lab" in lab.take()
    lab.hear(":irc.test 401 mediabot olga :No such nick")
    assert lab.said("ann") == ["The server refused: No such nick"]


@pytest.mark.parametrize("line", ["op", "voice ben", "kick ben", "topic new", "invite olga"])
def test_it_says_when_it_lacks_ops(lab, line):
    lab.hear(":op!o@o MODE #lab +ti-o mediabot")
    assert lab.do(f"!{line}") == []
    assert lab.told == "I am not an operator on #lab."


def test_a_half_operator_kicks_but_gives_no_op(make_lab):
    lab = make_lab(isupport="PREFIX=(ohv)@%+")
    lab.hear(":op!o@o MODE #lab -o+h mediabot mediabot")
    assert lab.do("!op") == []
    assert lab.do("!kick ben") == ["KICK #lab ben (ann)"]


@pytest.fixture
def boss(lab):
    lab.login("boss", channel_level=450)
    return lambda line: lab.do(line, "boss")


def test_automode_and_greeting_wait_for_a_login(lab, boss):
    assert boss("!modinfo automode ann op") == ["MODE #lab +o ann"]
    boss("!modinfo greet ann Hoot!")
    lab.restart()
    lab.hear(f":{source('ann')} PART #lab")
    lab.join("ann")
    assert lab.take() == []
    lab.login("ann")
    assert sorted(lab.take()) == ["MODE #lab +o ann", "PRIVMSG #lab :(ann) Hoot!"]
    lab.login("ann")
    assert lab.take() == []


def test_a_linked_account_is_welcomed_on_joining_or_identifying(lab, boss):
    lab.hear(f":{source('ann')} ACCOUNT annie")
    lab.whisper("ann", f"link {PASSWORD}")
    boss("!modinfo automode ann VOICE")
    lab.hear(":a2!x@y JOIN #lab Annie :real", ":a3!x@z JOIN #lab * :real", ":a4!x@w JOIN #lab o :r")
    assert lab.orders() == ["MODE #lab +v a2"]
    lab.hear(":a3!x@z ACCOUNT annie")
    assert lab.orders() == ["MODE #lab +v a3"]


def test_automodes_catch_up_with_ops_and_end_with_the_level(lab, boss):
    lab.lose_ops()
    assert boss("!modinfo automode ann OP") == []
    lab.gain_ops()
    assert lab.orders() == ["MODE #lab +o ann"]
    lab.hear(":op!o@o MODE #lab -o ann")
    assert lab.orders() == []
    boss("!del ann")
    lab.login("ann", channel_level=1)
    assert lab.orders() == []


def test_who_may_change_a_member(lab, boss):
    lab.login("root", Level.ADMINISTRATOR)
    for nick, line, answer in [
        ("ann", "greet ann Hello", "greet: Hello"),
        ("ann", "greet ann none", "greet: none"),
        ("ann", "automode ann OP", "level 400"),
        ("ann", "greet boss Boo", "level 400"),
        ("ann", "level ann 200", "level 400"),
        ("boss", "greet root Boo", "does not rank below"),
        ("boss", "automode ann halfop", "OP, VOICE or NONE"),
        ("boss", "level ann 500", "below your own"),
        ("boss", "level ann 300", "ann has level 300"),
        ("root", "greet root Hi", "needs a level"),
    ]:
        assert lab.do(f"!modinfo {line}", nick) == []
        assert answer in lab.told, line


def test_forgetme_erases_the_greeting(lab):
    lab.do("!modinfo greet ann Hello")
    lab.do("!forgetme confirm")
    assert lab.room().registration.greetings == {}


def test_kept_modes_are_set_and_put_back(lab, boss):
    assert boss("!chanset chanmode +ntl -m 50") == ["MODE #lab +ntl 50"]
    lab.hear(":op!o@o MODE #lab -t+mil 9")
    assert lab.orders() == ["MODE #lab +tl-m 50"]
    assert "MODE #lab +ntl 50" in lab.restart().startup
    lab.login("boss")
    boss("!chanset chanmode none")
    lab.hear(":op!o@o MODE #lab -t")
    assert lab.orders() == []


def test_kept_modes_wait_for_ops_and_start_no_war(lab, boss):
    lab.lose_ops()
    assert boss("!chanset chanmode +t") == []
    assert "once I am an operator" in lab.told
    lab.gain_ops()
    for _ in range(20):
        lab.hear(":op!o@o MODE #lab -t")
    assert len(lab.orders()) == 5
    lab.advance(61)
    assert lab.orders() == ["MODE #lab +t"]


@pytest.mark.parametrize(
    "modes", ["nt", "+", "+o ann", "+b *", "+k key", "+Z", "+l", "+l x", "+n x", "+n-n", "+é", "+1"]
)
def test_modes_that_cannot_be_kept_are_refused(lab, boss, modes):
    assert boss(f"!chanset chanmode {modes}") == []
    assert "Saved" not in lab.told
    assert lab.room().registration.modes == ""


def test_the_key_reaches_the_channel_and_returns_when_it_has_emptied(lab, boss):
    assert boss("!chanset key One") == ["MODE #lab +k One"]
    assert boss("!chanset key Two") == ["MODE #lab -k One", "MODE #lab +k Two"]
    assert boss("!chanset key a,b") == []
    assert "MODE #lab +k Two" not in lab.restart().startup
    lab.server.members["#lab"] = []
    assert {"JOIN #lab,#other Two", "MODE #lab +k Two"} <= set(lab.restart().startup)
    lab.login("boss")
    assert boss("!chanset key none") == ["MODE #lab -k Two"]

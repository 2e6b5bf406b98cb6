import pytest

from mediabot.testing.fake_server import source
from tests.features.moderation.siege import REGULARS, hosts

ROGUE = f":{source('ben')}"
SERVICES = ":ChanServ!ChanServ@services."
ANN = "*!*@ann.example"


@pytest.fixture
def siege(siege):
    """ann, who is staff, is an operator. So are ben and owl0, whom the bot does not know."""
    siege.lab.hear(f"{SERVICES} MODE #lab +ooo ann ben owl0", f"{SERVICES} TOPIC #lab :Owls")
    return siege


def play(siege, *lines, by=ROGUE, seconds=10):
    siege.lab.take()
    siege.lab.hear(*(f"{by} {line}" for line in lines))
    siege.lab.advance(seconds)
    return siege.lab.orders()


def test_a_rogue_is_deopped_and_all_is_undone_in_one_line(siege):
    orders = play(siege, f"MODE #lab -o+b ann {ANN}", seconds=0.1)
    assert orders == [f"MODE #lab -o+o-b ben ann {ANN}"]
    assert "I have deopped ben on #lab" in siege.lab.told


def test_modes_key_topic_bans_and_accomplices_are_undone(siege):
    siege.lab.hear(f"{SERVICES} MODE #lab +klb old 50 *!*@troll.example")
    play(
        siege,
        "MODE #lab -ktb+o old *!*@troll.example owl1",
        "MODE #lab +kiml new 1",
        "TOPIC #lab :Mine",
    )
    play(siege, "MODE #lab +b *!*@far.example", by=f":{source('owl1')}")
    play(siege, "MODE #lab +s", by=f":{source('owl0')}")
    assert "KICK" not in str(play(siege, "KICK #lab ann :out"))
    channel = siege.lab.room().channel
    assert channel.modes == {"n": "", "t": "", "s": "", "k": "old", "l": "50"}
    assert (channel.topic, siege.bans) == ("Owls", ["*!*@troll.example"])
    assert [siege.status(nick) for nick in ("ben", "owl0", "owl1")] == ["", "o", ""]


def test_what_was_on_its_way_is_undone_too(siege):
    play(siege, "MODE #lab -o ann", seconds=0.1)
    play(siege, "MODE #lab +im")
    assert siege.modes == ""


@pytest.mark.parametrize("form", ["KICK #lab {} :out", "MODE #lab +b {}!*@*"])
def test_removing_many(siege, form):
    assert play(siege, *map(form.format, REGULARS[1:4]), seconds=1) == []
    play(siege, form.format("owl4"))
    assert (siege.status("ben"), siege.bans) == ("", [])


def test_deopping_many(siege):
    play(siege, f"MODE #lab +oooo {' '.join(REGULARS[1:])}", by=SERVICES)
    play(siege, f"MODE #lab -ooooo {' '.join(REGULARS)}")
    assert [siege.status(nick) for nick in ("ben", *REGULARS)] == ["", *"ooooo"]


@pytest.mark.parametrize("mask", ["*!*@*", "m:ann!*@*", "*!*@bot.example"])
def test_a_ban_on_everybody_or_a_quiet_on_staff_or_a_ban_on_the_bot(siege, mask):
    play(siege, f"MODE #lab +b {mask}")
    assert (siege.status("ben"), siege.bans) == ("", [])


def test_a_rogue_who_deops_the_bot_first_is_stopped_when_it_has_ops_again(siege):
    play(siege, "MODE #lab -oo+i mediabot ann", seconds=120)
    assert "ben may be taking over #lab" in siege.lab.told
    play(siege, "MODE #lab +o mediabot", by=SERVICES)
    assert (siege.status("ben"), siege.status("ann"), siege.modes) == ("", "o", "")


def test_a_rogue_who_kicks_the_bot_is_stopped_when_it_is_back(siege):
    siege.lab.server.members["#lab"] = ["ann", "@ben"]
    play(siege, "MODE #lab +m", "KICK #lab mediabot :out", seconds=60)
    assert (siege.status("ben"), siege.modes) == ("", "")


def test_whoever_gives_the_bot_its_ops_back_is_forgiven(siege):
    assert play(siege, "MODE #lab -o mediabot", "MODE #lab +o mediabot") == []


def test_an_idle_deop_makes_nobody_an_operator(siege):
    play(siege, "MODE #lab -oo owl3 ann")
    assert siege.status("owl3") == ""


def test_honest_work_is_left_alone(siege):
    siege.join(*hosts(10))
    for nick in REGULARS[1:]:
        siege.say(nick, siege.words())
    kicks = [f"KICK #lab {nick} :behave" for nick in hosts(10) + REGULARS[1:]]
    assert play(siege, "MODE #lab +mb *!*@bot1.example", "TOPIC #lab :Calm", *kicks) == []
    assert play(siege, "MODE #lab -o ben") == []


@pytest.mark.parametrize("by", [SERVICES, ":irc.test", ":X!cservice@undernet.org"])
def test_services_and_servers_are_left_alone(siege, by):
    siege.lab.hear(":X!cservice@undernet.org JOIN #lab", f"{SERVICES} MODE #lab +o X")
    assert play(siege, f"MODE #lab -o+b ann {ANN}", "KICK #lab ann :akick", by=by) == []


def test_staff_may_act_against_lower_staff(siege):
    siege.lab.login("ben", channel_level=200)
    assert play(siege, "MODE #lab -o ann") == []


def test_no_war_with_somebody_whom_services_keep_opping(siege):
    orders = []
    for _ in range(10):
        orders += play(siege, "MODE #lab -o ann", seconds=2)
        play(siege, "MODE #lab +oo ben ann", by=SERVICES, seconds=2)
    assert orders == ["MODE #lab -o+o ben ann"] * 2


def test_no_war_with_an_owner(siege):
    play(siege, "MODE #lab +q ben", by=SERVICES)
    assert play(siege, "MODE #lab -o ann") == []
    assert "I have not stopped them" in siege.lab.told


@pytest.mark.parametrize("command", ["!recover", "!recover BEN"])
def test_recover_works_without_protect(siege, command):
    siege.lab.chanset("-Protect")
    assert play(siege, f"MODE #lab -o+bmk ann {ANN} mine", "TOPIC #lab :Mine", seconds=300) == []
    play(siege, f"PRIVMSG #lab :{command}", by=f":{source('ann')}")
    assert (siege.status("ben"), siege.status("ann"), siege.status("owl0")) == ("", "o", "o")
    assert (siege.modes, siege.bans, siege.lab.room().channel.topic) == ("", [], "Owls")


def test_recover_with_nothing_to_undo_or_against_a_higher_rank(siege):
    siege.lab.login("ben", channel_level=200)
    for command, answer in [("!recover", "nothing to undo"), ("!recover ben", "not rank below")]:
        assert play(siege, f"PRIVMSG #lab :{command}", by=f":{source('ann')}") == []
        assert answer in siege.lab.told


def test_undoing_does_not_make_a_lock_last_for_good(siege):
    play(siege, "PRIVMSG #lab :!lockdown 1m", by=f":{source('ann')}")
    play(siege, "MODE #lab -imo ann", seconds=120)
    assert siege.modes == ""


def test_a_ban_on_a_troll_that_catches_staff_by_accident(siege):
    siege.lab.hear(":troll!t@dsl.ann.example JOIN #lab")
    assert play(siege, "KICK #lab troll :out", "MODE #lab +b *!*@*ann.example") == []


def test_a_topic_is_taken_away_where_there_was_none(siege):
    play(siege, "TOPIC #lab :", by=SERVICES)
    orders = play(siege, "TOPIC #lab :Mine", "MODE #lab -o ann", "MODE #lab -o owl0")
    assert "TOPIC #lab :" in orders


def test_a_second_change_that_crosses_the_undoing_is_undone_to_the_original(siege):
    first, second = ["MODE #lab +l 1", "TOPIC #lab :A"], ["MODE #lab +l 2", "TOPIC #lab :B"]
    play(siege, *first, "MODE #lab -o ann", *second)
    channel = siege.lab.room().channel
    assert (channel.modes.get("l"), channel.topic) == (None, "Owls")

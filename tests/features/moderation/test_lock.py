import pytest

from mediabot.features.moderation.protect import queries, watch
from mediabot.features.moderation.protect.roster import TRACKED_MAX
from mediabot.runtime.errors import Unavailable
from mediabot.testing.fake_server import source
from tests.features.moderation.siege import REGULARS, hosts

OP = ":op!op@op.example MODE #lab"


def do(siege, line, seconds=10):
    siege.lab.take()
    siege.lab.type("ann", line)
    siege.lab.advance(seconds)
    return siege.lab.orders()


def test_lockdown_is_one_line_and_spares_all_but_newcomers(siege):
    siege.join("zoe")
    (line,) = do(siege, "!lockdown 5m")
    assert line.startswith("MODE #lab +iImvvvvvvv *!bot@bot.example ")
    assert (siege.status("zoe"), siege.status("ben")) == ("", "v")
    assert siege.lab.told == "#lab is locked for 5 min."
    siege.lab.advance(280)
    assert siege.modes == "im"
    siege.lab.advance(15)
    assert (siege.modes, siege.status("ben")) == ("", "")
    assert siege.lab.query("SELECT * FROM channel_lock") == []


def test_a_crowd_larger_than_the_roster_does_not_hide_a_newcomer_or_a_talker(siege):
    state, channel = siege.lab.network.state, siege.lab.room().channel
    state.add_names(channel, " ".join(map(source, hosts(TRACKED_MAX + 1, "idler"))))
    siege.lab.type("idler4000", "hello")
    siege.join("zoe")
    voices = " ".join(do(siege, "!lockdown 5m")).split()
    assert "idler4000" in voices
    assert "idler3999" not in voices
    roster = watch.of(siege.lab.room()).roster
    assert roster.is_new(roster.member(state.user("zoe")))


def test_lockdown_off_and_a_new_lock_at_once(siege):
    for line, modes in [("", "im"), ("off", ""), ("1h", "im"), ("OFF", "")]:
        do(siege, f"!lockdown {line}", 0.1)
        siege.lab.advance(2)
        assert siege.modes == modes
    assert do(siege, "!lockdown off") == []
    assert siege.lab.told == "I have not locked #lab."


@pytest.mark.parametrize("word", ["soon", "0", "2d", "-5m"])
def test_a_bad_duration_is_refused(siege, word):
    assert do(siege, f"!lockdown {word}") == []
    assert siege.lab.told.startswith("Give a duration")


def test_modes_and_voices_that_people_set_are_left_alone(siege):
    siege.lab.hear(f"{OP} +iv owl0")
    do(siege, "!lockdown 1m")
    siege.lab.hear(f"{OP} -m", f"{OP} +ms")
    siege.lab.advance(60)
    assert (siege.modes, siege.status("owl0"), siege.status("owl1")) == ("ims", "v", "")


def test_a_mode_asked_for_during_the_lock_outlasts_it(siege):
    do(siege, "!lockdown 1m")
    do(siege, "!mode +m", 60)
    assert siege.modes == "m"


def test_a_voice_is_taken_back_under_a_new_nick(siege):
    do(siege, "!lockdown 1m")
    siege.lab.hear(":owl0!owl0@owl0.example NICK hoot")
    siege.lab.advance(60)
    assert siege.status("hoot") == ""


def test_kept_modes_wait_for_the_lock(siege):
    siege.lab.login("ann", channel_level=500)
    do(siege, "!chanset chanmode +nt-im")
    assert len(do(siege, "!lockdown 1m", 30)) == 1
    assert siege.modes == "im"


@pytest.mark.parametrize("down_seconds", [0, 3600])
def test_it_unlocks_after_a_restart(siege, down_seconds):
    do(siege, "!lockdown 2m")
    siege.lab.server.members["#lab"] += [f"+{nick}" for nick in REGULARS]
    siege.lab.restart(down_seconds).advance(60)
    assert siege.modes == ("" if down_seconds else "im")
    siege.lab.advance(70)
    assert (siege.modes, siege.status("owl0")) == ("", "")
    assert siege.lab.server.lists["I"]["#lab"] == []


@pytest.mark.parametrize("disk_recovers", [True, False])
def test_a_lock_that_could_not_be_stored_does_not_outlast_a_restart(siege, disk_recovers):
    def fail(*_):
        raise Unavailable("disk_full")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(queries, "save_lock", fail)
        do(siege, "!lockdown 2m")
        if disk_recovers:
            patch.undo()
        siege.lab.advance(15)
        siege.lab.stop()
    assert siege.modes == ("im" if disk_recovers else "")
    siege.lab.start().advance(180)
    assert siege.modes == ""


def test_a_lock_that_ends_while_the_link_is_dead_comes_off_later(siege):
    do(siege, "!lockdown 1m")
    siege.lab.advance(45)
    siege.lab.server.die_silently()
    siege.lab.advance(900)
    assert siege.modes == ""


def test_a_door_with_no_way_back_in_is_opened_before_stopping(make_siege):
    siege = make_siege("ircu")
    do(siege, "!lockdown")
    siege.lab.stop()
    assert siege.modes == "m"


def test_it_unlocks_once_it_has_ops_again(siege):
    do(siege, "!lockdown 1m")
    siege.lab.lose_ops()
    siege.lab.advance(600)
    siege.lab.gain_ops()
    siege.lab.advance(3)
    assert siege.modes == ""


def test_it_gives_up_on_a_mode_that_services_put_back(siege):
    do(siege, "!lockdown 1m", 61)
    siege.lab.hear(":ChanServ!ChanServ@services. MODE #lab +m")
    siege.lab.advance(600)
    assert siege.lab.orders() == []


def test_mode_sets_and_shows(lab):
    assert lab.do("!mode +ml 50") == ["MODE #lab +ml 50"]
    assert lab.do("!mode +k sesame") == ["MODE #lab +k sesame"]
    assert lab.do("!mode") == []
    assert lab.told == "#lab: +klm sesame 50"
    assert lab.do("!mode -km") == ["MODE #lab -km sesame"]
    assert "sesame" not in str(lab.query("SELECT details FROM audit UNION SELECT text FROM log"))


@pytest.mark.parametrize("modes", ["+o ben", "+b *!*@*", "+l", "+l x", "m", "+m extra", "+Y", "+k"])
def test_mode_refuses_what_it_does_not_understand(lab, modes):
    assert lab.do(f"!mode {modes}") == []
    assert lab.told


def test_modes_that_a_server_repeats_after_a_netsplit_still_come_off(siege):
    do(siege, "!lockdown 1m")
    siege.lab.hear(":leaf.irc.test MODE #lab +imv owl0")
    siege.lab.advance(60)
    assert (siege.modes, siege.status("owl0")) == ("", "")

"""A permission goes while the reply is being made, or while its line waits in the outbox."""

import contextlib

import pytest

from mediabot.config.reader import ConfigError
from mediabot.features.talkers.learning import Learning
from mediabot.runtime.tasks import Future
from tests.support.chat import OWL_TALK


def botch_the_switches(stage):
    with contextlib.suppress(ConfigError):
        stage.reload("[main]\nWIT_SEND_ARMED=maybe\nSPARK_SEND_ARMED=maybe")


def reconnect(stage):
    stage.disconnect()
    stage.advance(10)
    assert stage.room().channel


RACES = {
    "nothing": (lambda stage: None, "delivered"),
    "flag off": (lambda stage: stage.chanset("-Wit", "-Spark", "-Hailo"), "disabled"),
    "disarmed": (lambda stage: stage.reload(""), "kill_switch"),
    "failed reload": (botch_the_switches, "kill_switch"),
    "part then join": (lambda stage: (stage.part(), stage.rejoin()), "stale_generation"),
    "kick": (lambda stage: (stage.server.unanswered.add("JOIN"), stage.kick()), "not_joined"),
    "disconnect": (lambda stage: stage.disconnect(), "irc_disconnected"),
    "reconnect": (reconnect, "stale_generation"),
    "shutdown": (lambda stage: stage.stop(), "runtime_inactive"),
}
CASES = [
    (talker, race)
    for talker in ("wit", "spark", "hailo")
    for race, (_, reason) in RACES.items()
    if (talker, reason) != ("hailo", "kill_switch")
]


def start_thinking(stage, talker):
    """Return what releases the reply."""
    stage.chanset(f"+{talker}")
    for line in OWL_TALK if talker == "hailo" else OWL_TALK[:1]:
        stage.type("ann", line)
    if talker == "hailo":
        stage.advance(10)
        return hold_hailo(stage)
    stage.advance(2400.1 if talker == "spark" else 0)
    held = stage.http.take()
    return lambda: stage.model_says("REPLY: Hoot.", held)


def hold_hailo(stage, line="mediabot: cat"):
    held, reads = Future(), []

    def read_slowly(*query):
        del stage.bot.db.read
        reads.append(stage.bot.db.read(*query))
        return held

    stage.bot.db.read = read_slowly
    stage.type("ben", line)
    return lambda: (held.succeed(reads[0].result()), stage.loop.settle())


def check(stage, talker, reason):
    stage.advance(30)
    assert len(stage.spoken()) == (reason == "delivered")
    assert stage.trail(talker)[-1].partition("/")[2] == reason


@pytest.mark.parametrize(("talker", "race"), CASES)
def test_while_the_reply_is_being_made(stage, talker, race):
    meanwhile, reason = RACES[race]
    release = start_thinking(stage, talker)
    meanwhile(stage)
    release()
    check(stage, talker, reason)


@pytest.mark.parametrize(("talker", "race"), CASES)
def test_while_the_line_waits_in_the_outbox(stage, talker, race):
    meanwhile, reason = RACES[race]
    release = start_thinking(stage, talker)
    stage.clog()
    release()
    assert (stage.spoken(), stage.trail(talker)[-1]) == ([], "emit/authorized")
    meanwhile(stage)
    check(stage, talker, "irc_disconnected" if race == "reconnect" else reason)


def test_a_flag_turned_off_and_on_again_does_not_revive_a_reply(stage):
    release = start_thinking(stage, "wit")
    stage.chanset("-Wit")
    stage.chanset("+Wit")
    release()
    check(stage, "wit", "disabled")


@pytest.mark.parametrize("erasure", ["reset", "forgetme"])
def test_hailo_does_not_say_what_it_has_just_been_told_to_forget(stage, erasure):
    stage.login("ann")
    release = start_thinking(stage, "hailo")
    if erasure == "reset":
        stage.finish(stage.bot.service(Learning).reset(stage.room()))
    else:
        stage.whisper("ann", "forgetme confirm")
    release()
    check(stage, "hailo", "forgotten")

"""The talkers in a real process, on ngircd, with a fake model behind real HTTP."""

import pytest

from tests.support.chat import OWL_TALK
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.vendors import Vendors

# The send limit and the cooldown are real here, so each step has a channel of its own.
STEPS = ["#lab", "#dry", "#armed", "#disarmed"]
QUESTION = "Un hibou commence par Debian ou par sudo ?"
REPLY = "Un hibou sage commencerait par sudo 🦉 " + "é" * 154 + "!"


@pytest.fixture
def ircd():
    with Ircd("ngircd") as server:
        yield server


def test_wit_off_then_rehearsing_then_armed_then_disarmed(ircd, tmp_path):
    assert len(REPLY.encode()) == 350
    with Vendors().serve() as vendors, Client(ircd.port, "ann", ",".join(STEPS)) as ann:
        vendors.reply = lambda call: f"REPLY: {REPLY}"
        settings = f"{vendors.settings('anthropic')}[connection]\nCONN_CHANNELS={','.join(STEPS)}\n"
        with BotProcess(tmp_path, ircd.port, settings) as bot:

            def prompt(channel, outcome):
                ann.ask("!chanset +Wit", channel)
                ann.send(f"PRIVMSG {channel} :{QUESTION}")
                bot.wait_for_output(f"{channel} stage=emission action=emit reason=authorized")
                bot.wait_for_output(f"{channel} stage=send {outcome} reply_chars=193")

            bot.add_user("ann")
            bot.start()
            for _ in STEPS:
                ann.expect(":mediabot.* JOIN")
            ann.login()
            ann.send(f"PRIVMSG #lab :{QUESTION}")
            assert ann.ask("!echo off") == "off"
            assert (vendors.calls, "mediabot.wit" in bot.output) == ([], False)

            prompt("#dry", "action=no_send reason=kill_switch")
            bot.reload(f"{settings}[main]\nWIT_SEND_ARMED=1")
            prompt("#armed", "action=sent reason=delivered")
            ann.expect("PRIVMSG #armed")
            ann.send("PRIVMSG #armed :encore !")
            bot.wait_for_output("#armed stage=policy action=no_reply reason=cooldown")
            bot.reload(settings)
            prompt("#disarmed", "action=no_send reason=kill_switch")

            assert ann.ask("!echo done") == "done"
            said = [line.split(" ", 2)[2] for line in ann.heard if " PRIVMSG " in line]
            assert said == ["#lab :off", f"#armed :[AI] {REPLY}", "#lab :done"]
            assert (len(vendors.calls), vendors.refused) == (3, [])
            assert "hibou" not in bot.output


def test_hailo_learns_and_still_knows_after_a_restart(ircd, tmp_path):
    with Client(ircd.port, "ann") as ann, BotProcess(tmp_path, ircd.port) as bot:
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        ann.ask("!chanset +Hailo")
        ann.send(*(f"PRIVMSG #lab :{line}" for line in OWL_TALK))
        ann.ask("!echo heard")
        assert bot.stop() == 0
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.ask("!q stats")  # Its answer waits until the bot knows that the channel is public.
        reply = ann.ask("mediabot: and the cat?")
        assert set(reply.split()) <= set(" ".join(OWL_TALK).split())
        assert reply not in OWL_TALK

"""A bug's traceback in a real process."""

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client, mediabot

PLUGIN = """\
from mediabot.plugin import Feature, Word

feature = Feature("double", "a bug")


@feature.command("double", "Double a number.", example="double 2", args=[Word("number")])
def double(call, number):
    try:
        call.reply(str(2 * int(number)))
    except ValueError:
        call.reply({"one": "2"}[number])
"""


def test_a_traceback_shows_the_place_and_not_what_was_typed(tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/double.py").write_text(PLUGIN)
    with Ircd("ngircd", throttles=False) as ircd, Client(ircd.port, "ann") as ann:
        bot = BotProcess(tmp_path, ircd.port, "[plugins]\nAUTOLOAD=1\nENABLED=double").start()
        try:
            ann.expect("^:mediabot.* JOIN ")
            ann.ask("!double qwyjibo")
        finally:
            bot.stop()
    for shown in ('double.py", line 11', "KeyError", 'double.py", line 9', "ValueError"):
        assert shown in bot.output
    assert "qwyjibo" not in bot.output
    practice = mediabot("try", "--conf", bot.conf, stdin="!double qwyjibo\n")
    assert "KeyError: 'qwyjibo'" in practice.stderr

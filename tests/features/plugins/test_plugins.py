import gc
import re
import sys
import weakref

import pytest

from mediabot.store.accounts import Level

SETTINGS = "[plugins]\nAUTOLOAD=1\nENABLED=demo"
DEMO = """
from mediabot.plugin import Chanset, Feature, Text, events, sleep

WORDS = Text("x", "x")
feature = Feature("demo", WORDS, chansets=[Chanset("Demo", WORDS)])

class Memory:
    def __init__(self, bot):
        self.calls = 0

@feature.command("demo", WORDS, aliases=["dm"])
def demo(call):
    call.bot.service(Memory).calls += 1
    call.reply(f"one {call.bot.service(Memory).calls}")

@feature.command("slow", WORDS)
async def slow(call):
    await sleep(call.bot.loop, 30)
    call.reply("late")

@feature.on(events.Joined)
def joined(bot, event):
    event.room.network.outbox.say("#lab", "joined")

@feature.every(3600)
def tick(bot):
    bot.networks["default"].outbox.say("#lab", "tick")
"""


def write(bot, text, name="demo"):
    (folder := bot.conf.parent / "plugins").mkdir(exist_ok=True)
    (folder / f"{name}.py").write_text(text)


def order(bot, words):
    return " ".join(bot.whisper("ann", f"plugins {words}"))


@pytest.fixture
def demo(make_bot):
    bot = make_bot(SETTINGS, start=False)
    write(bot, DEMO)
    bot.start().login("ann", Level.OWNER)
    return bot


@pytest.mark.parametrize("settings", ["ENABLED=demo", "AUTOLOAD=1\nENABLED=greeter"])
def test_a_plugin_needs_both_the_gate_and_its_place(make_bot, settings):
    bot = make_bot(f"[plugins]\n{settings}", start=False)
    write(bot, f"open({str(bot.conf)!r} + '.ran', 'w').close()")
    bot.start().login("ann", Level.OWNER)
    for verb in ("load", "reload"):
        assert "only with AUTOLOAD=1" in order(bot, f"{verb} demo")
    assert not list(bot.conf.parent.glob("*.ran"))


def test_a_plugin_has_commands_listeners_chansets_and_jobs(demo):
    assert demo.tell("ben", "!dm") == ["one 1"]
    assert "+Demo" in demo.tell("ann", "!chanset +Demo")[0]
    demo.join("carl")
    demo.jump(3600)
    assert demo.said("#lab") == ["joined", "tick"]
    assert re.search(
        r"loaded 1, enabled 1.*demo.py\): enabled; commands: demo slow", order(demo, "")
    )
    assert "Calls 1, listeners 1, jobs 1, chansets +Demo" in order(demo, "info demo")


def test_unloading_leaves_nothing_behind(demo):
    demo.type("ben", "!demo")
    demo.type("ben", "!slow")
    code = weakref.ref(sys.modules["mediabot_plugin_demo"].tick)
    assert order(demo, "unload demo") == "demo is unloaded."
    gc.collect()
    assert code() is None
    demo.reload(SETTINGS)
    demo.join("carl")
    demo.jump(3600)
    assert demo.said() == []
    assert "demo" not in demo.bot.chansets
    assert demo.bot.commands.find("dm")[0] is None
    assert order(demo, "load demo") == "demo is loaded."
    assert demo.tell("ben", "!demo") == ["one 1"]


def test_a_reload_replaces_the_code_at_once(demo):
    demo.type("ben", "!demo")
    write(demo, DEMO.replace("one", "two"))
    assert order(demo, "reload demo") == "demo is reloaded."
    assert demo.tell("ben", "!demo") == ["two 1"]
    demo.join("carl")
    assert demo.said() == ["joined"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("\n1 / 0", "demo.py:2: ZeroDivisionError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", 'feature = Feature("demo"'),
        (DEMO.replace('Feature("demo"', 'Feature("help"'), 'feature = Feature("demo"'),
        (DEMO.replace('["dm"]', '["login"]'), "'login' belongs to login"),
        (DEMO.replace('Chanset("Demo"', 'Chanset("Log"'), "the chanset Log belongs to"),
        (DEMO.replace('"slow", WORDS', '"slow", 42'), "must be a string or a Text"),
        (DEMO.replace('aliases=["dm"]', 'args=["nick"]'), "args must be"),
        (DEMO.replace("3600", "0"), "interval"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_failed_reload_keeps_the_old_version_and_its_memory(demo, text, cause):
    demo.type("ben", "!demo")
    module = sys.modules["mediabot_plugin_demo"]
    write(demo, text)
    answer = order(demo, "reload demo")
    assert answer.startswith("demo stays as it was: ")
    assert cause in answer
    assert demo.tell("ben", "!demo") == ["one 2"]
    assert sys.modules["mediabot_plugin_demo"] is module


def test_a_master_may_switch_a_plugin_and_only_an_owner_loads_code(demo):
    demo.login("ben", Level.MASTER)
    demo.type("ben", "!demo")
    assert demo.whisper("ben", "plugins reload demo") == ["That needs Owner."]
    assert demo.whisper("ben", "plugins disable demo") == ["demo is disabled."]
    assert demo.bot.commands.find("demo")[0] is None
    demo.whisper("ben", "plugins enable demo")
    assert demo.tell("ben", "!demo") == ["one 2"]
    order(demo, "disable demo")
    order(demo, "reload demo")
    assert demo.bot.commands.find("demo")[0] is None


def test_a_rehash_follows_the_list_and_one_bad_name_harms_no_other(demo):
    write(demo, DEMO.replace('Feature("demo"', 'Feature("core"'), "core")
    demo.reload("[plugins]\nAUTOLOAD=1\nENABLED=../x, Mediabot::Plugin::Demo, core, gone, greeter")
    assert demo.bot.commands.find("demo")[0] is None
    assert demo.tell("ben", "!wave") == ["Hello, ben! o/"]
    shown = order(demo, "") + " ".join(demo.whisper("ann", "more"))
    for cause in ("name is that of its file", "Perl module", "built-in feature", "no gone.py"):
        assert cause in shown


def test_the_example_greets_each_person_once_a_day(make_bot):
    bot = make_bot("[plugins]\nAUTOLOAD=1\nENABLED=greeter")
    bot.chanset("+Greeter", "+LangFR")
    for channel in ("#lab", "#lab", "#other"):
        bot.join("carl", channel)
    assert bot.said() == ["Bienvenue, carl !"]
    bot.jump(86400)
    bot.advance(30)
    bot.join("carl")
    assert bot.said() == ["Bienvenue, carl !"]

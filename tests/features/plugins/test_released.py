"""`released/` holds the last release's example plugin, its manual's plugin and its sample file."""

import re
from pathlib import Path

from mediabot import built_in
from mediabot.store.accounts import Level

RELEASED = Path(__file__).with_name("released")
# It uses each name and option that the last release's manual lists.
BY_THE_MANUAL = """
from mediabot.plugin import (
    ADMINISTRATOR, LOGIN, MASTER, OWNER, Bot, Call, Chanset, Choice, Feature, Integer, Refusal,
    Request, Rest, Secret, Text, Unavailable, Visit, Where, Word, channel_level, events, sleep,
)

WORDS = Text("words", "mots")
OLD = Chanset("Old", WORDS, lacks=lambda room: None)
feature = Feature("old", WORDS, chansets=[OLD])

@feature.command(
    "old get", WORDS, example="old get a", args=[Choice("a", "b"), Rest("url")], aliases=["og"],
    needs=channel_level(100), where=Where.CHANNEL, chanset=OLD, cooldown=1,
)
async def get(call, choice, url):
    page = await call.bot.world.http.send(Request(url, public_only=True))
    call.page([f"{call.account.name} {call.room.name} {choice} {page.body.decode()}"])

@feature.command("old key", WORDS, args=[Secret("key")], needs=LOGIN, where=Where.PRIVATE)
def key(call, key):
    call.notice(Text("Seen.", "Vu."))
    raise Refusal("No.", "Non.")
"""


def released(name):
    return (RELEASED / f"{name}.txt").read_text()


def test_its_plugins_work_under_its_sample_configuration(make_bot):
    switched_on = "\n[plugins]\nAUTOLOAD=1\nENABLED=greeter,tea,old"
    bot = make_bot(released("sample") + switched_on, start=False)
    bot.write_plugins({f"{name}.py": released(name) for name in ("greeter", "tea")})
    bot.write_plugins({"old.py": BY_THE_MANUAL})
    bot.start().login("ann", Level.OWNER)
    assert not bot.bot.config.warnings
    assert bot.whisper("ann", "old key k") == ["Seen.", "No."]
    bot.chanset("+Greeter", "+Old", "+LangFR")
    assert bot.tell("ben", "!tea ann") == ["Voici votre thé, ann."]
    bot.join("carl")
    bot.type("ann", "!og a https://tea.test/")
    bot.http.take().respond("green")
    bot.type("ben", "!brew 1")
    bot.advance(61)
    assert bot.said() == ["Bienvenue, carl !", "ann #lab a green", "ben : votre thé est prêt."]


def test_each_section_and_key_of_its_sample_configuration_is_still_known():
    text = re.sub(r"(?m)^#(?=\[|[A-Z_0-9]+=)", "", released("sample"))
    text = text.replace("\nCONN_SERVER=\n", "\nCONN_SERVER=irc.test\n")
    text = re.sub(r"(?ms)^\[(stream|local)\]$.*?(?=^\[|\Z)", "", text)  # They have no defaults.
    assert not built_in.parse_config(text, "mediabot.conf", {}).warnings

"""The files under samples/ were written by the real programs, side by side on one ngircd."""

import gzip
import random
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from mediabot.importing.chat_logs.times import LocalClock
from mediabot.store.log import Kind
from tests.importing.others.conftest import MIDNIGHT

SOURCES = {
    "irssi": ["irssi"],
    "weechat": ["weechat"],
    "znc": ["znc"],
    "limnoria": ["limnoria/logs/ChannelLogger/lab/#lab"],
    "eggdrop": ["eggdrop/lab.log.01Jul2026", "eggdrop/lab.log.02Jul2026"],
}
OPENED = "--- Log opened Sun Oct 25 01:00:00 2026\n"


def write(folder, name, text):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def paths(samples, program):
    return [*(samples / name for name in SOURCES[program]), "--channel", "#lab"]


@pytest.mark.parametrize("program", SOURCES)
def test_each_program_tells_the_same_evening(guest, samples, program):
    guest("log", *paths(samples, program))
    lines = guest.query("SELECT kind, source, text FROM log ORDER BY id")
    start = lines.index((Kind.MESSAGE, "ann", "good evening, café ☕"))
    evening = [(kind, source.partition("!")[0], text) for kind, source, text in lines[start + 1 :]]
    assert evening[:2] == [(Kind.ACTION, "ben", "waves"), (Kind.NOTICE, "ann", "mind the gap")]
    assert evening[2][2].replace("\x02", "") == "<cat> said *** this -!- once\tonly"
    assert evening[4:15] == [
        (Kind.MODE, "ann", "+v ben"),
        (Kind.MESSAGE, "ben", "voiced now"),
        (Kind.TOPIC, "ann", 'Owls (and "larks")'),
        (Kind.KICKED, "cat", "ann out (now)"),
        (Kind.JOIN, "cat", ""),
        (Kind.RENAMED_TO, "cat", "kit"),
        (Kind.PART, "kit", "bye (all)"),
        (Kind.JOIN, "kit", ""),
        (Kind.PART, "kit", ""),
        (Kind.JOIN, "kit", ""),
        (Kind.QUIT, "kit", '"gone home"'),
    ]
    assert (Kind.JOIN, "ben!~ben@127.0.0.1", "") in lines
    late = guest.query("SELECT at FROM log WHERE text = 'past midnight'")
    assert [0 <= at - MIDNIGHT < 60 for (at,) in late] == [True, True]

    before = guest.query("SELECT * FROM log")
    assert "nothing new" in guest("log", *paths(samples, program))
    assert guest.query("SELECT * FROM log") == before

    bot = guest.bot.start()
    bot.login("olga", channel_level=450)
    assert "<ann> good evening, café ☕" in " ".join(bot.tell("olga", "!qlog evening"))
    assert "gone home" in bot.tell("olga", "!seen kit")[0]


def test_a_line_that_several_programs_saw_comes_once(guest, samples):
    guest("log", samples / "irssi", samples / "znc")
    guest("log", samples / "weechat")
    count = "SELECT count(*) FROM log WHERE text LIKE '{}'".format
    assert [guest.query(count(text)) for text in ("%once%only", "past midnight", "waves")] == [
        [(1,)],
        [(2,)],
        [(1,)],
    ]


def test_a_file_that_has_grown_adds_only_its_new_lines(guest, tmp_path):
    for count in (1, 3):
        guest("log", write(tmp_path, "#lab.log", OPENED + "01:10 < ann> again\n" * count))
        assert guest.query("SELECT count(*) FROM log") == [(count,)]


def test_the_hour_that_happens_twice_keeps_its_order(guest, tmp_path):
    clocks = ["01:50", "02:10", "02:50", "02:10", "02:55", "03:00"]
    guest("log", write(tmp_path, "#lab.log", OPENED + "".join(f"{c} <a> hi\n" for c in clocks)))
    times = [datetime.fromtimestamp(at, UTC) for (at,) in guest.query("SELECT at FROM log")]
    assert [f"{each:%H:%M}" for each in times] == [
        *("23:50", "00:10", "00:50", "01:10", "01:55", "02:00")
    ]


@pytest.mark.parametrize("name", ["Europe/Paris", "America/Havana", "Australia/Lord_Howe"])
def test_a_year_of_local_times_reads_back(name):
    zone, chance = ZoneInfo(name), random.Random(1)
    clock, at = LocalClock(zone), 1_767_225_600
    while (at := at + chance.randrange(1500)) < 1_798_761_600:
        local = datetime.fromtimestamp(at, zone)
        assert clock.read(local.date(), local.time().isoformat()) == at


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("ann.log", OPENED + "01:10 <ann> hi\n", "its name gives no channel"),
        ("#lab.log", "Dear diary,\n", "its format cannot be told"),
        ("#lab.log", "01:10 <ann> hi\n", ":1: nothing gives the date"),
        ("#lab.log", OPENED + "25:10 <ann> hi\n", ":2: hour must be"),
        ("#lab.log", OPENED + "01:10 <ann> hi\nstray\n", ":3: the line does not begin with a time"),
        ("#lab.log", OPENED + "01:10 ann | hi\n", ":2: most lines"),
        ("#lab.log", OPENED + "01:10 -!- a [a@h] has joined #den\n", ":2: the line is of #den"),
        ("#lab.log", "--- Day changed mer. juil. 01 2026\n01:10 <a> hi\n", ":1: the line does"),
        ("#lab/2026-03-29.log", "[02:30:00] <ann> hi\n", "so --zone is wrong"),
        ("#lab/2026-03-20.log", "[22:30:00] <a> hi\n[02:30:00] <a> hi\n", ":2: the time goes back"),
        ("#lab.log.gz", gzip.compress(OPENED.encode())[:-9], "cannot read it"),
        ("#lab.log", "x" * 70_000, ":1: the line has over"),
    ],
    ids=range(12),
)
def test_what_cannot_be_told_is_refused(guest, tmp_path, name, text, cause):
    good = write(tmp_path, "#good.log", OPENED + "01:10 <ann> hi\n")
    assert cause in guest.refusal("log", good, write(tmp_path, name, text))
    assert guest.query("SELECT * FROM log") == guest.query("SELECT * FROM channel") == []


def test_a_copy_another_network_and_another_zone_are_refused(guest, tmp_path):
    text = OPENED + "01:10 <ann> hi\n"
    first = write(tmp_path, "one/#lab.log", text)
    copy = write(tmp_path, "one/#lab.log.gz", gzip.compress(text.encode()))
    assert "begins as" in guest.refusal("log", first, copy)
    assert "both one and two" in guest.refusal("log", first, write(tmp_path, "two/#lab.log", text))
    guest("log", copy)
    assert "another --zone" in guest.refusal("log", first, zone="UTC")


def test_a_folder_gives_up_no_private_talk_and_sends_the_bot_nowhere(guest, tmp_path):
    for name in ("ann.log", "#den.log", "#lab.log"):
        write(tmp_path, f"#logs/net/{name}", f"{OPENED}01:10 <ann> in {name}\n")
    assert "its name gives no channel (net/ann.log)" in guest("log", tmp_path / "#logs")
    assert guest.query("SELECT text FROM log") == [("in #den.log",), ("in #lab.log",)]
    assert guest.query("SELECT name, auto_join FROM channel") == [("#den", 0), ("#lab", 1)]


def test_options_say_what_a_file_does_not(guest, tmp_path):
    path = write(tmp_path, "old", "[10:00:00] <ann> déjà\r\n\r\n".encode("cp1252"))
    guest("log", path, "--channel", "#lab", "--date", "2026-07-02", "--encoding", "cp1252")
    assert guest.query("SELECT at, text FROM log") == [(MIDNIGHT + 36_000, "déjà")]


def test_eggdrops_file_with_no_date_in_its_name_is_dated_by_its_midnight(guest, tmp_path):
    text = "[23:00:00] <a> x\n[00:00:00] <a> y\n[00:00:00] --- Thu Jul  2 2026\n[01:00:00] <a> z\n"
    guest("log", write(tmp_path, "lab.log.yesterday", text), "--channel", "#lab")
    assert [at - MIDNIGHT for (at,) in guest.query("SELECT at FROM log")] == [-3600, 0, 3600]

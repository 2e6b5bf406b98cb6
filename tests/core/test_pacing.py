"""The outbox at default settings, on fakes that lag, refuse and disconnect as real servers do."""

import logging
import re
from random import Random

import pytest

from mediabot.core.feature import Feature
from mediabot.core.network.lanes import STALE_SECONDS
from mediabot.i18n import Text
from mediabot.irc.families import family_of
from mediabot.store.accounts import Level

FAMILIES = ["inspircd", "ngircd", "hybrid", "solanum", "unreal", "ergo", "ircu"]
DEFAULT_PACE = "[antiflood]\nSEND_INTERVAL_MS=\n"


@pytest.fixture
def start(make_bot):
    def start(dialect, settings="", *, ops=True, people=(), **options):
        bot = make_bot(DEFAULT_PACE + settings, start=False, dialect=dialect, **options)
        bot.server.gives_ops = ops
        bot.server.members["#lab"] += people
        bot.start().advance(45)
        bot.take()
        return bot

    return start


def people(count):
    return [f"guest{number}" for number in range(count)]


def logged(bot):
    return [text for (text,) in bot.query("SELECT text FROM log WHERE text != '' ORDER BY id")]


@pytest.mark.parametrize(
    ("version", "name"),
    [
        ("InspIRCd-4", "inspircd"),
        ("ngircd-26.1", "ngircd"),
        ("ircd-hybrid-1:8.2.43+dfsg.1-1", "hybrid"),
        ("hybrid-7.2.2+oftc1.7.3", "unknown"),
        ("plexus-4(hybrid-8.1.20)", "unknown"),
        ("solanum-1.0-dev", "solanum"),
        ("ergo-2.14.0-8e4e1a2d", "ergo"),
        ("UnrealIRCd-6.1.8.1", "unrealircd"),
        ("u2.10.12.19", "ircu"),
        ("2.11.2p3", "unknown"),
    ],
)
def test_a_server_is_known_by_its_version(version, name):
    assert family_of(version).name == name


@pytest.mark.parametrize("dialect", FAMILIES)
@pytest.mark.parametrize("sizes", [[20], [440], [1, 100, 440]])
def test_full_load_never_gets_the_bot_disconnected(start, dialect, sizes):
    bot, random, taken = start(dialect), Random(1), []
    texts = [f"{number} " + "x" * random.choice(sizes) for number in range(40)]
    for text in texts:
        bot.network.outbox.say("#lab", text, taken=taken.append)
    bot.advance(600)
    assert (bot.server.heard("#lab"), taken) == (texts, [None] * 40)
    assert (bot.server.excess_floods, len(bot.sockets.dialed)) == (0, 1)


@pytest.mark.parametrize(
    ("dialect", "seconds"),
    [("inspircd", 2), ("ngircd", 3), ("hybrid", 5), ("solanum", 4), ("unreal", 2), ("ircu", 14)],
)
def test_ten_answers_use_what_the_server_allows(start, dialect, seconds):
    bot = start(dialect, people=people(10))
    for nick in people(10):
        bot.type(nick, f"!echo {nick}")
    bot.advance(seconds + 0.1)
    assert bot.server.heard("#lab") == people(10)


def test_the_operators_interval_wins(start):
    bot = start("ngircd")
    bot.reload("[antiflood]\nSEND_INTERVAL_MS=4000")
    for _ in range(10):
        bot.network.outbox.say("#lab", "x")
    bot.advance(1)
    assert bot.said() == ["x"] * 4


def test_a_server_that_stops_reading_is_not_sent_more_and_slows_the_pace(start):
    bot = start("ngircd", floods=False)
    bot.server.unanswered = {"PING"}
    for number in range(40):
        bot.network.outbox.say("#lab", str(number))
    bot.advance(10)
    lines = bot.take()
    assert (len(lines), lines[-1].split()[0]) == (16, "PING")
    bot.server.unanswered = set()
    bot.hear(f":irc.test PONG irc.test :{lines[-1].split()[1]}")
    bot.advance(5)
    assert 4 < len(bot.said()) < 10  # At the full pace, it would be 15.


def test_after_an_excess_flood_it_comes_back_at_the_cautious_pace_for_a_day(start):
    bot = start("inspircd")
    bot.hear("ERROR :Closing link: (bot@bot.example) [RecvQ exceeded]")
    for wait, at_once in [(60, 4), (86400, 8)]:
        bot.advance(wait + 10)
        bot.take()
        for _ in range(10):
            bot.network.outbox.say("#lab", "x")
        assert len(bot.said()) == at_once


def test_a_short_answer_passes_long_ones(start):
    bot = start("ircu", people=people(4))
    for nick in people(3):
        bot.type(nick, "!help chansets")
        bot.type(nick, "!commands")
    bot.advance(0.5)
    bot.take()
    bot.type("guest3", "!echo short")
    bot.advance(7)
    assert bot.said()[0] == "short"


def test_a_channel_goes_before_strangers_who_are_still_answered(start):
    bot = start("hybrid")
    for nick in people(40):
        bot.type(nick, "version", "mediabot")
    bot.type("ann", "!echo first")
    bot.advance(1)
    assert bot.server.heard("#lab") == ["first"]
    bot.advance(45)
    assert all(bot.server.heard(nick) for nick in people(40))


def test_staff_orders_pass_automatic_ones_and_no_lane_starves(start):
    bot = start("inspircd")
    outbox = bot.network.outbox
    for number in range(100):
        outbox.send("MODE", "#lab", "+b", f"*!*@{number}", automatic=True)
        bot.type(f"guest{number % 30}", "!echo crowd")
        bot.type(f"stranger{number}", "version", "mediabot")
    outbox.query("LUSERS")
    outbox.say("#other", "promised", taken=lambda _: None)
    bot.take()
    outbox.send("KICK", "#lab", "ben", "out")
    bot.advance(1.1)
    assert bot.take() == ["KICK #lab ben out"]
    bot.advance(15)
    starts = {" ".join(line.split()[:2]).rstrip("0123456789") for line in bot.take()}
    assert starts >= {"MODE #lab", "PRIVMSG #lab", "PRIVMSG #other", "NOTICE stranger", "LUSERS"}


def test_a_backlog_is_reported_and_stale_answers_are_dropped(start, caplog):
    bot = start("ircu", people=people(60))
    bot.login("boss", Level.OWNER)
    for nick in people(60):
        bot.type(nick, "!echo late")
    bot.advance(40)
    assert bot.network.outbox.is_behind
    assert any(each.levelno == logging.WARNING and "backlog" in each.msg for each in caplog.records)
    bot.type("boss", "!status")
    bot.advance(STALE_SECONDS)
    assert "Backlog: the oldest line has waited 40 s." in " ".join(bot.server.heard("boss"))
    answered = [each for each in bot.server.delivered if each.text == "late"]
    assert answered[-1].at - answered[0].at <= STALE_SECONDS
    assert len(answered) + bot.network.outbox.dropped["stale"] == 60
    assert not bot.network.outbox.is_behind


@pytest.mark.parametrize("dialect", FAMILIES)
def test_only_what_the_server_took_is_logged_or_reported_taken(start, dialect, caplog):
    bot, outcomes = start(dialect), {}

    def say(text):
        bot.network.outbox.say("#lab", text, taken=lambda why: outcomes.update({text: why}))
        bot.advance(10)

    say("heard")
    bot.hear(":ann!a@h MODE #lab -o+m mediabot")
    say("muted")
    bot.hear(":ann!a@h MODE #lab -m")
    bot.server.die_silently()
    say("lost")
    bot.advance(130)
    assert outcomes == {"heard": None, "muted": "refused", "lost": "irc_disconnected"}
    assert [text for text in logged(bot) if text in outcomes] == ["heard"]
    assert "cannot send to #lab" in caplog.text


def test_a_refusal_is_not_blamed_on_a_delivery_that_arrived(start):
    bot, outcomes = start("ngircd"), []
    bot.server.unanswered = {"PING"}
    bot.network.outbox.say("#lab", "answer")
    bot.network.outbox.say("#lab", "promised", taken=outcomes.append)
    bot.advance(2)
    tokens = [line.split()[1] for line in bot.take() if line.startswith("PING")]
    bot.hear(":irc.test 404 mediabot #lab :Cannot send", *(f"PONG irc.test {t}" for t in tokens))
    assert (outcomes, logged(bot)) == ([None], ["promised"])


def test_a_busy_bot_still_logs_its_line_before_the_reply_to_it(start):
    bot = start("hybrid")
    bot.type("ann", "!echo hello")
    for _ in range(10):
        bot.network.outbox.say("#other", "filler")
    bot.advance(2)
    bot.type("ann", "thanks")
    assert logged(bot)[:3] == ["!echo hello", "hello", "thanks"]


@pytest.mark.parametrize("dialect", ["solanum", "ircu", "unreal"])
@pytest.mark.parametrize("ops", [False, True])
def test_sixteen_guests_are_all_answered(start, dialect, ops):
    bot = start(dialect, ops=ops, people=people(16))
    for nick in people(16):
        bot.type(nick, "!whoami")
        bot.advance(2.8)
    bot.advance(20)
    in_channel = bot.server.heard("#lab")
    for nick in people(16):
        answers = bot.server.heard(nick) + [each for each in in_channel if f"{nick}: " in each]
        assert [each.removeprefix(f"{nick}: ") for each in answers] == ["You are not logged in."]


@pytest.mark.invariant
@pytest.mark.parametrize("dialect", ["solanum", "ircu", "unreal"])
def test_a_private_answer_waits_for_its_reader_and_stays_out_of_the_channel(start, dialect):
    bot = start(dialect, ops=False, people=people(16))
    for nick in people(16):
        bot.login(nick)
        bot.type(nick, "!whoami")
        bot.advance(2.8)
    bot.advance(20)
    assert not any("You are" in text for text in bot.server.heard("#lab"))
    for text in bot.server.heard("#lab"):
        if "/msg mediabot more" in text:
            bot.type(text.partition(":")[0], "more", "mediabot")
            bot.advance(3)
    bot.advance(220 if dialect == "unreal" else 10)
    for nick in people(16):
        assert bot.server.heard(nick) == [f"You are {nick} (User)."]


@pytest.mark.parametrize(("dialect", "minutes"), [("inspircd", 1), ("hybrid", 1), ("ngircd", 10)])
def test_the_members_of_500_channels_are_known_within_minutes(make_bot, dialect, minutes):
    names = [f"#room{number}" for number in range(500)]
    settings = f"{DEFAULT_PACE}[connection]\nCONN_CHANNELS={','.join(names)}"
    bot = make_bot(settings, start=False, dialect=dialect)
    bot.server.members = {name: [f"member{name[5:]}"] for name in names}
    bot.start().advance(60 * minutes)
    hosts = {user.host for user in bot.network.state.users.values()}
    assert len(hosts - {""}) == 501


def test_a_channel_where_somebody_talks_is_surveyed_first(make_bot):
    names = [f"#room{number}" for number in range(100)]
    bot = make_bot(f"{DEFAULT_PACE}[connection]\nCONN_CHANNELS={','.join(names)}", start=False)
    bot.server.members["#room0"] = ["ann", "ben"]
    bot.start().advance(60)
    bot.type("ann", "hello", "#room99")
    bot.advance(6)
    assert "MODE #room99" in bot.take()


def test_a_private_answer_takes_as_few_lines_as_it_can(bot):
    entries = [f"entry number {number:03}" for number in range(150)]
    feature = Feature("lists", Text("lists", "listes"))
    feature.command("list", Text("List.", "Lister."))(lambda call: call.page(entries, private=True))
    bot.bot.install(feature)
    lines = bot.whisper("ann", "list") + bot.whisper("ann", "more")
    assert len(lines) == 7
    assert re.findall(r"entry number \d+", " ".join(lines)) == entries


@pytest.mark.parametrize("refusal", ["441 mediabot ben #lab :Not there", "489 mediabot #lab :No"])
def test_a_refused_cnotice_is_not_taken(start, refusal):
    bot, outcomes = start("ircu"), []
    bot.network.outbox.say("ben", "psst", notice=True, taken=outcomes.append)
    assert bot.take() == ["CNOTICE ben #lab :psst"]
    bot.hear(f":irc.test {refusal}")
    bot.advance(10)
    assert outcomes == ["refused"]

import pytest

from mediabot.irc.message import Message
from mediabot.plugin import Level, channel_queries
from mediabot.testing.fake_server import FakeServer, source
from tests.support.outside import ROOT

NETWORKS = """
[connection]
CONN_SERVER=irc.test
[connection.far]
CONN_SERVER=far.test
CONN_CHANNELS=#salon
"""


class Far:
    """A second network, `far`, where the bot is in #salon with zoe, its owner, and yan."""

    def __init__(self, make_bot, settings=""):
        settings += NETWORKS
        bot = self.bot = make_bot(
            settings,
            plugin=ROOT / "plugins/relay",
            start=False,
            isupport="NETWORK=Near PREFIX=(ov)@+",
        )
        self.server = FakeServer(bot.loop)
        self.server.members = {"#salon": ["zoe", "yan"]}
        servers = {"far.test": self.server, "irc.test": bot.server}
        bot.sockets.on_connect = lambda stream: servers[stream.endpoint.host].accept(stream)
        bot.start().advance(30)
        self.near, self.network = (bot.bot.networks[name] for name in ("default", "far"))
        self.owner = self.log_in(self.near, "ann", "#lab")
        self.log_in(self.network, "zoe", "#salon")

    def log_in(self, network, nick, channel):
        bot, room = self.bot, network.room(channel)
        account = bot.login(nick)
        bot.finish(bot.bot.directory.change(channel_queries.grant, room.id, account.id, 500))
        if network is self.network:
            self.type(nick, "hello")
        bot.bot.logins.begin(network, network.state.user(nick), account)
        return account

    def hear(self, line):
        self.server.send(line)
        self.bot.loop.settle()

    def type(self, nick, text):
        self.hear(f":{source(nick)} PRIVMSG #salon :{text}")

    def said(self):
        lines, self.server.received = map(Message, self.server.received), []
        return [line.params[1] for line in lines if line.verb in {"PRIVMSG", "NOTICE"}]

    def link(self):
        self.bot.tell("ann", "!relay link far #salon")
        self.type("zoe", "!relay link near #lab")
        self.bot.advance(30)
        self.notes = self.bot.said()[-1:], self.said()
        return self

    def gets(self, text, nick="ben", to="#lab"):
        self.said()
        self.bot.type(nick, text, to)
        return self.said()


@pytest.fixture
def unlinked(make_bot):
    return Far(make_bot)


@pytest.fixture
def far(unlinked):
    return unlinked.link()


def test_talk_goes_both_ways_and_the_link_lasts(far):
    assert far.notes == (
        ["<*@far> Talk is now relayed to and from #salon."],
        ["<*@near> Talk is now relayed to and from #lab."],
    )
    far.bot.restart().advance(30)
    assert far.gets("hello") == ["<ben@near> hello"]
    assert far.gets("elsewhere", "olga", "#other") == far.gets("private", to="mediabot") == []
    far.bot.take()
    far.type("yan", "\x01ACTION waves\x01")
    assert far.bot.said("#lab") == ["* <yan@far> waves"]
    assert far.bot.tell("ben", "!relay") == ["Talk is relayed to and from: #salon (far)"]
    far.bot.advance(10)
    assert far.bot.query("SELECT * FROM log WHERE text LIKE '%<ben@%'") == []


def test_a_link_needs_the_owners_of_both_channels(unlinked):
    far, bot = unlinked, unlinked.bot
    bot.login("ben", channel_level=499)
    assert bot.tell("ben", "!relay link far #salon")[0].startswith("That needs")
    for _ in range(2):
        assert bot.tell("ann", "!relay link far #salon")[0].endswith("relay link near #lab")
    far.type("yan", "!relay link near #lab")
    far.type("zoe", "!relay link near #other")
    assert far.gets("hello") == []
    far.type("zoe", "!relay link NEAR #Lab")
    assert far.gets("hello") == ["<ben@near> hello"]


@pytest.mark.parametrize("meanwhile", ["an hour", "taken back", "demoted"])
def test_an_offer_lapses(unlinked, meanwhile):
    far, bot = unlinked, unlinked.bot
    bot.tell("ann", "!relay link far #salon")
    if meanwhile == "an hour":
        bot.advance(3601)
    elif meanwhile == "taken back":
        bot.tell("ann", "!relay unlink far #salon")
    else:
        bot.login("ann", channel_level=499)
    far.type("zoe", "!relay link near #lab")
    assert far.said()[-1].startswith("If I am in #lab")
    assert far.gets("hello") == []


def test_an_unknown_channel_gets_the_answer_of_a_known_one(unlinked):
    known, unknown = (
        unlinked.bot.tell("ann", f"!relay link far {x}")[0] for x in ("#salon", "#no")
    )
    assert known.replace("#salon", "#no") == unknown


def test_either_owner_or_a_purge_ends_a_link(far):
    far.type("zoe", "!relay unlink near #lab")
    assert far.bot.said() == ["<*@far> The link with #salon has ended."]
    assert far.gets("hello") == []
    far.link().bot.login("root", Level.OWNER)
    far.bot.reload(f"{NETWORKS}\n[connection]\nCONN_CHANNELS=#other")
    far.bot.whisper("root", "purge #lab confirm")
    far.bot.advance(30)
    assert far.bot.query("SELECT * FROM relay_link") == []


@pytest.mark.parametrize(
    "line",
    [
        "<zoe@far> from a second bot like this one",
        "* <zoe@far> waves",
        "[far] <\x0303mediabot\x03> <ben@near> wrapped by a bot of another kind",
        "!echo a command",
        "\x01VERSION\x01",
    ],
)
def test_relayed_lines_and_commands_are_not_carried(far, line):
    assert far.gets(line) == []


def test_text_stays_text_and_each_part_has_its_tag(far):
    assert far.gets("mail <ben@example.org>") == ["<ben@near> mail <ben@example.org>"]
    assert far.gets("a \x01DCC SEND\x01 b") == ["<ben@near> a DCC SEND b"]
    parts = far.gets("é" * 190 + " !die now")
    assert len(parts) == 2
    assert all(part.startswith("<ben@near> ") for part in parts)
    assert parts[1].endswith("!die now")


def test_a_moderated_channel_hears_only_those_with_voice(far):
    far.hear(":zoe!z@h MODE #salon +m")
    far.bot.hear(":ann!a@h MODE #lab +v ann")
    assert (far.gets("one"), far.gets("two", "ann")) == ([], ["<ann@near> two"])


def test_a_flood_neither_holds_up_answers_nor_makes_a_backlog(make_bot):
    far = Far(make_bot, "[antiflood]\nSEND_INTERVAL_MS=2000").link()
    for number in range(100):
        far.bot.type(f"user{number}", f"line {number}")
    far.type("yan", "!echo still here")
    far.bot.advance(4.1)
    said = far.said()
    assert "still here" in said
    for _ in range(70):
        far.bot.advance(1)
        assert not far.network.outbox.is_behind
    said += far.said()
    carried = sum("> line " in line for line in said)
    assert said[-1] == f"<*@near> {100 - carried} lines from #lab were left out."
    assert far.gets("calm again") == ["<ben@near> calm again"]


def test_one_speaker_cannot_take_the_whole_link(far):
    assert sum(len(far.gets(f"line {number}")) for number in range(30)) == 12
    assert far.gets("me too", "ann") == ["<ann@near> me too"]


def test_what_a_channel_forbids_or_ignores_is_not_carried(far):
    far.bot.login("root", Level.OWNER)
    far.bot.tell("root", "!ignore olga!*@*")
    far.bot.tell("root", "!filter add turnip")
    assert far.gets("hello", "olga") == far.gets("a turnip") == []


def test_an_answer_to_the_quiz_is_carried(make_bot):
    far = Far(make_bot, "[plugins]\nENABLED=trivia,relay").link()
    far.bot.tell("ann", "!trivia arts hard")
    assert far.gets("Hokusai or Macondo") == ["<ben@near> Hokusai or Macondo"]
    assert far.bot.said()[0].startswith("Well done, ben!")

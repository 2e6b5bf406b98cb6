import pytest

from tests.features.moderation.siege import REGULARS, Siege


@pytest.fixture
def make_lab(make_bot):
    """ann has level 100 in #lab, where ben is a stranger. `lab.do(line)` types as ann, and gives
    the lines that reach the channel; what the bot told her is then in `lab.told`."""

    def make(settings="", **options):
        lab = make_bot(settings, **options)
        if "dialect" in options and not lab.room().channel:  # A paced bot takes a while to join.
            lab.advance(30)
        lab.login("ann", channel_level=100)
        lab.take()

        def orders():
            lines = lab.take()
            lab.told = " ".join(each.partition(" :")[2] for each in lines if "NOTICE" in each)
            changes = (each for each in lines if each.split()[0] in {"MODE", "KICK", "TOPIC"})
            return [each for each in changes if each.split()[2:] not in ([], *map(list, "bqeI"))]

        def do(line, nick="ann"):
            lab.take()
            lab.type(nick, line)
            return orders()

        lab.orders, lab.do = orders, do
        lab.lose_ops = lambda: lab.hear(":op!op@op.example MODE #lab -o mediabot")
        lab.gain_ops = lambda: lab.hear(":op!op@op.example MODE #lab +o mediabot")
        return lab

    return make


@pytest.fixture
def lab(make_lab):
    return make_lab()


@pytest.fixture
def make_siege(make_lab):
    """A protected #lab at the server's own pace, with five people who were there before."""

    def make(dialect="inspircd"):
        lab = make_lab("[antiflood]\nSEND_INTERVAL_MS=", dialect=dialect)
        for nick in REGULARS:
            lab.join(nick)
        lab.chanset("+Protect")
        lab.advance(60)
        lab.take()
        return Siege(lab)

    return make


@pytest.fixture
def siege(make_siege):
    return make_siege()

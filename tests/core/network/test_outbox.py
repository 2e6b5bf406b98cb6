from random import Random

import pytest

from mediabot.core.network.lanes import QUEUE_MESSAGES_MAX
from mediabot.core.rooms import Visit
from mediabot.store.accounts import Level


@pytest.fixture
def paced(make_bot):
    bot = make_bot("[antiflood]\nSEND_INTERVAL_MS=2000")
    bot.advance(40)
    bot.take()
    return bot


def test_lines_fit_once_the_server_has_put_our_mask_in_front(make_bot):
    bot = make_bot("[connection]\nCONN_NICK=Bot")
    bot.hear(":Bot!bot@bot.example CHGHOST ~bot users.example")
    bot.network.outbox.say("#lab", "a" * 480)
    assert [*map(len, bot.said())] == [472, 8]
    bot.hear(":irc.test 396 Bot much.longer.users.example :is now your host")
    bot.network.outbox.say("#lab", "a" * 480)
    assert [*map(len, bot.said())] == [460, 20]


@pytest.mark.invariant
def test_any_text_stays_text_and_loses_no_word(bot):
    random = Random(1)
    words = ["é" * 40, "🎉" * 200, "\r\nQUIT", "\x01VERSION\x01", "!op", ".kick", "\0", "plain"]
    for _ in range(100):
        text = " ".join(random.choices(words, k=random.randint(1, 20))) + " end"
        bot.network.outbox.say("#lab", text)
        lines = bot.take()
        assert all(len(f":mediabot!bot@bot.example {line}".encode()) <= 510 for line in lines)
        texts = [line.partition("PRIVMSG #lab :")[2] for line in lines]
        assert all(each and each.lstrip()[0] not in "!." and "\x01" not in each for each in texts)
        assert [*filter(str.isalpha, "".join(texts))] == [*filter(str.isalpha, text)]


@pytest.mark.parametrize("target", ["", "a,#b", "a b", ":a", "a\r\nQUIT"])
def test_a_target_is_one_name(bot, target):
    outcomes = []
    bot.network.outbox.say(target, "hi", done=outcomes.append)
    assert (bot.take(), outcomes) == ([], ["invalid_target"])


def test_the_debt_never_passes_ten_seconds_and_nothing_is_dropped(paced):
    random, debt = Random(1), 0.0
    texts = [f"{number} " + "x" * random.choice([1, 200, 450]) for number in range(20)]
    for text in texts:
        paced.network.outbox.say("#lab", text)
    sent = []
    for _ in range(1300):
        for line in paced.take():
            debt += 2 + (len(line) + 2) / 100
            sent += [line.partition(" :")[2]] if line.startswith("PRIVMSG") else []
            assert debt <= 10.11 or line.startswith("PING")
        paced.advance(0.1)
        debt = max(0, debt - 0.1)
    assert sent == texts


def test_pong_and_moderation_go_first_targets_take_turns_and_queries_go_last(paced):
    outbox = paced.network.outbox
    for number in range(7):
        outbox.say("#lab", f"a{number}")
    assert paced.said() == ["a0", "a1", "a2", "a3"]
    outbox.query("WHO", "#lab")
    outbox.say("#other", "b0")
    outbox.send("KICK", "#lab", "ben", "out")
    paced.hear("PING :now")
    assert paced.take() == ["PONG now"]
    paced.advance(30)
    order = [line.split()[-1].lstrip(":") for line in paced.take() if "PING" not in line]
    assert order == ["out", "b0", "a4", "a5", "a6", "#lab"]


@pytest.mark.parametrize(
    ("meanwhile", "outcome"),
    [
        ([], None),
        ([":mediabot!b@h PART #lab", ":mediabot!b@h JOIN #lab"], "stale_generation"),
        ([":ann!a@h KICK #lab mediabot :out", ":mediabot!b@h JOIN #lab"], "stale_generation"),
        (["ERROR :Closing link"], "irc_disconnected"),
    ],
)
def test_a_guard_is_asked_as_the_line_leaves(paced, meanwhile, outcome):
    outcomes = []
    for _ in range(4):
        paced.network.outbox.say("#lab", "filler")
    Visit(paced.room()).say("late", done=outcomes.append)
    paced.hear(*meanwhile)
    paced.advance(30)
    assert (outcomes, "late" in paced.said()) == ([outcome], outcome is None)


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("meanwhile", "told"),
    [([], True), ([":ann!ann@ann.example NICK anna", ":ben!b@h NICK ann"], False)],
)
def test_a_private_answer_does_not_reach_the_next_holder_of_a_nick(paced, meanwhile, told):
    paced.login("ann", Level.OWNER)
    for _ in range(4):
        paced.network.outbox.say("#lab", "filler")
    paced.type("ann", "!users")
    paced.hear(*meanwhile)
    paced.advance(10)
    assert paced.said("ann") == ["Owner: ann"] * told


@pytest.mark.invariant
def test_a_private_answer_stops_when_the_reader_loses_the_right(paced):
    paced.login("ann", Level.OWNER)
    for _ in range(4):
        paced.network.outbox.say("#lab", "filler")
    paced.type("ann", "!users")
    paced.type("ann", "!logout")
    paced.advance(10)
    assert paced.said("ann") == ["You are logged out."]


def test_a_full_queue_drops_the_newest(paced):
    outcomes = []
    for _ in range(QUEUE_MESSAGES_MAX + 6):
        paced.network.outbox.say("#lab", "x", done=outcomes.append)
    assert outcomes == [None] * 4 + ["queue_full"] * 2


def test_no_colors(bot):
    bot.chanset("+NoColors")
    assert bot.tell("ann", "!echo \x02\x0304red") == ["red"]

import pytest

from mediabot.features.custom import speaker
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source


@pytest.fixture
def bot(make_bot):
    bot = make_bot()
    bot.login("ann", channel_level=450)
    return bot


def test_a_responder_answers_its_whole_line_in_its_channel(bot):
    bot.tell("ann", "!addresponder Café time | /me pours %n some %choose{tea|tea}")
    bot.restart()
    for line in ("cafe time", "\x02CAFÉ\x02  time "):
        assert bot.tell("ben", line) == ["\x01ACTION pours ben some tea\x01"]
        assert bot.tell("ann", line) == []
        bot.advance(speaker.SAME_ANSWER_SECONDS + 1)
    assert bot.tell("ben", "is it cafe time") + bot.tell("olga", "cafe time", "#other") == []
    bot.login("ann")
    assert "(100%, 2 uses)" in bot.tell("ann", "!responders cafe")[0]
    bot.tell("ann", "!delresponder cafe TIME")
    assert bot.tell("ben", "cafe time") == []


def test_the_chance_is_the_percentage_typed(bot):
    bot.tell("ann", "!addresponder 20% hi | Hello")
    answers = 0
    for _ in range(200):
        answers += len(bot.tell("ben", "hi"))
        bot.jump(31)
    assert 20 < answers < 60


def test_a_wave_of_triggers_gets_few_answers(bot):
    for number in range(30):
        bot.tell("ann", f"!addresponder word{number} | Yes")
    answers = [line for number in range(30) for line in bot.tell(f"n{number}", f"word{number}")]
    assert len(answers) == speaker.ANSWERS[0]


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("addresponder hi", "Usage"),
        ("addresponder 404 not found | x", "its chance"),
        ("addresponder !hi | x", "is a command"),
        ("addresponder hi | %rand{2,1}", "smaller first"),
        ("addtimer t 5 hello", "interval goes from"),
        ("addtimer t soon hello", "Usage"),
        ("addtimer t 600 PRIVMSG #other :hello", "no raw IRC"),
        ("entrymsg a \x01VERSION\x01", "control code"),
        ("remtimer t", "no timer"),
    ],
)
def test_refusals(bot, line, answer):
    assert answer in bot.tell("ann", f"!{line}")[0]


def test_an_announcement_keeps_its_rhythm_across_a_restart(bot):
    bot.tell("ann", "!addtimer news 10 minutes It is %time% in %c")
    bot.advance(1201)
    assert bot.said("#lab") == ["It is 00:10 in #lab", "It is 00:20 in #lab"]
    bot.restart(down_seconds=1500).advance(400)
    assert bot.said("#lab") == ["It is 00:50 in #lab"]
    bot.login("ann")
    bot.tell("ann", "!remtimer NEWS")
    bot.advance(700)
    assert bot.said("#lab") == []


def arrive(bot, *nicks):
    bot.take()
    for nick in nicks:
        bot.join(nick)
    bot.advance(speaker.ARRIVAL_SECONDS + 1)
    return [line for line in bot.take() if line.startswith(("NOTICE", "PRIVMSG"))]


def test_the_entry_message_goes_once_to_a_newcomer(bot):
    bot.tell("ann", "!entrymsg Welcome, %n")
    assert arrive(bot.restart(), "zoe") == ["NOTICE zoe :[#lab] Welcome, zoe"]
    bot.hear(f":{source('zoe')} PART #lab")
    assert arrive(bot, "zoe") == []
    bot.login("ann")
    bot.tell("ann", "!entrymsg none")
    assert arrive(bot, "dora") == []


def test_a_netsplit_or_a_wave_brings_no_flood_of_entry_messages(bot):
    bot.tell("ann", "!entrymsg Welcome")
    bot.hear(f":{source('ben')} QUIT :hub.test leaf.test")
    bot.advance(600)
    assert arrive(bot, "ben") == []
    assert arrive(bot, *(f"clone{number}" for number in range(50))) == []
    slow_wave = [line for number in range(18) for line in arrive(bot, f"slow{number}")]
    assert len(slow_wave) == speaker.ENTRY_NOTICES[0]


def test_nothing_outlives_a_purge(bot):
    bot.login("ann", channel_level=500)
    for line in ("addcmd a b", "addresponder c | d", "addtimer e 60 f", "entrymsg g"):
        bot.tell("ann", f"!{line}")
    bot.login("max", Level.OWNER)
    bot.reload("[connection]\nCONN_CHANNELS=#other")
    bot.whisper("max", "purge #lab confirm")
    bot.advance(120)
    for table in ("custom_command", "responder", "announcement", "entry_message"):
        assert bot.query(f"SELECT * FROM {table}") == []
    assert "f" not in bot.said()

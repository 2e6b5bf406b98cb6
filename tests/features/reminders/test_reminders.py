import re
from datetime import UTC, datetime

import pytest

from mediabot.features.reminders import queries as reminders
from mediabot.store.accounts import Level

HOUR, DAY = 3600, 86400


def set_clock(bot, moment):
    bot.clock.epoch = datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
    bot.clock.epoch -= bot.clock.elapsed


def after(bot, seconds):
    """Let time pass with the server still there, and return what the bot says."""
    bot.take()
    bot.jump(max(0, seconds - 20))
    bot.advance(min(seconds, 20))
    return bot.said()


def messages(bot):
    return [line for line in bot.take() if not line.startswith("PING")]


def fires_at(bot, moment):
    wait = datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp() - bot.clock.time()
    assert after(bot, wait - 1) == []
    return after(bot, 1.01)


def test_a_message_waits_for_a_sign_of_life_in_its_own_channel(bot):
    promise = bot.tell("ann", "!tell BEN: the build is fixed")
    assert promise == ["I will tell ben when next seen here (message 1)."]
    assert after(bot, 60) == []
    bot.join("ben", "#other")
    assert bot.tell("ben", "hello", "#other") == []
    assert bot.tell("ben", "!echo hi") == ["ben: ann said 1 min ago: the build is fixed", "hi"]
    assert bot.tell("ben", "again") == []


def test_messages_outlive_a_restart_and_come_three_at_a_time_urgent_first(bot):
    assert "never seen" in bot.tell("ann", "!tell Te[u]K one")[0]
    for words in ("te{u}k two", "te{u}k three", "! te{u}k four"):
        bot.type("ann", f"!tell {words}")
    bot.restart(down_seconds=HOUR)
    bot.join("TE[U]K")
    assert [line.split()[-1] for line in bot.said()] == ["four", "one", "two"]
    assert bot.tell("TE[U]K", "hi") == ["TE[U]K: ann said 1 h ago: three"]
    assert bot.restart().tell("TE[U]K", "hi") == []


def test_going_away_is_no_sign_of_life_but_coming_back_is(bot):
    bot.tell("ann", "!tell ben hello")
    bot.hear(":ben!ben@ben.example NICK ben_away")
    assert bot.said() == []
    bot.hear(":ben_away!ben@ben.example NICK ben")
    assert bot.said() == ["ben: ann said 0 s ago: hello"]


@pytest.mark.parametrize(
    "text", ["tomorrow is off", "in 2019 we met", "friday is fine", "3d rocks"]
)
def test_a_message_that_starts_like_a_time_keeps_its_words(bot, text):
    bot.type("ann", f"!tell ben {text}")
    assert bot.tell("ben", "hi") == [f"ben: ann said 0 s ago: {text}"]


def test_a_message_keeps_every_word_and_waits_for_no_time(bot):
    bot.tell("ann", "!tell ben at 6pm we eat at Paul's")
    assert bot.tell("ben", "hi")[0].endswith(" ago: at 6pm we eat at Paul's")


@pytest.mark.parametrize("nicks", ["ben, cleo", "ben,cleo", "ben and cleo:", "ben, cleo, Ben,"])
def test_a_message_for_several(bot, nicks):
    bot.join("cleo")
    assert bot.tell("ann", f"!tell {nicks} lunch is here")[0].count("I will tell") == 2
    for nick in ("ben", "cleo"):
        assert bot.tell(nick, "hi")[0].endswith(" ago: lunch is here")


def test_a_word_after_a_comma_is_no_nick(bot):
    promise, advice = bot.tell("ann", "!tell ben, lunch is here")
    assert (promise.count("I will tell"), advice.endswith("write ben,lunch.")) == (1, True)
    assert bot.tell("ben", "hi")[0].endswith(" ago: lunch is here")


def test_a_repeat_with_a_rule_outlives_a_restart(bot):
    answer = bot.tell("ann", "!remind me to stretch at 3pm every mon and thu")[0]
    assert "weekly on Mon Thu, next Mon 2027-01-04 15:00 UTC" in answer
    bot.restart(0)
    assert after(bot, 88 * HOUR)[0].endswith("to stretch")
    assert "next Thu 2027-01-07 15:00" in bot.tell("ann", "!remind list")[0]


def test_a_reminder_for_several(bot):
    bot.join("ben")
    assert "Reminder 2 for ben" in bot.tell("ann", "!remind me and ben in 1h tea")[0]
    assert after(bot, HOUR + 1) == ["ann: reminder 1: tea", "ben: reminder 2 from ann: tea"]


def test_snoozing_to_a_time(bot):
    bot.type("ann", "!remind in half an hour tea")
    assert "Sat 2027-01-02 09:00" in bot.tell("ann", "!snooze 1 until tomorrow morning")[0]


def test_a_private_message_waits_for_the_login_and_never_goes_to_the_nick(bot):
    bot.login("ben")
    bot.whisper("ben", "logout")
    assert "none is called olga" in bot.whisper("ann", "tell olga psst")[0]
    assert "when logged in" in bot.whisper("ann", "tell ben psst")[0]
    assert bot.tell("ben", "hi") == []
    for command in ("remind show", "remind list"):
        assert bot.whisper("ben", command) == bot.whisper("ann", command) == ["Nothing is waiting."]
    bot.login("ben")
    assert messages(bot) == ["NOTICE ben :ben: ann said 0 s ago: psst"]


def test_a_private_reminder_follows_a_services_login(make_bot):
    bot = make_bot(caps="account-notify")
    assert "needs a login" in bot.whisper("ann", "remind me in 1h pills")[0]
    bot.hear(":ann!ann@ann.example ACCOUNT Ann")
    bot.whisper("ann", "remind me in 1h pills")
    bot.hear(":ann!ann@ann.example ACCOUNT *")
    assert after(bot, HOUR + 1) == []
    bot.hear(":ben!ben@ben.example ACCOUNT ann")
    assert messages(bot) == ["NOTICE ben :ben: reminder 1 from ann: pills"]


@pytest.mark.invariant
def test_a_list_shows_nothing_of_another_place(bot):
    bot.login("ann")
    bot.join("ann", "#other")
    bot.type("ann", "!remind me in 1h elsewhere", "#other")
    bot.whisper("ann", "remind me in 2h private")
    bot.type("ann", "!tell ben here")
    assert bot.tell("ann", "!remind list") == ["3 → ben: here"]
    assert bot.tell("ben", "!remind cancel 1")[-1].startswith("You have no reminder 1 here.")
    everything = bot.whisper("ann", "remindlist")[0]
    assert "elsewhere" in everything
    assert "private" in everything
    bot.hear(":ann!ann@ann.example PART #other")
    assert "elsewhere" not in bot.whisper("ann", "remind list")[0]


def test_the_confirmation_names_the_zone_of_the_input(bot):
    bot.type("ann", "!date set america/montreal")
    answer = bot.tell("ann", "!remind me 2027-01-15 18:00 dinner")
    assert answer == ["Reminder 1: Fri 2027-01-15 18:00 America/Montreal, in 14 d 23 h."]
    assert fires_at(bot.restart(), "2027-01-15 23:00") == ["ann: reminder 1: dinner"]


def test_tomorrow_and_daily_cross_a_clock_change(bot):
    set_clock(bot, "2027-03-27 06:00")
    bot.type("ann", "!date set Paris")
    bot.type("ann", "!remind me tomorrow 09:00 once")
    bot.type("ann", "!remind daily 08:00 ben often")
    assert fires_at(bot, "2027-03-27 07:00") == ["ben: reminder 2 from ann: often"]
    assert fires_at(bot, "2027-03-28 06:00") == ["ben: reminder 2 from ann: often"]
    assert fires_at(bot, "2027-03-28 07:00") == ["ann: reminder 1: once"]


def test_weekly_in_french(make_bot):
    bot = make_bot("[main]\nLANG=fr\nTIME_ZONE=Europe/Paris")
    assert bot.tell("ann", "!remind weekly lun 9h30 moi réunion") == [
        "Rappel 1 : chaque semaine, dès lun. 2027-01-04 09:30 Europe/Paris, dans 3 j 8 h."
    ]
    assert fires_at(bot, "2027-01-04 08:30") == ["ann : rappel 1 : réunion"]
    assert fires_at(bot.restart(), "2027-01-11 08:30") == ["ann : rappel 1 : réunion"]


@pytest.mark.parametrize("jump", [-400 * DAY, -HOUR, HOUR, 4000 * DAY])
def test_a_delay_keeps_its_length_when_the_clock_jumps(bot, jump):
    bot.type("ann", "!remind me in 10m tea")
    bot.type("ann", "!tell ben hello")
    bot.clock.epoch += jump
    assert after(bot, 300) == []
    assert after(bot.restart(), 299) == []
    assert after(bot, 2) == ["ann: reminder 1: tea"]
    assert bot.tell("ben", "hi")[0].endswith(": hello")


def test_a_time_of_day_follows_the_clock_either_way(bot):
    bot.type("ann", "!remind me at 02:00 first")
    bot.type("ann", "!remind me at 03:00 second")
    bot.clock.epoch += 2 * HOUR
    assert after(bot, 10.1) == ["ann: reminder 1: first"]
    bot.clock.epoch -= 5 * HOUR
    assert fires_at(bot, "2027-01-01 03:00") == ["ann: reminder 2: second"]


def test_a_daily_one_neither_bursts_nor_repeats_nor_stays_in_the_future(bot):
    bot.type("ann", "!remind daily 09:00 me stand-up")
    assert len(fires_at(bot, "2027-01-01 09:00")) == 1
    bot.clock.epoch -= HOUR
    assert after(bot, 2 * HOUR) == []
    bot.clock.epoch += 3000 * DAY
    assert len(after(bot, 60)) == 1
    bot.clock.epoch -= 3000 * DAY
    assert after(bot, 60) == []
    assert fires_at(bot, "2027-01-02 09:00") == ["ann: reminder 1: stand-up"]


def test_one_that_fell_due_while_the_bot_was_down_says_how_late_it_is(bot):
    bot.type("ann", "!remind in 1h tea")
    startup = bot.restart(down_seconds=3 * HOUR).startup
    bot.advance(1)
    assert "PRIVMSG #lab :ann: reminder 1 (2 h late): tea" in startup + bot.take()


def test_it_follows_a_nick_change_and_waits_for_somebody_absent(bot):
    bot.type("ann", "!remind me to stretch in 5 minutes")
    bot.type("ann", "!remind ben 5m call")
    bot.hear(":ann!ann@ann.example NICK anna", ":ben!ben@ben.example QUIT :bye")
    assert after(bot, 301) == ["anna: reminder 1 from ann: to stretch"]
    bot.join("ben")
    assert bot.said() == ["ben: reminder 2 from ann: call"]


def test_a_line_that_never_left_is_not_lost(make_bot):
    bot = make_bot("[antiflood]\nSEND_INTERVAL_MS=2000")
    bot.advance(60)
    bot.type("ann", "!tell ben precious")
    for _ in range(8):
        bot.type("ann", "!echo filler")
    bot.type("ben", "hi")
    bot.hear(":op!o@h KICK #lab mediabot :out")
    bot.advance(90)
    verbs = [line.split()[0] for line in bot.take() if re.match("JOIN|.*precious", line)]
    assert verbs == ["JOIN", "PRIVMSG"]


def test_cancelling_is_for_the_sender_the_target_and_staff(bot):
    bot.login("ann")
    for _ in range(4):
        bot.type("ann", "!remind daily 09:00 ben nag")
    bot.join("cleo")
    assert "no reminder 1" in bot.tell("cleo", "!remind cancel 1")[0]
    assert bot.tell("ben", "!remind cancel #1") == ["Cancelled 1 reminder."]
    bot.login("cleo", channel_level=100)
    assert bot.tell("cleo", "!remind cancel 2") == ["Cancelled 1 reminder."]
    bot.whisper("ann", "logout")
    assert bot.tell("ann", "!remind cancel all") == ["Cancelled 0 reminders."]
    bot.login("ann")
    assert bot.tell("ann", "!remind cancel all") == ["Cancelled 2 reminders."]
    assert after(bot.restart(), DAY) == []


def test_snoozing_before_and_after_delivery(bot):
    bot.type("ann", "!remind me at 01:00 tea")
    assert bot.tell("ann", "!remindsnooze 1 30m") == [
        "Reminder 1 is put off to Fri 2027-01-01 01:30 UTC."
    ]
    assert fires_at(bot, "2027-01-01 01:30") == ["ann: reminder 1: tea"]
    assert "nothing lately" in bot.tell("ben", "!snooze 10m")[0]
    assert "30mm" in bot.tell("ann", "!snooze 1 30mm")[0]
    bot.type("ann", "!remind snooze 10 minutes")
    assert after(bot.restart(), 599) == []
    assert after(bot, 2) == ["ann: reminder 1: tea"]


def test_limits_name_their_cause(bot, monkeypatch):
    answers = [bot.tell("ann", "!tell cleo hi")[0] for _ in range(11)]
    assert answers[-1].startswith("You have 10 waiting")
    monkeypatch.setattr(reminders, "PER_TARGET_MAX", 10)
    assert bot.tell("ben", "!tell cleo hi") == ["cleo has 10 waiting already."]
    assert "in 30mm" in bot.tell("ben", "!remind me in 30mm tea")[0]
    assert "Say when" in bot.tell("ben", "!remind me tea")[0]
    assert bot.tell("ben", "!tell #other hi")[0].startswith("Usage: ")


def leave(bot, source, count=1, to="#lab", reader=None):
    """Leave messages from a client, and return the answer to the last."""
    if to.startswith("#"):
        bot.hear(f":{source} JOIN {to}")
    for _ in range(count):
        bot.take()
        bot.hear(f":{source} PRIVMSG {to} :!tell {reader or 'for' + source.partition('!')[0]} buy")
    return bot.said()[0]


def test_limits_follow_the_address_through_changes_of_nick_and_user_name(bot):
    assert "I will tell" in leave(bot, "eve!e@spam.example", 10)
    assert leave(bot.restart(), "eve2!E@Spam.example").startswith("You have 10 waiting")
    for number in range(3):
        assert "I will tell" in leave(bot, f"eve{number}!u{number}@spam.example", 10)
    assert "40 from your host" in leave(bot, "eve9!u9@spam.example")
    assert "I will tell" in leave(bot, "ann!ann@ann.example")
    bot.hear(":cleo!cleo@spam.example JOIN #lab")
    bot.login("cleo")
    assert "I will tell" in leave(bot, "cleo!cleo@spam.example")


def test_staff_list_and_cancel_by_nick_or_address_in_their_own_channel(bot):
    for source in ("eve!e@spam.example", "eve2!f@spam.example", "ben!ben@ben.example"):
        leave(bot, source, reader="zoe")
    leave(bot, "eve!e@spam.example", to="#other")
    bot.login("ann", channel_level=99)
    for command in ("all", "clear *"):
        assert "level 100" in bot.tell("ann", f"!remind {command}")[0]
    bot.login("ann", channel_level=100)
    assert bot.whisper("ann", "remind all #lab *@spam.example") == [
        "1 eve!e@spam.example → zoe: buy | 2 eve2!f@spam.example → zoe: buy"
    ]
    assert bot.tell("ann", "!remind clear *@SPAM.example") == ["Cancelled 2 reminders."]
    bot.type("ann", "!remind all")
    assert messages(bot) == ["NOTICE ann :3 ben!ben@ben.example → zoe: buy"]
    assert bot.tell("ann", "!remind clear Ben") == ["Cancelled 1 reminder."]
    assert bot.query("SELECT id FROM reminder") == [(4,)]


def test_an_administrator_clears_private_messages_without_reading_them(bot):
    bot.login("ben")
    bot.whisper("ben", "logout")
    leave(bot, "eve!e@spam.example", to="mediabot", reader="ben")
    bot.login("olga", channel_level=500)
    assert "eve" not in bot.whisper("olga", "remind allprivate")[0]
    bot.login("ann", Level.ADMINISTRATOR)
    assert bot.whisper("ann", "remind allprivate") == ["1 eve!e@spam.example → ben"]
    assert bot.whisper("ann", "remind clearprivate e@spam.*") == ["Cancelled 1 reminder."]


def test_purging_a_channel_and_a_year_of_waiting_both_drop_reminders(bot):
    bot.login("ann", Level.OWNER)
    bot.type("ann", "!addchan #attic")
    bot.join("ann", "#attic")
    bot.type("ann", "!remind me in 1h gone", "#attic")
    bot.type("ann", "!tell nobody hello")
    bot.type("ann", "!purge #attic confirm")
    assert bot.whisper("ann", "remind list") == ["2 → nobody #lab: hello"]
    bot.clock.epoch += 4000 * DAY
    after(bot, 2 * DAY)
    assert len(bot.query("SELECT * FROM reminder")) == 1
    bot.clock.epoch -= 4000 * DAY
    after(bot, 366 * DAY)
    after(bot, DAY)
    assert bot.query("SELECT * FROM reminder") == []


@pytest.mark.parametrize(
    ("zone", "answer"),
    [
        ("Asia/Kolkata", "Fri 2027-01-01 17:30 Asia/Kolkata (UTC+05:30)"),
        ("são paulo", "Fri 2027-01-01 09:00 America/Sao_Paulo (UTC-03:00)"),
        ("gmt+2", "Fri 2027-01-01 14:00 UTC+02:00"),
        ("", "Fri 2027-01-01 12:00 UTC"),
        ("Tokio", "I know no time zone called Tokio. Try Asia/Tokyo"),
        ("ben", "ben has set no zone."),
    ],
)
def test_date_converts(bot, zone, answer):
    set_clock(bot, "2027-01-01 12:00")
    assert bot.tell("ann", f"!date {zone}") == [answer]


@pytest.mark.parametrize("name", ["../zoneinfo/UTC", "Europe", "America/Argentina", "zone.tab"])
def test_a_zone_is_not_a_path(bot, name):
    assert bot.tell("ann", f"!date set {name}")[0].startswith("I know no time zone")


def test_a_zone_set_under_a_login_is_safe_from_the_nick(bot):
    bot.login("ann")
    bot.type("ann", "!date set Tokyo")
    bot.whisper("ann", "logout")
    assert "Tokyo" in bot.tell("ben", "!date ann")[0]
    bot.type("ann", "!date set Lima")
    bot.login("ann")
    assert "Tokyo" in bot.tell("ann", "!date")[0]
    bot.login("olga", Level.ADMINISTRATOR)
    bot.type("olga", "!date user add ben Oslo")
    bot.type("olga", "!date user del ann")
    assert "Oslo" in bot.restart().tell("ben", "!date")[0]
    assert bot.tell("ben", "!date ann") == ["ann has set no zone."]


@pytest.mark.invariant
def test_the_rest_of_a_private_list_needs_a_right_to_its_channels(bot):
    bot.join("ben", "#other")
    for sender in ("ann", "cy"):
        for _ in range(10):
            bot.type(sender, f"!tell ben {'word ' * 30}")
    assert "more" in bot.whisper("ben", "remind show")[-1]
    bot.hear(":ann!ann@ann.example KICK #lab ben")
    assert bot.whisper("ben", "more") == ["That is not yours to read now."]

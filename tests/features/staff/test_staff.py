import pytest

from mediabot.features.staff import queries
from mediabot.plugin import DAY_SECONDS, Text, User
from mediabot.services import alerts
from mediabot.store.accounts import Level


@pytest.fixture
def lab(make_bot):
    """ann manages #lab and #other, where she is alone with the bot."""
    lab = make_bot()
    lab.login("ann", channel_level=450)
    lab.login("ann", channel_level=450, channel="#other")
    lab.hear(":olga!olga@olga.example PART #other")
    lab.join("cat")
    return lab


@pytest.fixture
def watched(lab):
    assert lab.tell("ann", "!staffchan #lab #other") == ["The alerts of #lab go to #other."]
    return lab


def kick_automatically(lab, *nicks):
    for nick in nicks:
        user = User(nick, nick, f"{nick}!u@{nick}.example")
        alerts.report(lab.room(), "+Protect", "kick", [user], Text("repeating"))


def test_a_history_follows_a_person_through_nicks_and_hosts(lab):
    lab.tell("ben", "hello")
    assert lab.tell("ann", "!warn ben: no adverts") == [
        "ben: a warning from the staff: no adverts",
        "Warned ben. Warnings on record: 1.",
    ]
    assert lab.whisper("ann", "note #lab ben sells pills") == ["Note 2 on ben is saved."]
    lab.hear(":ben!ben@ben.example NICK fred")
    lab.tell("ann", "!kb fred 1h again")
    lab.hear(":ben!~x@elsewhere.example JOIN #lab", ":op!o@o KICK #lab ben :by hand")
    lab.restart().login("ann")
    lab.hear(":ben!ben@ben.example PART #lab")
    shown = " ".join(lab.whisper("ann", "history #lab ben"))
    for part in ("fred", "ben@ben.example", "note 2 (ben) by ann: sells pills", "@op: by hand"):
        assert part in shown
    assert "ban (fred) by ann: again" in shown
    assert "warn (ben) by ann: no adverts" in shown


@pytest.mark.invariant
def test_records_are_for_that_channels_staff_alone(lab):
    lab.whisper("ann", "note #lab ben secret")
    lab.whisper("cat", "report #lab secret")
    lab.login("ben", channel_level=49)
    lab.login("olga", channel_level=500, channel="#other")
    for nick in ("ben", "cat", "olga"):
        for line in ("history #lab ben", "alerts #lab", "history #other ben", "alerts #other"):
            assert "secret" not in " ".join(lab.whisper(nick, line))
    lab.type("ann", "!history ben")
    assert {line.split()[1] for line in lab.take()} == {"ann"}


def test_a_note_is_erased_by_its_author_or_a_manager(lab):
    lab.login("cat", channel_level=50)
    lab.tell("ann", "!note ben one")
    lab.tell("cat", "!note $a:ben two")
    assert "needs level 400" in lab.tell("cat", "!delnote 1")[0]
    assert "no note 1" in lab.tell("ann", "!delnote #other 1")[0]
    assert lab.tell("ann", "!delnote 2") == ["Note 2 is erased."]
    assert "does not rank below" in lab.tell("cat", "!warn ann no")[0]


def test_a_report_reaches_staff_and_their_channel_and_is_limited(watched):
    line = "[#lab] report of ben!ben@ben.example by cat!cat@cat.example: ben spams"
    assert line in watched.whisper("cat", "report #lab ben spams")
    watched.advance(3)
    assert watched.said("#other") == [line]
    for _ in range(5):
        watched.whisper("cat", "report #lab again")
    assert watched.query("SELECT count(*) FROM alert") == [(3,)]
    assert "not a channel of mine that you are in" in watched.whisper("zed", "report #lab x")[0]


def test_a_wave_costs_the_staff_channel_one_line(watched):
    kick_automatically(watched, *(f"bot{number}" for number in range(500)))
    watched.advance(60)
    [line] = watched.said("#other")
    assert line.startswith("[#lab] kick of bot0!u@bot0.example, ")
    assert line.endswith("(+495) by +Protect: repeating")
    assert "(+495)" in watched.whisper("ann", "alerts #lab")[0]


def test_unlike_actions_are_counted_past_a_few(watched):
    for number in range(30):
        alerts.report(watched.room(), "+Protect", "lock", [], f"cause {number}")
    watched.advance(60)
    assert watched.said("#other")[4:] == ["[#lab] And 26 others. See: alerts #lab"]


@pytest.mark.invariant
def test_a_staff_channel_hears_nothing_in_front_of_an_outsider(watched):
    watched.whisper("cat", "report #lab the first secret")
    watched.advance(20)
    watched.whisper("cat", "report #lab the second secret")
    watched.join("ben", "#other")
    watched.advance(20)
    [line] = watched.said("#other")
    assert "in front of ben" in line
    assert "secret" not in line
    assert watched.query("SELECT * FROM log WHERE text LIKE '%secret%'") == []


def test_both_channels_must_agree_and_either_can_end_it(watched):
    watched.login("ben", channel_level=500)
    watched.join("ben", "#other")
    assert "On #other too" in watched.tell("ben", "!staffchan #lab #other")[0]
    watched.tell("ann", "!staffchan #other none")
    assert "has no staff channel" in watched.tell("ann", "!staffchan")[0]


def test_a_wave_pushes_out_no_warning_and_records_expire(lab, monkeypatch):
    monkeypatch.setattr(queries, "RECORDS_MAX", 5)
    lab.tell("ann", "!warn ben once")
    kick_automatically(lab, *"abcdefghij")
    lab.advance(3)
    assert lab.query("SELECT origin, count(*) FROM person_record GROUP BY 1") == [
        ("bot", 5),
        ("staff", 1),
    ]
    lab.finish(lab.bot.db.write(queries.expire, lab.bot.now() + 366 * DAY_SECONDS))
    assert lab.query("SELECT id FROM person_record UNION SELECT id FROM alert") == []


def test_purging_a_staff_channel_ends_the_link(watched):
    watched.login("root", Level.OWNER)
    watched.reload("[connection]\nCONN_CHANNELS=#lab")
    watched.whisper("root", "purge #other confirm")
    watched.advance(60)
    assert watched.query("SELECT * FROM staff_channel") == []


@pytest.mark.parametrize(("code", "kick"), [("fr", "expulsion"), ("es", "expulsión")])
def test_an_action_is_named_in_the_readers_language(make_bot, code, kick):
    lab = make_bot(f"[main]\nLANG={code}")
    lab.login("ann", channel_level=450)
    kick_automatically(lab, "ben")
    assert f"{kick} de ben!" in lab.whisper("ann", "alerts #lab")[0]
    assert f"{kick} (ben)" in " ".join(lab.whisper("ann", "history #lab ben"))

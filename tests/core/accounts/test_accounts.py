import re

import pytest

from mediabot.store.accounts import Level
from mediabot.testing.harness import PASSWORD

LOGGED_OUT = ["You are not logged in."]
OUTRANKED = "Only somebody above"


@pytest.fixture
def owned(bot):
    bot.login("ann", Level.OWNER)
    return bot


def code_in(lines):
    return re.search(r"<password> (\w+)", "\n".join(lines))[1]


@pytest.mark.invariant
def test_the_first_owner_needs_the_code_from_the_log(bot, caplog):
    code = code_in(record.getMessage() for record in caplog.get_records("setup"))
    assert bot.whisper("ben", f"register ben {PASSWORD} guess") == ["Wrong name or code."]
    assert "8 to 200" in bot.whisper("ann", f"register ann short {code}")[0]
    assert bot.whisper("ann", f"register ann {PASSWORD} {code}") == [
        "You are logged in as ann (Owner)."
    ]
    assert bot.whisper("ben", f"register ben {PASSWORD} {code}") == ["Wrong name or code."]
    assert PASSWORD not in str(bot.query("SELECT * FROM account, audit")) + caplog.text


@pytest.mark.invariant
def test_a_stranger_cannot_claim_a_new_account(owned):
    code = code_in(owned.tell("ann", "!adduser cleo *@cleo.example Master"))
    assert owned.whisper("ben", f"register cleo {PASSWORD} {code}") == ["Wrong name or code."]
    assert owned.whisper("cleo", f"login cleo {code}") == ["Wrong name or password."]
    assert "cleo (Master)" in owned.whisper("cleo", f"register cleo {PASSWORD} {code}")[0]
    assert owned.whisper("cleo", f"register cleo again-{PASSWORD} {code}") == [
        "Wrong name or code."
    ]


def test_a_code_expires_and_a_reset_gives_another(owned):
    code = code_in(owned.tell("ann", "!adduser ben"))
    owned.jump(8 * 86400)
    assert owned.whisper("ben", f"register ben {PASSWORD} {code}") == ["Wrong name or code."]
    owned.login("ann")
    code = code_in(owned.tell("ann", "!moduser ben reset"))
    assert "logged in" in owned.whisper("ben", f"register ben {PASSWORD} {code}")[0]


@pytest.mark.invariant
def test_a_login_belongs_to_one_client(owned):
    owned.hear(":twin!ann@ann.example JOIN #lab", ":twin!ann@ann.example PRIVMSG #lab :!whoami")
    assert owned.said() == LOGGED_OUT
    owned.hear(":ann!ann@ann.example NICK Ann_", ":twin!ann@ann.example NICK ann")
    assert owned.tell("ann", "!whoami") == LOGGED_OUT
    assert owned.tell("Ann_", "!whoami") == ["You are ann (Owner)."]


@pytest.mark.invariant
@pytest.mark.parametrize(
    "leaving",
    [
        ":ann!ann@ann.example QUIT :bye",
        ":ann!ann@ann.example PART #lab",
        ":ben!b@h KICK #lab ann",
        ":ben!b@h KICK #lab mediabot",
        "ERROR :Closing link",
    ],
)
def test_a_login_ends_when_the_bot_loses_sight_of_the_client(owned, leaving):
    owned.hear(leaving)
    owned.advance(10)
    owned.join("ann")
    assert owned.tell("ann", "!whoami") == LOGGED_OUT


def test_a_login_ends_after_a_day(owned):
    owned.jump(86400)
    assert owned.tell("ann", "!whoami") == LOGGED_OUT


def test_a_login_that_was_being_checked_does_not_go_to_the_next_holder_of_the_nick(owned):
    owned.server.send(
        f":ben!ben@ben.example PRIVMSG mediabot :login ann {PASSWORD}",
        ":ben!ben@ben.example QUIT :bye",
        ":ben!ben@ben.example JOIN #lab",
    )
    owned.loop.settle()
    assert owned.tell("ben", "!whoami") == LOGGED_OUT


@pytest.mark.parametrize("how", ["joins", "lingers", "vanishes", "is replaced"])
def test_a_visitor_stays_logged_in_only_by_joining(owned, how):
    assert "Join one of my channels" in owned.whisper("cleo", f"login ann {PASSWORD}")[1]
    assert owned.whisper("cleo", "whoami") == ["You are ann (Owner)."]
    if how == "vanishes":
        owned.server.unanswered = {"ISON"}
        owned.advance(10)
        owned.hear(":irc.test 303 mediabot :")
    elif how == "is replaced":
        owned.hear(":cleo!other@elsewhere PRIVMSG mediabot :version")
    else:
        owned.hear(*[":cleo!cleo@cleo.example JOIN #lab"] * (how == "joins"))
        owned.advance(320)
    assert (owned.whisper("cleo", "whoami") == LOGGED_OUT) == (how != "joins")


@pytest.mark.invariant
def test_attempts_are_throttled_by_account_and_by_address(owned):
    for number in range(5):
        assert owned.whisper(f"guest{number}", "login ann wrong") == ["Wrong name or password."]
        assert owned.whisper("ben", f"login user{number} wrong") == ["Wrong name or password."]
    assert "Too many" in owned.whisper("olga", f"login ann {PASSWORD}")[0]
    assert "Too many" in owned.whisper("ben", "login cleo wrong")[0]
    owned.advance(60)
    assert "logged in" in owned.whisper("olga", f"login ANN {PASSWORD}")[0]


@pytest.mark.invariant
def test_a_new_password_ends_the_other_logins(owned):
    owned.whisper("ben", f"login ann {PASSWORD}")
    assert owned.whisper("ann", "pass wrong battery-staple") == ["Wrong name or password."]
    assert owned.whisper("ann", f"pass {PASSWORD} battery-staple") == ["Your password is changed."]
    assert owned.tell("ben", "!whoami") == LOGGED_OUT
    assert owned.tell("ann", "!whoami") == ["You are ann (Owner)."]


@pytest.mark.invariant
def test_a_services_account_counts_only_once_linked_and_while_shown(make_bot):
    bot = make_bot(caps="account-tag")
    bot.login("ann", Level.OWNER)

    def as_services_user(tag, text):
        bot.hear(f"@{tag} :cleo!c@h PRIVMSG mediabot :{text}")
        return bot.said()

    assert as_services_user("account=ann", "whoami") == LOGGED_OUT
    bot.hear("@account=Ann :ann!ann@ann.example PRIVMSG mediabot :link correct-horse")
    bot.take()
    bot.join("cleo")
    assert as_services_user("account=ann", "whoami")[0].startswith("You are ann (Owner).")
    assert as_services_user("msgid=1", "whoami") == LOGGED_OUT
    assert as_services_user("account=ann", "unlink") == ["The link is removed."]
    assert as_services_user("account=ann", "whoami") == LOGGED_OUT


@pytest.mark.invariant
@pytest.mark.parametrize(
    "command",
    [
        "adduser new Owner",
        "adduser new Master",
        "moduser cleo level Master",
        "moduser ann level User",
        "moduser ben level Owner",
        "moduser ann reset",
        "deluser ann",
    ],
)
def test_a_master_acts_only_below_their_own_level(owned, command):
    owned.login("ben", Level.MASTER)
    owned.login("cleo")
    before = owned.query("SELECT * FROM account")
    assert OUTRANKED in owned.tell("ben", f"!{command}")[0]
    assert owned.query("SELECT * FROM account") == before
    assert owned.query("SELECT actor, outcome FROM audit") == [("ben", "refused")]


@pytest.mark.parametrize("command", ["deluser ann", "moduser ann level User", "moduser ann reset"])
def test_the_last_owner_stays(owned, command):
    assert owned.tell("ann", f"!{command}") == ["That would leave the bot no Owner."]


def test_a_deleted_account_loses_its_login_and_its_levels(owned):
    owned.login("ben", channel_level=500)
    owned.tell("ann", "!deluser ben")
    assert owned.tell("ben", "!whoami") == LOGGED_OUT
    assert owned.room().registration.levels == {}


@pytest.mark.invariant
def test_status_on_irc_gives_no_rights(owned):
    owned.hear(":irc.test MODE #lab +o ben")
    assert "Log in first" in owned.tell("ben", "!die")[0]
    assert owned.bot.running


@pytest.mark.invariant
def test_privileged_actions_are_audited_without_free_text(owned):
    owned.login("ben")
    for line in ["!add ben 100", "!say #other a secret", "!chanset key sesame", "!echo hi"]:
        owned.tell("ann", line)
    assert owned.query("SELECT actor, channel, action, details, outcome FROM audit") == [
        ("ann", "#lab", "add", "ben 100", "done"),
        ("ann", "#other", "say", "", "done"),
        ("ann", "#lab", "chanset", "key", "done"),
    ]


@pytest.mark.parametrize(
    ("arrival", "answer"),
    [
        (":cy!cy@cy.example JOIN #lab", "You are cy (User)."),
        (":irc.test 353 mediabot = #lab :cy", "You are cy (User)."),
        (":cy!other@other.example JOIN #lab", LOGGED_OUT[0]),
    ],
)
def test_a_client_may_join_while_its_password_is_checked(bot, arrival, answer):
    bot.login("cy")
    bot.hear(":cy!cy@cy.example QUIT")
    bot.hear(f":cy!cy@cy.example PRIVMSG mediabot :login cy {PASSWORD}", arrival)
    bot.take()
    bot.hear(f":{bot.network.state.user('cy').source} PRIVMSG #lab :!whoami")
    assert bot.said() == [answer]


def test_a_visitor_whose_login_fails_is_not_kept(bot):
    assert bot.whisper("cy", "login cy not-the-password") == ["Wrong name or password."]
    assert bot.network.state.user("cy") is None


def test_visitors_are_still_watched_after_a_question_was_lost_with_its_connection(owned):
    owned.server.unanswered = {"ISON"}
    for _ in range(2):
        owned.whisper("cleo", f"login ann {PASSWORD}")
        owned.advance(10)
        assert "ISON cleo" in owned.take()
        owned.server.stream.drop()
        owned.advance(5)

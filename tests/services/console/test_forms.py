"""A form is an IRC command: the same rights, answer and audit, and nothing more."""

import itertools
import json
from random import Random
from urllib.parse import urlencode

import pytest

from mediabot import built_in
from mediabot.core.accounts import passwords
from mediabot.runtime.ports import OWN_USER
from mediabot.services.console import server
from mediabot.services.console.layout import all_pages
from mediabot.store import accounts, channels
from mediabot.store.accounts import Level
from mediabot.testing.harness import PASSWORD
from tests.support.site import ask_harness, send_to_socket

PAGES = all_pages(built_in.features())
FORMS = [(address, form) for address, page in PAGES.items() for form in page.forms]
TRAIL = "SELECT actor, channel, action, details, outcome FROM audit WHERE action != 'console'"


def enter(bot, web, level=Level.USER, channel_level=None):
    account = bot.login("ann", level, channel_level)
    assert web.log_in("ann").status == 303
    return account


def at(bot, address, channel="#lab"):
    return f"/console/{address}?channel={bot.room(channel).id}"


def change(bot, query, *arguments):
    return bot.finish(bot.bot.directory.change(query, *arguments))


def stored(bot):
    """Return every row that a form could change."""
    names = bot.query(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE 'CREATE T%'"
    )
    noise = ("audit", "log", "seen", "talk", "login_address", "sqlite_", "revision")
    kept = (name for (name,) in names if not name.startswith(noise))
    return {name: bot.query(f"SELECT * FROM '{name}'") for name in kept}


def filled(form, text="100"):
    return {field.name: next(iter(field.choices), text) for field in form.fields}


@pytest.mark.parametrize(
    ("address", "form", "fields", "line"),
    [
        ("flags", "flag", {"flag": "+NoColors"}, "chanset #other +NoColors"),
        ("levels", "grant", {"name": "ben", "level": "100"}, "add #other ben 100"),
        ("levels", "grant", {"name": "ben", "level": "470"}, "add #other ben 470"),
        ("rules", "limit", {"what": "8ball", "level": "25"}, "cmdlevel #other 8ball 25"),
        ("bans", "ban", {"target": "*!*@x.test", "duration": "2h"}, "ban #other *!*@x.test 2h"),
        ("filters", "add", {"words": "a b", "action": "kick"}, "filter add #other a b kick"),
    ],
)
def test_a_form_answers_and_is_audited_as_its_command_is(bot, web, address, form, fields, line):
    bot.login("ben")
    enter(bot, web, channel_level=450)
    bot.login("ann", channel_level=450, channel="#other")
    page = web.send_form(at(bot, address), form, **fields)
    (answer,) = bot.whisper("ann", line)
    by_form, by_line = bot.query(TRAIL)
    assert by_form == tuple(each.replace("#other", "#lab") for each in by_line)
    expected = answer.replace("#other", "#lab").replace("Ban 2", "Ban 1").replace('"', "&quot;")
    assert expected in page.text
    assert ('role="status"' in page.text) == (by_line[-1] == "done")


def test_every_form_fits_its_command(bot):
    for _, form in FORMS:
        assert len(form.words) <= len(bot.bot.commands.named(form.command).args)
        assert "{" not in " ".join(form.words).format_map(filled(form))


@pytest.mark.invariant
def test_a_forged_form_changes_nothing(bot, web):
    enter(bot, web, Level.OWNER)
    token, before = web.form_token(), stored(bot)
    forgeries = [
        ("", {}),
        (web.cookies["mediabot_login"], {}),
        (token, {"Origin": "https://evil.example"}),
        (token, {"Cookie": ""}),
    ]
    for (address, form), (given, headers) in itertools.product(FORMS, forgeries):
        fields = urlencode({"token": given, "form": form.name, "confirmed": "1", **filled(form)})
        assert web.request("POST", at(bot, address), fields, **headers).status == 403
    assert web.get(f"{at(bot, 'quotes')}&token={token}&form=add&text=hello").status == 200
    assert web.send_form(at(bot, "quotes"), "die").status == 404
    assert (stored(bot), bot.query(TRAIL)) == (before, [])


@pytest.mark.invariant
@pytest.mark.parametrize("loss", ["level", "lower level", "password", "account"])
def test_a_revoked_user_cannot_send_a_form_that_they_already_hold(bot, web, loss):
    ann = enter(bot, web, channel_level=450)
    fields = {"token": web.form_token(), "form": "flag", "flag": "+NoColors"}
    revocations = {
        "level": (channels.revoke, bot.room().id, ann.id),
        "lower level": (channels.grant, bot.room().id, ann.id, 449),
        "password": (accounts.set_password, ann.id, passwords.hash_password("another-one")),
        "account": (accounts.remove, ann.id),
    }
    query, *arguments = revocations[loss]
    # As from the command line: the bot's memory has not yet followed.
    bot.finish(bot.bot.db.write(query, *arguments))
    bot.finish(bot.bot.db.write(lambda db: db.execute("UPDATE revision SET number = number + 1")))
    assert web.request("POST", at(bot, "flags"), urlencode(fields)).status in {403, 404}
    assert not bot.room().flags


@pytest.mark.invariant
def test_a_compromised_web_process_has_only_the_sessions_that_it_sees(bot, web):
    bot.login("boss", Level.OWNER)
    enter(bot, web, channel_level=1)
    held, token, before = web.cookies["mediabot_session"], web.form_token(), stored(bot)
    replies = [ask_harness(bot, {"do": "run", "line": "die", "account": "boss"})]
    for (address, form), session in itertools.product(FORMS, ["", "made-up", held]):
        # With level 1, quotes and factoids are open to ann on IRC too.
        is_open = session == held and address in {"quotes", "factoids"}
        for channel in ["#other"] if is_open else ["#lab", "#other"]:
            request = {
                "do": "form",
                "session": session,
                "account": "boss",
                "address": address,
                "query": {"channel": str(bot.room(channel).id)},
                "fields": {"token": token, "form": form.name, "confirmed": "1", **filled(form)},
            }
            replies += [ask_harness(bot, request), ask_harness(bot, {**request, "do": "page"})]
    assert replies[0].status == 403
    assert stored(bot) == before
    assert {row[-1] for row in bot.query(TRAIL)} <= {"refused"}
    assert not any(reply.session or "scrypt$" in reply.body for reply in replies)
    login = {"do": "login", "name": "boss", "password": "a-guess"}
    guesses = [ask_harness(bot, {**login, "client": f"192.0.2.{n}"}).status for n in range(7)]
    assert guesses == [403] * 5 + [429] * 2


@pytest.mark.invariant
def test_a_field_cannot_choose_the_command_or_the_channel(bot, web):
    enter(bot, web, Level.OWNER)
    other = bot.room("#other").id
    texts = ["#other x", "#other", "del 1", "x\r\nQUIT", "{name}", "message General x"]
    for (address, form), text in itertools.product(FORMS, texts):
        if PAGES[address].of_channel:
            earlier = len(bot.query(TRAIL))
            web.send_form(at(bot, address), form.name, confirmed="1", **filled(form, text))
            assert {row[1:3] for row in bot.query(TRAIL)[earlier:]} <= {("#lab", form.command)}
    assert not [line for line in bot.take() if line.startswith("QUIT")]
    assert ("#other x",) in bot.query("SELECT text FROM quote WHERE channel_id != ?", other)
    for table in ("quote", "factoid", "ban", "filter", "feed", "custom_command", "command_rule"):
        assert not bot.query(f"SELECT 1 FROM {table} WHERE channel_id IS NOT ?", bot.room().id)


def test_a_value_never_slips_into_the_next_argument(bot, web):
    enter(bot, web, Level.OWNER)
    for fields in ({"duration": "soon"}, {"duration": "1h 400"}, {"duration": "1h", "level": "3"}):
        assert (
            'role="alert"'
            in web.send_form(at(bot, "bans"), "ban", target="a!*@x.test", **fields).text
        )
    web.send_form(at(bot, "bans"), "ban", target="a!*@x.test", duration="1h", reason="400 lines")
    assert bot.query("SELECT level, reason FROM ban") == [(75, "400 lines")]


def test_what_erases_asks_first(bot, web):
    enter(bot, web, channel_level=1)
    web.send_form(at(bot, "quotes"), "add", text="hoot")
    assert "Delete quote 1?" in web.send_form(at(bot, "quotes"), "delete", number="1").text
    assert bot.query("SELECT text FROM quote") == [("hoot",)]
    web.send_form(at(bot, "quotes"), "delete", number="1", confirmed="1")
    assert not bot.query("SELECT text FROM quote")


def test_a_refused_form_keeps_what_was_typed_but_no_password(bot, web):
    enter(bot, web, channel_level=400)
    page = web.send_form(at(bot, "levels"), "grant", name="nobody", level="10").text
    assert "There is no account called nobody." in page
    assert 'value="nobody"' in page
    assert "nobody" not in web.get(at(bot, "levels")).text
    page = web.send_form("/console/account", "password", old=PASSWORD, new="a" * 9, again="b").text
    assert ("The two passwords differ." in page, PASSWORD in page) == (True, False)


def test_a_channel_s_rules_bind_its_forms(bot, web):
    bot.login("ben", Level.OWNER)
    enter(bot, web, channel_level=1)
    bot.tell("ben", "!disable q add")
    page = web.send_form(at(bot, "quotes"), "add", text="hoot").text
    assert ("switched off" in page, 'id="add"' in page) == (True, False)
    assert not bot.query("SELECT 1 FROM quote")


def test_an_account_can_send_only_so_many_forms(bot, web):
    enter(bot, web, channel_level=1)
    most = 3
    bot.reload(f"[web]\nCONSOLE=1\n[antiflood]\nNICKFLOOD_MAX_COMMANDS={most}")
    for number in range(most + 2):
        web.send_form(at(bot, "quotes"), "add", text=f"saying {number}")
    assert bot.query("SELECT count(*) FROM quote") == [(most,)]


def test_rubbish_on_the_socket_is_refused(bot):
    random, values = (
        Random(1),
        ["", "page", "form", "login", "run", 1, None, [], {"a": 1}, "\ud800"],
    )
    for data in (b"\xff\n", b"[]\n", b"[" * 9000 + b"\n", b"a" * (server.REQUEST_MAX_BYTES + 1)):
        assert send_to_socket(bot, data).status == 400
    for _ in range(200):
        names = random.sample(["session", "address", "query", "fields", "line", "client"], 3)
        request = {name: random.choice(values) for name in ["do", *names]}
        reply = send_to_socket(bot, json.dumps(request).encode() + b"\n", OWN_USER)
        assert reply.status in {400, 401, 403, 429}


def test_without_its_console_the_bot_takes_no_login(make_bot):
    bot = make_bot()
    bot.login("ann", Level.OWNER)
    reply = ask_harness(bot, {"do": "login", "name": "ann", "password": PASSWORD})
    assert (reply.status, reply.session, "CONSOLE=1" in reply.text) == (503, "", True)
    assert ask_harness(bot, {"do": "run", "line": "echo hi"}, OWN_USER)[:2] == (200, "hi")


def test_ctl_waits_for_a_command_that_another_has_started(bot):
    bot.login("ann", Level.OWNER)
    reply = ask_harness(bot, {"do": "run", "line": "rss #lab del Nothing"}, OWN_USER)
    assert (reply.status, "Nothing" in reply.text) == (422, True)


def test_a_wrong_old_password_counts_as_the_console_s_failure(bot, web):
    enter(bot, web)
    new = {"new": "battery-staple", "again": "battery-staple"}
    assert "Wrong" in web.send_form("/console/account", "password", old="a-guess", **new).text
    assert bot.query("SELECT action FROM audit WHERE outcome = 'refused'") == [("console",)]

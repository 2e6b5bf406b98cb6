import pytest

from mediabot.core.bus import Subscription
from mediabot.core.events import Said
from mediabot.store import log
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source


def talk(bot):
    return [text for (text,) in bot.query("SELECT text FROM log WHERE kind <= 2 ORDER BY id")]


@pytest.mark.invariant
def test_the_log_has_both_sides_and_no_private_message(bot):
    bot.type("ann", "!echo hi")
    bot.advance(1)
    bot.whisper("ann", "echo private")
    bot.type("ann", "\x01ACTION waves\x01")
    assert talk(bot) == ["!echo hi", "hi", "waves"]


@pytest.mark.invariant
@pytest.mark.parametrize(
    "line",
    [
        "!login ann hunter22",
        "!LOGIN hunter22",
        "!logni ann hunter22",
        "!pass hunter22 hunter23",
        "!register new hunter22 code",
        "login ann hunter22",
        "\x02login ann hunter22",
        ".login ann hunter22",
        "mediabot: login ann hunter22",
        "mediabot login ann hunter22",
        " /msg mediabot login ann hunter22",
        "msg NickServ identify hunter22",
        "/ns identify ann hunter22",
        "identify hunter22",
        "pass hunter22 hunter23",
        "/msg NickServ set password hunter22",
        "/msg ChanServ set #lab password hunter22",
        "/msg NickServ idnetify hunter22",
        "/msg NickServ@services.example identify ann hunter22",
        "/msg X@channels.example login ann hunter22",
        "/msg Q auth ann hunter22",
        "/msg nickserv register hunter22 ann@example.org",
        "/ns id hunter22",
        "ns id hunter22",
        "//ns ghost ann hunter22",
        "\\msg nickserv identify hunter22",
        "\x0304/ns id hunter22",
        "NickServ: identify hunter22",
        "/oper boss hunter22",
        "oper boss hunter22",
        "/quote PASS ann/net:hunter22",
        "/quote ns id hunter22",
        "/identify hunter22",
        "/mgs bot login boss hunter22",
        "mgs mediabot login boss hunter22",
        "mediabot:login boss hunter22",
        "mediabot: pass hunter22 hunter23",
        "lol/msg nickserv identify hunter22",
        "why does /msg nickserv identify hunter22 fail",
        "/join #staff hunter22",
        "!join #staff hunter22",
        "/mode #staff +k hunter22",
        "/cs set #staff mlock +k hunter22",
        "/ns identify me [x]hunter22",
        "!link hunter22",
        "/server irc.example.org 6697 hunter22",
        "\x01ACTION login ann hunter22\x01",
        "\x01ACTION /ns id hunter22\x01",
    ],
)
def test_a_password_typed_in_a_channel_is_neither_kept_nor_used(bot, line):
    bot.login("ann", Level.OWNER)
    assert "looked like a password" in bot.tell("ann", line)[0]
    assert "hunter22" not in str(bot.query("SELECT * FROM log") + bot.query("SELECT * FROM seen"))


@pytest.mark.parametrize(
    "line",
    [
        "login is broken again",
        "pass the salt",
        "I pass by sometimes",
        "please register your nick",
        "mediabot: identify this bird",
        "identify yourself!",
        "...pass it on",
        "!help login",
        "!links please",
        "!paste https://example.org/a1",
        "try /msg NickServ identify yourpassword",
        "/msg NickServ identify <password>",
        "/msg NickServ help register",
        "/msg ben see you at 10:30",
        "/join #owls",
        "/me will login later",
        "nickserv identify failed",
        "nickserv register is broken",
        "NickServ set password doesn't work for me at all",
        "login via oauth2",
        "login ann please",
        "release v2.0-rc1",
        "id 12345678",
        "oper status",
        "os release notes",
        "raw password storage",
        "mediabot: register allocation algorithms",
        "password managers rock",
        "my password expired",
        "drop table users2;",
        "link https://example.org/?id=1",
        "chanset is broken",
        "rss https://example.org/feed.xml",
        "see https://example.org/login now",
        "/usr/bin/login segfaults",
    ],
)
def test_ordinary_talk_about_logging_in_is_kept(bot, line):
    bot.login("ann", Level.OWNER)
    bot.type("ann", line)
    assert talk(bot)[0] == line


@pytest.mark.parametrize(
    "line", ["/ns id swordfish", "/oper boss swordfish", "/msg NickServ set password swordfish"]
)
def test_a_password_that_is_a_plain_word_is_dropped_from_notices_too(bot, line):
    bot.hear(f":{source('ann')} NOTICE #lab :{line}")
    assert talk(bot) == []


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("!chanset key sesame", "!chanset key ***"),
        ("!chanset #lab KEY \x02sesame", "!chanset #lab KEY ***"),
        ("!chanset key=sesame", "!chanset key=***"),
        ("!chanset kye sesame", "!chanset kye ***"),
        ("!chanste key sesame", "!chanste key ***"),
        ("!chanset +k sesame", "!chanset +k ***"),
        ("!chanset chanmode +nk sesame", "!chanset chanmode +nk ***"),
        ("mediabot: !chanset key sesame", "!chanset key ***"),
        ("mediabot: chanset key sesame", "!chanset key ***"),
        ("/mgs mediabot chanset #lab key sesame", "/mgs mediabot chanset #lab key ***"),
        ("!chanset +Karma -NoColors", "!chanset +Karma -NoColors"),
        ("!chanset description key facts", "!chanset description key facts"),
        (
            "!rss add N https://a.example/f?token=sesame max=2",
            "!rss add N https://a.example/*** max=2",
        ),
        ("!rss #lab add N https://u:sesame@a.example", "!rss #lab add N https://***@a.example"),
        ("!rss add N a.example/sesame.xml", "!rss add N a.example/***"),
        ("!rss probe https://a.example/sesame", "!rss probe https://a.example/***"),
    ],
)
def test_a_key_or_token_in_a_command_is_masked_in_all_that_is_kept(bot, line, kept):
    bot.login("ann", Level.OWNER)
    bot.type("ann", line)
    bot.advance(2)
    assert talk(bot)[0] == kept
    stored = [bot.query(f"SELECT * FROM {table}") for table in ("log", "seen", "audit")]
    assert "sesame" not in str(stored)


def test_a_masked_command_runs_with_its_secret_and_listeners_do_not_get_it(bot):
    heard = []
    bot.bot.bus.add(Subscription(Said, heard.append, bot.bot.scope("core")))
    bot.login("ann", Level.OWNER)
    bot.type("ann", "!chanset key sesame")
    assert bot.room().registration.join_key == "sesame"
    bot.type("ann", "mediabot: chanset key sesame")
    assert (heard[-1].text, heard[-1].addressed) == ("!chanset key ***", "")


@pytest.mark.parametrize("mark", "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
def test_seen_passes_on_no_change_of_direction(bot, mark):
    bot.type("ben", f"a{mark}b שלום")
    assert bot.tell("ann", "!seen ben")[0].endswith('saying "ab שלום".')


def test_seen_gives_one_record_however_a_nick_is_spelt(bot):
    bot.hear(":Te[u]K!t@h PRIVMSG #Lab :first", ":te{u}k!t@h PRIVMSG #lab :\x02last")
    bot.advance(125)
    assert bot.tell("ann", "!seen TE[U]K?") == ['I saw te{u}k here 2 min 5 s ago, saying "last".']
    assert bot.tell("ann", "!seen te*") == bot.tell("ann", "!seen te{u}k")


@pytest.mark.invariant
def test_of_another_channel_seen_gives_only_a_time(bot):
    bot.type("olga", "a secret", "#other")
    assert bot.tell("ann", "!seen olga") == ["I last saw olga 0 s ago."]
    assert bot.whisper("ann", "seen olga") == ["I last saw olga 0 s ago."]
    assert bot.tell("ann", "!seen ol*") == ["I have not seen ol*."]
    assert "secret" not in bot.tell("ann", "!seen olga #other")[0]
    bot.login("ann", Level.ADMINISTRATOR)
    bot.type("ann", "!seen olga #other")
    assert [line[:10] for line in bot.take() if "a secret" in line] == ["NOTICE ann"]


def test_without_the_log_seen_keeps_no_words(bot):
    bot.chanset("-Log")
    bot.hear(":cleo!c@h PRIVMSG #lab :off the record")
    assert bot.tell("ann", "!seen cleo") == ["I saw cleo here 0 s ago, talking."]
    assert talk(bot) == []


def test_odd_bytes_in_a_quit_survive_a_restart(bot):
    bot.hear(":ann!a@h NICK anna", b':ben!b@h QUIT :"a", b\x00\xff')
    bot.server.members = {}
    bot.restart(down_seconds=60)
    assert bot.tell("cleo", "!seen ben") == ['I saw ben here 1 min ago, quitting (""a", b\ufffd").']
    assert bot.tell("cleo", "!seen ann") == ['I saw ann here 1 min ago, changing nick ("anna").']


def test_search_is_literal_and_stays_in_its_channel(bot):
    bot.type("ann", "Un été à Paris")
    bot.type("olga", f"été \ue000{bot.room().id}", "#other")
    bot.finish(bot.bot.recorder.flush())

    def found(words):
        lines = bot.finish(bot.bot.db.read(log.search, bot.room().id, 5, words=words))
        return [line.text for line in lines]

    assert found("ETE") == found('"paris*) ^un') == ["Un été à Paris"]
    assert found("paris OR rome") == found("***") == []


def test_seen_never_quotes_the_question_itself(bot):
    bot.type("anna", "hello")
    bot.advance(5)
    assert bot.tell("ann", "!seen ANN?") == ["That is you, ann."]
    assert bot.tell("ann", "!seen an*")[0].endswith('anna here 5 s ago, saying "hello".')

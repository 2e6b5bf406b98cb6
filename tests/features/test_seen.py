import pytest

from mediabot.store import log
from mediabot.store.accounts import Level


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
    ],
)
def test_ordinary_talk_about_logging_in_is_kept(bot, line):
    bot.login("ann", Level.OWNER)
    bot.type("ann", line)
    assert talk(bot) == [line]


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

import pytest

from mediabot.store.log import BOT_ITSELF


@pytest.fixture
def conf(samples):
    return samples / "limnoria/bot.conf"


def append(path, text):
    path.write_text(path.read_text() + text)


def test_the_bot_answers_from_what_limnoria_wrote(guest, conf):
    guest("limnoria", conf)
    assert guest.query("SELECT name, join_key FROM channel") == [("#Café", "sesame"), ("#lab", "")]
    assert guest.query("SELECT DISTINCT account_id FROM log WHERE nick_key = 'limmy'") == [
        (BOT_ITSELF,)
    ]
    assert guest.query("SELECT mask FROM ignored ORDER BY 1") == [
        ("*!*@loud.example.org",),
        ("*!*@noise.example.org",),
    ]
    bot = guest.bot.start()
    assert bot.whisper("ben", "login ben oldsecret2") == ["Wrong name or password."]
    assert "ann (Owner)" in guest.claim("ann")
    assert "ben (User)" in guest.claim("ben")
    for question, answer in {
        "q 1": "first, with quotes and \\ é",
        "q 2": "no quote",
        "q 3": "it's third",
        "q 4": "<ben> voiced now",
        "whatis owl": "a bird | wise",
        "whatis two words": "yes",
        "whatis lark": "an early bird",
        "karma ben": "2",
        "access #lab ben": "400",
        "bans": "*!*@spam.example.org",
        "qlog evening": "café ☕",
    }.items():
        bot.advance(30)
        assert answer in " ".join(bot.tell("ann", f"!{question}")), question


def test_a_dry_run_and_a_second_run_change_nothing(guest, conf):
    assert "quotes: 2 came over" in guest("limnoria", conf, "--dry-run")
    assert not (guest.folder / "data").exists()
    guest("limnoria", conf)
    before = guest.everything()
    assert "nothing new" in guest("limnoria", conf)
    assert guest.everything() == before
    assert len(list(guest.folder.glob("data/claim-codes-*"))) == 1


def test_a_quote_is_never_run_as_code(guest, conf, tmp_path):
    mark = tmp_path / "ran"
    append(conf.parent / "data/#lab/Quote.flat.db", f"000009:1.0,1,\"open('{mark}','w').name\"\n")
    assert "Quote.flat.db:5: expected a quote" in guest.refusal("limnoria", conf)
    assert not mark.exists()
    assert guest.query("SELECT * FROM account") == []


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("bot.conf", "[main]\nLOG_DAYS=0\n", "bot.conf:1: this is not a line"),
        ("bot.conf", "supybot.networks: a\nsupybot.directories.conf: .", "users.conf should be"),
        ("conf/users.conf", "name ann\n", "users.conf:1: expected `user`"),
        ("conf/channels.conf", "channel #lab\n  ban *!*@x soon\n", ":2: expected a mask"),
        ("data/#lab/Karma.sqlite3.db", "no database", "damaged, or not that plugin's"),
    ],
)
def test_a_damaged_file_is_refused(guest, conf, name, text, cause):
    (conf.parent / name).write_text(text)
    assert cause in guest.refusal("limnoria", conf)


def test_a_database_with_a_garbled_definition_is_refused(guest, conf):
    path = conf.parent / "data/#lab/Factoids.db"
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE keys (", b"CREATE TABLE keys \xc2"))
    assert "it is damaged" in guest.refusal("limnoria", conf)


def test_the_network_and_the_zone_are_not_guessed(guest, conf):
    append(conf, "supybot.networks: lab far\nsupybot.networks.far.channels: #far\n")
    assert "--from with one of its networks: lab, far" in guest.refusal("limnoria", conf)
    assert "--zone" in guest.refusal("limnoria", conf, "--from", "lab", zone="")
    guest("limnoria", conf, "--from", "far", zone="")
    assert guest.query("SELECT name FROM channel") == [("#far",)]


def test_databases_that_channels_share_come_to_each(guest, conf):
    append(conf, "supybot.databases.plugins.channelSpecific: False\n")
    (conf.parent / "data/#lab").rename(conf.parent / "data/#")
    guest("limnoria", conf)
    assert guest.query("SELECT count(*) FROM quote GROUP BY channel_id") == [(3,), (3,)]

import pytest

from mediabot import built_in
from mediabot.services.ai.settings import providers_in
from tests.support.perl_dumps import OLD_SETTINGS, dump, said


@pytest.fixture
def convert(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    servers = [(1, "far.test"), (2, "a.test:7000"), (2, "b.test")]
    (tmp_path / "d.sql").write_text(dump(NETWORK=[(1, "Far"), (2, "OwlNet")], SERVERS=servers))

    def convert(old, *words):
        (tmp_path / "old.conf").write_text(old)
        return run("import", "perl", "--old-conf", "old.conf", *words)

    return convert


def written():
    config = built_in.load_config("mediabot.conf", {})
    assert not config.warnings
    return {f"{key.section.name}.{key.key}": value for key, value in config.values.items()}


def test_the_new_file_does_what_the_old_one_did(convert, run, tmp_path):
    status, report = convert(OLD_SETTINGS, "d.sql", "--zone", "Europe/Paris")
    assert status == 0
    wanted = {
        "main.LOG_LEVEL": "debug",
        "main.MAIN_PROG_CMD_CHAR": "#",
        "main.LOG_DAYS": 0,
        "main.TIME_ZONE": "Europe/Paris",
        "connection.CONN_SERVER": (("a.test", 7000), ("b.test", 0)),
        "connection.CONN_TLS": False,
        "connection.CONN_IRCNAME": "An owl ; no more",
        "connection.NICKSERV_PASSWORD": "not-real-nickserv",
        "connection.UNET_CSERVICE_PASSWORD": "",
        "metrics.PORT": 0,
        "openai.API_KEY": "not-real-key",
        "openai.BASE_URL": "http://127.0.0.1:1/v1",
    }
    assert {key: written()[key] for key in wanted} == wanted
    assert "\nCONFIG_hello=a=1\n" in (tmp_path / "mediabot.conf").read_text()
    assert (tmp_path / "mediabot.conf").stat().st_mode & 0o777 == 0o600
    assert "MAIN_PROG_MAXLEN" in report.partition("With no counterpart:")[2]
    assert "Line 9, YT_SEARCH_RESULTS, was left out" in report
    assert "not-real" not in report
    assert "USER: 1 came over" in report
    assert run("check")[0] == 0


def test_what_was_switched_on_stays_on(convert):
    old = OLD_SETTINGS.replace("ENABLED=0", "ENABLED=1").replace("TYPE=2", "TYPE=1")
    old = old.replace("DAYS=0", "DAYS=30").replace(
        "[mysql]", "[mysql]\nCHANNEL_LOG_ARCHIVE_DBNAME=a"
    )
    convert(old, "d.sql", "--zone", "UTC")
    keys = ("metrics.PORT", "connection.UNET_CSERVICE_PASSWORD", "connection.NICKSERV_PASSWORD")
    assert [written()[key] for key in (*keys, "main.LOG_DAYS")] == [9108, "not-real-x", "", 0]


def test_a_shipped_plugin_gets_its_settings_and_stays_off(convert, tmp_path):
    old = OLD_SETTINGS.replace("[main]", "[main]\nTRIVIA_TIMEOUT=45\nREPORT_WEEKLY_WDAY=0")
    convert(old, "d.sql", "--zone", "UTC")
    text = (tmp_path / "mediabot.conf").read_text()
    assert "#[plugins.trivia]\n#SECONDS=45\n" in text
    assert "#[plugins.onthisday]\n#REPORT_DAY=sunday\n" in text
    assert not written()["plugins.ENABLED"]


def test_a_provider_that_had_no_key_is_not_turned_on(convert, tmp_path):
    old = f"{OLD_SETTINGS}\n[anthropic]\nAPI_KEY=\nMODEL=small\n"
    _, report = convert(old, "d.sql", "--zone", "UTC")
    assert "[anthropic] (it had no API_KEY) MODEL" in report
    assert "#[anthropic]\n#MODEL=small\n" in (tmp_path / "mediabot.conf").read_text()
    assert list(providers_in(built_in.load_config("mediabot.conf", {}))) == ["openai"]


def test_an_import_that_stops_says_what_became_of_the_new_file(convert, tmp_path):
    lines = [said(1, "ben", "long ago", "2019-01-01 12:00:00")]
    tables = {"NETWORK": [(2, "OwlNet")], "SERVERS": [(2, "a.test")], "CHANNEL_LOG": lines}
    (tmp_path / "d.sql").write_text(dump(**tables))
    words = (OLD_SETTINGS.replace("DAYS=0", "DAYS=30"), "d.sql", "--zone", "UTC")
    status, output = convert(*words, "--dry-run")
    assert (status, "mediabot.conf does not exist yet" in output) == (1, True)
    status, output = convert(*words)
    assert (status, "try again without --old-conf" in output) == (1, True)
    assert written()["main.LOG_DAYS"] == 30


def test_without_a_dump_the_server_is_left_to_fill_in(convert, run):
    status, report = convert(OLD_SETTINGS)
    assert (status, "Fill in CONN_SERVER" in report) == (0, True)
    assert "CONN_SERVER: name at least one server" in run("check")[1]


def test_no_file_is_overwritten_and_a_dry_run_writes_none(convert, tmp_path):
    assert "never overwritten" in convert(OLD_SETTINGS, "--conf", "old.conf")[1]
    assert (tmp_path / "old.conf").read_text() == OLD_SETTINGS
    assert convert(OLD_SETTINGS, "d.sql", "--zone", "UTC", "--dry-run")[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["d.sql", "old.conf"]


@pytest.mark.parametrize("command", ["check", "run"])
def test_the_old_file_is_recognised(run, tmp_path, command):
    (old := tmp_path / "old.conf").write_text(OLD_SETTINGS)
    status, output = run(command, "--conf", old)
    assert (status, f"mediabot import perl --old-conf {old}" in output) == (78, True)


def test_a_comment_after_a_value_that_is_used_is_refused(convert):
    status, output = convert(
        OLD_SETTINGS.replace("TYPE=2", "TYPE=2 # Libera").replace("=400", "=400 # ok")
    )
    assert (status, "old.conf:14: CONN_NETWORK_TYPE: put its comment" in output) == (78, True)


def test_the_package_s_service_can_read_the_new_file(convert, tmp_path, monkeypatch):
    monkeypatch.setattr("mediabot.cli.importing.PACKAGE_CONF_DIR", str(tmp_path))
    convert(OLD_SETTINGS)
    assert (tmp_path / "mediabot.conf").stat().st_mode & 0o777 == 0o640

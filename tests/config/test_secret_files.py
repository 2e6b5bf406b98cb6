import pytest

from mediabot import built_in
from mediabot.config import reader
from mediabot.config.sections.connection import CONNECTION, SASL_PASSWORD
from mediabot.config.sections.main import DATA_DIR

HEAD = "[connection.other]\nCONN_SERVER=irc.test\nSASL_USER=owl\n"
CREDENTIAL = "SASL_PASSWORD_FILE=$CREDENTIALS_DIRECTORY/sasl"


@pytest.fixture
def load(tmp_path):
    def load(lines, content=b"swordfish", environment=None, **options):
        (tmp_path / "sasl").write_bytes(content)
        (tmp_path / "bot.conf").write_text(HEAD + lines)
        config = built_in.load_config(str(tmp_path / "bot.conf"), environment or {}, **options)
        assert not config.warnings
        return config.each(CONNECTION)["other"][SASL_PASSWORD]

    return load


@pytest.mark.parametrize("content", [b"a b#c", b"a b#c\n", b"\xef\xbb\xbfa b#c\r\n\r\n"])
def test_a_secret_comes_from_a_file_however_it_was_saved(load, content):
    assert load("SASL_PASSWORD=\nsasl_password_file=sasl", content) == "a b#c"


def test_a_credential_is_needed_only_by_its_service(load, tmp_path):
    assert load(CREDENTIAL, environment={"CREDENTIALS_DIRECTORY": str(tmp_path)}) == "swordfish"
    with pytest.raises(reader.ConfigError, match="needs LoadCredential="):
        load(CREDENTIAL)
    assert load(CREDENTIAL, secrets="files") == load("SASL_PASSWORD_FILE=gone", secrets="none")


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("lines", "content", "fault"),
    [
        ("SASL_PASSWORD_FILE=swordfish", b"", "No such file"),
        ("SASL_PASSWORD_FILE=sasl", b"\n", "on one line"),
        ("SASL_PASSWORD_FILE=sasl", b"swordfish\nswordfish", "on one line"),
        ("SASL_PASSWORD_FILE=sasl", b"swordfish" * 1000, "on one line"),
        ("SASL_PASSWORD_FILE=sasl", b"swordfish\xff", "not UTF-8"),
        ("SASL_PASSWORD_FILE=sasl", b"swordfish\x01", "expected text"),
        ("SASL_PASSWORD_FILE=sasl\nSASL_PASSWORD=swordfish", b"x", "already set on line 4"),
        ("SASL_PASSWORD=swordfish\nSASL_PASSWORD_FILE=sasl", b"x", "already set on line 4"),
    ],
    ids=range(8),
)
def test_a_fault_is_named_and_the_secret_is_not(load, lines, content, fault):
    with pytest.raises(reader.ConfigError, match=fault) as caught:
        load(lines, content)
    assert "swordfish" not in str(caught.value)


def test_a_file_of_the_package_keeps_its_data_under_var_lib():
    assert (
        built_in.parse_config("", "/etc/mediabot/owl.conf", {})[DATA_DIR] == "/var/lib/mediabot/owl"
    )
    assert built_in.parse_config("", "/srv/owl/owl.conf", {})[DATA_DIR] == "/srv/owl/var"

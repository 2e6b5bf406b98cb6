import pytest

from mediabot import built_in
from mediabot.cli import excerpt
from mediabot.config import reader
from mediabot.config.sections.main import DATA_DIR
from mediabot.services.statistics import settings as stats_settings
from mediabot.web import settings as web

PATH = "/etc/mediabot/owl.conf"
WHOLE = f"""\
# The old password was swordfish.
[main]
YOUTUBE_APIKEY=swordfish
[connection.second]
CONN_SERVER=irc.test
SASL_USER=owl
SASL_PASSWORD=swordfish
    swordfish
SASL_PASWORD=swordfish
CONN_PASS_FILE=swordfish
[network_stats]
ENABLED=1
PUBLISH_URL=https://hub.test/network-stats-api/ingest/owl
PUBLISH_TOKEN={"swordfish" * 5}
[openai]
BASE_URL=https://proxy.test/swordfish/v1
[mysql]
PASS=swordfish
[Web]
CERT_FILE=tls/web.crt
PORT=8443
"""


def for_web(text):
    part = excerpt.for_web(text, PATH, lambda key, path: f"/run{path}")
    assert "swordfish" not in part
    return built_in.parse_config(part, "/run/owl.conf", {}, secrets="none")


@pytest.mark.invariant
def test_the_web_process_gets_its_settings_and_no_secret():
    config = for_web(WHOLE)
    assert (config.warnings, list(stats_settings.observed_networks(config))) == ((), ["second"])
    assert [config[each] for each in (DATA_DIR, web.HUB_DATABASE, web.CERT_FILE, web.WEB_PORT)] == [
        "/var/lib/mediabot/owl",
        "/var/lib/mediabot/owl/web/hub.db",
        "/run/etc/mediabot/tls/web.crt",
        8443,
    ]
    assert for_web("[main]\nDATA_DIR=../owl")[DATA_DIR] == "/etc/owl"


@pytest.mark.parametrize("line", ["swordfish", "CONSOLE=maybe", "PORT=1"])
def test_a_fault_keeps_its_line(line):
    with pytest.raises(reader.ConfigError, match=r"owl\.conf:22: "):
        for_web(WHOLE + line)


def test_the_web_process_learns_nothing_of_the_council_or_the_plugins():
    text = "[meta_ai]\nPREFERRED_DOMAINS=hush\n[plugins]\nENABLED=hush\n[plugins.tea]\nKEY=hush"
    assert "hush" not in excerpt.for_web(text, "/etc/mediabot/owl.conf", None)

import random

import pytest

from mediabot import built_in
from mediabot.config import reader
from mediabot.features.scripts import settings as keys
from mediabot.services.plugins import settings as plugin_settings
from tests.support.scripts import SIX_ROUTES


def read(text):
    return built_in.parse_config(text, "bot.conf", {})


def test_the_six_routes_read_the_same_however_they_are_laid_out():
    config = read(SIX_ROUTES)
    assert not config.warnings
    assert tuple(config[keys.ROUTES]) == config[keys.COMMANDS]
    for divider in (";", ",\n  ", "\n\t", " ; "):
        other = read(SIX_ROUTES.replace(", ", divider))
        assert (other[keys.ROUTES], other.warnings) == (config[keys.ROUTES], ())


def test_an_indented_file_in_lower_case_keeps_its_keys_apart():
    config = read("[plugins.scriptdryrun]\n  routes=a=a.pl\n  allow_irc=Enabled")
    assert (config[keys.ROUTES], config[keys.ALLOW_IRC]) == ({"a": "a.pl"}, True)


@pytest.mark.parametrize(
    ("text", "setting", "value"),
    [
        ("[plugins]\nENABLED_AUTOLOAD=on", plugin_settings.AUTOLOAD, True),
        ("PLUGINS_AUTOLOAD=1\n[main]", plugin_settings.AUTOLOAD, True),
        ("[main]\nPLUGIN_ENABLED=a b,c", plugin_settings.ENABLED, ("a", "b", "c")),
        ("[plugins]\nENABLED=\nplugins=a", plugin_settings.ENABLED, ("a",)),
        ("[plugins.script_dryrun]\naction_mode=APPLY", keys.ACTION_MODE, "apply"),
        ("SCRIPT_DRYRUN_PATH=x.pl", keys.SCRIPT, "x.pl"),
        ("SCRIPT_DRYRUN_COMMANDS=!Dé .b", keys.COMMANDS, ("de", "b")),
        ("SCRIPT_DRYRUN_ROUTES=!A=a.pl; a=my dir/b.pl", keys.ROUTES, {"a": "my dir/b.pl"}),
    ],
)
def test_other_spellings(text, setting, value):
    config = read(text)
    assert (config[setting], config.warnings) == (value, ())


def test_the_best_spelling_wins_wherever_it_stands():
    config = read("SCRIPT_DRYRUN_ALLOW_IRC=1\n[plugins.script_dryrun]\nALLOW_IRC=0")
    assert config[keys.ALLOW_IRC] is False
    assert config.warnings == ("bot.conf:1: SCRIPT_DRYRUN_ALLOW_IRC is ignored: line 3 sets it",)


@pytest.mark.parametrize(
    ("line", "setting", "value"),
    [
        ("ACTION_MODE=aply", keys.ACTION_MODE, "dry-run"),
        ("ALLOW_IRC=sure", keys.ALLOW_IRC, False),
        ("APPLY_REQUIRE_SCOPE=nah", keys.REQUIRE_SCOPE, True),
        ("EVENT_COOLDOWN=0", keys.EVENT_COOLDOWN, 1),
        ("EVENT_COOLDOWN=99999", keys.EVENT_COOLDOWN, 3600),
        ("EVENT_COOLDOWN=soon", keys.EVENT_COOLDOWN, 10),
        ("ROUTES=oops, a=a.pl, b=", keys.ROUTES, {"a": "a.pl"}),
        ("EVENTS=quit=a.pl, JOIN=b.pl", keys.EVENTS, {"join": "b.pl"}),
    ],
)
def test_a_bad_value_gives_the_safe_one_and_a_warning(line, setting, value):
    config = read(f"[plugins.ScriptDryRun]\n{line}")
    assert config[setting] == value
    assert [warning.split(": ")[:2] for warning in config.warnings] == [
        ["bot.conf:2", line.split("=")[0]]
    ]


def test_settings_of_a_route_are_bounded_and_never_quoted():
    many = ";".join(f"k{number}=v" for number in range(21))
    config = read(
        f"SCRIPT_DRYRUN_CONFIG_JOIN={many}\n"
        f"[plugins.ScriptDryRun]\nCONFIG_a=list=x,y=z; hunter2 ; long={'x' * 513}; empty="
    )
    assert config.named(keys.ROUTE_CONFIG, "a") == {"list": "x,y=z", "empty": ""}
    assert len(config.named(keys.ROUTE_CONFIG, "join")) == 20
    assert config.named(keys.ROUTE_CONFIG, "other") == {}
    assert len(config.warnings) == 2
    assert "hunter2" not in str(config.warnings)


def test_any_routes_line_gives_only_usable_names():
    chance = random.Random(4)
    for _ in range(300):
        text = "".join(chance.choices(["a", "É", "=", ",", ";", " ", "!", ".", "x.pl"], k=12))
        for name, path in read(f"SCRIPT_DRYRUN_ROUTES={text}")[keys.ROUTES].items():
            assert path.strip()
            assert name[0].isalnum()
            assert name.split() == [name.lower()]


@pytest.mark.invariant
def test_the_partyline_leaves_loopback_only_with_tls():
    text = "[main]\nPARTYLINE_PORT=23456\nPARTYLINE_BIND=0.0.0.0\n"
    with pytest.raises(reader.ConfigError, match=r"bot.conf:3: PARTYLINE_BIND: .* needs TLS"):
        read(text)
    assert not read(f"{text}PARTYLINE_CERT_FILE=bot.pem").warnings

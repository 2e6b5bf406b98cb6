from random import Random

import pytest

from mediabot import built_in
from mediabot.cli import excerpt
from mediabot.config import reader
from mediabot.config.kinds import TEXT
from mediabot.config.reader import ConfigError
from mediabot.config.schema import Section, Setting, merge_sections
from mediabot.config.sections import connection, main

CLEAN = "[main]\nLANG=fr\n\n[connection]\nCONN_SERVER=irc.test\nCONN_CHANNELS=#lab,##dev\n"


def parse(text):
    return built_in.parse_config(text, "/etc/bot.conf", {})


def faults(text):
    with pytest.raises(ConfigError) as caught:
        parse(text)
    return caught.value.faults


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n  "),
        CLEAN.replace("=", " = ").rstrip(),
        CLEAN.replace("[main]", "[Main] ; notes").replace("LANG=fr", "lang=FR"),
        CLEAN.replace("#lab,##dev", '"#lab ##dev"'),
        CLEAN.replace("#lab,##dev", "\n  #lab\n  # a comment\n  ##dev"),
        CLEAN.replace("#lab,##dev", "#lab,\n##dev"),
        CLEAN.replace("#lab,##dev", "\n#lab\n##dev"),
        CLEAN + "#CONN_NICK=other\n#[connection.spare]\n  #CONN_TLS=0\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    path = tmp_path / "bot.conf"
    path.write_bytes(text.encode())
    config = built_in.load_config(str(path), {})
    assert config.values == built_in.parse_config(CLEAN, str(path), {}).values
    assert (config[connection.CHANNELS], config.warnings) == (("#lab", "##dev"), ())


def test_values_keep_their_punctuation():
    config = parse(CLEAN + "SASL_PASSWORD=50% #off; a=b\n")
    assert config[connection.SASL_PASSWORD] == "50% #off; a=b"


def test_paths_start_from_the_file():
    assert parse("[main]\nDATA_DIR=../var/bot")[main.DATA_DIR] == "/var/bot"


def test_every_fault_is_named_by_file_line_and_key():
    text = "STRAY=1\n[connection]\nCONN_PORT=66x\nCONN_TLS=1 # yes\nwhat\nCONN_PORT=1\n"
    assert faults(text) == [
        "/etc/bot.conf:1: STRAY stands before any [section]",
        "/etc/bot.conf:3: CONN_PORT: expected a whole number from 1 to 65535, or 0, not '66x'",
        "/etc/bot.conf:4: CONN_TLS: expected 1 or 0 (or yes/no, on/off, true/false), not '1 # yes'"
        " (a comment needs a line of its own)",
        "/etc/bot.conf:5: expected KEY=value, a [section] or a # comment",
        "/etc/bot.conf:6: CONN_PORT is already set on line 3",
    ]


def test_keys_that_go_together_are_checked():
    assert faults(CLEAN + "SASL_USER=me") == [
        "/etc/bot.conf:7: SASL_USER: it needs SASL_PASSWORD or CONN_CERT_FILE"
    ]


@pytest.mark.invariant
def test_a_faulty_secret_is_not_repeated():
    assert "hunter" not in faults(CLEAN + "SASL_PASSWORD=" + "hunter2" * 150)[0]


def test_unknown_names_are_warnings_with_a_suggestion():
    assert parse(CLEAN + "CONN_NIKC=x\nLOG_DAYS=3\n[antiflod]\n").warnings == (
        "/etc/bot.conf:7: unknown key CONN_NIKC in [connection]; did you mean CONN_NICK?",
        "/etc/bot.conf:8: unknown key LOG_DAYS in [connection]; it belongs in [main]",
        "/etc/bot.conf:9: unknown section [antiflod]; did you mean [antiflood]?",
    )


def test_a_network_inherits_no_password_from_another():
    text = CLEAN + "SASL_PASSWORD=secret\n[connection.Two]\nCONN_SERVER=a.test:7000 [::1]:1 ::1"
    two = parse(text).each(connection.CONNECTION)["two"]
    assert two[connection.SERVERS] == (("a.test", 7000), ("::1", 1), ("::1", 0))
    assert (two[connection.SASL_PASSWORD], two[main.LANG]) == ("", "fr")


def test_a_file_that_is_not_utf8_is_named_as_such(tmp_path):
    (tmp_path / "bot.conf").write_bytes(b"[main]\n# caf\xe9\n")
    with pytest.raises(ConfigError, match=r"bot.conf:2: not UTF-8"):
        built_in.load_config(str(tmp_path / "bot.conf"))


def test_any_damage_gives_settings_or_located_faults():
    random = Random(1)
    for _ in range(300):
        letters = list(CLEAN + "CONN_ENCODING=cp1252\nCONN_CA_FILE=~/ca")
        for _ in range(random.randint(1, 5)):
            letters[random.randrange(len(letters))] = random.choice('\n\0=[]#"é ,:%')
        try:
            notes = parse("".join(letters)).warnings
        except ConfigError as error:
            notes = error.faults
        assert all(note.startswith("/etc/bot.conf:") for note in notes)


@pytest.mark.parametrize(
    "line",
    [
        "[main]\nDATA_DIR=var  # the database",
        "[main]\nBOT_NICKS=peer ; the other bot",
        "[openai]\nAPI_KEY=hunter2 # renewed in May",
        "[openai]\nAPI_KEY=   # hunter2",
        '[connection.two]\nCONN_IRCNAME="An owl" # its name',
    ],
)
def test_a_comment_never_becomes_part_of_a_value(line):
    [fault] = faults(line)
    assert fault.startswith("/etc/bot.conf:2: ")
    assert ("a line of its own" in fault, "hunter2" in fault) == (True, False)


def test_a_quoted_value_may_look_like_a_comment():
    text = CLEAN + 'SASL_PASSWORD="we are # 1"\n'
    assert parse(text)[connection.SASL_PASSWORD] == "we are # 1"
    labelled = '[network_stats]\nLABEL="Net # 1"\n'
    assert parse(excerpt.for_web(labelled, "/etc/bot.conf", None)).values == parse(labelled).values


@pytest.mark.parametrize(
    ("above", "header", "key"),
    [
        ("[anthropic]", "gemini", "API_KEY=for-gemini"),
        ("[anthropic]", "gemini", "API_KEY_FILE=gemini.key"),
        ("[metrics]", "web", "PORT=9409"),
        ("[main]", "network_stats", "ENABLED=1"),
        ("[plugins]", "plugins.ScriptDryRun", "ACTION_MODE=apply"),
        ("# Nothing yet.", "main", "LANG=fr"),
    ],
)
def test_a_key_whose_header_is_still_commented_out_goes_to_no_other_section(above, header, key):
    [fault] = faults(f"{above}\n#[{header}]\n# What it does.\n{key}\n")
    assert fault.startswith(f"/etc/bot.conf:4: {key.split('=')[0]} stands under #[{header}]: ")


def test_a_commented_out_section_hides_no_other_key():
    assert parse("[main]\n#[plugins]\n#AUTOLOAD=0\nLANG=fr")[main.LANG] == "fr"


@pytest.mark.parametrize(
    ("value", "servers"),
    [
        ("irc.test 6697", [("irc.test", 6697)]),
        ("irc.test, 6697", [("irc.test", 6697)]),
        ("a.test 7000; b.test\t7001 c.test", [("a.test", 7000), ("b.test", 7001), ("c.test", 0)]),
        ("[::1] 6697, 192.0.2.1 6667", [("::1", 6697), ("192.0.2.1", 6667)]),
        ("a.test 192.0.2.1", [("a.test", 0), ("192.0.2.1", 0)]),
        ('"a.test", "b.test:7000"', [("a.test", 0), ("b.test", 7000)]),
        ("znc 6697", [("znc", 6697)]),
        ("hub1 hub2", [("hub1", 0), ("hub2", 0)]),
        ("irc.test localhost, znc", [("irc.test", 0), ("localhost", 0), ("znc", 0)]),
    ],
)
def test_servers_are_read_as_meant(value, servers):
    assert list(parse(CLEAN.replace("irc.test", value))[connection.SERVERS]) == servers


@pytest.mark.parametrize(
    "value",
    [
        "6697",
        "irc.test 6697 6667",
        "irc.test:6697 6667",
        "irc.test 6660-6669",
        "irc.test +6697",
        "irc.test/6697",
        "irc.test: 6697",
        "irc.test 99999",
        "irc.test 6697 sesame",
        "irc.test port 6697",
        "irc.test ssl",
        "a.test or b.test",
        "irc..test",
        "192.0.2",
        "2001:db8::1 6697",
    ],
)
def test_a_half_understood_server_is_refused_by_line(value):
    (fault,) = faults(CLEAN.replace("irc.test", value))
    assert fault.startswith("/etc/bot.conf:5: CONN_SERVER: expected")


@pytest.mark.parametrize(
    "value", ["#lab; #tl;dr", "#lab;#tl;dr;", '"#lab", "#tl;dr"', "#lab;\n\n#tl;dr"]
)
def test_channels_are_read_as_meant(value):
    assert parse(CLEAN.replace("#lab,##dev", value))[connection.CHANNELS] == ("#lab", "#tl;dr")


@pytest.mark.parametrize("value", ["#a|#b", "#a/#b", "#a and #b", "#a sesame", '#a"', "#a\u200b"])
def test_a_half_understood_channel_is_refused_by_line(value):
    (fault,) = faults(CLEAN.replace("#lab,##dev", value))
    assert fault.startswith("/etc/bot.conf:6: CONN_CHANNELS: expected")


@pytest.mark.parametrize("value", ["one; two", "one;two", "'one', 'two'"])
def test_every_list_takes_semicolons_and_quotes(value):
    assert parse(f"{CLEAN}[main]\nBOT_NICKS={value}")[main.BOT_NICKS] == ("one", "two")


def test_the_parts_of_a_section_are_read_as_one_and_stay_apart():
    tea = Section("tea", "Hot drinks.")
    part = tea.part()
    cups, milk = Setting(tea, "CUPS", TEXT, "", ""), Setting(part, "MILK", TEXT, "", "")
    config = reader.parse(merge_sections([tea, part]), "[tea]\nCUPS=2\nMILK=oat", "bot.conf", {})
    assert (config[cups], config[milk], config.has(part)) == ("2", "oat", True)
    assert list(tea.settings) == ["CUPS"]
    assert "tea" not in built_in.sections()
    with pytest.raises(ValueError, match="MILK is declared twice"):
        merge_sections([tea, part, part])

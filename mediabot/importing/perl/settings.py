"""Turns the Perl bot's configuration file into one for this bot.

A key carries over if this bot declares the same one in the same section, so only the differences
are listed here. The report names keys, and never shows a value.
"""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from mediabot import built_in
from mediabot.config import ini, reader
from mediabot.config.kinds import FLAG, Repaired
from mediabot.config.reader import ConfigError
from mediabot.importing import plugins, sql_dump
from mediabot.importing.perl.tables import repaired
from mediabot.importing.report import wrap
from mediabot.importing.run import Progress

_HEADING = "# Converted from the Perl Mediabot's. mediabot.sample.conf explains every key.\n"


def _base_url(url: str) -> str:
    base, found = re.subn(r"/(?:chat/completions|responses|messages)/?$", "", url)
    if not found:
        raise ValueError
    return base


def _log_level(debug: str) -> str:
    return "debug" if int(debug) > 0 else "info"


def _weekday(number: str) -> str:
    days = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
    return days[int(number) % len(days)]


# By the old `section.KEY`: the new key, and the function that converts the value.
_MOVED: dict[str, tuple[str, Callable[[str], str]]] = {
    "main.CHANNEL_LOG_RETENTION_DAYS": ("main.LOG_DAYS", str),
    "main.MAIN_PROG_DEBUG": ("main.LOG_LEVEL", _log_level),
    "libera.LIBERA_NICKSERV_PASSWORD": ("connection.NICKSERV_PASSWORD", str),
    "undernet.UNET_CSERVICE_USERNAME": ("connection.UNET_CSERVICE_USERNAME", str),
    "undernet.UNET_CSERVICE_PASSWORD": ("connection.UNET_CSERVICE_PASSWORD", str),
    "undernet.UNET_CSERVICE_LOGIN": ("connection.UNET_CSERVICE_LOGIN", str),
    "metrics.METRICS_PORT": ("metrics.PORT", str),
    "metrics.METRICS_BIND": ("metrics.BIND", str),
    "openai.API_URL": ("openai.BASE_URL", _base_url),
    "anthropic.API_URL": ("anthropic.BASE_URL", _base_url),
    "main.TRIVIA_TIMEOUT": ("plugins.trivia.SECONDS", str),
    "main.ONTHISDAY_DIGEST_HOUR": ("plugins.onthisday.DIGEST_HOUR", str),
    "main.REPORT_DAILY_HOUR": ("plugins.onthisday.REPORT_HOUR", str),
    "main.REPORT_WEEKLY_WDAY": ("plugins.onthisday.REPORT_DAY", _weekday),
    "radio.RADIO_ICECAST_STATUS_BASE_URL": ("plugins.radio.STATUS_URL", str),
    "radio.RADIO_ICECAST_PUBLIC_BASE_URL": ("plugins.radio.PUBLIC_URL", str),
    "radio.RADIO_ICECAST_PRIMARY_MOUNT": ("plugins.radio.MOUNT", str),
    "meta_ai.OPENAI_MODEL": ("openai.MODEL", str),
    "meta_ai.CLAUDE_MODEL": ("anthropic.MODEL", str),
    "meta_ai.GEMINI_MODEL": ("gemini.MODEL", str),
    "meta_ai.GEMINI_FALLBACK_MODEL": ("gemini.FALLBACK_MODEL", str),
}
_WHY_NO_COUNTERPART = {
    "mysql.*": "the data is in SQLite, under DATA_DIR",
    "chromium.*": "pages are read without a browser",
    "*.PARTYLINE_EVAL_*": "nothing evaluates code",
    "main.MAIN_*_FILE": "the bot runs in the foreground, and logs to its standard error",
    "meta_ai.CHANNELS": "use `chanset #channel +MetaAI`",
    "conversation.CHANNEL_BOTS": "list those nicks in [main] BOT_NICKS",
    "antiflood.OUTPUT_*": "the bot paces itself to suit the server",
    "*.SLEEP_US": "the bot paces itself to suit the server",
}
# These keys are not copied, but decide which other keys are.
_CONSULTED = {"connection.CONN_NETWORK_TYPE", "connection.CONN_SERVER_NETWORK"}
_CONSULTED |= {"metrics.METRICS_ENABLED"}
_SERVICES = {"undernet": "1", "libera": "2"}  # The CONN_NETWORK_TYPE that enabled each section.
_PROVIDERS = {"openai", "anthropic", "gemini", "tavily"}


class Conversion:
    def __init__(self, path: str) -> None:
        blocks, faults = ini.parse(reader.read_text(path))
        if faults:
            raise ConfigError([f"{path}:{line}: {fault}" for line, fault in faults])
        self._path = path
        self._old = {
            f"{block.name.lower()}.{entry.key}".lstrip("."): entry
            for block in blocks
            for entry in block.entries
        }
        if not any(name.startswith(("mysql.", "connection.CONN_")) for name in self._old):
            raise ConfigError([f"{path}: it has no [mysql] or [connection]; is it the right file?"])
        self._new: dict[str, dict[str, str]] = {"main": {}, "connection": {}}
        self._lists: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._notes: list[str] = []
        for name, entry in self._old.items():
            if entry.value and name not in _CONSULTED:
                self._convert(name, entry)
        self._keep_the_archive()
        if any(section.lower() not in built_in.sections() for section in self._new):
            self._notes.append(
                "To use a plugin's settings, take the # off the lines of its section."
            )
        if self._new["main"].get("PARTYLINE_PORT", "0") != "0":
            self._notes.append("The partyline listens on loopback, unless it has a certificate.")

    @property
    def has_server(self) -> bool:
        return "CONN_SERVER" in self._new["connection"]

    def set_zone(self, name: str) -> None:
        self._new["main"].setdefault("TIME_ZONE", name)

    def take_servers(self, dumps: Sequence[io.BufferedReader], progress: Progress) -> None:
        """The old file only names a network. Its servers are in the database."""
        rows: dict[str, list[dict[str, str | None]]] = {"NETWORK": [], "SERVERS": []}
        for file in dumps:
            dump = sql_dump.Dump(file, lambda share: progress("looking for the servers", share))
            for table, values in dump.read():
                for row in values or ():
                    if table.name.upper() in rows:
                        rows[table.name.upper()].append(dict(zip(table.types, row, strict=True)))
        wanted = self._value("connection.CONN_SERVER_NETWORK").casefold()
        ids = [
            row.get("id_network")
            for row in rows["NETWORK"]
            if repaired(row.get("network_name") or "").casefold() == wanted
        ]
        hosts = [r.get("server_hostname") for r in rows["SERVERS"] if r.get("id_network") in ids]
        if hosts and not self.has_server:
            self._new["connection"]["CONN_SERVER"] = ", ".join(filter(None, hosts))
            self._new["connection"]["CONN_TLS"] = "0"
            self._notes.append(
                "The old bot never used TLS, so the file has its servers with CONN_TLS=0. If the "
                "network offers TLS, remove that line and the servers' ports."
            )

    def text(self) -> str:
        parts = [_HEADING]
        for section, values in self._new.items():
            if section == "connection" and not self.has_server:
                values = {"CONN_SERVER": "", **values}
            lines = (f"{key}={ini.quote(value)}\n" for key, value in values.items())
            # A plugin's section would be reported as unknown while the plugin is off.
            mark = "" if section.lower() in built_in.sections() else "#"
            # A provider's header alone would turn the provider on.
            is_unused = bool(values) and all(key.startswith("#") for key in values)
            header = f"{'#' if is_unused else mark}[{section}]"
            parts.append(f"{header}\n{''.join(mark + line for line in lines)}")
        return "\n".join(parts)

    def report(self) -> str:
        lines = []
        for title, groups in sorted(self._lists.items()):
            lines.append(f"{title}:")
            lines += [wrap(f"{group} {', '.join(keys)}") for group, keys in groups.items()]
        notes = [*self._notes]
        if not self.has_server:
            notes.append(
                "Fill in CONN_SERVER under [connection]. It is reached with TLS on port 6697, "
                "unless you set CONN_PORT or CONN_TLS=0."
            )
        return "\n".join(
            [*lines, *["Please note:"][: len(notes)], *(wrap(f"- {n}") for n in notes)]
        )

    def _value(self, name: str) -> str:
        entry = self._old.get(name)
        if entry and entry.has_comment and " " in entry.value:
            advice = "put its comment on a line of its own, or quote it if it is part of the value"
            raise ConfigError([f"{self._path}:{entry.line}: {entry.key}: {advice}"])
        return entry.value if entry else ""

    def _convert(self, name: str, entry: ini.Entry) -> None:
        old_section, _, old_key = name.rpartition(".")
        new_name, convert = _MOVED.get(name, (name, str))
        section_name, _, key = new_name.rpartition(".")
        section = built_in.sections().get(section_name.lower())
        if name in _MOVED and not section:
            plugin = plugins.shipped(section_name.removeprefix("plugins."))
            section = plugin.settings[0] if plugin and plugin.settings else None
        setting = section.settings.get(key) if section else None
        if setting is None:
            if spelled := reader.other_spelling(built_in.sections(), old_section, entry.key):
                setting = spelled[1]
                key = re.sub("<.*>", lambda _: spelled[2], setting.key)
            else:
                whys = (why for old, why in _WHY_NO_COUNTERPART.items() if fnmatchcase(name, old))
                why = "".join(f" ({each})" for each in list(whys)[:1])
                self._lists["With no counterpart"][f"[{old_section}]{why}"].append(old_key)
                return
        try:
            value = convert(self._value(name))
            setting.kind.read(value, self._path)
        except (ValueError, Repaired):
            self._notes.append(
                f"Line {entry.line}, {old_key}, was left out: [{setting.section.name}] {key} "
                f"takes {setting.kind.expects}."
            )
            return
        written = self._new.setdefault(setting.section.name, {})
        if why := self._why_unused(old_section):
            written[f"#{key}"] = value
            self._lists["Commented out"][f"[{setting.section.name}] ({why})"].append(key)
        elif (setting.section.name.lower(), key) == (old_section, old_key):
            written.setdefault(key, value)
            self._lists["Carried over"][f"[{setting.section.name}]"].append(key)
        else:
            written[key] = value
            moved = f"is now [{setting.section.name}] {key}"
            self._lists["Renamed"][f"[{old_section}] {old_key}"].append(moved)

    def _why_unused(self, section: str) -> str:
        """Say why the old bot did not use a section, or return "".

        Its keys are commented out, or the new bot would send a password, open a port or turn on a
        provider that the old bot did not.
        """
        if section in _SERVICES:
            if self._value("connection.CONN_NETWORK_TYPE") != _SERVICES[section]:
                return f"CONN_NETWORK_TYPE was not {_SERVICES[section]}"
            login = ("undernet.UNET_CSERVICE_USERNAME", "undernet.UNET_CSERVICE_PASSWORD")
            if section == "undernet" and not all(map(self._value, login)):
                return "the login to X was not complete"
        if section == "metrics" and not _is_on(self._value("metrics.METRICS_ENABLED")):
            return "METRICS_ENABLED was off"
        # With [meta_ai], a provider's key may have come from the environment.
        has_council = any(name.startswith("meta_ai.") for name in self._old)
        if section in _PROVIDERS and not has_council and not self._value(f"{section}.API_KEY"):
            return "it had no API_KEY"
        return ""

    def _keep_the_archive(self) -> None:
        if self._value("mysql.CHANNEL_LOG_ARCHIVE_DBNAME"):
            self._new["main"]["LOG_DAYS"] = "0"
            self._notes.append("Old lines went to an archive, so the file has LOG_DAYS=0.")


def _is_on(value: str) -> bool:
    try:
        return FLAG.read(value, "")
    except ValueError:
        return False

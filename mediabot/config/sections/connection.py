"""`[connection]`, and `[connection.NAME]` for each further network."""

import re
from collections.abc import Iterator
from typing import Any

from mediabot.config import kinds
from mediabot.config.kinds import FLAG, PATH, PORT, Kind, is_loopback, list_of, matching
from mediabot.config.schema import Config, Section, Setting

PERFORM_LINES_MAX = 20


def _server(text: str) -> tuple[str, int]:
    if re.fullmatch(r"[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", text):
        return _ip_address(text), 0
    form = re.fullmatch(r"(?:\[([0-9a-fA-F:.]+)\]|((?:\w[\w-]*\.)*\w[\w-]*\.?))(?::(\d+))?", text)
    if not form:
        raise ValueError
    host = (form[1] or form[2]).lower()
    if form[1] or re.fullmatch(r"[\d.-]+", host):  # Such as a range of ports, which is no name.
        _ip_address(host)
    return host, PORT.read(form[3] or "0", "")


def _ip_address(text: str) -> str:
    if not is_loopback(text):
        import ipaddress

        ipaddress.ip_address(text)
    return text


_SERVER_LIST = list_of(Kind("a host, host:port or [IPv6]:port", _server))


def _servers(text: str) -> tuple[tuple[str, int], ...]:
    """Also read `irc.example.org 6697`, as IRC clients take it."""
    text = re.sub(r"(?<![^\s,;])([^\s,;:]+|\[\S+\])[\s,]+(\d+)(?![^\s,;])", r"\1:\2", text)
    # In `irc.example.org ssl` or `irc.example.org 6697 sesame`, the last word is not a server.
    if re.search(r"[.:][^\s,;]*\s+(?!localhost\b)[\w-]+(?![^\s,;])|\sport:", text, re.IGNORECASE):
        raise ValueError
    return _SERVER_LIST.read(text, "")


def _fingerprint(text: str) -> str:
    digits = text.replace(":", "").lower()
    if digits and not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise ValueError
    return digits


def _lines(text: str) -> tuple[tuple[str, ...], ...]:
    """Return each line as its command and parameters."""
    lines = tuple(map(_command, re.split(r"\s+\|(?!\S)", text))) if text else ()
    if len(lines) > PERFORM_LINES_MAX:
        raise ValueError
    return lines


def _command(line: str) -> tuple[str, ...]:
    form = re.fullmatch(r"/?([A-Za-z]+)((?: [^\x00-\x1f]{1,400})?)", line.strip())
    if not form:
        raise ValueError
    verb = form[1].upper()
    if verb in {"MSG", "PRIVMSG", "NOTICE"}:  # People leave out the colon, as in a client.
        target, text = form[2].split(None, 1)
        return "PRIVMSG" if verb == "MSG" else verb, target, text.removeprefix(":")
    words, colon, last = form[2].partition(" :")
    return verb, *words.split(), *([last] if colon else [])


_CHANNEL = r"[#&+!][^\s,:\x00-\x1f]{1,199}"
CHANNEL_NAME = matching(_CHANNEL, "a channel name such as #lab")
# Two names run together, or an invisible character from a web page, would register a wrong one.
_LISTED_CHANNEL = matching(rf"(?!.*(?:[|/]#|[\u200b\u2060\ufeff])){_CHANNEL}", CHANNEL_NAME.expects)
_CHANNEL_SEPARATOR = r"[\s,]+|;+(?![^\s,#&\"'])"  # A name may hold `;`, as in `#tl;dr`.
_PASSWORD = matching(r"[^\x00-\x1f]{1,1000}", "text of at most 1000 characters")
_LINE = matching(r"[^\x00-\x1f]{1,300}", "text of at most 300 characters")
_WORD = matching(r"[^\s\x00-\x1f:][^\s\x00-\x1f]{0,99}", "one word")

CONNECTION = Section(
    "connection",
    "One IRC network. Add [connection.NAME] for each further one. Channels and their data "
    "belong to the section's name, so keep it when you change servers.",
    repeated=True,
)
SERVERS = Setting(
    CONNECTION,
    "CONN_SERVER",
    Kind(_SERVER_LIST.expects, _servers),
    "",
    "The network's servers, tried in turn.",
)
SERVER_PORT = Setting(
    CONNECTION, "CONN_PORT", PORT, "0", "For servers given with none. 0 is 6697, or 6667 in clear."
)
TLS = Setting(CONNECTION, "CONN_TLS", FLAG, "1", "Use TLS, and check the server's certificate.")
CA_FILE = Setting(
    CONNECTION, "CONN_CA_FILE", PATH, "", "Trust these certificates instead of the system's."
)
FINGERPRINT = Setting(
    CONNECTION,
    "CONN_FINGERPRINT",
    Kind("a SHA-256 fingerprint of 64 hex digits", _fingerprint),
    "",
    "Trust only the server certificate with this fingerprint.",
)
CERT_FILE = Setting(CONNECTION, "CONN_CERT_FILE", PATH, "", "The bot's own certificate, in PEM.")
KEY_FILE = Setting(CONNECTION, "CONN_KEY_FILE", PATH, "", "Its key, if that is a separate file.")
BIND = Setting(
    CONNECTION,
    "CONN_BIND_IP",
    matching(r"[0-9a-fA-F:.]+", "an IPv4 or IPv6 address"),
    "",
    "The local address to connect from.",
)
PASSWORD = Setting(CONNECTION, "CONN_PASS", _LINE, "", "The server's password.", secret=True)
ENCODING = Setting(
    CONNECTION, "CONN_ENCODING", kinds.ENCODING, "utf-8", "The encoding of the network's text."
)
NICK = Setting(
    CONNECTION,
    "CONN_NICK",
    matching(r"[A-Za-z\[\]\\`_^{|}][A-Za-z0-9\[\]\\`_^{|}-]{0,31}", "a valid nick"),
    "mediabot",
    "The bot's nick. If it is taken, the bot uses a variant and takes it back later.",
)
USERNAME = Setting(
    CONNECTION,
    "CONN_USERNAME",
    matching(r"[A-Za-z0-9_.-]{1,20}", "up to 20 letters and digits"),
    "mediabot",
    "The user part of the bot's mask.",
)
REALNAME = Setting(CONNECTION, "CONN_IRCNAME", _LINE, "Mediabot", "The bot's real name.")
CONTACT = Setting(
    CONNECTION,
    "CONN_CONTACT",
    _LINE,
    "",
    "Who runs the bot, such as your account on this network. It is added to the real name.",
)
CHANNELS = Setting(
    CONNECTION,
    "CONN_CHANNELS",
    list_of(_LISTED_CHANNEL, _CHANNEL_SEPARATOR),
    "",
    "Channels to register and join. Give a channel's key with `chanset #channel key KEY`.",
)
SASL_USER = Setting(CONNECTION, "SASL_USER", _WORD, "", "The bot's services account.")
SASL_PASSWORD = Setting(CONNECTION, "SASL_PASSWORD", _PASSWORD, "", "Its password.", secret=True)
SASL_MECHANISM = Setting(
    CONNECTION,
    "SASL_MECHANISM",
    kinds.choice("auto", "PLAIN", "EXTERNAL", "SCRAM-SHA-256"),
    "auto",
    "With a password, auto is PLAIN, or SCRAM-SHA-256 where PLAIN is not offered. With "
    "SASL_USER and a certificate alone, it is EXTERNAL. The bot never carries on after a "
    "failed SASL login.",
)
NICKSERV_PASSWORD = Setting(
    CONNECTION, "NICKSERV_PASSWORD", _LINE, "", "For networks without SASL.", secret=True
)
SERVICES_HOST = Setting(
    CONNECTION,
    "SERVICES_HOST",
    _WORD,
    "",
    "The host of NickServ and ChanServ, on a network whose WHOIS does not show them as services. "
    "It must be one that no user can have.",
)
PERFORM = Setting(
    CONNECTION,
    "CONN_PERFORM",
    Kind(f"up to {PERFORM_LINES_MAX} IRC commands, with ` | ` between them", _lines),
    "",
    "Lines to send on connecting, after any login and before joining, such as "
    "`MODE $nick +g | MSG HostServ ON`. `$nick` is the bot's nick.",
    secret=True,
)
X_USER = Setting(CONNECTION, "UNET_CSERVICE_USERNAME", _WORD, "", "The bot's Undernet X account.")
X_PASSWORD = Setting(CONNECTION, "UNET_CSERVICE_PASSWORD", _LINE, "", "Its password.", secret=True)
X_TARGET = Setting(
    CONNECTION, "UNET_CSERVICE_LOGIN", _WORD, "x@channels.undernet.org", "Where X takes logins."
)


@CONNECTION.rule
def _complete(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    if not config[SERVERS]:
        yield SERVERS, "name at least one server"
    mechanism = config[SASL_MECHANISM]
    if mechanism == "EXTERNAL" and not config[CERT_FILE]:
        yield SASL_MECHANISM, "EXTERNAL needs CONN_CERT_FILE"
    elif mechanism not in {"auto", "EXTERNAL"} and not config[SASL_PASSWORD]:
        yield SASL_MECHANISM, f"{mechanism} needs SASL_PASSWORD"
    elif config[SASL_USER] and not (config[SASL_PASSWORD] or config[CERT_FILE]):
        yield SASL_USER, "it needs SASL_PASSWORD or CONN_CERT_FILE"
    if bool(config[X_USER]) != bool(config[X_PASSWORD]):
        yield X_USER, "it goes together with UNET_CSERVICE_PASSWORD"
    for setting in (FINGERPRINT, CERT_FILE):
        if config[setting] and not config[TLS]:
            yield setting, "it needs CONN_TLS=1"


SECTIONS = [CONNECTION]

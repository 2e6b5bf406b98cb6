"""Registration with a server: capabilities, SASL and a free nick.

NICK and USER go out with CAP LS, so a server that never answers CAP still lets us in.
Where SASL is wanted, anything short of a completed login raises `Unavailable`.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from mediabot.irc.message import Message
from mediabot.runtime.errors import Unavailable

if TYPE_CHECKING:
    from mediabot.irc.sasl import Authentication

NICK_TRIES_MAX = 20
SHORTEST_NICKLEN = 9  # The server's own limit is not known until after registration.

WANTED = frozenset(
    {
        "account-notify",
        "account-tag",
        "batch",
        "cap-notify",
        "chghost",
        "echo-message",
        "extended-join",
        "message-tags",
        "multi-prefix",
        "server-time",
        "userhost-in-names",
    }
)
_SASL_FAILURES = frozenset({"902", "904", "905", "906"})
_NICK_REFUSALS = frozenset({"432", "433", "436", "437"})
VERBS = frozenset({"CAP", "AUTHENTICATE", "903", *_SASL_FAILURES, *_NICK_REFUSALS})


class Send(Protocol):
    def __call__(self, verb: str, /, *params: str) -> None: ...


class Identity(NamedTuple):
    nick: str
    username: str
    realname: str
    server_password: str = ""
    sasl_mechanism: str = ""  # Empty for no SASL; "auto" picks one that takes a password.
    sasl_user: str = ""
    sasl_password: str = ""


class Handshake:
    def __init__(
        self, identity: Identity, send: Send, on_sts: Callable[[dict[str, str]], None]
    ) -> None:
        self.capabilities: set[str] = set()
        self.registered = False
        self.behind_znc = False
        self._identity = identity
        self._send = send
        self._on_sts = on_sts
        self._offered: dict[str, str] = {}
        self._authentication: Authentication | None = None
        self._authenticated = False
        self._nick_tries = 0

    def begin(self) -> None:
        identity = self._identity
        self._send("CAP", "LS", "302")
        if identity.server_password:
            self._send("PASS", identity.server_password)
        self._send("NICK", identity.nick)
        self._send("USER", identity.username, "0", "*", identity.realname)

    def welcome(self) -> None:
        if self._identity.sasl_mechanism and not self._authenticated:
            raise Unavailable("sasl", "the server let us in without the SASL login")
        self.registered = True

    def handle(self, message: Message) -> None:
        verb, params = message.verb, message.params
        if verb == "CAP" and len(params) >= 3:
            self._capabilities(params[1].upper(), params[-1].split(), more=len(params) > 3)
        elif self.registered or not params:
            return
        elif verb in _NICK_REFUSALS:
            self._try_another_nick(params[-1])
        elif self._authentication:
            self._authenticate(self._authentication, message)

    def _capabilities(self, action: str, names: list[str], *, more: bool) -> None:
        if action in {"LS", "NEW"}:
            for name, _, value in (name.partition("=") for name in names):
                if name == "sts":
                    self._on_sts(dict(pair.partition("=")[::2] for pair in value.split(",")))
                elif name in WANTED or name == "sasl":
                    self._offered[name] = value
                elif name == "znc.in/batch":
                    self.behind_znc = True
            if not more:
                self._request()
        elif action == "DEL":
            self.capabilities.difference_update(names)
            self._offered = {key: text for key, text in self._offered.items() if key not in names}
        elif action in {"ACK", "NAK"}:
            if action == "ACK":
                self.capabilities.update(name for name in names if name in self._offered)
            self._after_request()

    def _request(self) -> None:
        wanted = WANTED | {"sasl"} if self._identity.sasl_mechanism else WANTED
        if self.behind_znc:  # ZNC makes the echo itself, even of a line that the network refuses.
            wanted -= {"echo-message"}
        if names := sorted(wanted.intersection(self._offered) - self.capabilities):
            self._send("CAP", "REQ", " ".join(names))
        else:
            self._after_request()

    def _after_request(self) -> None:
        identity = self._identity
        if self.registered or self._authentication:
            return
        if not (mechanism := identity.sasl_mechanism):
            self._send("CAP", "END")
            return
        if "sasl" not in self.capabilities:
            raise Unavailable("sasl", "the server does not offer SASL")
        offered = self._offered.get("sasl", "").upper().split(",")
        if mechanism == "auto":
            only_scram = "SCRAM-SHA-256" in offered and "PLAIN" not in offered
            mechanism = "SCRAM-SHA-256" if only_scram else "PLAIN"
        if any(offered) and mechanism not in offered:
            raise Unavailable("sasl", f"the server does not offer SASL {mechanism}")
        from mediabot.irc.sasl import Authentication

        self._authentication = Authentication(mechanism, identity.sasl_user, identity.sasl_password)
        self._send("AUTHENTICATE", mechanism)

    def _authenticate(self, authentication: "Authentication", message: Message) -> None:
        if message.verb == "AUTHENTICATE":
            try:
                chunks = authentication.answer(message.params[0])
            except ValueError as error:
                self._send("AUTHENTICATE", "*")
                raise Unavailable("sasl", f"SASL login failed: {error}") from error
            for chunk in chunks:
                self._send("AUTHENTICATE", chunk)
        elif message.verb == "903" and authentication.complete:
            self._authenticated = True
            self._send("CAP", "END")
        else:
            raise Unavailable("sasl", "SASL login failed; check the account and its password")

    def _try_another_nick(self, cause: str) -> None:
        self._nick_tries += 1
        if self._nick_tries > NICK_TRIES_MAX:
            raise Unavailable("nick", f"the server refuses every nick: {cause}")
        nick = self._identity.nick
        if self._nick_tries == 1:
            self._send("NICK", f"{nick}_")
        else:
            suffix = str(self._nick_tries)
            self._send("NICK", nick[: SHORTEST_NICKLEN - len(suffix)] + suffix)

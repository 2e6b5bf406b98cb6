"""What becomes of a PRIVMSG or NOTICE: it reaches its target, or is refused, perhaps silently."""

from typing import TYPE_CHECKING, NamedTuple

from mediabot.irc.message import LINE_MAX_BYTES
from mediabot.runtime.loop import Clock
from mediabot.testing.fake_irc.dialects import PLAIN
from mediabot.testing.fake_irc.targets import Refusal

if TYPE_CHECKING:
    from mediabot.testing.fake_server import FakeServer


class Delivery(NamedTuple):
    at: float  # By the monotonic clock.
    verb: str
    target: str
    text: str


class Messages:
    def __init__(self, server: "FakeServer", clock: Clock) -> None:
        self._server, self._clock = server, clock

    def relay(self, verb: str, target: str, text: str) -> list[str]:
        server = self._server
        if (refusal := self._refusal(verb, target)) is not None:
            return self._refuse(verb, target, text, refusal)
        line = self._deliver(verb, target, text)
        return [line] if "echo-message" in server.enabled_caps else []

    def whisper(self, verb: str, nick: str, name: str, text: str) -> list[str]:
        """CPRIVMSG and CNOTICE pass the limit on targets. They are never echoed."""
        server = self._server
        channel = server.channels[name]
        if verb not in server.rules.tokens:
            code, words = 421, f"{verb} :Unknown command"
        elif not channel.has_bot:
            code, words = 442, f"{name} :You're not on that channel"
        elif not channel.status:
            code, words = 489, f"{name} :You're neither voiced nor channel operator"
        elif server.rules.fold(nick) not in channel.people:
            code, words = 441, f"{nick} {name} :They aren't on that channel"
        else:
            self._deliver(verb[1:], nick, text)
            return []
        server.refused.append(Delivery(self._clock.monotonic(), verb[1:], nick, text))
        return [server.reply(code, words)]

    def _deliver(self, verb: str, target: str, text: str) -> str:
        head = f":{self._server.source} {verb} {target} :"
        line = (head + text).encode()[:LINE_MAX_BYTES].decode(errors="replace")
        self._server.delivered.append(
            Delivery(self._clock.monotonic(), verb, target, line[len(head) :])
        )
        return line

    def _refuse(self, verb: str, target: str, text: str, refusal: Refusal) -> list[str]:
        server = self._server
        server.refused.append(Delivery(self._clock.monotonic(), verb, target, text))
        if not refusal:
            return []
        code, words = refusal
        if verb == "NOTICE" and code in {401, 404} and code not in server.dialect.notice_errors:
            return []
        return [server.reply(code, f"{target} :{words}")]

    def _refusal(self, verb: str, target: str) -> Refusal | None:
        server, limit = self._server, self._server.target_limit
        name = target.lstrip(server.rules.tokens.get("STATUSMSG", ""))
        folded = server.rules.fold(name)
        if server.rules.is_channel(name):
            if server.channels.is_muted(name):
                return 404, "Cannot send to channel"
            if not limit or not limit.counts_channel(server.channels[name].flags):
                return None
            has_status = bool(server.channels[name].status)
        else:
            if folded in server.channels.gone and server.dialect is not PLAIN:
                return 401, "No such nick"
            if not limit or folded == server.rules.fold(server.nick):
                return None
            has_status = any(c.status and folded in c.people for c in server.channels.joined())
        if has_status and limit.exempts_status:
            return None
        refusal = limit.refusal(folded)
        if refusal and server.input:
            server.input.penalise(limit.lag_seconds)
        return refusal

"""The one way out to a network: it sanitises, splits, paces and takes turns.

Protocol lines go first, then messages, one target after another, and queries last.
A guard is asked as each line leaves, with nothing between its answer and the write.
A dropped message tells its `done` why: the guard's reason, `invalid_target`, `empty`,
`queue_full` or `irc_disconnected`.
"""

import re
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mediabot.config.sections.connection import ENCODING
from mediabot.config.sections.main import BOT_NICKS, COMMAND_CHAR, SEND_INTERVAL_MS
from mediabot.core.events import Spoke
from mediabot.core.rooms import NO_COLORS, Done, Guard
from mediabot.irc.message import LINE_MAX_BYTES, format_line
from mediabot.runtime.loop import Timer, run_isolated
from mediabot.store.log import Kind
from mediabot.text import cut, one_line, starts_command, strip_formatting

if TYPE_CHECKING:
    from mediabot.core.network import Network

BURST_COSTS = 5  # The debt allowed, in base costs.
QUERY_COSTS = 2  # Queries leave the rest of the burst to answers.
DEBT_MAX_COSTS = 15  # A server that floods us with PINGs cannot silence us for longer.
TARGET_QUEUE_MAX = 40  # Messages waiting for one target. The newest is dropped.
TARGETS_MAX = 1000
LANE_MAX = 5000  # Protocol lines waiting, and queries.
MESSAGE_MAX_CHARS = 8000  # The rest of a longer one is left out.
UNKNOWN_ADDRESS_BYTES = 76  # `!user@host` at its longest, until the server shows ours.
OTHER_BOTS_PREFIXES = "!.@?~$%`"
SERVICES_BOT = "ChanServ"
ZERO_WIDTH_SPACE = "\u200b"

_TARGET = re.compile(r"[^\s,:\x00-\x1f][^\s,\x00-\x1f]{0,199}")
_FRAMES = {
    Kind.MESSAGE: ("PRIVMSG", "", ""),
    Kind.ACTION: ("PRIVMSG", "\x01ACTION ", "\x01"),
    Kind.NOTICE: ("NOTICE", "", ""),
}


class _Item:
    """A whole protocol line, or what is left of a message to a target."""

    __slots__ = ("done", "guard", "kind", "target", "text")

    def __init__(
        self, text: str, guard: Guard | None, done: Done | None, target: str = "", kind: int = 0
    ) -> None:
        self.text = text
        self.guard = guard
        self.done = done
        self.target = target
        self.kind = kind


def _finish(done: Done | None, reason: str | None) -> None:
    if done:
        run_isolated(partial(done, reason))


class Outbox:
    def __init__(self, network: "Network") -> None:
        self._network = network
        self._loop = network.bot.loop
        self._write: Callable[[bytes], None] | None = None
        self._urgent: deque[_Item] = deque()
        self._turns: dict[str, deque[_Item]] = {}
        self._queries: deque[_Item] = deque()
        self._paid_at = 0.0
        self._timer = Timer()
        self._pumping = False

    @property
    def is_open(self) -> bool:
        return self._write is not None

    @property
    def depth(self) -> int:
        return len(self._urgent) + len(self._queries) + sum(map(len, self._turns.values()))

    def open(self, write: Callable[[bytes], None]) -> None:
        self._write, self._paid_at = write, 0.0

    def close(self) -> None:
        self._write = None
        self._timer.cancel()
        queues, self._turns = [self._urgent, *self._turns.values(), self._queries], {}
        for queue in queues:
            while queue:
                item = queue.popleft()
                _finish(item.done, self._veto(item) or "irc_disconnected")

    def say(
        self,
        target: str,
        text: str,
        *,
        notice: bool = False,
        action: bool = False,
        guard: Guard | None = None,
        done: Done | None = None,
    ) -> None:
        """Queue any text for one nick or channel. It stays text, on as many lines as it needs."""
        text = one_line(text[:MESSAGE_MAX_CHARS])
        room = self._network.room(target)
        if room and room.has(NO_COLORS):
            text = strip_formatting(text)
        if not _TARGET.fullmatch(target):
            _finish(done, "invalid_target")
        elif not text.strip():
            _finish(done, "empty")
        else:
            kind = Kind.NOTICE if notice else Kind.ACTION if action else Kind.MESSAGE
            self._queue_message(_Item(text, guard, done, target, kind))

    def fits_one_line(self, target: str, text: str) -> bool:
        """Tell whether a message would leave unsplit, as things stand."""
        return not self._next_line(_Item(text, None, None, target, Kind.MESSAGE))[2]

    def send(
        self, verb: str, *params: str, guard: Guard | None = None, done: Done | None = None
    ) -> None:
        """Queue a protocol line, such as JOIN or KICK, ahead of messages."""
        self._queue_line(self._urgent, verb, params, guard, done)

    def query(
        self, verb: str, *params: str, guard: Guard | None = None, done: Done | None = None
    ) -> None:
        """Queue a protocol line that can wait until all else has left."""
        self._queue_line(self._queries, verb, params, guard, done)

    def ctcp_reply(self, nick: str, name: str, text: str) -> None:
        if _TARGET.fullmatch(nick):
            body = cut(one_line(f"{name} {text}".rstrip()), 200)[0]
            self._admit(self._queries, _Item(f"NOTICE {nick} :\x01{body}\x01", None, None))

    def send_now(self, verb: str, /, *params: str) -> None:
        """Write without waiting: for registration, PING, PONG and QUIT only."""
        self._transmit(self._encode(self._protocol_line(verb, params)))

    def _protocol_line(self, verb: str, params: tuple[str, ...]) -> str:
        line = format_line(verb, [*params[:-1], *map(one_line, params[-1:])])
        return cut(line, LINE_MAX_BYTES, self._network.config[ENCODING])[0]

    def _queue_line(
        self,
        lane: deque[_Item],
        verb: str,
        params: tuple[str, ...],
        guard: Guard | None,
        done: Done | None,
    ) -> None:
        try:
            line = self._protocol_line(verb, params)
        except ValueError:
            _finish(done, "invalid_target")
        else:
            self._admit(lane, _Item(line, guard, done))

    def _queue_message(self, item: _Item) -> None:
        key = self._network.fold(item.target)
        if key in self._turns or (self._write and len(self._turns) < TARGETS_MAX):
            self._admit(self._turns.setdefault(key, deque()), item, TARGET_QUEUE_MAX)
        else:
            self._admit(deque(), item, 0)

    def _admit(self, queue: deque[_Item], item: _Item, most: int = LANE_MAX) -> None:
        if not self._write:
            _finish(item.done, self._veto(item) or "irc_disconnected")
        elif len(queue) >= most:
            self._network.bot.diagnose("outbox", action="drop", reason="queue_full")
            _finish(item.done, "queue_full")
        else:
            queue.append(item)
            self._pump()

    def _pump(self) -> None:
        if self._pumping:  # A callback has queued more; the loop below will see it.
            return
        self._pumping = True
        self._timer.cancel()
        try:
            while self._write and (self._urgent or self._turns or self._queries):
                if wait := self._send_next():
                    self._timer = self._loop.call_later(wait, self._pump)
                    break
        finally:
            self._pumping = False

    def _send_next(self) -> float:
        """Send or drop the line whose turn it is, or return the seconds that it must wait."""
        key = "" if self._urgent else next(iter(self._turns), "")
        queue = self._turns[key] if key else self._urgent or self._queries
        item = queue[0]
        line, text, rest = self._next_line(item) if key else (item.text, "", "")
        data = self._encode(line)
        if wait := self._wait(data, QUERY_COSTS if queue is self._queries else BURST_COSTS):
            return wait
        if not (veto := self._veto(item)):
            self._transmit(data)
        item.text = rest
        finished = bool(veto) or not rest.strip()
        if finished:
            queue.popleft()
        if key and self._turns.pop(key):
            self._turns[key] = queue  # To the back of the line.
        if key and not veto and (room := self._network.rooms.get(key)):
            self._network.bot.bus.emit(Spoke(room, text, item.kind))
        if finished:
            _finish(item.done, veto)
        return 0.0

    def _veto(self, item: _Item) -> str | None:
        try:
            return item.guard() if item.guard else None
        except Exception:
            self._network.log.exception("bug in a guard")
            return "state_error"

    def _next_line(self, item: _Item) -> tuple[str, str, str]:
        """Return a message's next line, the text in it, and the text left over."""
        verb, before, after = _FRAMES[item.kind]
        head = f"{verb} {item.target} :{before}"
        me, encoding = self._network.state.me, self._network.config[ENCODING]
        # Others get the line with our mask in front, and it must still fit.
        used = len(f":{me.source} {head}{after}".encode(encoding, "replace"))
        used += 0 if "@" in me.source else UNKNOWN_ADDRESS_BYTES
        is_risky = item.kind == Kind.MESSAGE and self._could_command_a_bot(item.text)
        shield = ZERO_WIDTH_SPACE if is_risky else ""
        text, rest = cut(shield + item.text, max(16, LINE_MAX_BYTES - used), encoding)
        return f"{head}{text}{after}", text, rest

    def _could_command_a_bot(self, text: str) -> bool:
        """Bots obey a prefix, or their own name before a colon or a comma."""
        config, fold = self._network.bot.config, self._network.fold
        text = strip_formatting(text).lstrip()
        if starts_command(text, OTHER_BOTS_PREFIXES + config[COMMAND_CHAR]):
            return True
        name, mark, _ = text.replace(",", ":", 1).partition(":")
        bots = (SERVICES_BOT, *config[BOT_NICKS])
        return bool(mark) and fold(name.strip("@ ")) in map(fold, bots)

    def _encode(self, line: str) -> bytes:
        return line.encode(self._network.config[ENCODING], "replace") + b"\r\n"

    def _costs(self, data: bytes) -> tuple[float, float]:
        """Return the base cost and this line's, in seconds."""
        base = self._network.bot.config[SEND_INTERVAL_MS] / 1000
        return base, base * (1 + len(data) / 200)

    def _wait(self, data: bytes, allowed_costs: int) -> float:
        base, cost = self._costs(data)
        debt = self._paid_at - self._loop.clock.monotonic()
        wait = min(debt, debt + cost - allowed_costs * base)
        return wait if base and wait > 1e-6 else 0.0

    def _transmit(self, data: bytes) -> None:
        if self._write:
            self._write(data)
            base, cost = self._costs(data)
            now = self._loop.clock.monotonic()
            self._paid_at = min(max(now, self._paid_at) + cost, now + DEBT_MAX_COSTS * base)

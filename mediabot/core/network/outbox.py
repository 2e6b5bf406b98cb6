"""The one way out to a network. It sanitises, splits and paces, and learns what the server took.

A guard is asked as each line leaves, with nothing between its answer and the write. The callback
`done` gets None once a message has been written, and `taken` gets None once the server has accepted
all of it. After a failure they get the reason: the guard's reason, `invalid_target`, `empty`,
`queue_full`, `stale`, `refused`, `unconfirmed` or `irc_disconnected`.
"""

from collections import Counter
from collections.abc import Callable

from mediabot.config.sections.connection import ENCODING
from mediabot.config.sections.main import SEND_INTERVAL_MS
from mediabot.core.network import framing
from mediabot.core.network.lanes import Lanes
from mediabot.core.network.new_targets import NewTargets
from mediabot.core.network.outgoing import Asker, Done, Guard, Lane, Link, Outgoing
from mediabot.core.network.receipts import Receipts, Sent
from mediabot.core.network.wire import SHORTEST_LINE_BYTES, Wire
from mediabot.runtime.loop import Loop, Timer
from mediabot.store.log import Kind
from mediabot.text import cut, one_line, strip_formatting

MESSAGE_MAX_CHARS = 8000  # The rest of a longer one is left out.
BACKLOG_SECONDS = 30  # A line that has waited so long makes a backlog.
CAUGHT_UP_SECONDS = 5  # It ends when none has waited so long.


class Outbox:
    def __init__(self, link: Link, loop: Loop) -> None:
        self._link = link
        self._loop = loop
        self._clock = self._loop.clock
        receipts = Receipts(self._report_said, lambda item: self.drop(item, "refused"))
        self.wire = Wire(self._loop, link.log, receipts)
        self.new_targets = NewTargets(link, loop, self._admit, self.drop)
        self.lanes = Lanes(self._clock)
        self.dropped: Counter[str] = Counter()  # Lines that were dropped, by reason.
        self.is_behind = False
        self._timer = Timer()
        self._pumping = False

    @property
    def is_open(self) -> bool:
        return self.wire.write is not None

    @property
    def depth(self) -> int:
        return len(self.lanes)

    def open(self, write: Callable[[bytes], None]) -> None:
        """Start a connection with a full burst allowance and no unconfirmed lines."""
        self.close()
        self.wire.write = write
        self.wire.pacer.choose(self._link.config[SEND_INTERVAL_MS])

    def quit(self, reason: str) -> None:
        """Say goodbye. The server's last answers can still confirm what is in flight."""
        if self.wire.receipts.unconfirmed_since is not None:
            self.wire.ping()
        self.send_now("QUIT", reason)
        self._stop_sending()

    def close(self, cause: str = "") -> None:
        self._stop_sending()
        self.wire.pacer.note_disconnection(cause)
        self.wire.pacer.reset()
        for item in self.wire.receipts.clear():
            item.fail("irc_disconnected")

    def say(
        self,
        target: str,
        text: str,
        *,
        notice: bool = False,
        action: bool = False,
        guard: Guard | None = None,
        done: Done | None = None,
        taken: Done | None = None,
        asker: Asker | None = None,
    ) -> None:
        """Queue any text for one nick or channel. It stays text, on as many lines as it needs.

        With `taken` it is a delivery, which waits behind answers and never goes stale.
        """
        text = one_line(text[:MESSAGE_MAX_CHARS])
        key = self._link.state.isupport.fold(target)
        text = self._link.screened(key, text)
        if self._link.wants_plain_text(key):
            text = strip_formatting(text)
        lane = asker.lane if asker else Lane.DELIVERIES if taken else Lane.ANSWERS
        item = Outgoing(lane, text, guard, done)
        item.taken, item.asker = taken, asker
        item.target, item.key = target, key
        item.kind = Kind.NOTICE if notice else Kind.ACTION if action else Kind.MESSAGE
        if not framing.TARGET.fullmatch(target):
            item.fail("invalid_target")
        elif not text.strip():
            item.fail("empty")
        else:
            self._admit(item)

    def fits_one_line(self, target: str, text: str) -> bool:
        """Tell whether a message would leave unsplit, as things stand."""
        return not framing.next_line(self._link, target, Kind.MESSAGE, text)[2]

    def send(
        self,
        verb: str,
        *params: str,
        guard: Guard | None = None,
        done: Done | None = None,
        automatic: bool = False,
    ) -> None:
        """Queue a protocol line, such as JOIN or KICK, ahead of messages.

        An `automatic` one waits behind those that people have ordered.
        """
        self._queue_line(Lane.AUTOMATIC if automatic else Lane.ORDERS, verb, params, guard, done)

    def query(
        self, verb: str, *params: str, guard: Guard | None = None, done: Done | None = None
    ) -> None:
        """Queue a protocol line that nobody is waiting for."""
        self._queue_line(Lane.QUERIES, verb, params, guard, done)

    def ctcp_reply(self, nick: str, name: str, text: str) -> None:
        if framing.TARGET.fullmatch(nick):
            body = cut(one_line(f"{name} {text}".rstrip()), 200)[0]
            self._admit(Outgoing(Lane.STRANGERS, f"NOTICE {nick} :\x01{body}\x01", None, None))

    def send_now(self, verb: str, /, *params: str) -> None:
        """Write without waiting: for registration, PONG and QUIT only."""
        data = self._encode(framing.protocol_line(self._link, verb, params))
        self.wire.transmit(data, Sent(self._clock.monotonic(), len(data)))

    def drop(self, item: Outgoing, reason: str) -> None:
        self.dropped[reason] += 1
        self._link.report_dropped(reason)
        item.fail(reason)

    def divert(self, item: Outgoing) -> None:
        """Deal with a private message that the server will not pass on yet."""
        if veto := self._veto(item):
            item.fail(veto)
        elif item.asker and item.asker.divert(item.text):
            item.report_left()
        else:
            self.new_targets.hold(item)

    def pump(self) -> None:
        """Send all that may leave now."""
        if self._pumping:  # A callback has queued more; the loop below will see it.
            return
        self._pumping = True
        self._timer.cancel()
        self.wire.pacer.choose(self._link.config[SEND_INTERVAL_MS])
        try:
            while self.wire.write and self.lanes:
                if wait := self._send_next():
                    self._timer = self._loop.call_later(wait, self._resume)
                    break
        finally:
            self._pumping = False

    def _resume(self) -> None:
        self.pump()
        self._watch_backlog()

    def _queue_line(
        self, lane: Lane, verb: str, params: tuple[str, ...], guard: Guard | None, done: Done | None
    ) -> None:
        item = Outgoing(lane, "", guard, done)
        try:
            item.text = framing.protocol_line(self._link, verb, params)
        except ValueError:
            item.fail("invalid_target")
        else:
            self._admit(item)

    def _admit(self, item: Outgoing) -> None:
        if not self.wire.write:
            item.fail(self._veto(item) or "irc_disconnected")
        elif self.lanes.add(item):
            self.pump()
        else:
            self.drop(item, "queue_full")

    def _send_next(self) -> float:
        """Send or drop the line whose turn it is, or return the seconds that it must wait."""
        # If even the shortest line must wait, there is no need to find whose turn it is.
        if wait := self.wire.pacer.wait(SHORTEST_LINE_BYTES):
            return wait
        queue, burst_share = self.lanes.next_turn()
        item, now = queue.items[0], self._clock.monotonic()
        if not item.text or now > item.stale_at or self.new_targets.must_wait(item):
            self.lanes.pop(queue)
            if item.text and now > item.stale_at:
                self.drop(item, "stale")
            elif item.text:
                self.divert(item)
            return 0.0
        line, text, rest = item.text, "", ""
        if item.target:
            line, text, rest = framing.next_line(self._link, item.target, item.kind, item.text)
        data = self._encode(line)
        if (pause := self.wire.delay_for(item, len(data), burst_share)) is not None:
            return pause
        if veto := self._veto(item):
            self.lanes.pop(queue)
            item.fail(veto)
            return 0.0
        self._transmit(item, line, text, data)
        self.lanes.note_sent(queue)
        item.text = rest if rest.strip() else ""
        if not item.text:
            self.lanes.pop(queue)
            item.report_left()
        return 0.0

    def _transmit(self, item: Outgoing, line: str, text: str, data: bytes) -> None:
        wire, (verb, _, params) = self.wire, line.partition(" ")
        sent = Sent(self._clock.monotonic(), len(data), item if item.target else None, text)
        if item.target:
            self.new_targets.note_sent(item)
            # Most servers drop a NOTICE without a word, be it to a channel or to a nick that has
            # just gone. CNOTICE is never echoed.
            matters = item.taken is not None or item.key in self._link.state.channels
            is_silent = wire.pacer.family.drops_silently or (verb == "NOTICE" and matters)
            sent.needs_echo = is_silent and wire.expects_echo and verb in {"PRIVMSG", "NOTICE"}
            if verb in {"CPRIVMSG", "CNOTICE"}:
                sent.via = self._link.state.isupport.fold(params.split(" ")[1])
        elif item.lane == Lane.QUERIES:
            sent.query = [verb, params.partition(" ")[0]]
        wire.transmit(data, sent, verb)

    def _stop_sending(self) -> None:
        self.wire.write, self.is_behind = None, False
        self._timer.cancel()
        for item in [*self.lanes.clear(), *self.new_targets.clear()]:
            item.fail(self._veto(item) or "irc_disconnected")

    def _watch_backlog(self) -> None:
        wait, log = self.lanes.longest_wait(), self._link.log
        if wait >= BACKLOG_SECONDS and not self.is_behind:
            self.is_behind = True
            log.warning("backlog: %d lines wait, the oldest for %.0f s", self.depth, wait)
        elif wait < CAUGHT_UP_SECONDS and self.is_behind:
            self.is_behind = False
            log.info("the backlog is over; lines dropped since the start: %d", self.dropped.total())

    def _report_said(self, item: Outgoing, text: str) -> None:
        self._link.report_said(item.key, text, item.kind)

    def _veto(self, item: Outgoing) -> str | None:
        try:
            return item.guard() if item.guard else None
        except Exception:
            self._link.log.exception("bug in a guard")
            return "state_error"

    def _encode(self, line: str) -> bytes:
        return line.encode(self._link.config[ENCODING], "replace") + b"\r\n"

"""Writes lines no faster than the server reads them, and sends PINGs to learn what it has read."""

import logging
from collections.abc import Callable, Container

from mediabot.core.network.outgoing import Done, Lane, Outgoing
from mediabot.core.network.pacer import Pacer
from mediabot.core.network.receipts import Receipts, Sent
from mediabot.runtime.loop import Loop, Timer
from mediabot.runtime.tasks import Future, sleep

SHORTEST_LINE_BYTES = 16
# A PING costs as much as a message, so a PING that only confirms lines waits for a quiet moment.
# The pair is the seconds of quiet, and the share of the burst that the PING must fit in.
# After a delivery, the PING does not wait.
CONFIRM_WHEN_QUIET = (0.3, 0.5)
ECHO_SECONDS = 2  # How long the PING waits when an echo is expected to make it needless.
CONFIRM_MAX_SECONDS = 30  # After this, the PING is sent however busy the connection is.
DELIVERY_CONFIRM_SECONDS = 3  # The same limit, after a delivery.
FENCE_MAX_SECONDS = 30  # A PING still unanswered then no longer holds lines back.
IN_FLIGHT_SECONDS = 3


class Wire:
    def __init__(self, loop: Loop, log: logging.Logger, receipts: Receipts) -> None:
        self.pacer = Pacer(loop.clock, log)
        self.receipts = receipts
        self.capabilities: Container[str] = ()  # Of the present connection.
        self.behind_znc = False
        self.write: Callable[[bytes], None] | None = None
        self._loop = loop
        self._clock = loop.clock
        self._confirmation = Timer()

    @property
    def expects_echo(self) -> bool:
        return "echo-message" in self.capabilities

    def transmit(self, data: bytes, sent: Sent, verb: str = "") -> None:
        if self.write:
            self.write(data)
            self.pacer.charge(len(data), verb)
            self.receipts.add(sent)
            if sent.text and (self.receipts.awaits_delivery or not self._confirmation.pending):
                self._confirmation.cancel()
                self._confirmation = self._loop.call_later(0, self._confirm)

    def ping(self, answered: Done | None = None) -> None:
        token = self.receipts.new_token()
        # ZNC answers a PING itself. It passes an unknown command on, and the server names it.
        data = f"{token if self.behind_znc else f'PING {token}'}\r\n".encode()
        item = Outgoing(Lane.ORDERS, "", None, None)
        item.taken = answered
        self.transmit(data, Sent(self._clock.monotonic(), len(data), item, token=token))

    def in_flight(self) -> Future[None]:
        """Return a short wait, until the messages that have left are taken or refused."""
        known = sleep(self._loop, IN_FLIGHT_SECONDS)
        if self.write and any(sent.text for sent in self.receipts.unread):
            self.ping(lambda _: known.succeed(None))
        else:
            known.succeed(None)
        return known

    def delay_for(self, item: Outgoing, size: int, burst_share: float) -> float | None:
        """Return None if a line may leave, else when to ask again. A PING may leave instead."""
        receipts, pacer, now = self.receipts, self.pacer, self._clock.monotonic()
        at_fence = pacer.needs_fence and receipts.at_fence(size, pacer.family.fence_lines)
        if at_fence and (ping := next((sent for sent in receipts.unread if sent.token), None)):
            if (wait := ping.at + FENCE_MAX_SECONDS - now) > 0:
                return wait  # The PONG may restart the outbox sooner.
            pacer.note_answer(ping.at)
            at_fence = False
        if wait := pacer.wait(size, burst_share):
            return wait
        since = receipts.unconfirmed_since
        longest = DELIVERY_CONFIRM_SECONDS if receipts.awaits_delivery else CONFIRM_MAX_SECONDS
        is_overdue = since is not None and now - since > longest
        if at_fence or is_overdue or (not self.expects_echo and receipts.would_confuse(item)):
            self.ping()
            return 0.0
        return None

    def _confirm(self) -> None:
        """Send a PING to confirm the last messages, unless it would delay waiting answers."""
        if (since := self.receipts.unconfirmed_since) is None or not self.write:
            return
        patience, share = (0, 1) if self.receipts.awaits_delivery else CONFIRM_WHEN_QUIET
        wait = max(
            since + (ECHO_SECONDS if self.expects_echo else patience) - self._clock.monotonic(),
            self.pacer.wait(SHORTEST_LINE_BYTES, share),
        )
        if wait > 1e-6:
            self._confirmation = self._loop.call_later(wait, self._confirm)
        else:
            self.ping()

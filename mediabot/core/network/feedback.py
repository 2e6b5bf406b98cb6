"""Reads what a server tells us about our own lines: its family, echoes, PONGs and refusals."""

import copy
import re
from collections.abc import Callable, Container
from typing import TYPE_CHECKING

from mediabot.core.bus import Subscription
from mediabot.core.events import Received
from mediabot.core.network.outgoing import Outgoing
from mediabot.core.network.receipts import Sent
from mediabot.irc.families import UNKNOWN, family_of
from mediabot.irc.message import Message
from mediabot.runtime.tasks import Scope
from mediabot.text import plain

if TYPE_CHECKING:
    from mediabot.core.network.network import Network

WARNING_SECONDS = 60  # Between warnings about one kind of refusal, in one place.
REFUSAL_MARGIN_SECONDS = 0.5  # With two round trips, the longest that a refusal takes to come.

_QUERY_ENDS = {"315": "WHO", "324": "MODE", "368": "MODE"}
_CNOTICE_REFUSALS = ("403", "441", "442", "489")
_TOO_MANY_TARGETS = ("439", "707")
_REFUSALS = ("401", "404", "408", "415", "477", "486", "492", "531", "716", "936")


class Feedback:
    def __init__(self, network: "Network", capabilities: Container[str], scope: Scope) -> None:
        self._network = network
        self._outbox = network.outbox
        self._clock = network.bot.loop.clock
        self._outbox.wire.capabilities = capabilities
        self._outbox.wire.behind_znc = network.state.behind_znc
        network.bot.bus.add(Subscription("FAIL", self._failed, scope))
        for verb in _QUERY_ENDS:
            network.bot.bus.add(Subscription(verb, self._replied, scope))

    def handlers(self) -> dict[str, tuple[int, Callable[[Message], None]]]:
        return {
            "002": (2, self._learn_family),
            "004": (3, self._learn_family),
            "PONG": (1, lambda message: self._ponged(message.params[-1])),
            "421": (2, lambda message: self._ponged(message.params[1].lower())),
            **dict.fromkeys(_REFUSALS + _TOO_MANY_TARGETS, (3, self._refused)),
            **dict.fromkeys(_CNOTICE_REFUSALS, (3, self._cnotice_refused)),
        }

    def echoed(self, target: str, text: str) -> None:
        text = text.removeprefix("\x01ACTION ").removesuffix("\x01")
        self._answered(self._outbox.wire.receipts.echoed(self._network.fold(target), text))

    def heard_in_private(self, key: str) -> bool:
        """Send what was held for somebody who has written first. Tell whether there was any."""
        is_free = self._network.state.isupport.family.replies_are_free
        return is_free and self._outbox.new_targets.release(key)

    def before_talk_in(self, key: str) -> None:
        """Log our own lines before somebody's reply to them, if no refusal can still come."""
        margin = 2 * self._network.lag + REFUSAL_MARGIN_SECONDS
        if not self._outbox.wire.expects_echo:
            self._outbox.wire.receipts.log_early(key, self._clock.monotonic() - margin)

    def _failed(self, event: Received) -> None:
        """A FAIL names our command, but not its target."""
        if event.network is self._network and event.message.params[:1] in (["PRIVMSG"], ["NOTICE"]):
            self._give_up(
                self._outbox.wire.receipts.refused(None, oldest=self._outbox.wire.expects_echo)
            )

    def _learn_family(self, message: Message) -> None:
        isupport = self._network.state.isupport
        named = re.search(r"version (\S+)", message.params[-1])
        version = message.params[2] if message.verb == "004" else named[1] if named else ""
        if isupport.family is UNKNOWN:
            isupport.family = self._outbox.wire.pacer.family = family_of(version)

    def _ponged(self, token: str) -> None:
        self._answered(self._outbox.wire.receipts.ponged(token))

    def _replied(self, event: Received) -> None:
        if event.network is self._network and len(params := event.message.params) > 1:
            query = [_QUERY_ENDS[event.message.verb], params[1]]
            self._answered(self._outbox.wire.receipts.replied(query))

    def _answered(self, sent: Sent | None) -> None:
        if sent:
            self._network.lag = self._clock.monotonic() - sent.at
            self._outbox.wire.pacer.note_answer(sent.at)
            self._outbox.pump()

    def _refused(self, message: Message) -> None:
        network, outbox, target = self._network, self._outbox, message.params[1]
        is_rationed = message.verb in _TOO_MANY_TARGETS
        # With echoes, accepted lines are no longer pending, so the oldest pending line was refused.
        # Without echoes, assume the newest, since a refusal comes promptly. The limit on new
        # targets refuses every line to the target, so that refusal is about the oldest.
        found = outbox.wire.receipts.refused(
            network.fold(target), oldest=outbox.wire.expects_echo or is_rationed
        )
        if not found and message.verb != "404":
            return  # It answers another command, such as JOIN.
        place = plain(target) if network.state.isupport.is_channel(target) else "a nick"
        if network.bot.limits.take(("refused", network, place, message.verb), 1, WARNING_SECONDS):
            cause = plain(message.params[-1].replace(target, place))
            network.log.warning("cannot send to %.200s: %.200s (%s)", place, cause, message.verb)
        if is_rationed:
            interval = network.state.isupport.family.new_target_seconds
            stated = re.search(r"wait (\d{1,3}) seconds", message.params[-1])
            wait = (int(stated[1]) if stated else interval) + 1
            outbox.new_targets.note_refusal(network.fold(target), wait, interval + 1)
        if found and is_rationed:
            outbox.divert(_split_off(*found))
        else:
            self._give_up(found)

    def _cnotice_refused(self, message: Message) -> None:
        first, second = map(self._network.fold, message.params[1:3])
        channel, nick = (second, first) if message.verb == "441" else (first, None)
        if channel and (item := self._outbox.wire.receipts.refused_via(channel, nick)):
            self._outbox.drop(item, "refused")

    def _give_up(self, found: tuple[Outgoing, str] | None) -> None:
        if found:
            self._outbox.drop(found[0], "refused")


def _split_off(item: Outgoing, refused_line: str) -> Outgoing:
    """Return a message of the refused line and all that was unsent, to try again."""
    again = copy.copy(item)
    again.text, again.unconfirmed = f"{refused_line} {item.text}".rstrip(), 0
    item.text, item.done, item.taken = "", None, None
    return again

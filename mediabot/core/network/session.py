"""One connection to a server, from the first byte to the last.

No line can end it by accident: a bug in one line's handling is logged, and the next is read.
A bouncer keeps this connection open while it loses and regains the network. Each welcome (001)
therefore starts afresh: nothing that was known or proven before it still counts.
"""

from collections.abc import Callable
from functools import partial

from mediabot.config.sections import connection as settings
from mediabot.core.events import Connected, Disconnected, Received
from mediabot.core.network.feedback import Feedback
from mediabot.core.network.membership import Membership
from mediabot.core.network.network import Network
from mediabot.core.network.presence import Presence
from mediabot.core.network.talk import Talk
from mediabot.irc import bouncer, handshake, replies
from mediabot.irc.handshake import Handshake, Identity
from mediabot.irc.history import History
from mediabot.irc.message import LineReader, Message
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Stream
from mediabot.runtime.tasks import Future, Scope
from mediabot.text import plain, shorten

REGISTRATION_SECONDS = 60
MOTD_SECONDS = 5  # After the welcome, for a server that never ends its message of the day.
BOUNCER_SECONDS = 120  # For a bouncer to regain the network, before we connect to it again.
COMPLAINTS_PER_MINUTE = 10  # Further FAIL and WARN lines are not logged.
PING_SECONDS = 60  # A link that stays silent from one PING to the next is dead.

_REFUSALS = {
    "463": "the server does not admit this host",
    "464": "the server's password is wrong or missing: check CONN_PASS",
    "465": "the bot is banned from the server",
}

# By verb: the fewest parameters needed, and the handler.
Handlers = dict[str, tuple[int, Callable[[Message], None]]]


class Session:
    def __init__(
        self, network: Network, stream: Stream, on_sts: Callable[[dict[str, str]], None]
    ) -> None:
        bot = network.bot
        self.ended: Future[str] = Future()
        self.handshake = Handshake(_identity(network), network.outbox.send_now, on_sts)
        self._network = network
        self._stream = stream
        self._open = self._heard = True
        self._scope = Scope(bot.loop, f"network {network.name}")
        self._reader = LineReader(network.config[settings.ENCODING])
        self._welcome_scope = Scope(bot.loop, f"network {network.name}")  # Until the next 001.
        self._history = History(bot.now())
        self._handlers = self._basic_handlers()
        self._scope.later(REGISTRATION_SECONDS, self._check_registered)
        network.outbox.open(stream.write)
        stream.start(self._receive, self.end)
        self.handshake.begin()

    def end(self, cause: str) -> None:
        if self._open:
            self._open = False
            self._stream.close()
            self._scope.close()
            self._forget_network(cause)
            self.ended.succeed(cause)

    def _basic_handlers(self) -> Handlers:
        return {
            **dict.fromkeys(handshake.VERBS, (0, self.handshake.handle)),
            **dict.fromkeys(_REFUSALS, (1, self._refused)),
            "FAIL": (3, self._log_complaint),
            "WARN": (3, self._log_complaint),
            "PING": (0, self._answer_ping),
            "ERROR": (0, self._error),
            "001": (1, self._welcome),
            "900": (3, lambda message: replies.own_account(self._network.state, message)),  # SASL.
        }

    def _forget_network(self, cause: str) -> None:
        network, was_ready = self._network, self._network.ready
        self._welcome_scope.close()
        network.bot.bus.remove_scope(self._welcome_scope)
        network.reset(cause)
        if was_ready:
            network.bot.bus.emit(Disconnected(network))

    def _start_afresh(self, cause: str) -> None:
        """Forget the network, and keep the connection to the bouncer."""
        network = self._network
        self._forget_network(cause)
        self._welcome_scope = Scope(network.bot.loop, f"network {network.name}")
        self._history = History(network.bot.now())
        self._handlers = self._basic_handlers()
        network.outbox.open(self._stream.write)

    def _receive(self, data: bytes) -> None:
        self._heard = True
        network, bus = self._network, self._network.bot.bus
        network.heard_at = network.bot.loop.clock.monotonic()
        for line in self._reader.feed(data):
            message = Message(line)
            if "*" in message.source and bouncer.is_own_line(message):
                self._hear_bouncer(message)
                continue
            if (message.tags or self._history.marked_channel) and self._is_replayed(message):
                continue
            try:
                entry = self._handlers.get(message.verb)
                if entry and len(message.params) >= entry[0]:
                    entry[1](message)
                if message.verb in bus.topics:
                    bus.emit(Received(network, message), message.verb)
            except Unavailable as error:
                network.outbox.send_now("QUIT")
                self.end(str(error))
            except Exception:
                network.log.exception("bug in the handling of a %.20s line", message.verb)
            if not self._open:
                return
        if caught_up := network.bot.recorder.backlog():
            self._stream.pause(caught_up)

    def _is_replayed(self, message: Message) -> bool:
        return message.verb != "BATCH" and self._history.in_replay(message)

    def _hear_bouncer(self, message: Message) -> None:
        if bouncer.is_playback_marker(message):
            self._history.marker(message)
        elif bouncer.reports_link_lost(message) and self._network.ready:
            cause = _readable(message.params[1:])
            self._network.log.warning("the bouncer has lost the network: %s", cause)
            self._start_afresh(cause)
            self._welcome_scope.later(BOUNCER_SECONDS, lambda: self.end(cause))

    def _welcome(self, message: Message) -> None:
        if self.handshake.registered:
            self._network.log.info("welcomed again: the bouncer has a new link to the network")
            self._start_afresh("welcomed again")
        else:
            self.handshake.welcome()
            self._scope.every(PING_SECONDS, self._check_alive)
            # Registration lines do not count against the pace.
            self._network.outbox.open(self._stream.write)
        network, state, scope = self._network, self._network.state, self._welcome_scope
        self._history.welcomed(message)
        state.behind_znc = self.handshake.behind_znc
        state.rename(state.me, message.params[0])
        feedback = Feedback(network, self.handshake.capabilities, scope)
        become_ready = partial(self._become_ready, Presence(network, scope))
        self._handlers |= {
            **{
                verb: (least, partial(update, state))
                for verb, (least, update) in replies.UPDATES.items()
            },
            **feedback.handlers(),
            **Membership(network, self._history, scope).handlers(),
            **Talk(network, self._history, self.handshake.capabilities, feedback).handlers(),
            "005": (2, self._learn_features),
            "376": (0, become_ready),
            "422": (0, become_ready),
            "BATCH": (1, self._history.batch),
        }
        if message.source == bouncer.OWN_SERVER:
            network.log.warning("waiting for the bouncer to reach the network")
        else:
            scope.later(MOTD_SECONDS, become_ready)

    def _learn_features(self, message: Message) -> None:
        state = self._network.state
        before = state.isupport.casemapping
        state.isupport.update(
            message.params[1:-1] if " " in message.params[-1] else message.params[1:]
        )
        if state.isupport.casemapping != before:
            state.refold()
            self._network.adopt(self._network.bot.directory.snapshot)

    def _become_ready(self, presence: Presence, _: Message | None = None) -> None:
        network = self._network
        if not network.ready:
            network.ready = True
            network.log.info("connected as %s", plain(network.state.me.nick))
            encoding = network.config[settings.ENCODING]
            if "UTF8ONLY" in network.state.isupport.tokens and encoding != "utf-8":
                network.log.error(
                    "the server takes only UTF-8 (UTF8ONLY), so it will refuse or garble text in "
                    "%s: set CONN_ENCODING=utf-8",
                    encoding,
                )
            self._welcome_scope.spawn(presence.settle_in())
            network.bot.bus.emit(Connected(network))

    def _answer_ping(self, message: Message) -> None:
        self._network.outbox.send_now("PONG", *message.params[:1])

    def _error(self, message: Message) -> None:
        self.end(_readable(message.params) or "closed by the server")

    def _refused(self, message: Message) -> None:
        verb, words = message.verb, _readable(message.params[1:])
        self._network.log.warning("%s (%s: %s)", _REFUSALS[verb], verb, words)

    def _log_complaint(self, message: Message) -> None:
        """The parameters between the code and the description may repeat what was sent."""
        network, params = self._network, message.params
        if network.bot.limits.take(("complaint", network), COMPLAINTS_PER_MINUTE, 60):
            subject, cause = _readable(params[:2]), _readable(params[-1:])
            network.log.warning("the server says %s %s: %s", message.verb, subject, cause)

    def _check_registered(self) -> None:
        if not self.handshake.registered:
            self.end(f"not let in after {REGISTRATION_SECONDS} s")

    def _check_alive(self) -> None:
        if not self._heard:
            self.end(f"no answer to a PING in {PING_SECONDS} s")
            return
        self._heard = False
        self._network.outbox.wire.ping()


def _readable(params: list[str]) -> str:
    return shorten(plain(" ".join(params)), 300)


def _identity(network: Network) -> Identity:
    config = network.config
    mechanism: str = config[settings.SASL_MECHANISM]
    if mechanism == "auto" and not config[settings.SASL_PASSWORD]:
        mechanism = "EXTERNAL" if config[settings.SASL_USER] else ""
    name, contact = config[settings.REALNAME], config[settings.CONTACT]
    return Identity(
        config[settings.NICK],
        config[settings.USERNAME],
        f"{name} (a bot, run by {contact})" if contact else name,
        config[settings.PASSWORD],
        mechanism,
        config[settings.SASL_USER] or config[settings.NICK],
        config[settings.SASL_PASSWORD],
    )

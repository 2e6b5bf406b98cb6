"""One connection to a server, from the first byte to the last.

No line can end it by accident: a bug in one line's handling is logged, and the next is read.
"""

from collections.abc import Callable
from functools import partial

from mediabot.config.sections import connection as settings
from mediabot.core.events import Connected, Disconnected, Received
from mediabot.core.feedback import Feedback
from mediabot.core.membership import Membership
from mediabot.core.network import Network
from mediabot.core.presence import Presence
from mediabot.core.talk import Talk
from mediabot.irc import handshake, replies
from mediabot.irc.handshake import Handshake, Identity
from mediabot.irc.history import History
from mediabot.irc.message import LineReader, Message
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Stream
from mediabot.runtime.tasks import Future, Scope
from mediabot.text import plain, shorten

REGISTRATION_SECONDS = 60
MOTD_SECONDS = 5  # After the welcome, for a server that never ends its message of the day.
PING_SECONDS = 60  # A link that stays silent from one PING to the next is dead.

Handlers = dict[str, tuple[int, Callable[[Message], None]]]  # With the fewest parameters.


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
        self._history = History(bot.now())
        self._presence = Presence(network, self._scope)
        self._handlers: Handlers = {
            **dict.fromkeys(handshake.VERBS, (0, self.handshake.handle)),
            "PING": (0, self._answer_ping),
            "ERROR": (0, self._error),
            "001": (1, self._welcome),
        }
        self._scope.later(REGISTRATION_SECONDS, self._check_registered)
        network.outbox.open(stream.write)
        stream.start(self._receive, self.end)
        self.handshake.begin()

    def end(self, cause: str) -> None:
        if self._open:
            self._open, was_ready = False, self._network.ready
            self._stream.close()
            self._scope.close()
            self._network.bot.bus.remove_scope(self._scope)
            self._network.reset(cause)
            if was_ready:
                self._network.bot.bus.emit(Disconnected(self._network))
            self.ended.succeed(cause)

    def _receive(self, data: bytes) -> None:
        self._heard = True
        network, handlers, bus = self._network, self._handlers, self._network.bot.bus
        for line in self._reader.feed(data):
            message = Message(line)
            if message.tags and self._history.in_replay(message) and message.verb != "BATCH":
                continue
            try:
                entry = handlers.get(message.verb)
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

    def _welcome(self, message: Message) -> None:
        network, state = self._network, self._network.state
        self.handshake.welcome()
        self._history.welcomed(message)
        state.rename(state.me, message.params[0])
        network.outbox.open(self._stream.write)  # Registration leaves no debt.
        del self._handlers["001"]
        feedback = Feedback(network, self.handshake.capabilities, self._scope)
        self._handlers |= {
            **{
                verb: (least, partial(update, state))
                for verb, (least, update) in replies.UPDATES.items()
            },
            **feedback.handlers(),
            **Membership(network, self._history, self._scope).handlers(),
            **Talk(network, self._history, self.handshake.capabilities, feedback).handlers(),
            "005": (2, self._learn_features),
            "376": (0, self._become_ready),
            "422": (0, self._become_ready),
            "BATCH": (1, self._history.batch),
        }
        self._scope.later(MOTD_SECONDS, self._become_ready)
        self._scope.every(PING_SECONDS, self._check_alive)

    def _learn_features(self, message: Message) -> None:
        state = self._network.state
        before = state.isupport.casemapping
        state.isupport.update(
            message.params[1:-1] if " " in message.params[-1] else message.params[1:]
        )
        if state.isupport.casemapping != before:
            state.refold()
            self._network.adopt(self._network.bot.directory.snapshot)

    def _become_ready(self, _: Message | None = None) -> None:
        network = self._network
        if not network.ready:
            network.ready = True
            network.log.info("connected as %s", plain(network.state.me.nick))
            self._scope.spawn(self._presence.settle_in())
            network.bot.bus.emit(Connected(network))

    def _answer_ping(self, message: Message) -> None:
        self._network.outbox.send_now("PONG", *message.params[:1])

    def _error(self, message: Message) -> None:
        self.end(shorten(plain(" ".join(message.params)), 300) or "closed by the server")

    def _check_registered(self) -> None:
        if not self.handshake.registered:
            self.end(f"not let in after {REGISTRATION_SECONDS} s")

    def _check_alive(self) -> None:
        if not self._heard:
            self.end(f"no answer to a PING in {PING_SECONDS} s")
            return
        self._heard = False
        self._network.outbox.ping()


def _identity(network: Network) -> Identity:
    config = network.config
    mechanism: str = config[settings.SASL_MECHANISM]
    if mechanism == "auto" and not config[settings.SASL_PASSWORD]:
        mechanism = "EXTERNAL" if config[settings.SASL_USER] else ""
    return Identity(
        config[settings.NICK],
        config[settings.USERNAME],
        config[settings.REALNAME],
        config[settings.PASSWORD],
        mechanism,
        config[settings.SASL_USER] or config[settings.NICK],
        config[settings.SASL_PASSWORD],
    )

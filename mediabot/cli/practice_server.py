"""An IRC server of one channel that lives in memory and shows its traffic on the terminal."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from mediabot.core.commands.arguments import first_word
from mediabot.irc.message import LineReader, Message
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Loop
from mediabot.runtime.ports import Endpoint, Listener, Stream
from mediabot.runtime.tasks import Future
from mediabot.text import plain

CHANNEL = "#practice"
YOU = "you"
BOT = "mediabot"


def _source(nick: str) -> str:
    return f":{nick}!{nick}@{nick}.practice"


class PracticeServer:
    """Stands in for the bot's sockets, and for the one stream that the bot opens."""

    peer = "practice"

    def __init__(self, loop: Loop, show: Callable[[str], None]) -> None:
        self.joined: Future[None] = Future()
        self._loop = loop
        self._show = show
        self._lines = LineReader()
        self._guests = {"ann", "ben"}
        self._on_data: Callable[[bytes], None] = lambda _: None

    def connect(self, endpoint: Endpoint) -> Future[Stream]:
        opened: Future[Stream] = Future()
        opened.succeed(self)
        return opened

    def listen(self, endpoint: Endpoint, on_client: Callable[[Stream], None]) -> Listener:
        raise Unavailable("practice", "the practice bot opens no port")

    def listen_locally(self, path: str, mode: int, on_client: Callable[[Stream], None]) -> Listener:
        """Open no control socket, since nothing else may reach the practice bot."""
        return ExitStack()

    def start(self, on_data: Callable[[bytes], None], on_close: Callable[[str], None]) -> None:
        self._on_data = on_data

    def pause(self, until: Future[None]) -> None:
        """One person at a keyboard needs no holding back."""

    def close(self) -> None:
        self._on_data = lambda _: None

    def write(self, data: bytes) -> None:
        for line in self._lines.feed(data):
            self._serve(Message(line), line)

    def type(self, line: str) -> None:
        """Pass on what the person at the terminal has typed."""
        word, rest = first_word(line)
        nick, target, text = YOU, CHANNEL, line
        if word.lower() == "/as" and first_word(rest)[0].isalnum():
            nick, text = first_word(rest)
        elif word.lower() == "/msg":
            target, text = BOT, rest.removeprefix(f"{BOT} ")
        elif word.lower() == "/me":
            text = f"\x01ACTION {rest}\x01"
        if nick != YOU and nick not in self._guests:
            self._guests.add(nick)
            self._tell(f"{_source(nick)} JOIN {CHANNEL}")
        tags = f"@account={YOU} " if nick == YOU else ""
        self._tell(f"{tags}{_source(nick)} PRIVMSG {target} :{text}")

    def _tell(self, *lines: str) -> None:
        data = "".join(f"{line}\r\n" for line in lines).encode()
        self._loop.call_soon(partial(self._on_data, data))

    def _serve(self, message: Message, line: str) -> None:
        match [message.verb, *message.params]:
            case ["CAP", "LS", *_]:
                self._tell("CAP * LS :account-tag", "CAP * ACK :account-tag")
                self._tell(f"001 {BOT} :Welcome", f"376 {BOT} :End")
            case ["PING", token]:
                self._tell(f"PONG practice :{token}")
            case ["JOIN", names, *_]:
                for name in names.split(","):
                    self._admit(name)
            case ["WHO", name, *_]:
                self._tell(f"315 {BOT} {name} :End")
            case ["MODE", name]:  # The bot asks this of every channel that it joins.
                self._tell(f"324 {BOT} {name} +nt")
                self.joined.succeed(None)
            case ["LUSERS"]:
                users = len({YOU, BOT, *self._guests})
                self._tell(f"251 {BOT} :{users} users on 1 server", f"255 {BOT} :{users} clients")
            case ["QUIT", *_]:
                self._tell("ERROR :Bye")
            case ["PRIVMSG" | "NOTICE" as verb, target, text]:
                self._show_message(verb, target, text)
            case ["MODE", name, "b"]:
                self._tell(f"368 {BOT} {name} :End")
            case ["MODE", _, _, *_] | ["KICK" | "PART", _, *_] | ["TOPIC", _, _]:
                self._show(f"*** {BOT}: {plain(line)}")
                self._tell(f"{_source(BOT)} {line}")
                if message.verb == "KICK":
                    self._guests.discard(message.params[1])

    def _admit(self, name: str) -> None:
        members = " ".join(_source(nick)[1:] for nick in (YOU, *sorted(self._guests)))
        self._tell(f"{_source(BOT)} JOIN {name}", f"353 {BOT} = {name} :@{BOT} {members}")
        self._tell(f"366 {BOT} {name} :End")

    def _show_message(self, verb: str, target: str, text: str) -> None:
        where = "" if target in {CHANNEL, YOU} else f"[to {target}] "
        if text.startswith("\x01ACTION "):
            self._show(f"{where}* {BOT} {plain(text[8:])}")
        else:
            speaker = f"-{BOT}-" if verb == "NOTICE" else f"<{BOT}>"
            self._show(f"{where}{speaker} {plain(text)}")

"""Sorts what people say into commands, CTCP requests and talk.

Replayed history, ignored people and passwords typed in a channel stop here: only flood protection
is told of ignored lines and passwords.
"""

from collections.abc import Callable, Container, Sequence
from typing import TYPE_CHECKING

from mediabot.config.sections.main import BOT_NICKS, BRIDGE_NICKS, COMMAND_CHAR
from mediabot.core.accounts.password_leaks import PasswordLeaks
from mediabot.core.accounts.rights import CHANNEL_MANAGER, MASTER
from mediabot.core.commands.calls import IrcCall
from mediabot.core.events import Ctcp, Noticed, Said, Unheeded
from mediabot.core.network.feedback import Feedback
from mediabot.core.network.network import Network
from mediabot.core.rooms import Room
from mediabot.irc.history import History
from mediabot.irc.message import Message
from mediabot.irc.state import User
from mediabot.runtime.imports import LazyModule
from mediabot.text import lazy_pattern, starts_command, strip_formatting

if TYPE_CHECKING:
    from mediabot.core.commands import addressing, bridges
else:
    addressing = LazyModule("..commands.addressing", __package__)
    bridges = LazyModule("..commands.bridges", __package__)

TEXT_MAX_CHARS = 2048  # Four times what servers relay. The rest is dropped.

_ADDRESS = lazy_pattern(r"@?([^\s:,]+)( ?[:,]| )\s*(\S.*)")
_NICK_MARKS = "@[]\\~"  # What can start a nick that differs from its folded form, and `@nick`.


class Talk:
    def __init__(
        self, network: Network, history: History, capabilities: Container[str], feedback: Feedback
    ) -> None:
        self._network = network
        self._bot = network.bot
        self._state = network.state
        self._history = history
        self._capabilities = capabilities
        self._feedback = feedback
        self._receipts = network.outbox.wire.receipts
        self._leaks = PasswordLeaks(network)
        self._read_settings()

    def handlers(self) -> dict[str, tuple[int, Callable[[Message], None]]]:
        return {"PRIVMSG": (2, self._hear), "NOTICE": (2, self._hear)}

    def _read_settings(self) -> None:
        """Copy the settings that every line needs."""
        config = self._config = self._bot.config
        self._bots, self._bridges = config[BOT_NICKS], config[BRIDGE_NICKS]
        self._prefix = config[COMMAND_CHAR]

    def _hear(self, message: Message) -> None:
        network, state, tags = self._network, self._state, message.tags
        target, text = message.params[0], message.params[-1]
        if len(text) > TEXT_MAX_CHARS:
            text = text[:TEXT_MAX_CHARS]
        room = network.room(target)
        if "!" not in message.source or not text:
            return
        if tags and self._history.predates(message, room.key if room else ""):
            return
        user = state.sender(message.source)
        if user is state.me:
            self._feedback.echoed(target, text)
            return
        if room:
            if room.key in self._receipts.unlogged_since:
                self._feedback.before_talk_in(room.key)
        elif network.fold(target) != state.me.key:
            return
        elif self._feedback.heard_in_private(user.key) and text.strip().lower() == "more":
            return  # Servers let us answer whoever writes first, and that is all it was for.
        if "account-tag" in self._capabilities and user.account != tags.get("account", ""):
            state.set_account(user, tags.get("account", ""))
        if (network.ignores or (room and room.ignores)) and self._is_ignored(user, room):
            if room:
                self._bot.bus.emit(Unheeded(room, user, text))
            return
        if message.verb == "NOTICE":
            if room:
                kept = self._leaks.screen(room, user, text)
                self._bot.bus.emit(Noticed(room, user, kept) if kept else Unheeded(room, user, ""))
            return
        if self._config is not self._bot.config:
            self._read_settings()
        from_bot = ("bot" in tags or "draft/bot" in tags) if tags else False
        if self._bots:
            from_bot = from_bot or user.key in map(network.fold, self._bots)
        if text[0] == "\x01":
            self._hear_ctcp(room, user, text, from_bot)
        elif self._bridges and user.key in map(network.fold, self._bridges):
            if room:
                self._hear_bridge(room, user, text)
        elif room:
            self._hear_channel(Said(room, user, text, False, from_bot))
        elif not from_bot:
            line = _without_formatting(text).strip().removeprefix(self._prefix)
            self._bot.dispatcher.run(IrcCall(network, user, None), line)

    def _is_ignored(self, user: User, room: Room | None) -> bool:
        """An ignore never applies to somebody who may remove it, so they cannot be locked out."""

        def matches(masks: Sequence[str]) -> bool:
            return any(self._state.isupport.matches(mask, user.source) for mask in masks)

        if matches(self._network.ignores):
            return not IrcCall(self._network, user, None).has(MASTER)
        if room and matches(room.ignores):
            return not IrcCall(self._network, user, room).has(CHANNEL_MANAGER)
        return False

    def _hear_ctcp(self, room: Room | None, user: User, text: str, from_bot: bool) -> None:
        name, _, argument = text.strip("\x01").partition(" ")
        if name.upper() != "ACTION":
            self._bot.bus.emit(Ctcp(self._network, user, name.upper(), argument))
        elif room and argument and (text := self._leaks.screen(room, user, argument)):
            self._bot.bus.emit_talk(Said(room, user, text, True, from_bot))
            return
        if room:
            self._bot.bus.emit(Unheeded(room, user, text))

    def _hear_channel(self, said: Said) -> None:
        bot, room, text = self._bot, said.room, said.text
        prefix = room.prefix if room.options else self._prefix
        if not text.isprintable():
            text = _without_formatting(text)
        first = text[0]
        # Most lines cannot start with the bot's nick, and are spared the search for it.
        if first != prefix and (first.lower() == self._state.me.key[0] or first in _NICK_MARKS):
            text = self._read_address(said, text, prefix)
        kept = self._leaks.screen(room, said.user, text, said.addressed != "")
        if not kept:
            bot.bus.emit(Unheeded(room, said.user, ""))
            return
        if kept is not text:
            said.text = kept
            said.addressed = said.addressed and _ADDRESS.sub(r"\3", kept)
        if text[0] == prefix and starts_command(text, prefix):  # Most lines are spared the call.
            said.is_command, said.command = True, text[1:]
        bot.bus.emit_talk(said)
        if said.is_command and not said.from_bot and not said.claimed:
            bot.dispatcher.run(IrcCall(self._network, said.user, room), said.command)

    def _read_address(self, said: Said, text: str, prefix: str) -> str:
        """Return a command to the bot's nick as if it had the prefix. Note other words to it."""
        address = _ADDRESS.match(text)
        if not address or self._state.user(address[1]) is not self._state.me:
            return text
        words, is_marked = address[3].strip(), bool(address[2].strip()) or text[0] == "@"
        has_prefix = words[0] in (prefix, self._prefix)
        if has_prefix and self._bot.commands.find(words[1:], said.room)[0]:
            return prefix + words[1:]
        call = IrcCall(self._network, said.user, said.room)
        if line := addressing.command_in(call, strip_formatting(words), is_marked=is_marked):
            return prefix + line
        if address[2].strip():
            said.addressed = words
        return text

    def _hear_bridge(self, room: Room, bridge: User, text: str) -> None:
        """A bridge's own line counts as another bot's, so that nothing runs with its rights."""
        said = Said(room, bridge, text, False, True)
        person, words = bridges.relayed(room, bridge, text) or (None, "")
        if person is None:
            self._hear_channel(said)
            return
        theirs = Said(room, person, words, False, False)
        line = self._read_address(theirs, words, room.prefix)
        kept = self._leaks.screen(room, bridge, line, bool(theirs.addressed))
        if not kept:
            self._bot.bus.emit(Unheeded(room, bridge, ""))
            return
        if kept is not line:
            said.text = f"<{person.nick}> {kept}"
        self._bot.bus.emit_talk(said)
        is_command = starts_command(line, room.prefix) and not said.claimed  # As by a filter.
        if is_command and not self._is_ignored(person, room):
            self._bot.dispatcher.run(bridges.BridgedCall(self._network, person, room), line[1:])


def _without_formatting(text: str) -> str:
    """A client that colours a whole line, or its first word, does not mean that as text."""
    word, space, rest = text.partition(" ")
    if text[0] < " ":
        return strip_formatting(text) or text
    return strip_formatting(word) + space + rest

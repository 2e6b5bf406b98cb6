"""Sorts what people say into commands, CTCP requests and talk.

Replayed history, ignored people and passwords typed in a channel stop here: only flood
protection hears of the last two.
"""

import re
from collections.abc import Callable, Container, Sequence

from mediabot.config.sections.main import BOT_NICKS, COMMAND_CHAR
from mediabot.core.accounts.password_leaks import PasswordLeaks
from mediabot.core.commands.calls import IrcCall
from mediabot.core.events import Ctcp, Noticed, Said, Unheeded
from mediabot.core.network.feedback import Feedback
from mediabot.core.network.network import Network
from mediabot.core.rooms import Room
from mediabot.irc.history import History
from mediabot.irc.message import Message
from mediabot.irc.state import User
from mediabot.store.accounts import Level
from mediabot.text import starts_command

TEXT_MAX_CHARS = 2048  # Four times what servers relay. The rest is dropped.

_ADDRESS = re.compile(r"@?([^\s:,]+) ?[:,]\s*(\S.*)")
_CALLS_FOR_HELP = ("help", "aide", "commands", "commandes")  # A newcomer knows no prefix yet.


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

    def handlers(self) -> dict[str, tuple[int, Callable[[Message], None]]]:
        return {"PRIVMSG": (2, self._hear), "NOTICE": (2, self._hear)}

    def _hear(self, message: Message) -> None:
        network, state, tags = self._network, self._state, message.tags
        target, text = message.params[0], message.params[-1][:TEXT_MAX_CHARS]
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
            if self._receipts.unread:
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
        from_bot = bool(tags) and ("bot" in tags or "draft/bot" in tags)
        if listed := self._bot.config[BOT_NICKS]:
            from_bot = from_bot or user.key in map(network.fold, listed)
        if text[0] == "\x01":
            self._hear_ctcp(room, user, text, from_bot)
        elif room:
            self._hear_channel(Said(room, user, text, False, from_bot))
        elif not from_bot:
            line = text.strip().removeprefix(self._bot.config[COMMAND_CHAR])
            self._bot.dispatcher.run(IrcCall(network, user, None), line)

    def _is_ignored(self, user: User, room: Room | None) -> bool:
        masks: Sequence[str] = (*self._network.ignores, *(room.ignores if room else ()))
        if not any(self._state.isupport.matches(mask, user.source) for mask in masks):
            return False
        account = self._bot.logins.account_of(self._network, user)
        return not account or account.level < Level.MASTER  # They must be able to undo it.

    def _hear_ctcp(self, room: Room | None, user: User, text: str, from_bot: bool) -> None:
        name, _, argument = text.strip("\x01").partition(" ")
        if name.upper() != "ACTION":
            self._bot.bus.emit(Ctcp(self._network, user, name.upper(), argument))
        elif room and argument and (text := self._leaks.screen(room, user, argument)):
            self._bot.bus.emit(Said(room, user, text, True, from_bot))
            return
        if room:
            self._bot.bus.emit(Unheeded(room, user, text))

    def _hear_channel(self, said: Said) -> None:
        bot, text, prefix = self._bot, said.text, self._bot.config[COMMAND_CHAR]
        address = text[0] != prefix and _ADDRESS.match(text)
        if address and self._state.user(address[1]) is self._state.me:
            words = address[2].strip()
            if words.lower().strip(" ?!.") in _CALLS_FOR_HELP:
                text = f"{prefix}help"
            elif words[0] == prefix and bot.commands.find(words[1:])[0]:
                text = words
            else:
                said.addressed = words
        kept = self._leaks.screen(said.room, said.user, text, bool(said.addressed))
        if not kept:
            bot.bus.emit(Unheeded(said.room, said.user, ""))
            return
        if kept is not text:
            said.text = kept
            said.addressed = said.addressed and _ADDRESS.sub(r"\2", kept)
        if text[0] == prefix and starts_command(text, prefix):  # Most lines are spared the call.
            said.is_command, said.command = True, text[1:]
        bot.bus.emit(said)
        if said.is_command and not said.from_bot and not said.claimed:
            bot.dispatcher.run(IrcCall(self._network, said.user, said.room), said.command)

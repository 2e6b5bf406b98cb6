"""Channels as a server holds them: who is there, modes and lists, and who may change them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mediabot.irc.isupport import ModeChange
from mediabot.irc.message import Message, split_source
from mediabot.testing.fake_irc.dialects import PLAIN

if TYPE_CHECKING:
    from mediabot.testing.fake_server import FakeServer

LIST_REPLIES = {"b": (367, 368), "e": (348, 349), "I": (346, 347), "q": (728, 729)}


class Channel:
    def __init__(self, flags: str) -> None:
        self.has_bot = False
        self.status: set[str] = set()  # The bot's own letters.
        self.flags = set(flags)
        self.people: dict[str, set[str]] = {}  # The status letters of the others, by folded nick.


def mode_words(changes: Sequence[ModeChange]) -> str:
    letters, sign = "", None
    for change in changes:
        letters += ("-+"[change.adding] if change.adding != sign else "") + change.letter
        sign = change.adding
    return " ".join([letters, *(change.argument for change in changes if change.argument)])


class Channels:
    def __init__(self, server: "FakeServer") -> None:
        self._server = server
        self._channels: defaultdict[str, Channel] = defaultdict(
            lambda: Channel("" if server.dialect is PLAIN else "nt")
        )
        self.gone: set[str] = set()  # Folded nicks that were seen to quit or change.

    def __getitem__(self, name: str) -> Channel:
        return self._channels[self._fold(name)]

    def joined(self) -> list[Channel]:
        return [channel for channel in self._channels.values() if channel.has_bot]

    def entries(self, name: str, letter: str) -> list[str]:
        by_channel = self._server.lists[letter]
        spelling = next((each for each in by_channel if self._fold(each) == self._fold(name)), name)
        return by_channel.setdefault(spelling, [])

    def forget_bot(self) -> None:
        if self._server.dialect is PLAIN:
            self._channels.clear()
        for channel in self._channels.values():
            channel.has_bot, channel.status = False, set()

    def observe(self, message: Message) -> None:
        """Follow a line that a test has the server send."""
        nick = split_source(message.source)[0]
        match [message.verb, *message.params]:
            case ["JOIN", name, *_]:
                self.enter(name, nick)
            case ["353", _, _, name, names]:
                for entry in names.split():
                    self.enter(name, entry)
            case ["PART", name, *_]:
                self.leave(name, nick)
            case ["KICK", name, kicked, *_]:
                self.leave(name, kicked)
            case ["QUIT" | "NICK", *rest]:
                self.gone.add(self._fold(nick))
                for name, channel in self._channels.items():
                    if self._fold(nick) in channel.people:
                        status = channel.people.pop(self._fold(nick))
                        if message.verb == "NICK" and rest:
                            self.enter(name, rest[0])
                            self._status(name, rest[0]).update(status)
            case ["MODE", name, *modes] if modes and self._server.rules.is_channel(name):
                for change in self._server.rules.parse_modes(modes):
                    self._apply(name, change)

    def enter(self, name: str, entry: str) -> None:
        """Add a member, given as in NAMES."""
        rules, channel = self._server.rules, self[name]
        rest = entry.lstrip(rules.status_symbols)
        nick = split_source(rest)[0]
        status = set(entry.removesuffix(rest).translate(rules.symbols_to_letters))
        if self._is_bot(nick):
            channel.has_bot, channel.status = True, status
        else:
            channel.people[self._fold(nick)] = status
            self.gone.discard(self._fold(nick))

    def leave(self, name: str, nick: str) -> None:
        if self._is_bot(nick):
            self[name].has_bot, self[name].status = False, set()
        self[name].people.pop(self._fold(nick), None)

    def is_muted(self, name: str) -> bool:
        server, channel = self._server, self[name]
        if self._fold(name) in map(self._fold, server.muted):
            return True
        if not channel.has_bot and server.dialect is not PLAIN:
            return "n" in channel.flags
        if channel.status:
            return False
        is_listed = any(self._lists_bot(name, *mute) for mute in server.dialect.mutes)
        return "m" in channel.flags or (is_listed and not self._lists_bot(name, "e", ""))

    def show_list(self, name: str, letter: str) -> list[str]:
        entry, end = LIST_REPLIES[letter]
        reply, head = self._server.reply, f"{name} q" if letter == "q" else name
        listed = [reply(entry, f"{head} {mask}") for mask in self.entries(name, letter)]
        return [*listed, reply(end, f"{head} :End of list")]

    def mode(self, name: str, words: Sequence[str]) -> list[str]:
        server = self._server
        if refused := self._without_ops(name):
            return refused
        allowed = server.rules.number("MODES", len(words) if "MODES" in server.rules.tokens else 3)
        outcome: list[ModeChange] | str
        replies, made = [], []
        for change in server.rules.parse_modes(words):
            allowed -= bool(change.argument)
            if change.argument and allowed < 0:
                continue
            if server.dialect is PLAIN:
                outcome = [change]
            elif change.letter in server.rules.list_modes:
                outcome = self._change_list(name, change)
            else:
                outcome = self._change_setting(name, change)
            if isinstance(outcome, str):
                replies.append(outcome)
                continue
            made += outcome
            for each in outcome:
                self._apply(name, each)
        groups = [made] if made else []
        if server.dialect.splits_list_changes:
            listed = [change for change in made if change.letter in server.rules.list_modes]
            groups = [*([each] for each in listed), [each for each in made if each not in listed]]
        return replies + [f":{server.source} MODE {name} {mode_words(g)}" for g in groups if g]

    def kick(self, name: str, nicks: str, reason: str) -> list[str]:
        server = self._server
        if refused := self._without_ops(name):
            return refused
        allowed = server.dialect.kick_list
        listed = [nicks] if allowed == 1 else nicks.split(",")
        lines = []
        for nick in listed[: 1 if isinstance(allowed, str) else int(min(allowed, len(listed)))]:
            if absent := self._absent(name, nick):
                lines.append(absent)
            else:
                self.leave(name, nick)
                lines.append(f":{server.source} KICK {name} {nick} :{reason}")
        return lines

    def topic(self, name: str, text: str) -> list[str]:
        refused = self._without_ops(name) if "t" in self[name].flags else []
        return refused or [f":{self._server.source} TOPIC {name} :{text}"]

    def _fold(self, name: str) -> str:
        return self._server.rules.fold(name)

    def _is_bot(self, nick: str) -> bool:
        return self._fold(nick) == self._fold(self._server.nick)

    def _status(self, name: str, nick: str) -> set[str]:
        channel = self[name]
        return channel.status if self._is_bot(nick) else channel.people.get(self._fold(nick), set())

    def _without_ops(self, name: str) -> list[str]:
        if self[name].status - {"v"}:
            return []
        return [self._server.reply(482, f"{name} :You're not channel operator")]

    def _absent(self, name: str, nick: str) -> str | None:
        if self._server.dialect is PLAIN or self._is_bot(nick):
            return None
        if self._fold(nick) in self[name].people:
            return None
        if any(self._fold(nick) in channel.people for channel in self._channels.values()):
            return self._server.reply(441, f"{nick} {name} :They aren't on that channel")
        return self._server.reply(401, f"{nick} :No such nick")

    def _lists_bot(self, name: str, letter: str, prefix: str) -> bool:
        masks = (each for each in self.entries(name, letter) if each.startswith(prefix))
        server = self._server
        return any(server.rules.matches(m.removeprefix(prefix), server.source) for m in masks)

    def _change_setting(self, name: str, change: ModeChange) -> list[ModeChange] | str:
        """Return the changes that result, or the reply that refuses this one."""
        server = self._server
        if change.letter in server.rules.status_letters:
            if change.letter in "qa" and not self[name].status & {"q", change.letter}:
                return server.reply(server.dialect.rank_refusal, f"{name} :Your rank is too low")
            is_held = change.letter in self._status(name, change.argument)
            return self._absent(name, change.argument) or [change] * (is_held != change.adding)
        if change.letter not in server.rules.setting_modes:
            return server.reply(472, f"{change.letter} :is unknown mode char to me")
        is_set = change.letter in self[name].flags
        return [change] if change.argument or is_set != change.adding else []

    def _change_list(self, name: str, change: ModeChange) -> list[ModeChange] | str:
        """Return the changes that result, or the reply that refuses this one."""
        server, dialect, (adding, letter, asked) = self._server, self._server.dialect, change
        entries, matches = self.entries(name, letter), server.rules.matches
        mask = dialect.rewrite(asked) if adding or dialect.rewrites_removal else asked
        same = self._same_entries(entries, mask)
        replaced = [m for m in reversed(entries) if dialect.merges_bans and matches(mask, m)]
        if adding == bool(same) and dialect.list_errors:
            return server.reply(697 if adding else 698, f"{name} {asked} {letter} :No change")
        if not adding:
            lifted = replaced or same or [mask] * dialect.echoes_absent_removal
            return [ModeChange(False, letter, each) for each in lifted]
        if same or (dialect.merges_bans and any(matches(each, mask) for each in entries)):
            return []
        if self._room_left(name, letter) + len(replaced) <= 0:
            subject = letter if dialect.full_list_names_letter else mask
            return server.reply(478, f"{name} {subject} :Channel list is full")
        return [*(ModeChange(False, letter, m) for m in replaced), ModeChange(True, letter, mask)]

    def _same_entries(self, entries: Sequence[str], mask: str) -> list[str]:
        fold = self._fold if self._server.dialect.folds_lists else str
        return [each for each in entries if fold(each) == fold(mask)]

    def _room_left(self, name: str, letter: str) -> float:
        tokens = self._server.rules.tokens
        limits = tokens.get("MAXLIST") or f"b:{tokens.get('MAXBANS', 100)}"
        for letters, size in (limit.split(":") for limit in limits.split(",")):
            if letter in letters:
                return int(size) - sum(len(self.entries(name, each)) for each in letters)
        return math.inf

    def _apply(self, name: str, change: ModeChange) -> None:
        rules, (adding, letter, argument) = self._server.rules, change
        if letter in rules.list_modes:
            if self._server.dialect is not PLAIN:
                entries = self.entries(name, letter)
                same = self._same_entries(entries, argument)
                entries[:] = [each for each in entries if each not in same] + [argument] * adding
            return
        is_status = letter in rules.status_letters
        letters = self._status(name, argument) if is_status else self[name].flags
        (letters.add if adding else letters.discard)(letter)

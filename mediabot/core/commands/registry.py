"""A command's one declaration, and the registry that dispatch, help and the manual all read."""

import enum
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mediabot.core.accounts.rights import ANYONE, Needs
from mediabot.core.commands.arguments import Secret, Word, first_word
from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text
from mediabot.runtime.tasks import Flow
from mediabot.text import fold_accents, plain

MASK = "***"  # Stands for a secret in what is kept of a line.


class Where(enum.Enum):
    ANYWHERE = enum.auto()
    PRIVATE = enum.auto()
    HERE = enum.auto()  # About the channel where it is typed. In private, name one first.
    CHANNEL = enum.auto()  # The same, but a leading `#channel` is accepted anywhere.
    # A leading `#channel` decides the rights, and is also passed to the arguments. It is optional.
    NAMED = enum.auto()


class Command(NamedTuple):
    """The handler takes the `Call` and one value for each argument; it may be async.

    A name of two words, such as `rss add`, is a subcommand.
    """

    name: str
    handler: Callable[..., Flow[None] | None]
    help: Text | str
    example: str
    feature: str
    args: Sequence[Word] = ()
    aliases: Sequence[str] = ()
    needs: Needs = ANYONE
    where: Where = Where.ANYWHERE
    chanset: Chanset | None = None
    cooldown: float = 0  # Seconds, in each channel, or for each person in private.
    # For a command that records something and paces its own answers, such as a vote. The
    # channel's command limit exists to limit output, so it skips only such a command's errors.
    never_skipped: bool = False
    essential: bool = False  # People must always have it, as they must `help` and `forgetme`.
    # It saves the caller's text, so the caller is told if the channel's command limit skips it.
    stores: bool = False

    @property
    def usage(self) -> str:
        channel = ["[#channel]"] if self.where is Where.CHANNEL else []
        return " ".join([self.name, *channel, *(argument.usage for argument in self.args)])

    @property
    def takes_secret(self) -> bool:
        return any(isinstance(argument, Secret) for argument in self.args)

    @property
    def is_about_an_account_or_the_bot(self) -> bool:
        is_about_the_bot = self.needs.privileged and self.needs.channel_level is None
        return is_about_the_bot or self.where is Where.PRIVATE or self.takes_secret

    @property
    def is_reserved(self) -> bool:
        """No channel can change a reserved command, and nothing can take its name."""
        return self.essential or self.is_about_an_account_or_the_bot

    @property
    def hides_something(self) -> bool:
        return self.takes_secret or any(argument.secret for argument in self.args)

    def masked(self, text: str) -> str:
        """Return the text after the command's name, without its keys and tokens."""
        words = hidden = plain(text)
        for argument in self.args:
            if argument.secret:
                hidden = argument.secret.sub(_mask_groups, hidden)
        return text if hidden == words else hidden


def _mask_groups(found: re.Match[str]) -> str:
    text, start = found[0], found.start()
    for group in range(found.re.groups, 0, -1):
        if found[group]:
            text = text[: found.start(group) - start] + MASK + text[found.end(group) - start :]
    return text


# Finds a command that is data rather than code, such as a custom one, by its folded name.
Resolver = Callable[[str, Room | None], Command | None]


class Registry:
    def __init__(self) -> None:
        self._by_name: dict[str, Command] = {}
        self._groups: set[str] = set()
        self._hiding: set[str] = set()  # The whole names of the commands that take a secret.
        self.secret_words: set[str] = set()  # The first words of the commands that take a secret.
        self.fallback: Resolver = lambda name, room: None
        self.fallback_names: Callable[[Room | None], Iterable[str]] = lambda _: ()
        # Asked last. It returns what other names stand for: `remind me` for `rappelle-moi`.
        self.other_names: Callable[[], Mapping[str, str]] = dict

    def __iter__(self) -> Iterator[Command]:
        """Yield each declared command once, in order of name."""
        return (command for name, command in sorted(self._by_name.items()) if name == command.name)

    def replace(self, commands: Iterable[Command]) -> None:
        """Swap all commands for these. After a clash of names, nothing has changed."""
        names: dict[str, Command] = {}
        hiding: set[str] = set()
        for command in commands:
            if command.hides_something:
                hiding.update([command.name, *command.aliases])
            for name in (command.name, *command.aliases):
                if name != fold_accents(name) or len(name.split(" ")) > 2 or not name[:1].isalnum():
                    raise ValueError(f"{name!r} is not a command name: use lower-case words")
                if name in names:
                    raise ValueError(f"the command name {name!r} belongs to {names[name].feature}")
                names[name] = command
        self._by_name, self._hiding = names, hiding
        self._groups = {name.split()[0] for name in names if " " in name}
        self.secret_words = {name.split()[0] for name in hiding}

    def named(self, name: str) -> Command | None:
        return self._by_name.get(name)

    def is_declared(self, word: str) -> bool:
        return fold_accents(word) in self._by_name or fold_accents(word) in self._groups

    def find(self, line: str, room: Room | None = None) -> tuple[Command | None, str]:
        """Return the command that a line starts with, and the text after its name."""
        word, rest = first_word(line)
        name = fold_accents(word)
        declared = self._by_name.get(name)
        # A custom command that is older than a built-in of its name goes on working.
        if (custom := self.fallback(name, room)) and not (declared and declared.is_reserved):
            return custom, rest
        if declared is None and name not in self._groups:
            name, _, implied = self.other_names().get(name, name).partition(" ")
            rest = f"{implied} {rest}".strip()
        if name in self._groups:
            second, after = first_word(rest)
            both = f"{name} {fold_accents(second)}"
            if second and both not in self._by_name:
                both = self.other_names().get(both, both)
            if command := self._by_name.get(both):
                return command, after
        return self._by_name.get(name), rest

    def available(self, room: Room | None) -> list[Command]:
        """Return the declared commands, and then those that are data and exist in this place."""
        found = (self.find(name, room)[0] for name in sorted(self.fallback_names(room)))
        return [*{each.name: each for each in (*self, *filter(None, found))}.values()]

    def subcommands(self, word: str) -> list[Command]:
        start = f"{fold_accents(word)} "
        found = (each for name, each in sorted(self._by_name.items()) if name.startswith(start))
        return list({command.name: command for command in found}.values())

    def group_usage(self, word: str) -> str:
        """Name the subcommands without their arguments: `q <add|del>`."""
        names = (command.name.split()[-1] for command in self.subcommands(word))
        return f"{word} <{'|'.join(names)}>"

"""Keeps a secret that was typed in a channel from being stored or passed on.

A line with a password is dropped whole, and its author is warned. A command that may hold a key
or a token still runs, and only what is kept of it is masked. Each command's record says which.
"""

import string

from mediabot.config.sections.main import COMMAND_CHAR
from mediabot.core.accounts import password_forms as forms
from mediabot.core.accounts.passwords import PASSWORD_MIN_CHARS
from mediabot.core.commands.arguments import first_word
from mediabot.core.commands.calls import IrcCall
from mediabot.core.commands.registry import Command
from mediabot.core.network.network import Network
from mediabot.core.rooms import Room
from mediabot.i18n import Text
from mediabot.irc.state import User
from mediabot.text import lazy_pattern, nearest, plain, strip_formatting

WARNING_SECONDS = 30

_STRAY = string.punctuation + string.digits + " \t\x02\x03\x0f\x11\x16\x1d\x1e\x1f"
_STRAY_BEFORE_SLASH = _STRAY.replace("/", "")
_STUCK_ADDRESS = lazy_pattern(r"[^\s:,]+[:,](?=\S)")


class PasswordLeaks:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._bot = network.bot
        self._commands = network.bot.commands

    def screen(self, room: Room, user: User, text: str, addressed: bool = False) -> str:
        """Return what may be kept of a line, which is nothing if the line holds a password."""
        if " " not in text:
            return text
        starts_with_letter = text[0].isalpha()
        if not starts_with_letter and text[0] == room.prefix:
            kept = self._screen_command(user, text)
        else:
            start = text[:40] if starts_with_letter else text[:40].lstrip(_STRAY_BEFORE_SLASH)
            first, _, rest = start.lower().partition(" ")
            second, own = rest.partition(" ")[0], self._commands.secret_words
            if not (
                addressed
                or first in forms.OPENING_WORDS
                or second in forms.OPENING_WORDS
                or first in own
                or second in own
                or ("/" in text and ("/" in first[:1] or forms.EMBEDDED.search(text)))
            ):
                return text  # Nearly every line ends here.
            kept = self._screen_talk(user, text)
        if not kept and self._bot.limits.take(("leak", user.source), 1, WARNING_SECONDS):
            IrcCall(self._network, user, room).notice(
                Text(
                    "That looked like a password, so I did not log it. {channel} saw it: change "
                    "it, and send such commands in private only.",
                    channel=room.name,
                )
            )
        return kept

    def _screen_command(self, user: User, text: str) -> str:
        line = strip_formatting(text[1:])
        command, rest = self._commands.find(line)
        if not rest:
            return text
        if command is None:  # `!logni ann hunter2` gives a password away just the same.
            meant = nearest(first_word(line)[0].lower(), self._commands.secret_words)
            command, rest = self._commands.find(f"{meant} {rest}") if meant else (None, rest)
            if command is None or (command.takes_secret and not _could_be_credentials(rest)):
                return self._screen_talk(user, text)
        if command.takes_secret and rest:
            return ""
        if command.name == "join" and forms.holds_key(line.split()):
            return ""
        return _masked(text, command, rest)

    def _screen_talk(self, user: User, text: str) -> str:
        line = plain(text)
        marks = line[: len(line) - len(bare := line.lstrip(_STRAY))]
        # Some clients address a nick with no space after the colon.
        stuck = _STUCK_ADDRESS.match(bare)
        words = [stuck[0], *bare[stuck.end() :].split()] if stuck else bare.split()
        if len(words) < 2:
            return text
        slashed = "/" in marks or "\\" in marks
        start = forms.after_recipient(words, slashed, self._is_bot)
        message = " ".join(words[start:]).lstrip(_STRAY).split()
        if not message:
            return text
        # `mediabot: identify poisons` is a question. `/msg mediabot ...` is not.
        sent = start > 0 and (slashed or not self._is_bot(words[0]))
        if (
            forms.holds_password(message, slashed=slashed, sent=sent)
            or (marks and forms.holds_key(words))
            or self._is_own_login(user, message)
            or self._is_embedded(line)
        ):
            return ""
        command, rest = self._commands.find(" ".join(message))
        if command is None or not rest:
            return text
        # In a channel with a prefix of its own, people still type the usual one.
        is_habit = marks == self._bot.config[COMMAND_CHAR] and not start and "://" not in rest
        if slashed or sent or (is_habit and command.takes_secret):
            is_secret = command.takes_secret and not forms.reads_as_a_sentence(rest.split())
            return "" if is_secret else _masked(text, command, rest)
        if start and command.takes_secret and any(map(forms.looks_like_a_password, rest.split())):
            return text if forms.reads_as_a_sentence(rest.split()) else ""
        # `rss https://example.org/feed` shares a link, and `chanset is broken` is a complaint.
        is_group = bool(self._commands.subcommands(command.name))
        is_talk = is_group or forms.reads_as_a_sentence(rest.split()[:2])
        return text if is_talk else _masked(text, command, rest)

    def _is_bot(self, word: str) -> bool:
        return self._network.fold(word.strip("@:,")) == self._network.state.me.key

    def _is_own_login(self, user: User, message: list[str]) -> bool:
        """Recognise the bot's own commands by what it knows: accounts, and who is logged in."""
        verb, words, logins = message[0].lower(), message[1:], self._bot.logins
        if verb in {"login", "register"} and words:
            known = self._bot.directory.account_named(words[0]) is not None
            is_short = 1 < len(words) <= 3 and not forms.reads_as_a_sentence(words[1:2])
            return logins.first_owner_code in words or (known and is_short)
        if verb == "pass" and len(words) == 2 and min(map(len, words)) >= PASSWORD_MIN_CHARS:
            return logins.account_of(self._network, user) is not None
        return False

    def _is_embedded(self, line: str) -> bool:
        """Tell whether a login command in the middle of a line gives a password away.

        A command stuck to other text, as in "lol/msg NickServ ...", was typed by accident. A
        command that stands apart may be advice, so it counts only if a word looks like a password.
        """
        found = forms.EMBEDDED.search(line, 1)
        if found is None:
            return False
        words = line[found.start() + 1 :].split()
        message = words[forms.after_recipient(words, True, self._is_bot) :]
        is_stuck = line[found.start() - 1].isalnum()
        if not (is_stuck or any(map(forms.looks_like_a_password, message[1:4]))):
            return False
        return bool(message) and forms.holds_password(message, slashed=True, sent=True)


def _could_be_credentials(text: str) -> bool:
    words = text.split()
    has_password = len(words) > 1 and len(words[1]) >= PASSWORD_MIN_CHARS
    has_password = has_password or any(map(forms.looks_like_a_password, words))
    return has_password and not forms.reads_as_a_sentence(words)


def _masked(text: str, command: Command, rest: str) -> str:
    """Mask a line, whose last words are `rest`."""
    if not command.hides_something or (hidden := command.masked(rest)) == rest:
        return text
    return plain(text)[: -len(plain(rest))] + hidden

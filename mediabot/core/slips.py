"""Recognises a password typed in a channel by mistake, so that it is never kept or passed on."""

import re

from mediabot.config.sections.main import COMMAND_CHAR
from mediabot.core.calls import IrcCall
from mediabot.core.network import Network
from mediabot.core.passwords import PASSWORD_MIN_CHARS
from mediabot.core.rooms import Room
from mediabot.i18n import Text
from mediabot.irc.state import User
from mediabot.text import nearest, plain

WARNING_SECONDS = 30

_VERBS = "login|register|pass|identify|ident|auth|ghost|regain|recover|release"
# The verb may come after `/msg NickServ`, `/ns` or the bot's nick. Most lines fail this at once.
_MAYBE = re.compile(rf"\W*+(?:\S++\s++\W*+){{0,2}}?\d*+(?:{_VERBS})\s", re.IGNORECASE)
_SLIP = re.compile(
    r"\W*+(?:(?P<client>(?:msg|query|privmsg|quote|raw) \S++|ns|nickserv)(?=\W*? )|(?P<to>\S++) )??"
    rf"\W*+(?P<verb>{_VERBS}) (?P<rest>\S.*)",
    re.IGNORECASE,
)


class PasswordSlips:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._bot = network.bot

    def caught(self, room: Room, user: User, text: str) -> bool:
        """Tell whether a line must be dropped. If so, warn its author."""
        if text[0] == self._bot.config[COMMAND_CHAR] and self._is_secret_command(text[1:]):
            slipped = True
        else:
            slipped = _MAYBE.match(text) is not None and self._is_login(user, plain(text))
        if slipped and self._bot.limits.take(("slip", user.source), 1, WARNING_SECONDS):
            IrcCall(self._network, user, room).notice(
                Text(
                    f"That looked like a password, so I did not log it. {room.name} saw it: "
                    "change it, and send such commands in private only.",
                    f"Cela ressemblait à un mot de passe : je ne l'ai pas gardé. {room.name} "
                    "l'a vu : changez-le, et n'envoyez ces commandes qu'en privé.",
                )
            )
        return slipped

    def _is_secret_command(self, line: str) -> bool:
        commands = self._bot.commands
        command, rest = commands.find(line)
        if command is None and rest:  # `!logni ann hunter2` gives a password away just the same.
            secret = (each.name for each in commands if each.takes_secret)
            return nearest(line.split()[0].lower(), secret) is not None
        return command is not None and command.takes_secret and bool(rest)

    def _is_login(self, user: User, line: str) -> bool:
        form = _SLIP.fullmatch(line)
        if form is None:
            return False
        verb, words = form["verb"].lower(), form["rest"].split()
        if form["to"] and self._network.fold(form["to"].strip("@:,")) != self._network.state.me.key:
            return False
        if form["client"]:
            return len(words) <= 3
        # Otherwise it may be ordinary talk: "pass the salt", "login is broken".
        if verb in {"login", "register"}:
            known = self._bot.directory.account_named(words[0]) is not None
            has_code = self._bot.logins.first_owner_code in words
            return has_code or (known and 1 < len(words) <= 3)
        if verb == "pass":
            logged_in = self._bot.logins.account_of(self._network, user) is not None
            return logged_in and len(words) == 2 and min(map(len, words)) >= PASSWORD_MIN_CHARS
        last = words[-1].rstrip(".!?")
        is_a_word = last.isalpha() and last[1:].islower()
        return verb == "identify" and len(words) <= 2 and len(last) > 4 and not is_a_word

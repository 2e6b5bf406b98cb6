"""Commands that a bridge relays from another chat, as in `<zed> !calc 6*7`.

The person behind such a line is always a guest, whatever rights the bridge has. They can be reached
only through the channel, so every answer is said there.
"""

import re

from mediabot.core.commands.calls import IrcCall
from mediabot.core.rooms import Guard, Room
from mediabot.i18n import Text
from mediabot.irc.state import User
from mediabot.text import plain

# Many bridges name the chat first, and put a zero-width space in names to avoid highlights.
_RELAYED = re.compile(r"(?:\[[^\]]{1,30}\] (?=<))?(?:<([^<>]{1,64})>|\[([^\[\]]{1,64})\]):? (\S.*)")
_NOT_IN_A_NICK = re.compile(r"[^\w\[\]\\`^{|}-]+")


def relayed(room: Room, bridge: User, text: str) -> tuple[User, str] | None:
    """Return who wrote a bridge's line, and their words."""
    form = _RELAYED.fullmatch(plain(text))
    if form is None:
        return None
    nick = _NOT_IN_A_NICK.sub("", "_".join((form[1] or form[2]).split())) or "_"
    # No client can have this key, so the person never passes for the IRC user with that nick.
    key = f"{room.network.fold(nick)}@{bridge.key}"
    person = User(nick, key, f"{nick}!{nick}@{bridge.key}.bridge")
    person.channels = (room.channel,) if room.channel else ()
    return person, form[3]


class BridgedCall(IrcCall):
    is_relayed = True

    def notice(
        self, message: Text | str, guard: Guard | None = None, *, private: bool = True
    ) -> None:
        if self.subject is self.origin and not (guard and guard()):
            self.reply(f"{self.nick}: {self.render(message)}")

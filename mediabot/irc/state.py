"""Who is where on one connection, as the server has told it.

A `User` stands for one client: it survives a nick change, and is never reused once that
client is out of sight. A bouncer can hide a departure, so a nick that turns up at another
`user@host` with no CHGHOST is another client. Past the limits below, newcomers are not tracked.
"""

import itertools
from collections.abc import Iterable

from mediabot.irc.isupport import ISupport, ModeChange
from mediabot.irc.message import split_source

CHANNELS_MAX = 2000
MEMBERSHIPS_MAX = 500_000
LIST_ENTRIES_MAX = 1000  # In one list, such as the bans, of one channel.
NAME_MAX_CHARS = 320  # Of a source, channel, account or mode parameter.

_generations = itertools.count(1)


class User:
    __slots__ = ("account", "channels", "gone", "key", "login", "nick", "source")

    def __init__(self, nick: str, key: str, source: str) -> None:
        self.nick = nick
        self.key = nick if key == nick else key  # The nick, folded. One string if they are equal.
        self.source = source  # `nick!user@host`, or the nick alone until the rest is known.
        self.account = ""  # With the network's services.
        self.login = 0  # The bot account whose password this client gave.
        self.channels: tuple[Channel, ...] = ()
        self.gone = False

    @property
    def ident(self) -> str:
        return split_source(self.source)[1]

    @property
    def host(self) -> str:
        return split_source(self.source)[2]


class Channel:
    """One stay of the bot in a channel. A later stay has another `generation`."""

    def __init__(self, name: str, key: str) -> None:
        self.name = name
        self.key = key
        self.generation = next(_generations)
        self.members: dict[User, str] = {}  # Each member's status letters, such as "ov".
        self.joins: dict[User, float] = {}  # When members came, if the bot saw them come.
        self.modes: dict[str, str] = {}
        self.modes_known = False  # Until the server has listed them.
        self.lists: dict[str, dict[str, str]] = {}  # By letter, then by folded mask.
        self.topic = ""

    def drop(self, user: User) -> None:
        del self.members[user]
        self.joins.pop(user, None)


class State:
    def __init__(self, nick: str, isupport: ISupport) -> None:
        self.isupport = isupport
        self.me = User(nick, isupport.fold(nick), nick)
        self.users = {self.me.key: self.me}
        self.channels: dict[str, Channel] = {}
        self.behind_znc = False  # If so, a PONG comes from ZNC, and not from the network.
        self.may_join = True  # False while a JOIN would show a host that is to be hidden.
        self._memberships = 0

    def user(self, nick: str) -> User | None:
        return self.users.get(self.isupport.fold(nick))

    def channel(self, name: str) -> Channel | None:
        return self.channels.get(name) or self.channels.get(self.isupport.fold(name))

    def sender(self, source: str) -> User:
        """Return who sent a message. An untracked sender gets a temporary `User`."""
        nick = source.partition("!")[0]
        # Most nicks fold to their lower case, which is quicker to make.
        user = self.users.get(nick.lower())
        if user is not None and user.source == source:
            return user
        key = self.isupport.fold(nick)
        user = self.users.get(key)
        if user is None:
            return User(nick, key, source)
        if user.source == source or nick == source:
            return user
        source = source[:NAME_MAX_CHARS]
        known_address = user.source.partition("!")[2]
        if user is not self.me and known_address not in {"", source.partition("!")[2]}:
            user = self._replace(user)
        user.source = source
        return user

    def has_status(self, channel: Channel, user: User, letter: str) -> bool:
        """Tell whether a member has this status, such as "o", or a higher one."""
        ranks, held = self.isupport.status_letters, channel.members.get(user)
        return held is not None and not set(held).isdisjoint(ranks[: ranks.find(letter) + 1])

    def enter(self, name: str) -> Channel | None:
        """Begin a stay of the bot's own."""
        if stale := self.channel(name):
            # We were out without being told, so anybody may have taken these nicks meanwhile.
            for member in [each for each in stale.members if each is not self.me]:
                self._replace(member)
            self.leave(stale, self.me)
        if len(self.channels) >= CHANNELS_MAX or len(name) > NAME_MAX_CHARS:
            return None
        channel = Channel(name, self.isupport.fold(name))
        self.channels[channel.key] = channel
        return channel

    def join(self, channel: Channel, user: User, status: str = "") -> None:
        if user not in channel.members:
            if self._memberships >= MEMBERSHIPS_MAX or len(user.source) > NAME_MAX_CHARS:
                return
            self._memberships += 1
            self.users[user.key] = user
            user.channels += (channel,)
        channel.members[user] = status

    def add_names(self, channel: Channel, names: str) -> None:
        isupport = self.isupport
        for name in names.split():
            source = name.lstrip(isupport.status_symbols)
            symbols = name[: len(name) - len(source)][:16]
            if source:
                user = self.sender(source)
                status = symbols and symbols.translate(isupport.symbols_to_letters)
                # Without multi-prefix only the highest status is listed, so keep the others.
                if len(status) != 1 or status not in channel.members.get(user, ""):
                    self.join(channel, user, status)

    def leave(self, channel: Channel, user: User) -> None:
        if user is not self.me:
            self._drop(channel, user)
            return
        for member in list(channel.members):
            self._drop(channel, member)
        del self.channels[channel.key]

    def remove(self, user: User) -> None:
        """Forget a client that has quit."""
        if user is self.me:
            return
        for channel in user.channels:
            channel.drop(user)
        self._memberships -= len(user.channels)
        user.channels, user.gone = (), True
        if self.users.get(user.key) is user:
            del self.users[user.key]

    def rename(self, user: User, nick: str) -> None:
        key = self.isupport.fold(nick)
        holder = self.users.get(key)
        if len(nick) > NAME_MAX_CHARS or (holder is self.me and user is not self.me):
            return
        if holder and holder is not user:
            self.remove(holder)
        if self.users.get(user.key) is user:
            del self.users[user.key]
            self.users[key] = user
        user.source = nick + user.source[len(user.nick) :]
        user.nick, user.key = nick, key

    def set_address(self, user: User, ident: str, host: str) -> None:
        user.source = f"{user.nick}!{ident}@{host}"[:NAME_MAX_CHARS]

    def set_account(self, user: User, account: str) -> None:
        user.account = "" if account == "*" or len(account) > NAME_MAX_CHARS else account

    def apply_modes(self, channel: Channel, changes: Iterable[ModeChange]) -> None:
        for adding, letter, argument in changes:
            if len(argument) > NAME_MAX_CHARS:
                continue
            if letter in self.isupport.status_letters:
                member = self.user(argument)
                if member and member in channel.members:
                    others = channel.members[member].replace(letter, "")
                    channel.members[member] = others + letter if adding else others
            elif letter in self.isupport.list_modes:
                entries = channel.lists.setdefault(letter, {})
                if not adding:
                    entries.pop(self.isupport.fold(argument), None)
                elif argument and len(entries) < LIST_ENTRIES_MAX:
                    entries[self.isupport.fold(argument)] = argument
            elif adding:
                channel.modes[letter] = argument
            else:
                channel.modes.pop(letter, None)

    def close(self) -> None:
        """End the connection: every client is now out of sight."""
        for user in self.users.values():
            user.channels, user.gone = (), True
        self.channels.clear()

    def refold(self) -> None:
        """Index everything again, after the server has named its case mapping."""
        fold = self.isupport.fold
        channels, self.channels = self.channels, {}
        for channel in channels.values():
            channel.key = fold(channel.name)
            self.channels[channel.key] = channel
        for user in self.users.values():
            user.key = fold(user.nick)
        self.users = {user.key: user for user in (*self.users.values(), self.me)}

    def _replace(self, user: User) -> User:
        """Give a client's nick and channels to a new `User`, with no login or services account."""
        statuses = {channel: channel.members[user] for channel in user.channels}
        successor = User(user.nick, user.key, user.source)
        self.remove(user)
        for channel, status in statuses.items():
            self.join(channel, successor, status)
        return successor

    def _drop(self, channel: Channel, user: User) -> None:
        if channel not in user.channels:
            return
        if len(user.channels) == 1 and user is not self.me:
            self.remove(user)
        else:
            channel.drop(user)
            self._memberships -= 1
            place = user.channels.index(channel)
            user.channels = user.channels[:place] + user.channels[place + 1 :]

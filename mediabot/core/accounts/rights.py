"""Who may do what. Rights belong to an account, never to a nick, a mask or a status."""

from collections.abc import Mapping
from typing import NamedTuple

from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.store.accounts import Account, Level
from mediabot.store.snapshot import Snapshot

CHANNEL_OWNER = 500


class Needs(NamedTuple):
    """A global level, or else a level on the channel concerned."""

    level: Level | None = None
    channel_level: int | None = None

    def met_by(self, account: Account | None, channel_levels: Mapping[int, int]) -> bool:
        if self.level is None:
            return True
        if account is None:
            return False
        held = channel_levels.get(account.id, -1)
        on_channel = self.channel_level is not None and held >= self.channel_level
        return on_channel or account.level >= self.level

    @property
    def privileged(self) -> bool:
        return self.level is not None and self.level > Level.USER

    def describe(self) -> Text:
        if self.level is None:
            return Text("anyone")
        if self.level is Level.USER:
            return Text("a login")
        if self.channel_level is None:
            return Text("{level}", level=self.level.label)
        return Text(
            "{level}, or level {channel_level} on the channel",
            level=self.level.label,
            channel_level=self.channel_level,
        )

    def refusal(self) -> Refusal:
        wanted = self.describe()
        return Refusal("That needs {rights}.", rights=wanted)


def channel_level(level: int) -> Needs:
    """Administrators and above pass every channel's threshold."""
    return Needs(Level.ADMINISTRATOR, level)


ANYONE = Needs()
LOGIN = Needs(Level.USER)
ADMINISTRATOR = Needs(Level.ADMINISTRATOR)
MASTER = Needs(Level.MASTER)
OWNER = Needs(Level.OWNER)
CHANNEL_READER = channel_level(1)  # May read a channel's talk from outside it.
CHANNEL_MANAGER = channel_level(450)  # May read and set its chansets.


def channel_rank(account: Account | None, channel_levels: Mapping[int, int]) -> int:
    """Order people on one channel: staff of the whole bot rank above its owner, strangers -1."""
    if account is None:
        return -1
    if account.level >= Level.ADMINISTRATOR:
        return CHANNEL_OWNER + account.level
    return channel_levels.get(account.id, -1)


def outranks(account: Account, level: Level) -> bool:
    """Tell whether an account may grant this level, or act on one who holds it."""
    return account.level is Level.OWNER or account.level > level


def still_entitled(
    before: Snapshot, now: Snapshot, actor_id: int, target_id: int, channel_id: int
) -> bool:
    """Tell whether the actor has kept password and rank, and the target has not caught up."""

    def standing(state: Snapshot, account_id: int) -> tuple[str | None, int]:
        account = next((each for each in state.accounts if each.id == account_id), None)
        levels = next((each.levels for each in state.channels if each.id == channel_id), {})
        return account.password if account else None, channel_rank(account, levels)

    (proven, had), (password, has) = standing(before, actor_id), standing(now, actor_id)
    target_had, target_has = standing(before, target_id)[1], standing(now, target_id)[1]
    return password == proven and has >= had and (target_has <= target_had or target_has < has)

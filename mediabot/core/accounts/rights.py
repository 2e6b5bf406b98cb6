"""Who may do what.

Rights belong to an account, with the bot or with the network's services, and never to a nick or
a mask. A status on a channel counts only with +TrustOps, and only for moderating there.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.store.accounts import Account, Level
from mediabot.store.channels import Holder
from mediabot.store.snapshot import Snapshot

CHANNEL_OWNER = 500


class Needs(NamedTuple):
    """A global level, or else a level on the channel concerned."""

    level: Level | None = None
    channel_level: int | None = None
    trusts_ops: bool = False  # With +TrustOps, a status on the channel counts as a level.
    may_be_lowered: bool = False  # A channel's rule may lower the level, even a manager's.
    any_level_will_do: bool = False  # Staff who are known by services alone need no account.

    def met_by(
        self, account: Account | None, channel_levels: Mapping[Holder, int], services: str = ""
    ) -> bool:
        if self.level is None or (account is not None and account.level >= self.level):
            return True
        held = _level_held(account, channel_levels, services)
        least = 0 if self.any_level_will_do else self.channel_level
        return least is not None and held >= least

    def met_by_status(self, worth: int) -> bool:
        return self.trusts_ops and self.channel_level is not None and worth >= self.channel_level

    @property
    def privileged(self) -> bool:
        return self.level is not None and self.level > Level.USER

    def describe(self) -> Text:
        if self.level is None:
            return Text("anyone")
        if self.any_level_will_do:
            return Text("a login, or a level on the channel")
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


def moderator_level(level: int) -> Needs:
    """A channel's threshold that its operators also pass, if it has +TrustOps."""
    return Needs(Level.ADMINISTRATOR, level, trusts_ops=True)


ANYONE = Needs()
LOGIN = Needs(Level.USER)
LOGIN_OR_LEVEL = Needs(Level.USER, any_level_will_do=True)
ADMINISTRATOR = Needs(Level.ADMINISTRATOR)
MASTER = Needs(Level.MASTER)
OWNER = Needs(Level.OWNER)
CHANNEL_READER = channel_level(1)  # May read a channel's talk from outside it.
CHANNEL_MANAGER = channel_level(450)  # May read and set its chansets.
CHANNEL_EDITOR = CHANNEL_MANAGER._replace(may_be_lowered=True)  # For what harms only that channel.


def _level_held(account: Account | None, levels: Mapping[Holder, int], services: str) -> int:
    return max(levels.get(account.id, -1) if account else -1, levels.get(services, -1))


def channel_rank(
    account: Account | None, channel_levels: Mapping[Holder, int], services: str = ""
) -> int:
    """Order people on one channel: staff of the whole bot rank above its owner, strangers -1."""
    if account is not None and account.level >= Level.ADMINISTRATOR:
        return CHANNEL_OWNER + account.level
    return _level_held(account, channel_levels, services)


def outranks(account: Account, level: Level) -> bool:
    """Tell whether an account may grant this level, or act on one who holds it."""
    return account.level is Level.OWNER or account.level > level


def still_entitled(
    before: Snapshot, now: Snapshot, actor: Sequence[Holder], target: Holder, channel_id: int
) -> bool:
    """Tell whether the actor may still act on the target.

    The actor must have the same password and no lower rank than before. The target must not have
    been promoted to the actor's rank or above.
    """

    def standing(state: Snapshot, holders: Sequence[Holder]) -> tuple[str | None, int]:
        account = next((each for each in state.accounts if each.id in holders), None)
        services = next((each for each in holders if isinstance(each, str)), "")
        levels = next((each.levels for each in state.channels if each.id == channel_id), {})
        return account.password if account else None, channel_rank(account, levels, services)

    (proven, had), (password, has) = standing(before, actor), standing(now, actor)
    target_had, target_has = standing(before, [target])[1], standing(now, [target])[1]
    return password == proven and has >= had and (target_has <= target_had or target_has < has)

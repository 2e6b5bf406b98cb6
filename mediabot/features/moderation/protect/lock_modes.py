"""The mildest modes with which each server keeps strangers out, or silent.

Modes that spare people who have identified with services are used only where the bot has
identified too. That shows that the network has services, and that the bot can come back in.
"""

from mediabot.plugin import ModeChange, Network

# By server family: the mode that lets only identified users join, and the mode that lets only
# identified or voiced users speak. InspIRCd and ngircd have +M too, but it silences the voiced.
_FOR_THE_IDENTIFIED = {
    "inspircd": ("R", ""),
    "ngircd": ("R", ""),
    "hybrid": ("R", "M"),
    "solanum": ("r", ""),
    "ergo": ("R", "M"),
    "unrealircd": ("R", "M"),
    "ircu": ("r", "M"),
}
INVITE_ONLY, MODERATED, INVITED = "i", "m", "I"
MUTES = frozenset("mM")


def door(network: Network, *, to_everybody: bool) -> list[ModeChange]:
    if not to_everybody and (letter := _offered(network, 0)):
        return [ModeChange(True, letter)]
    changes, me = [ModeChange(True, INVITE_ONLY)], network.state.me
    if INVITED in network.state.isupport.list_modes and me.host:
        # After a restart or a lost link, the bot must get back in to unlock.
        changes.append(ModeChange(True, INVITED, f"*!{me.ident}@{me.host}"))
    return changes


def mute(network: Network, *, everybody: bool) -> ModeChange:
    return ModeChange(True, (not everybody and _offered(network, 1)) or MODERATED)


def _offered(network: Network, place: int) -> str:
    isupport = network.state.isupport
    letter = _FOR_THE_IDENTIFIED.get(isupport.family.name, ("", ""))[place]
    return letter if network.state.me.account and letter in isupport.setting_modes else ""

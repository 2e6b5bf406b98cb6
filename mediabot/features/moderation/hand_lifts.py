"""What follows when an operator takes one of the bot's bans off the server's list by hand."""

from mediabot.plugin import Text, audit, events, pack
from mediabot.services import alerts

from . import targets
from .ban_list import BanList
from .ban_records import BanRecords
from .queries import Ban
from .ranks import moderating_rank

NOTICES = (3, 60)  # Per channel: at most 3 to operators in 60 seconds. Others are skipped.


def judge(event: events.ModesChanged, ban_list: BanList) -> None:
    """Treat a `-b` as `unban` if that operator has the right to it, or else tell them."""
    room, by, network = event.room, event.by, event.room.network
    if by is network.state.me or room.channel not in by.channels:
        return
    bot, kept = network.bot, []
    for ban in _lifted(event, ban_list):
        if moderating_rank(room, by) < ban.level:
            kept.append(f"{ban.id} ({ban.mask})")
            continue
        bot.service(BanRecords).end(ban)
        at, author = int(bot.now()), alerts.author_of(room, by)
        bot.dispatcher.record(audit.Record(at, author, network.name, room.name, "unban", ban.mask))
    if kept and bot.limits.take(("lifted by hand", room.id), *NOTICES):
        told = Text(
            "My ban {bans} on {channel} is still in force, and I will set it again when they join. "
            "Somebody with its level can end it with: unban {channel} {number}",
            bans=pack(kept)[0],
            channel=room.name,
            number=kept[0].split()[0],
        )
        alerts.notify(room, by, told)


def _lifted(event: events.ModesChanged, ban_list: BanList) -> list[Ban]:
    isupport = event.room.network.state.isupport
    gone = {
        (each.letter, isupport.fold(each.argument)) for each in event.changes if not each.adding
    }
    added = [each.argument for each in event.changes if each.adding and each.letter == "b"]
    return [
        ban
        for ban in event.room.network.bot.service(BanRecords).in_force(event.room.id)
        if (ban.letter, isupport.fold(ban.entry)) in gone
        and not ban_list.is_set(ban)
        # ircu drops, in the operator's name, what a wider ban of theirs covers.
        and not any(targets.is_wider(isupport, entry, ban.entry) for entry in added)
    ]

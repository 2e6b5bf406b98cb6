"""`stats` and `top`. Periods of days come from the daily counts, those of hours from the log."""

import re
from collections.abc import Sequence

from mediabot.plugin import (
    BOT_NICKS,
    DAY_SECONDS,
    Call,
    Horizon,
    Nick,
    Phrase,
    Plural,
    Refusal,
    Text,
    UsageError,
    Where,
    before_you_came,
    day_of,
    horizon_of,
    log_queries,
    utc_minute,
)
from mediabot.services.core_storage import Ranking, activity_queries

from .declaration import feature

SHOWN_BY_DEFAULT = 5
SHOWN_MAX = 10
HOURS_MAX = 24
EVERYBODY = -1  # As a number of nicks to rank: no limit.

_NAMED = {
    "all": "", "tout": "",
    "today": "1d", "aujourd'hui": "1d",
    "week": "7d", "semaine": "7d",
    "month": "30d", "mois": "30d",
    "year": "365d", "année": "365d",
    "hier": "yesterday",
}  # fmt: skip


def lines_in_words(count: int) -> Text:
    return Plural("{count} line", "{count} lines", count=count)


def other_bots(call: Call) -> list[str]:
    return [call.network.fold(nick) for nick in call.bot.config[BOT_NICKS]]


async def names(call: Call, leaders: Sequence[tuple[str, int]]) -> str:
    spelt = await call.db.read(
        activity_queries.spellings, call.room.id, [key for key, _ in leaders]
    )
    return ", ".join(f"{spelt[key]} ({lines})" for key, lines in leaders)


@feature.command(
    "stats",
    Text("Show how much a nick has said here."),
    example="stats ben",
    args=[Nick(optional=True)],
    where=Where.CHANNEL,
)
async def stats(call: Call, nick: str | None) -> None:
    nick, room = nick or call.nick, call.room
    key, today = call.network.fold(nick), day_of(call.bot.now())
    await call.bot.recorder.catch_up()
    if (horizon := await horizon_of(call)).at:
        await _stats_since(call, nick, horizon)
        return
    days = await call.db.read(activity_queries.days_of, room.id, key)
    if not days:
        call.reply(Text("I have counted no line of {nick}.", nick=nick))
        return
    own = sum(days.values())
    rank, nicks, everybody = await call.db.scan(
        activity_queries.standing, room.id, own, other_bots(call)
    )
    nick = (await call.db.read(activity_queries.spellings, room.id, [key]))[key]
    total, share = lines_in_words(own), round(100 * own / max(own, everybody))
    place, since = f"{rank}/{max(rank, nicks)}", utc_minute(min(days) * DAY_SECONDS)[:10]
    active = Plural("{count} day", "{count} days", count=len(days))
    now, week = days.get(today, 0), sum(days.get(today - ago, 0) for ago in range(7))
    call.reply(
        Text(
            "{nick}: {lines} in {channel} ({percent}%, rank {rank}), on {days} since {since}. "
            "Today {today}, last 7 days {week}.",
            nick=nick,
            lines=total,
            channel=room.name,
            percent=share,
            rank=place,
            days=active,
            since=since,
            today=now,
            week=week,
        )
    )


async def _stats_since(call: Call, nick: str, horizon: Horizon) -> None:
    label, ranking = await _ranking(call, "", EVERYBODY, [], horizon)
    total = lines_in_words(dict(ranking.leaders).get(call.network.fold(nick), 0))
    call.reply(Text("{nick}: {total} {label}.", nick=nick, total=total, label=label))


@feature.command(
    "top",
    Text("Rank who has said the most here, ever or over a period. Days are UTC days."),
    example="top 3 week",
    args=[Phrase("[1-10] [bots|nobots] [today|yesterday|week|month|year|30d|12h]", optional=True)],
    where=Where.CHANNEL,
)
async def top(call: Call, options: str | None) -> None:
    shown, left_out, period = SHOWN_BY_DEFAULT, other_bots(call), ""
    for word in (_NAMED.get(each, each) for each in (options or "").lower().split()):
        if word in {"bots", "nobots"}:
            left_out = [] if word == "bots" else other_bots(call)
        elif re.fullmatch(r"[0-9]{1,9}", word) and 1 <= int(word) <= SHOWN_MAX:
            shown = int(word)
        elif re.fullmatch(r"|yesterday|[1-9][0-9]{0,3}[djh]", word):
            period = word
        else:
            raise UsageError
    await call.bot.recorder.catch_up()
    label, ranking = await _ranking(call, period, shown, left_out, await horizon_of(call))
    name, total = call.room.name, lines_in_words(ranking.lines)
    if not ranking.lines:
        call.reply(Text("No line in {channel} {period}.", channel=name, period=label))
        return
    leaders = await names(call, ranking.leaders)
    call.reply(
        Text(
            "Top of {channel} {period}, out of {lines}: {leaders}",
            channel=name,
            period=label,
            lines=total,
            leaders=leaders,
        )
    )


async def _ranking(
    call: Call, period: str, shown: int, left_out: list[str], horizon: Horizon
) -> tuple[Text, Ranking]:
    now, room_id = call.bot.now(), call.room.id
    today = day_of(now)
    if period.endswith("h"):
        hours = int(period[:-1])
        if hours > HOURS_MAX:
            raise Refusal(
                "Hours go up to {most}h. Beyond that give days, as in 3d.", most=HOURS_MAX
            )
        ranking = await call.db.scan(
            log_queries.ranking_since,
            room_id,
            now - hours * 3600,
            shown,
            left_out,
            horizon.first_id,
        )
        return Text("in the last {hours} h", hours=hours), ranking
    if period == "yesterday":
        label, days = Text("yesterday"), range(today - 1, today)
    elif period:
        count = int(period[:-1])
        label = Text("in the last {count} days", count=count)
        label = Text("today") if count == 1 else label
        days = range(today - count + 1, today + 1)
    else:
        label, days = Text("so far"), activity_queries.EVER
    if horizon.at and days[0] <= day_of(horizon.at):
        if days[-1] >= today and now - horizon.at <= HOURS_MAX * 3600:
            ranking = await call.db.scan(
                log_queries.ranking_since, room_id, horizon.at, shown, left_out, horizon.first_id
            )
            return Text("since you came"), ranking
        # Start on the next day: the count for the day of arrival includes talk from before it.
        days = range(day_of(horizon.at) + 1, days.stop)
        if not days:
            raise before_you_came()
        label = Text("since the day after you came")
    return label, await call.db.scan(activity_queries.ranking, room_id, days, shown, left_out)

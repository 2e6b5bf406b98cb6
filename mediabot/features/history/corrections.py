"""`s/old/new/` corrects a recent line. Both parts are plain text, never a pattern."""

import re

from mediabot.plugin import (
    Bot,
    IrcCall,
    LineKind,
    LogLine,
    Text,
    events,
    horizon_of,
    log_queries,
    plain,
    shorten,
)

from .search import QUOTED_MAX_BYTES, is_command

RECENT_LINES = 100
RECENT_SECONDS = 3600

_PART = r"(?:\\/|[^/])"
_CORRECTION = re.compile(
    rf"(?:(?P<nick>[^\s:,]+)[:,] ?)?s/(?P<old>{_PART}++)/(?P<new>{_PART}*+)(?:/(?P<flags>[gi]*))?"
)


async def hear(bot: Bot, said: events.Said) -> None:
    asked = _CORRECTION.fullmatch(plain(said.text))
    if asked is None or said.from_bot or said.is_action or said.addressed:
        return
    call, flags = IrcCall(said.room.network, said.user, said.room), asked["flags"] or ""
    # A correction shows a logged line, so it needs the same rights as `last`.
    last = bot.commands.find("last")[0]
    if not (last and call.may_use(last)):
        return
    old, new = (asked[part].replace("\\/", "/") for part in ("old", "new"))
    literal = re.compile(re.escape(old), re.IGNORECASE if "i" in flags else 0)
    lines = [each for each in await _recent_talk(call) if literal.search(plain(each.text))]
    author = call.network.fold(asked["nick"] or call.nick)
    theirs = [each for each in lines if each.nick_key == author]
    candidates = theirs if theirs or asked["nick"] else lines
    if candidates and bot.dispatcher.admit(call):
        line = candidates[0]
        text = literal.sub(lambda _: new, plain(line.text), count=0 if "g" in flags else 1)
        call.reply(_wording(call, line, text))


async def _recent_talk(call: IrcCall) -> list[LogLine]:
    """Return what people have said lately, newest first."""
    await call.bot.recorder.catch_up()
    first_id, since = (await horizon_of(call)).first_id, call.bot.now() - RECENT_SECONDS
    found = await call.db.read(log_queries.search, call.room.id, RECENT_LINES, first_id=first_id)
    return [
        each
        for each in found
        if each.kind in {LineKind.MESSAGE, LineKind.ACTION}
        and each.at >= since
        and each.account_id != log_queries.BOT_ITSELF
        and not (is_command(call, each) or _CORRECTION.fullmatch(plain(each.text)))
    ]


def _wording(call: IrcCall, line: LogLine, text: str) -> Text:
    text = f"* {line.nick} {text}" if line.kind == LineKind.ACTION else text
    text = shorten(text, QUOTED_MAX_BYTES)
    if line.nick_key == call.user.key:
        return Text("{nick} meant: {text}", nick=call.nick, text=text)
    return Text("{nick} thinks {other} meant: {text}", nick=call.nick, other=line.nick, text=text)

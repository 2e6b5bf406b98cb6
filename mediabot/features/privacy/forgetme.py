"""`forgetme`. A caller's data is found by their login, never by their nick."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from mediabot.plugin import (
    ADMINISTRATOR,
    Bot,
    Call,
    Erased,
    Kept,
    Person,
    Refusal,
    Subscription,
    Table,
    Text,
    Unavailable,
    Unsigned,
    UsageError,
    an_account,
    events,
    plain,
)

from . import eraser, wording
from .eraser import Counts

OWN_ERASURES = (2, 3600)  # (erasures, seconds). Each erasure rewrites the whole search index.
OWN_PREVIEWS = (5, 300)  # Each reads the whole log.

Step = Callable[[Bot, Person], Awaitable[object]]


async def forget_me(call: Call, kind: str | None, name: str | None, confirm: str | None) -> None:
    if name and name.lower() == "confirm" and not kind and not confirm:
        name, confirm = None, name
    if kind and not name:
        raise UsageError
    bot, name, confirmed = call.bot, name and plain(name), bool(confirm)
    person = _somebody_else(call, kind, name, confirmed) if name else _the_caller(call)
    limit = ("forgetme", person, confirmed)
    if not name:
        bot.limits.require(limit, *(OWN_ERASURES if confirmed else OWN_PREVIEWS))
    failed: list[Text | str] = []
    refusals: list[Text] = []
    if confirmed:
        try:
            with eraser.telling_if_slow(call):
                counts, failed, refusals = await _erase(bot, person)
        except Unavailable:
            bot.limits.give_back(limit)
            raise
    else:
        counts = await _count(bot, person)
    inactive = eraser.inactive_plugins(bot, events.Forgetting)
    sentences = _outcome(counts, confirmed, whole=not (failed or refusals or inactive))
    if not confirmed:
        sentences.append(wording.how_to_confirm(call, "forgetme", kind, name))
    sentences += [*refusals, *wording.shortfalls(failed, inactive)]
    wording.tell(call, [*sentences, _out_of_reach(bot, by_name=bool(name))])


def _the_caller(call: Call) -> Person:
    account, services = call.account, call.user.account if call.user else ""
    if not account and not services:
        raise Refusal(
            "A nick proves nothing: log in to me or to services first, or ask an administrator."
        )
    return _person(call, account.id if account else 0, services)


def _somebody_else(call: Call, kind: str | None, name: str, confirmed: bool) -> Person:
    """Without a kind, a name stands for the nick and for both sorts of account."""
    allowed = call.has(ADMINISTRATOR)
    if call.account and (confirmed or not allowed):
        details = f"{kind or 'all'} {name}"
        call.bot.dispatcher.audit(call, "forgetme", details, "done" if allowed else "refused")
    call.require(ADMINISTRATOR)
    account = an_account(call, name) if kind == "account" else None
    if kind is None:
        account = call.bot.directory.account_named(name)
    services, nick = (name if kind in {None, each} else "" for each in ("services", "nick"))
    return _person(call, account.id if account else 0, services, nick)


def _person(call: Call, account_id: int, services: str, nick: str = "") -> Person:
    network, links = call.network, call.bot.directory.snapshot.links

    def here(name: str) -> frozenset[tuple[str, str]]:
        return frozenset([(network.name, network.fold(name))] if name else [])

    linked = {name for name, owner in links.items() if owner == account_id}
    return Person(account_id, here(services) | linked, here(nick))


async def _count(bot: Bot, person: Person) -> Counts:
    chosen = [
        (table, table.person.whose(person))
        for table in eraser.declared_tables(bot)
        if isinstance(table.person, Erased | Unsigned)
    ]
    return await eraser.count(bot, chosen)


async def _erase(bot: Bot, person: Person) -> tuple[Counts, list[Text | str], list[Text]]:
    """Erase all that can be. Return what went, what failed, and why any listener refused."""
    refusals: list[Text] = []

    async def ask(listener: Subscription) -> None:
        event = events.Forgetting(person, [])
        try:
            if flow := listener.callback(event):
                await flow
            for work in event.erasures:
                await work
        except Refusal as refusal:
            refusals.append(refusal.text)

    async with bot.service(eraser.ErasureQueue).turn():
        counts, tables = await _count(bot, person), eraser.declared_tables(bot)
        # Listeners run first, to discard data in memory that would otherwise be written afterwards.
        failed: list[Text | str] = [*await eraser.ask_listeners(bot, events.Forgetting, ask)]
        # The log last, since the bot may quote the person until the rest is gone.
        for step, reached in reversed(_steps(tables).items()):
            if not await eraser.succeeds(reached[0].name, step(bot, person)):
                counts = [(table, number) for table, number in counts if table not in reached]
                failed += [each.noun for each in reached if each.noun] or [reached[0].name]
        await eraser.remove_traces(bot, (t for t in tables if isinstance(t.person, Erased)))
    bot.diagnose("forgetme", rows=sum(number for _, number in counts), failures=len(failed))
    return counts, failed, refusals


def _steps(tables: Sequence[Table]) -> dict[Step, list[Table]]:
    """Return each step of an erasure, with the tables that it reaches."""
    steps: dict[Step, list[Table]] = {}
    for table in tables:
        rule, name = table.person, table.name
        if isinstance(rule, Erased):
            step = rule.by or partial(_change_rows, f"DELETE FROM {name}", rule)
            steps.setdefault(step, []).append(table)
        elif isinstance(rule, Unsigned):
            steps[partial(_change_rows, f"UPDATE {name} SET {rule.blank}", rule)] = [table]
    return steps


async def _change_rows(statement: str, rule: Erased | Unsigned, bot: Bot, person: Person) -> None:
    where, values = rule.whose(person)
    await bot.db.write(lambda db: db.execute(f"{statement} WHERE {where}", values).rowcount)


def _outcome(counts: Counts, confirmed: bool, whole: bool) -> list[Text]:
    gone = wording.amounts([each for each in counts if isinstance(each[0].person, Erased)])
    if not confirmed:
        first = Text("This would erase for good: {data}.", data=gone)
    elif whole:
        first = Text("Erased: {data}.", data=gone)
    else:
        first = Text("Only partly erased: {data}.", data=gone)
    signed = [each for each in counts if isinstance(each[0].person, Unsigned) and each[1]]
    if not signed:
        return [first]
    stay = wording.amounts(signed)
    return [first, Text("To stay, unsigned: {data}.", data=stay)]


def _out_of_reach(bot: Bot, by_name: bool) -> Text:
    unproven = (
        Text("other nicks used without a login")
        if by_name
        else Text("lines said without a login (ask an administrator)")
    )
    tables = eraser.declared_tables(bot)
    kept = [table.noun for table in tables if table.noun and isinstance(table.person, Kept)]
    elsewhere = Text("what others said, backups, and what was sent to an AI provider")
    what = wording.listed([unproven, *kept, elsewhere])
    return Text("Left as they are: {data}.", data=what)

"""Managing other people's accounts. Nobody but an Owner acts at or above their own level."""

from sqlite3 import Connection
from typing import TYPE_CHECKING

from mediabot.plugin import (
    ADMINISTRATOR,
    DAY_SECONDS,
    MASTER,
    Account,
    Call,
    Choice,
    Feature,
    LazyModule,
    Level,
    Refusal,
    Text,
    UsageError,
    Word,
    account_queries,
    an_account,
    complete_mask,
    describe_access,
    outranks,
    pack,
    passwords,
    utc_minute,
)

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)


CLAIM_DAYS = 7

feature = Feature("users", Text("managing accounts"), pages=lambda: pages.PAGES)

_LEVEL = Word("Owner|Master|Administrator|User", lambda _, word: Level.named(word), optional=True)


def _a_mask(_: Call, word: str) -> str:
    if "@" not in word or len(word) > 200:
        raise ValueError
    return complete_mask(word)


def _require_rank(call: Call, level: Level) -> None:
    if not outranks(call.actor, level):
        raise Refusal("Only somebody above {level} can do that.", level=level.label)


async def _issue_code(call: Call, name: str, level: Level, mask: str, number: int = 0) -> None:
    """Issue a one-time code that claims an account: a new one, or the one with `number`."""
    _require_rank(call, level)
    bot, code = call.bot, passwords.new_code()
    hashed, now = await bot.logins.hash(code), bot.now()
    current = bot.directory.accounts.get(number)
    _require_rank(call, current.level if current else level)

    def save(db: Connection) -> None:
        account_id = number or account_queries.add(db, name, level, now)
        account_queries.await_claim(db, account_id, hashed, mask, now + CLAIM_DAYS * DAY_SECONDS)

    await call.change_over(current, save)
    line = f"/msg {call.network.state.me.nick} register {name} <password> {code}"
    call.notice(
        Text(
            "Ask {name} ({level}) to send this within {days} days: {command}",
            name=name,
            level=level.label,
            days=CLAIM_DAYS,
            command=line,
        )
    )


@feature.command(
    "adduser",
    Text("Create an account, and get the one-time code that claims it. A mask limits who may."),
    example="adduser cleo Administrator",
    args=[Word("user"), Word("hostmask", _a_mask, optional=True), _LEVEL],
    aliases=["useradd"],
    needs=MASTER,
)
async def add_user(call: Call, name: str, mask: str | None, level: Level | None) -> None:
    await _issue_code(call, name, level or Level.USER, mask or "*")


@feature.command(
    "deluser",
    Text("Delete an account."),
    example="deluser ben",
    args=[Word("user", an_account)],
    needs=MASTER,
)
async def delete_user(call: Call, account: Account) -> None:
    _require_rank(call, account.level)
    await call.change_over(account, account_queries.remove, account.id)
    call.notice(Text("{account} is deleted.", account=account.name))


@feature.command(
    "moduser",
    Text("Change an account's level, or reset its password and get a new one-time code."),
    example="moduser ben level Master",
    args=[Word("user", an_account), Choice("level", "reset"), _LEVEL],
    needs=MASTER,
)
async def modify_user(call: Call, account: Account, action: str, level: Level | None) -> None:
    if (action == "level") != (level is not None):
        raise UsageError
    if level is None:
        await _issue_code(call, account.name, account.level, "*", account.id)
        return
    _require_rank(call, max(level, account.level))
    await call.change_over(account, account_queries.set_level, account.id, level)
    call.notice(Text("{account} is now {level}.", account=account.name, level=level.label))


@feature.command(
    "userinfo",
    Text("Show an account."),
    example="userinfo ben",
    args=[Word("user", an_account)],
    needs=ADMINISTRATOR,
)
def user_info(call: Call, account: Account) -> None:
    who, since = f"{account.name} ({account.level.label})", utc_minute(account.created_at)
    lines = [Text("{account}, created {date}.", account=who, date=since)]
    if not account.password:
        lines.append(Text("Nobody has claimed it yet."))
    network, logins = call.network, call.bot.logins
    known = (user for user in network.state.users.values() if user.login or user.account)
    nicks = pack(user.nick for user in known if logins.account_of(network, user) == account)
    lines += [Text("Online as: {nicks}", nicks=line) for line in nicks]
    call.page([*lines, *describe_access(call.bot, account)], private=True)


@feature.command("users", Text("List the accounts."), needs=MASTER)
def list_users(call: Call) -> None:
    everyone = call.bot.directory.accounts.values()
    lines = [
        f"{level.label}: {line}"
        for level in reversed(Level)
        for line in pack(account.name for account in everyone if account.level is level)
    ]
    call.page(lines, private=True)

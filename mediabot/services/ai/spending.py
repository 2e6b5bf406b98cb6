"""What the AI providers were asked, and what it cost.

A limit is checked and used in one transaction, so it holds across restarts and processes.
"""

from collections.abc import Collection, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.config.schema import Config
from mediabot.i18n import Language, format_number
from mediabot.services.ai import settings

KEPT_DAYS = 400


class Price(NamedTuple):
    """The price of a million input tokens, and of a million output tokens."""

    read: float
    written: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (self.read * input_tokens + self.written * output_tokens) / 1_000_000


class Budget(NamedTuple):
    """For one day. 0 is no limit."""

    requests: int
    money: float = 0
    prices: Mapping[str, Price] = {}  # By provider.


def money(amount: float, config: Config, language: Language) -> str:
    shown = round(amount, 4) if amount % 1 else int(amount)
    return f"{format_number(shown, language)} {config[settings.CURRENCY]}"


def budget_in(config: Config) -> Budget:
    prices = {
        name: Price(view[keys.price_in] or 0, view[keys.price_out] or 0)
        for name, (keys, view) in settings.providers_in(config).items()
        if view[keys.price_in] or view[keys.price_out]
    }
    return Budget(config[settings.DAILY_LIMIT], config[settings.DAILY_BUDGET] or 0, prices)


class Spent(NamedTuple):
    day: int  # UTC, counted from 1970.
    provider: str  # A model's vendor, or a search engine.
    model: str
    calls: int
    failures: int
    input_tokens: int
    output_tokens: int


def add(db: Connection, spent: Spent) -> None:
    db.execute(
        "INSERT INTO ai_spending VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " calls = calls + excluded.calls, failures = failures + excluded.failures,"
        " input_tokens = input_tokens + excluded.input_tokens,"
        " output_tokens = output_tokens + excluded.output_tokens",
        spent,
    )
    db.execute("DELETE FROM ai_spending WHERE day < ?", (spent.day - KEPT_DAYS,))


def since(db: Connection, first_day: int) -> list[Spent]:
    """Return a row for each day, provider and model, the newest day first."""
    query = "SELECT * FROM ai_spending WHERE day >= ? ORDER BY day DESC, provider, model"
    return [Spent(*row) for row in db.execute(query, (first_day,))]


def totals(db: Connection, first_day: int) -> list[tuple[str, int, int, int, int]]:
    """Return each provider's calls, failures, input tokens and output tokens."""
    return db.execute(
        "SELECT provider, sum(calls), sum(failures), sum(input_tokens), sum(output_tokens)"
        " FROM ai_spending WHERE day >= ? GROUP BY provider ORDER BY provider",
        (first_day,),
    ).fetchall()


def cost_since(db: Connection, first_day: int, budget: Budget) -> float:
    """Return what the tokens cost, at the present prices."""
    return sum(
        budget.prices[name].of(read, written)
        for name, _, _, read, written in totals(db, first_day)
        if name in budget.prices
    )


def requests_on(db: Connection, day: int) -> dict[str, int]:
    """Return how much of a day's budget each purpose has used."""
    return dict(db.execute("SELECT purpose, count FROM ai_request WHERE day = ?", (day,)))


def admit(
    db: Connection, day: int, purpose: str, budget: Budget, quartered: Collection[str] = ()
) -> bool:
    """Count one request if the day's budget allows it, and tell whether it does.

    The `quartered` purposes are refused once a quarter of the money is spent. A request's cost is
    known only afterwards, so the day's last requests can exceed the budget.
    """
    most = budget.money / 4 if purpose in quartered else budget.money
    if most and cost_since(db, day, budget) >= most:
        return False
    return take_request(db, day, purpose, budget.requests, quartered)


def take_request(
    db: Connection, day: int, purpose: str, limit: int, quartered: Collection[str] = ()
) -> bool:
    """Count one request if the limit allows it. The `quartered` purposes share a quarter of it."""
    used = requests_on(db, day)
    shared = sum(used.get(each, 0) for each in quartered)
    if limit and (sum(used.values()) >= limit or (purpose in quartered and shared >= limit // 4)):
        return False
    db.execute(
        "INSERT INTO ai_request VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
        (day, purpose),
    )
    db.execute("DELETE FROM ai_request WHERE day < ?", (day - KEPT_DAYS,))
    return True

"""Adds accounts whose passwords cannot come over. Each waits for a one-time code."""

import os

from mediabot.config.sections.main import DATA_DIR
from mediabot.core.accounts import passwords
from mediabot.features.users import CLAIM_DAYS
from mediabot.importing import people
from mediabot.importing.run import Import, Left, Row
from mediabot.store import accounts
from mediabot.store.accounts import Level
from mediabot.store.files import replace_file
from mediabot.text import DAY_SECONDS


class Claims:
    """Call `add` for each user, and `finish` last of all."""

    def __init__(self, run: Import) -> None:
        self._run = run
        self._codes: dict[int, str] = {}  # By account id.

    def add(self, name: str, level: Level, created_at: int | None = None) -> int | None:
        run = self._run
        number = run.bring(Row("users", name, value=level), self._store, name, level, created_at)
        return number if people.still_here(run, "account", number) else None

    def _store(self, name: str, level: Level, created_at: int | None) -> int:
        run = self._run
        if (existing := people.account_named(run, name)) in self._codes:
            raise Left("another account has that name")
        number = people.account(run, name, level, created_at or run.now)
        if not existing:
            self._codes[number] = passwords.new_code()
        return number

    def finish(self) -> None:
        """Write the codes to a private file, since a report gets pasted and mailed."""
        run, everyone = self._run, accounts.everyone(self._run.db)
        if self._codes and run.request.dry_run:
            run.report.notes.append("Passwords do not come over. Each new account will get a code.")
        elif self._codes:
            name = f"claim-codes-{run.request.origin}-{os.urandom(3).hex()}.txt"
            path = os.path.join(run.request.config[DATA_DIR], name)
            replace_file(path, self._issue({each.id: each.name for each in everyone}))
            run.report.notes.append(
                f"Passwords do not come over. Give each person their line of {path}, then delete "
                f"it. They send that line to the bot in private within {CLAIM_DAYS} days. Later, "
                "`moduser NAME reset` gives a new code."
            )
        if everyone and not any(each.level == Level.OWNER for each in everyone):
            run.report.notes.append("There is no Owner: `mediabot user add NAME --level Owner`.")

    def _issue(self, names: dict[int, str]) -> str:
        run, lines = self._run, []
        until = run.now + CLAIM_DAYS * DAY_SECONDS
        for done, (number, code) in enumerate(self._codes.items()):
            run.progress("making codes", done / len(self._codes))
            accounts.await_claim(run.db, number, passwords.hash_password(code), "*!*@*", until)
            lines.append(f"register {names[number]} <password> {code}\n")
        return "".join(lines)

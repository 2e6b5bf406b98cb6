"""`forgetme`. A caller is erased by what they have proven, never by their nick.

One erasure runs at a time, in short steps, and is confirmed only once the bytes are gone.
"""

from mediabot.core import events
from mediabot.core.arguments import Choice, UsageError, Word, an_account
from mediabot.core.bot import Bot
from mediabot.core.calls import Call
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR
from mediabot.i18n import Text, counted
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.tasks import Future, any_done, sleep
from mediabot.store import log
from mediabot.store.people import Person
from mediabot.text import plain

WAITING_MAX = 8  # Erasures under way or in line. More are refused.
OWN_ERASURES = (2, 3600)  # So many in so many seconds: each rewrites the whole index.
ERASED_AT_ONCE = 100  # One person's lines are each on a page of their own.
PATIENCE_SECONDS = 3  # Then the caller is told that it goes on.
JOURNAL_TRIES = 6  # Another program's long read, such as a backup, can hold the journal.
JOURNAL_RETRY_SECONDS = 10

feature = Feature("privacy", Text("erasing personal data", "effacer ses données"))

_NOT_REACHED = Text(
    "Out of my reach: lines said without a login (ask an administrator), what others said, "
    "backups, and what was sent to an AI provider.",
    "Hors de ma portée : vos lignes hors connexion (voyez un administrateur), celles des autres, "
    "les sauvegardes, et ce qu'un fournisseur d'IA a reçu.",
)
_NOT_REACHED_BY_NAME = Text(
    "Out of my reach: other nicks used without a login, what others said, the audit trail, "
    "backups, and what was sent to an AI provider.",
    "Hors de ma portée : les autres pseudos pris hors connexion, les propos des autres, le "
    "journal d'audit, les sauvegardes, et ce qu'un fournisseur d'IA a reçu.",
)


@feature.command(
    "forgetme",
    Text(
        "Erase for good what the bot holds of you: log lines, counts, karma, reminders, AI and "
        "Hailo memory. Log in first, to the bot or to services. An Administrator may name anybody.",
        "Effacer pour de bon ce que le bot garde de vous : journal, compteurs, karma, "
        "rappels, mémoire de l'IA et d'Hailo. Identifiez-vous d'abord. Un Administrator peut "
        "nommer qui il veut.",
    ),
    args=[Choice("nick", "account", "services", optional=True), Word("name", optional=True)],
)
async def forget_me(call: Call, kind: str | None, name: str | None) -> None:
    bot = call.bot
    if kind and not name:
        raise UsageError
    person = _somebody_else(call, kind, plain(name)) if name else _the_caller(call)
    patience = bot.scope(feature.name).later(
        PATIENCE_SECONDS,
        lambda: call.notice(
            Text("Erasing; I will tell you when it is done.", "J'efface ; je vous préviendrai.")
        ),
    )
    try:
        erased = await bot.service(Eraser).erase(person)
    except Unavailable:
        bot.limits.give_back(("forgetme", person))
        raise
    finally:
        patience.cancel()
    lines = counted(erased, Text("log line", "ligne"), Text("log lines", "lignes"))
    done = Text(
        f"Erased: {lines.en}, and seen, counts, karma, reminders, and what the AI and Hailo kept. "
        "Quotes and factoids stay, unsigned.",
        f"Effacé : {lines.fr} du journal, seen, compteurs, karma, rappels, mémoire de l'IA et "
        "d'Hailo. Citations et définitions restent, sans signature.",
    )
    call.notice(
        f"{call.render(done)} {call.render(_NOT_REACHED_BY_NAME if name else _NOT_REACHED)}"
    )


def _the_caller(call: Call) -> Person:
    account, services = call.account, call.user.account if call.user else ""
    if not account and not services:
        raise Refusal(
            "A nick proves nothing: log in to me or to services first, or ask an administrator.",
            "Un pseudo ne prouve rien : identifiez-vous auprès de moi ou des services, ou voyez "
            "un administrateur.",
        )
    person = _person(call, account.id if account else 0, services)
    call.bot.limits.require(("forgetme", person), *OWN_ERASURES)
    return person


def _somebody_else(call: Call, kind: str | None, name: str) -> Person:
    """Without a kind, a name stands for the nick and for both sorts of account."""
    allowed = call.has(ADMINISTRATOR)
    if call.account:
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


class Eraser:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._line: list[Future[None]] = []

    async def erase(self, person: Person) -> int:
        """Return how many lines of the log went."""
        if len(self._line) >= WAITING_MAX:
            raise Unavailable("busy")
        turn: Future[None] = Future()
        self._line.append(turn)
        try:
            if len(self._line) > 1:
                await any_done([self._line[-2]])
            await self._erase_elsewhere(person)
            erased = await self._erase_from_the_log(person)
            self._bot.pages.clear()  # Answers kept for `more` may quote them.
            await self._scrub()
        finally:
            self._line.remove(turn)
            turn.succeed(None)
        self._bot.diagnose("forgetme", lines=erased)
        return erased

    async def _erase_elsewhere(self, person: Person) -> None:
        """Not by `emit`, which would load every listener at once, and hide one's failure."""
        for listener in self._bot.bus.topics.get(events.Forgetting, ()):
            event = events.Forgetting(person, [])
            if listener.active and (flow := listener.callback(event)):
                await flow
            for work in event.erasures:
                await work
            await sleep(self._bot.loop, 0)

    async def _erase_from_the_log(self, person: Person) -> int:
        from mediabot.store import erasure

        db, theirs, erased = self._bot.db, person.rows(), 0
        gently = self._bot.recorder.gently
        await self._bot.recorder.flush_with_own_lines()
        used = await db.scan(erasure.nicks_used, theirs)
        nicks = {
            room.id: (room.network.fold, keys)
            for room in self._bot.rooms()
            if (keys := {key for channel_id, key in used if channel_id == room.id})
        }
        for start in await db.read(erasure.id_range):
            ids = await db.scan(erasure.lines_to_erase, start, theirs, nicks)
            for first in range(0, len(ids), ERASED_AT_ONCE):
                erased += await gently(db.write(log.erase, ids[first : first + ERASED_AT_ONCE]))
        for channel_id, nick_key in used:  # Last, since a second try needs these nicks.
            while await gently(db.write(erasure.erase_some_records, theirs, channel_id, nick_key)):
                pass
        await db.write(erasure.blank_own_sightings)
        await db.write(erasure.begin_merge)
        while await gently(db.write(erasure.merge_some)):
            pass
        return erased

    async def _scrub(self) -> None:
        for _ in range(JOURNAL_TRIES):
            if await self._bot.db.scrub():
                return
            await sleep(self._bot.loop, JOURNAL_RETRY_SECONDS)
        raise Unavailable("database_locked", "another program is holding the journal")

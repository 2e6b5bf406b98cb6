"""The quote commands. A quote belongs to its channel; only its signature is its submitter's."""

import re
import time

from mediabot.core.arrivals import before_you_came, horizon_of, require_whole_history
from mediabot.core.calls import Call
from mediabot.core.rights import channel_level
from mediabot.core.signing import callers_signature
from mediabot.i18n import Text, counted
from mediabot.runtime.errors import Refusal
from mediabot.store import quotes
from mediabot.store.quotes import Quote
from mediabot.text import one_line, pack, plain, shorten

MATCHES_MAX = 40  # Listed by a search. Older ones take more words to reach.
EXCERPT_BYTES = 110
TOP = 5
DELETES_ANY = channel_level(100)

_NUMBER = re.compile(r"#?([0-9]{1,12})")


def a_number(call: Call, word: str) -> int:
    if found := _NUMBER.fullmatch(word):
        return int(found[1])
    raise ValueError


def _none_yet(call: Call) -> Text:
    add = f"{call.prefix}q add"
    return Text(
        f"No quotes here yet. Save one with {add} <text>",
        f"Aucune citation ici. Gardez-en une avec {add} <texte>",
    )


async def add(call: Call, text: str) -> None:
    if not plain(text):
        raise Refusal("That quote has no words.", "Cette citation est vide.")
    by, now = callers_signature(call), call.bot.now()
    number = await call.db.write(quotes.add, call.room.id, one_line(text), by, now)
    call.reply(Text(f"Quote {number} saved.", f"Citation {number} enregistrée."))


async def _read(call: Call, number: int) -> Quote:
    if found := await call.db.read(quotes.get, call.room.id, number):
        return found
    raise Refusal(f"There is no quote {number} here.", f"Il n'y a pas de citation {number} ici.")


async def delete(call: Call, number: int) -> None:
    found = await _read(call, number)
    if not found.by.shares_proof(callers_signature(call)):
        call.require(DELETES_ANY)
        call.bot.dispatcher.audit(call, "q del", str(number))
    await call.db.write(quotes.remove, call.room.id, number)
    call.reply(Text(f"Quote {number} deleted.", f"Citation {number} supprimée."))


def _show(call: Call, found: Quote) -> None:
    call.reply(f"[{found.number}] {found.text}")
    call.db.write(quotes.count_hit, call.room.id, found.number)  # Not worth an error if lost.


async def view(call: Call, number: int) -> None:
    found = await _read(call, number)
    if (await horizon_of(call)).hides(found.added_at):
        raise before_you_came()
    _show(call, found)


async def at_random(call: Call, nick: str = "") -> None:
    place, came_at = call.bot.world.random.random(), (await horizon_of(call)).at
    if found := await call.db.read(
        quotes.pick, call.room.id, place, call.network.fold(nick), came_at
    ):
        _show(call, found)
    elif came_at:
        call.reply(Text("No such quote since you came.", "Aucune citation depuis votre arrivée."))
    elif nick:
        nick, advice = shorten(plain(nick), 40), f"{call.prefix}q search"
        call.reply(
            Text(
                f"No quote was added by {nick}. Try {advice} {nick}",
                f"Aucune citation ajoutée par {nick}. Essayez {advice} {nick}",
            )
        )
    else:
        call.reply(_none_yet(call))


async def quote(call: Call, word: str | None) -> None:
    if word and _NUMBER.fullmatch(word):
        await view(call, a_number(call, word))
    else:
        await at_random(call, word or "")


def _excerpt(found: Quote) -> str:
    return f"[{found.number}] {shorten(plain(found.text), EXCERPT_BYTES)}"


async def search(call: Call, words: str) -> None:
    found = await call.db.read(quotes.page, call.room.id, MATCHES_MAX + 1, words=words)
    horizon = await horizon_of(call)
    found = [each for each in found if not horizon.hides(each.added_at)]
    if not found:
        call.reply(Text("No quote has those words.", "Aucune citation ne contient ces mots."))
        return
    newest, others = found[0], ", ".join(str(each.number) for each in found[1:MATCHES_MAX])
    others += ", …" if found[MATCHES_MAX:] else ""
    call.reply(f"[{newest.number}] {newest.text}")
    if others:
        call.reply(Text(f"Other matches: {others}", f"Autres résultats : {others}"))


async def statistics(call: Call) -> None:
    require_whole_history(call)
    summary = await call.db.read(quotes.summarise, call.room.id, TOP)
    if summary is None:
        call.reply(_none_yet(call))
        return
    total = counted(summary.total, Text("quote", "citation"), Text("quotes", "citations"))
    first, last = (
        time.strftime("%Y-%m-%d", time.gmtime(at)) for at in (summary.first_at, summary.last_at)
    )
    parts = [Text(f"{total.en}, from {first} to {last}.", f"{total.fr}, du {first} au {last}.")]
    if names := ", ".join(f"{nick} ({given})" for nick, given in summary.submitters):
        parts.append(Text(f"Most added by {names}.", f"Principaux contributeurs : {names}."))
    call.reply(" ".join(map(call.render, parts)))


async def top(call: Call, count: int | None) -> None:
    came_at = (await horizon_of(call)).at
    found = await call.db.read(quotes.most_seen, call.room.id, count or TOP, came_at)
    lines = pack((f"{_excerpt(each)} (×{each.hits})" for each in found), " ")
    call.page(
        lines or [Text("No quote has been shown yet.", "Aucune citation n'a encore été vue.")]
    )

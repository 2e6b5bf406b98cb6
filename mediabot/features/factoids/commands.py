"""The commands that teach, change and delete factoids.

A factoid taught under a login belongs to its author, and others need level 400 to replace or delete
it. One taught without a login may be replaced by anybody, and the answer shows the old value. A
locked factoid needs level 400. Earlier values are kept, so that any change can be undone.
"""

from functools import partial
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from mediabot.plugin import (
    Call,
    Horizon,
    LazyModule,
    Phrase,
    Refusal,
    Rest,
    Signature,
    Text,
    Where,
    before_you_came,
    callers_signature,
    horizon_of,
    pack,
    plain,
    shorten,
    utc_minute,
)

from .declaration import EDITS_ANY, FACTOIDS, feature

if TYPE_CHECKING:
    from . import keywords, queries
else:
    keywords = LazyModule(".keywords", __package__)
    queries = LazyModule(".queries", __package__)

VALUE_MAX_CHARS = 400
EXCERPT_BYTES = 300


command = partial(feature.command, where=Where.HERE, chanset=FACTOIDS)
_BY_KEYWORD = [Rest("keyword")]


def unknown(word: str) -> Refusal:
    word = shorten(word, 70)
    return Refusal("I know nothing of {word}.", word=word)


class _Editor(NamedTuple):
    """What a transaction needs to know of the caller."""

    signature: Signature
    is_staff: bool
    horizon: Horizon

    def wrote(self, factoid: "queries.Factoid") -> bool:
        by, own = factoid.by, self.signature
        return by.shares_proof(own) if by.is_proven else by.nick_key == own.nick_key

    def require_right_to(self, factoid: "queries.Factoid", *, deleting: bool = False) -> None:
        if self.is_staff:
            return
        if self.horizon.hides(factoid.learnt_at):
            raise before_you_came()
        if factoid.locked:
            raise Refusal(
                "{keyword} is locked: only level 400 may change it.", keyword=factoid.keyword
            )
        if (deleting or factoid.by.is_proven) and not self.wrote(factoid):
            raise Refusal(
                "Only its author, or level 400, may do that to {keyword}.", keyword=factoid.keyword
            )

    def put(self, db: Connection, room_id: int, new: "queries.Factoid") -> "queries.Factoid | None":
        """Store a value, and return the one that it replaces."""
        if old := queries.get(db, room_id, new.keyword):
            self.require_right_to(old)
            new = new._replace(hits=old.hits, locked=old.locked)
        queries.put(db, room_id, new)
        return old

    def versions(self, db: Connection, room_id: int, keyword: str) -> "list[queries.Factoid]":
        found = queries.versions(db, room_id, keyword)
        if shown := [each for each in found if not self.horizon.hides(each.learnt_at)]:
            return shown
        word = shorten(keyword, 70)
        raise Refusal("{word} has no earlier value.", word=word)


async def _editor(call: Call) -> _Editor:
    horizon = await horizon_of(call)
    return _Editor(callers_signature(call), call.has(EDITS_ANY), horizon)


@command(
    "learn",
    Text("Remember something under a keyword of one or more words. `x is y` works too."),
    example="learn rules = Be kind, and paste elsewhere.",
    args=[Rest("keyword = value")],
    stores=True,
)
async def learn(call: Call, text: str) -> None:
    keyword, value = keywords.read_lesson(text)
    if len(value) > VALUE_MAX_CHARS:
        raise Refusal(
            "That is too long: {count} characters, and the limit is {most}.",
            count=len(value),
            most=VALUE_MAX_CHARS,
        )
    editor = await _editor(call)
    new = queries.Factoid(keyword, value, int(call.bot.now()), 0, editor.signature)
    if old := await call.db.write(editor.put, call.room.id, new):
        call.reply(
            Text("Replaced {keyword}. It was: {old_text}", keyword=keyword, old_text=old.value)
        )
    else:
        call.reply(Text("Learnt {keyword}.", keyword=keyword))


@command(
    "forget",
    Text("Delete a factoid of yours, or any with level 400."),
    example="forget rules",
    args=_BY_KEYWORD,
    stores=True,
)
async def forget(call: Call, word: str) -> None:
    room_id, now, editor = call.room.id, int(call.bot.now()), await _editor(call)

    def remove(db: Connection) -> "queries.Factoid":
        factoid = queries.get(db, room_id, word)
        if factoid is None:
            raise unknown(word)
        editor.require_right_to(factoid, deleting=True)
        queries.remove(db, room_id, word, now)
        return factoid

    factoid = await call.db.write(remove)
    if not editor.wrote(factoid):
        call.bot.dispatcher.audit(call, "forget", factoid.keyword)
    call.reply(Text("Forgot {keyword}.", keyword=factoid.keyword))


@command(
    "factoid history",
    Text("List a factoid's earlier values."),
    example="factoid history rules",
    args=_BY_KEYWORD,
)
async def history(call: Call, word: str) -> None:
    found = await call.db.read((await _editor(call)).versions, call.room.id, word)
    lines = [
        f"{number}. [{utc_minute(each.learnt_at)}] <{each.by.nick or '?'}> "
        + shorten(plain(each.value), EXCERPT_BYTES)
        for number, each in enumerate(found, 1)
    ]
    call.page(pack(lines, " | "), private=True)


@command(
    "factoid restore",
    Text("Bring back a factoid's last value, or one by its number in `factoid history`."),
    example="factoid restore rules",
    args=[Phrase("<keyword> [number]")],
    stores=True,
)
async def restore(call: Call, text: str) -> None:
    room_id, now, editor = call.room.id, int(call.bot.now()), await _editor(call)

    def put_back(db: Connection) -> "queries.Factoid":
        word, _, last = text.rpartition(" ")
        is_numbered = word and last.isdecimal() and not queries.versions(db, room_id, text)
        word, number = (word, int(last)) if is_numbered else (text, 1)
        found = editor.versions(db, room_id, word)
        if not 1 <= number <= len(found):
            raise Refusal("Its earlier values go from 1 to {count}.", count=len(found))
        chosen = found[number - 1]
        editor.require_right_to(chosen)  # The value is restored under its author's name.
        editor.put(db, room_id, chosen._replace(learnt_at=now))
        return chosen

    keyword, value, *_ = await call.db.write(put_back)
    call.reply(Text("Restored {keyword}: {value}", keyword=keyword, value=value))


@command(
    "factoid lock",
    Text("Let only level 400 change a factoid."),
    example="factoid lock rules",
    args=_BY_KEYWORD,
    needs=EDITS_ANY,
)
async def lock(call: Call, word: str) -> None:
    if not await call.db.write(queries.set_locked, call.room.id, word, True):
        raise unknown(word)
    call.reply(Text("Locked {word}.", word=word))


@command(
    "factoid unlock",
    Text("Undo `factoid lock`."),
    example="factoid unlock rules",
    args=_BY_KEYWORD,
    needs=EDITS_ANY,
)
async def unlock(call: Call, word: str) -> None:
    if not await call.db.write(queries.set_locked, call.room.id, word, False):
        raise unknown(word)
    call.reply(Text("Unlocked {word}.", word=word))


@command(
    "factoid erase",
    Text("Delete a factoid and its earlier values, for good."),
    example="factoid erase rules",
    args=_BY_KEYWORD,
    needs=EDITS_ANY,
)
async def erase(call: Call, word: str) -> None:
    if not await call.db.write(queries.erase, call.room.id, word):
        raise unknown(word)
    call.reply(Text("Erased {word}, with its history.", word=word))

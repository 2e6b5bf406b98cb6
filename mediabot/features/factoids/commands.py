"""The factoid commands.

One taught under a login is its author's: others need level 400 to replace or delete it. One
taught without may be replaced by anybody, and the answer shows what it said.
"""

import re
import unicodedata
from sqlite3 import Connection

from mediabot.core.arguments import UsageError
from mediabot.core.bot import Bot
from mediabot.core.calls import Call, IrcCall
from mediabot.core.events import Said
from mediabot.core.feature import Outcome
from mediabot.core.rights import channel_level
from mediabot.core.signing import callers_signature
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.store import factoids
from mediabot.store.factoids import Factoid
from mediabot.store.signatures import Signature
from mediabot.text import one_line, pack, plain, shorten

VALUE_MAX_CHARS = 400
LISTED_MAX = 500  # Others take a mask to reach.
TOP = 10
EDITS_ANY = channel_level(400)

_KEYWORD = re.compile(r"\w[\w.+#-]{0,63}")


def _as_keyword(text: str) -> str | None:
    keyword = unicodedata.normalize("NFC", plain(text).strip("? "))
    return keyword if _KEYWORD.fullmatch(keyword) else None


def _unknown(word: str) -> Refusal:
    word = shorten(word, 70)
    return Refusal(f"I know nothing of {word}.", f"Je ne sais rien de {word}.")


def _not_yours(factoid: Factoid) -> Refusal:
    return Refusal(
        f"Only its author, or level 400, may do that to {factoid.keyword}.",
        f"Seul son auteur, ou le niveau 400, peut toucher à {factoid.keyword}.",
    )


def _is_author(caller: Signature, factoid: Factoid) -> bool:
    by = factoid.by
    return by.shares_proof(caller) if by.is_proven else by.nick_key == caller.nick_key


async def learn(call: Call, text: str) -> None:
    before, _, value = text.partition("=")
    keyword, value = _as_keyword(before), one_line(value.strip())
    if not plain(value):
        raise UsageError
    if keyword is None:
        raise Refusal(
            "A keyword is one word of up to 64 letters, digits or _ . + # -",
            "Un mot-clé est un seul mot d'au plus 64 lettres, chiffres ou _ . + # -",
        )
    if len(value) > VALUE_MAX_CHARS:
        raise Refusal(
            f"That is too long: {len(value)} characters, and the limit is {VALUE_MAX_CHARS}.",
            f"C'est trop long : {len(value)} caractères, pour une limite de {VALUE_MAX_CHARS}.",
        )
    room_id, may_edit_any = call.room.id, call.has(EDITS_ANY)
    new = Factoid(keyword, value, int(call.bot.now()), 0, callers_signature(call))

    def store(db: Connection) -> Factoid | None:
        old = factoids.get(db, room_id, new.keyword)
        if old and old.by.is_proven and not (may_edit_any or _is_author(new.by, old)):
            raise _not_yours(old)
        factoids.put(db, room_id, new._replace(hits=old.hits if old else 0))
        return old

    if old := await call.db.write(store):
        call.reply(
            Text(
                f"Replaced {keyword}. It was: {old.value}",
                f"{keyword} remplacé. C'était : {old.value}",
            )
        )
    else:
        call.reply(Text(f"Learnt {keyword}.", f"J'ai appris {keyword}."))


async def _recall(call: Call, keyword: str) -> bool:
    factoid = await call.db.read(factoids.get, call.room.id, keyword)
    if factoid:
        call.reply(f"{factoid.keyword}: {factoid.value}")
        call.db.write(factoids.count_hit, call.room.id, keyword)  # Not worth an error if lost.
    return factoid is not None


async def what_is(call: Call, word: str) -> None:
    if not await _recall(call, word.strip("?")):
        raise _unknown(word)


def hear_question(bot: Bot, said: Said) -> Outcome:
    if said.is_command or said.from_bot or said.claimed or said.is_action:
        return None
    keyword = _as_keyword(said.text) if said.text[1:2].strip(" ?") else None
    if keyword is None:
        return None
    said.claimed = True
    call = IrcCall(said.room.network, said.user, said.room)
    return _answer_if_known(call, keyword) if bot.dispatcher.admit(call) else None


async def _answer_if_known(call: Call, keyword: str) -> None:
    await _recall(call, keyword)


async def forget(call: Call, word: str) -> None:
    room_id, caller, may_edit_any = call.room.id, callers_signature(call), call.has(EDITS_ANY)

    def remove(db: Connection) -> Factoid:
        factoid = factoids.get(db, room_id, word)
        if factoid is None:
            raise _unknown(word)
        if not (may_edit_any or _is_author(caller, factoid)):
            raise _not_yours(factoid)
        factoids.remove(db, room_id, word)
        return factoid

    factoid = await call.db.write(remove)
    if not _is_author(caller, factoid):
        call.bot.dispatcher.audit(call, "forget", factoid.keyword)
    call.reply(Text(f"Forgot {factoid.keyword}.", f"J'ai oublié {factoid.keyword}."))


async def list_keywords(call: Call, mask: str | None) -> None:
    if mask and mask.lower() == "top":
        found = await call.db.read(factoids.most_asked, call.room.id, TOP)
        items = [f"{each.keyword} ({each.hits})" for each in found]
    else:
        mask = mask if mask and {"*", "?"} & set(mask) else f"*{mask or ''}*"
        items = await call.db.read(factoids.keywords, call.room.id, mask, LISTED_MAX + 1)
        items[LISTED_MAX:] = ["…"] if items[LISTED_MAX:] else []
    lines = pack(items)
    call.page(lines or [Text("No factoid found.", "Aucune définition.")], private=len(lines) > 1)

"""What the `hailo_*` commands do. None of them shows a word of any brain."""

import re

from mediabot.config.sections.talkers import IGNORE_NICKS, MAX_LINES
from mediabot.core.calls import Call
from mediabot.core.rooms import Room
from mediabot.features.talkers import HAILO, HAILO_CHATTER
from mediabot.features.talkers.hailo import DEFAULT_PERCENT, Hailo
from mediabot.features.talkers.learning import Learning
from mediabot.i18n import Text, counted
from mediabot.runtime.errors import Refusal
from mediabot.store import hailo as store
from mediabot.text import pack, shorten

IGNORED_MAX = 500  # On one network. More are refused.

_LINES = Text("line", "ligne"), Text("lines", "lignes")
_WORDS = Text("word", "mot"), Text("different words", "mots différents")


class HailoAdmin:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._hailo = call.bot.service(Hailo)
        self._learning = call.bot.service(Learning)

    async def status(self) -> None:
        call, room = self._call, self._call.room
        await self._learning.flush()
        line_count, word_count = await call.db.scan(store.size, room.id)
        lines, words = counted(line_count, *_LINES), counted(word_count, *_WORDS)
        most, chatter = call.bot.config[MAX_LINES], await self._describe_chatter(room)
        flag = "-+"[room.has(HAILO)] + HAILO.name
        call.reply(
            Text(
                f"{room.name} ({flag}): {lines.en} of at most {most}, {words.en}. {chatter.en}",
                f"{room.name} ({flag}) : {lines.fr} sur {most} au plus, {words.fr}. {chatter.fr}",
            )
        )

    async def chatter(self, percent: int | None) -> None:
        room = self._call.room
        if percent is not None:
            await self._hailo.change(lambda db: store.set_chatter(db, room.id, percent))
        self._call.reply(await self._describe_chatter(room))

    async def list_ignored(self) -> None:
        call = self._call
        nicks = {*await self._ignored(), *map(call.network.fold, call.bot.config[IGNORE_NICKS])}
        lines = [
            Text(f"Hailo ignores: {line}", f"Hailo ignore : {line}") for line in pack(sorted(nicks))
        ]
        call.page(
            lines or [Text("Hailo ignores nobody.", "Hailo n'ignore personne.")], private=True
        )

    async def ignore(self, nick: str) -> None:
        network, key = self._call.network.name, self._key(nick)
        if len({key, *await self._ignored()}) > IGNORED_MAX:
            raise Refusal(
                f"Hailo already ignores {IGNORED_MAX} nicks, which is the limit.",
                f"Hailo ignore déjà {IGNORED_MAX} pseudos, ce qui est la limite.",
            )
        self._call.require(self._call.needs)
        await self._hailo.change(lambda db: store.ignore(db, network, key))
        self._call.notice(Text(f"Hailo now ignores {nick}.", f"Hailo ignore désormais {nick}."))

    async def unignore(self, nick: str) -> None:
        call, key = self._call, self._key(nick)
        if key in map(call.network.fold, call.bot.config[IGNORE_NICKS]):
            raise Refusal(
                f"Take {nick} out of HAILO_IGNORE_NICKS and rehash first.",
                f"Retirez d'abord {nick} de HAILO_IGNORE_NICKS puis faites rehash.",
            )
        if key not in await self._ignored():
            raise Refusal(f"Hailo was not ignoring {nick}.", f"Hailo n'ignorait pas {nick}.")
        call.require(call.needs)
        await self._hailo.change(lambda db: store.unignore(db, call.network.name, key))
        call.notice(Text(f"Hailo hears {nick} again.", f"Hailo entend de nouveau {nick}."))

    async def reset(self, room: Room) -> None:
        await self._learning.flush()  # So that the count is whole.
        self._call.require(self._call.needs)
        lines = counted(await self._learning.reset(room), *_LINES)
        self._call.notice(
            Text(
                f"Hailo has forgotten all of {room.name}: {lines.en}.",
                f"Hailo a tout oublié de {room.name} : {lines.fr}.",
            )
        )

    async def _describe_chatter(self, room: Room) -> Text:
        percent = (await self._hailo.preferences()).percents.get(room.id, DEFAULT_PERCENT)
        lacking = " ".join(f"+{flag.name}" for flag in (HAILO, HAILO_CHATTER) if not room.has(flag))
        if lacking:
            return Text(
                f"Chatter: {percent}% of lines, but off without {lacking}.",
                f"Bavardage : {percent} % des lignes, mais inactif sans {lacking}.",
            )
        return Text(f"Chatter: {percent}% of lines.", f"Bavardage : {percent} % des lignes.")

    async def _ignored(self) -> set[str]:
        ignored = (await self._hailo.preferences()).ignored
        return {key for network, key in ignored if network == self._call.network.name}

    def _key(self, nick: str) -> str:
        if not re.fullmatch(r"[^#&!@*?,:\x00-\x1f]{1,64}", nick):
            nick = shorten(nick, 40)
            raise Refusal(f"{nick} is not a nick.", f"{nick} n'est pas un pseudo.")
        return self._call.network.fold(nick)

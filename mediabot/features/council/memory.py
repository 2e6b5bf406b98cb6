"""Who is speaking, and what their channel remembers. One channel's memory never reaches another."""

import hmac
import os
from collections.abc import Sequence

from mediabot.plugin import Bot, Call, Network, Room, Unavailable, User, horizon_of, signature_of
from mediabot.services.ai import spending
from mediabot.services.core_storage import replace_file

from . import exchanges, settings
from .exchanges import Exchange, Speaker

HISTORY_MAX_CHARS = 5000  # In one prompt. Older exchanges are left out.
SUBJECT_TURNS = 4  # How far back a follow-up looks for its asker's own subject.
KEY_NAME = "council.key"


def _digest_key(bot: Bot) -> bytes:
    """Read the key, or make it at the first question.

    Addresses are easy to guess, so the key is kept out of the database and its backups.
    """
    path = os.path.join(os.path.dirname(bot.db.path), KEY_NAME)
    if not os.path.exists(path):
        replace_file(path, os.urandom(32).hex())
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise Unavailable("data_folder", f"cannot read {path}: {error.strerror}") from error


def _digest(bot: Bot, *parts: object) -> str:
    return hmac.digest(bot.service(_digest_key), repr(parts).encode(), "sha256").hex()[:20]


def speaker_of(network: Network, user: User) -> Speaker:
    nick, nick_key, services, account_id = signature_of(network, user)
    address = _digest(network.bot, network.name, user.ident.lower(), user.host.lower())
    return Speaker(nick, nick_key, address, services, account_id)


async def recall(call: Call) -> list[Exchange]:
    """Return the channel's latest exchanges, of those that the caller may know."""
    bot, room = call.bot, call.room
    since, most = bot.now() - bot.config[settings.MEMORY_TTL], bot.config[settings.MEMORY_TURNS]
    since = max(since, (await horizon_of(call)).at + 1)
    # In the writer's queue, so that it finds the answer that has only just left.
    return await bot.db.write(exchanges.recent, room.id, since, most)


async def admit(bot: Bot, room: Room, speaker: Speaker) -> str:
    """Count a question, or return the limit that stops it."""
    limits = exchanges.Limits(
        bot.config[settings.USER_DAILY_LIMIT],
        bot.config[settings.CHANNEL_DAILY_LIMIT],
        spending.budget_in(bot.config),
        bot.config[settings.RATE_MAX],
        bot.config[settings.GLOBAL_RATE_MAX],
    )
    account = speaker.account_id or (
        speaker.services_key and (room.network.name, speaker.services_key)
    )
    proof = _digest(bot, account) if account else speaker.address
    return await bot.db.write(exchanges.admit, bot.now(), room.id, speaker.address, proof, limits)


def history(remembered: Sequence[Exchange], asker: Speaker) -> list[dict[str, str]]:
    """Format the latest exchanges for a model, marking anybody else who had the asker's nick."""
    turns: list[dict[str, str]] = []
    room_left = HISTORY_MAX_CHARS
    for speaker, question, answer, *_ in reversed(remembered):
        if (room_left := room_left - len(question) - len(answer)) < 0:
            break
        name = asker.nick if asker.is_same(speaker) else speaker.nick
        if speaker.nick_key == asker.nick_key and not asker.is_same(speaker):
            name += " (somebody else)"
        turns.insert(0, {"speaker": name, "question": question, "answer": answer})
    return turns


def last_subject(remembered: Sequence[Exchange], asker: Speaker) -> str:
    """Return the subject of the asker's last research, or else of the channel's last."""
    latest = [each for each in reversed(remembered[-SUBJECT_TURNS:]) if each.subject]
    own = (each for each in latest if asker.is_same(each.speaker))
    return next(own, latest[0]).subject if latest else ""

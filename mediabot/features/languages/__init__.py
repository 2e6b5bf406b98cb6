"""Choosing the language of one's own answers, or of a channel."""

from mediabot.plugin import (
    CHANNEL_MANAGER,
    LOGIN,
    Bot,
    Call,
    ChannelRows,
    Erased,
    Feature,
    Language,
    Noun,
    Person,
    Refusal,
    Series,
    Table,
    Text,
    Where,
    Word,
    english_name,
    fold_accents,
    languages,
    own_name,
    shorten,
)
from mediabot.services.core_storage import language_queries

DEFAULT = "default"

feature = Feature("languages", Text("the language that I answer in"))


async def _forget(bot: Bot, person: Person) -> None:
    await bot.directory.change(language_queries.set_for_account, person.account_id, "")


feature.stores(
    Table(
        "account_language",
        "The language that an account has chosen.",
        "Until changed, or `deluser`.",
        person=Erased(lambda person: ("account_id = ?", [person.account_id]), by=_forget),
        channel=None,
        noun=Noun("language choice", "language choices"),
    ),
    Table(
        "channel_language",
        "The language that a channel has chosen.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    ),
)


def _named(language: Language) -> str:
    return f"{language} ({own_name(language)})"


def _on_offer() -> str:
    return ", ".join([*map(_named, languages()), DEFAULT])


def _a_language(call: Call, word: str) -> Language:
    """Take a code, or a language's name in itself or in English. `default` gives no code."""
    wanted = fold_accents(word)
    if wanted == DEFAULT:
        return ""
    for code in languages():
        if wanted in map(fold_accents, (code, own_name(code), english_name(code))):
            return code
    raise Refusal(
        "I do not speak {word}. Choose from: {choices}.",
        word=shorten(word, 40),
        choices=_on_offer(),
    )


@feature.command(
    "language",
    Text("Show or set the language of your private answers. `default` removes your choice."),
    example="language es",
    args=[Word("code", _a_language, optional=True)],
    needs=LOGIN,
)
async def own_language(call: Call, language: Language | None) -> None:
    account = call.actor
    if language is not None:
        await call.change(language_queries.set_for_account, account.id, language)
    if chosen := call.bot.directory.snapshot.language_of(account):
        answer = Text("Your private answers are in {language}.", language=_named(chosen))
    else:
        answer = Text("Your private answers follow the channel's language, or else mine.")
    _tell(call, answer, with_choices=language is None)


@feature.command(
    "chanlang",
    Text("Show or set a channel's language. `default` goes back to the bot's."),
    example="chanlang #lab es",
    args=[Word("code", _a_language, optional=True)],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
)
async def channel_language(call: Call, language: Language | None) -> None:
    room = call.room
    if language is not None:
        await call.change(language_queries.set_for_channel, room.id, language)
    answer = Text(
        "The language of {channel} is {language}.",
        channel=room.name,
        language=_named(room.language),
    )
    _tell(call, answer, with_choices=language is None)


def _tell(call: Call, answer: Text, *, with_choices: bool) -> None:
    if with_choices:
        answer = Series([answer, Text("Choose from: {choices}.", choices=_on_offer())])
    call.notice(answer)

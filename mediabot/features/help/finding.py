"""Finds commands and flags by the words that people would use for them."""

import re
from collections.abc import Collection, Iterable

from mediabot.plugin import Call, Chanset, Command, Language, Text, fold_accents, render

WORDS_MAX = 8  # Of a search. The rest is left out.
STEM_CHARS = 5  # Longer words match by their start, so that `reminders` finds `remind`.

# Synonyms for searching. Each group includes a word from some command's help.
_GROUPS = (
    Text("flood spam spammer attack raid wave abuse protect lockdown", context="synonyms"),
    Text("quiet mute silence gag shush", context="synonyms"),
    Text("ban block blacklist banish", context="synonyms"),
    Text("kick eject boot", context="synonyms"),
    Text("filter badword swear censor profanity", context="synonyms"),
    Text("remind reminder alarm timer later schedule", context="synonyms"),
    Text("tell message memo note mail offline absent", context="synonyms"),
    Text("seen online active absent away", context="synonyms"),
    Text("calc math maths sum arithmetic calculator", context="synonyms"),
    Text("roll dice random", context="synonyms"),
    Text("poll vote survey ballot", context="synonyms"),
    Text("date time clock hour zone timezone", context="synonyms"),
    Text("rss feed news blog atom subscribe", context="synonyms"),
    Text("factoid learn definition define faq remember teach", context="synonyms"),
    Text("qlog log history backlog grep archive", context="synonyms"),
    Text("login account password register signup identify", context="synonyms"),
    Text("forgetme privacy erase gdpr personal", context="synonyms"),
    Text("access level permission rights staff admin moderator", context="synonyms"),
    Text("greet greeting welcome entry", context="synonyms"),
    Text("yt youtube video", context="synonyms"),
    Text("urltitle link url title preview", context="synonyms"),
    Text("metaai ai question chatgpt llm ask", context="synonyms"),
    Text("karma thanks points score reputation", context="synonyms"),
    Text("top stats statistics ranking leaderboard activity", context="synonyms"),
    Text("language translate french spanish english", context="synonyms"),
)
_FILLERS = Text(
    "a an the to how do i can my me for of on in is someone something", context="fillers"
)


def find(call: Call, text: str, among: Collection[Language]) -> tuple[list[Command], list[Chanset]]:
    """Return what matches the most of the words, the closest first."""
    fillers = set(_words([_FILLERS], among))
    typed = [word for word in _words([text], among) if word not in fillers][:WORDS_MAX]
    groups = [_stems([group], among) for group in _GROUPS]
    searches = [
        (stem, {each for group in groups if stem in group for each in group})
        for stem in _stems(typed, among)
    ]

    def score(names: Iterable[str], about: Text | str) -> tuple[int, int]:
        named, described = _stems(names, among), _stems([about], among)
        points = [
            8 * (stem in named) + 4 * bool(akin & named) + 2 * (stem in described)
            or int(bool(akin & described))
            for stem, akin in searches
        ]
        return sum(map(bool, points)), sum(points)

    commands = [
        (score([each.name, *each.aliases], each.help), each)
        for each in call.bot.commands.available(call.subject)
    ]
    flags = [(score([each.name], each.description), each) for each in call.bot.chansets.values()]
    most = max((words for (words, _), _ in (*commands, *flags)), default=0) or 1
    commands.sort(key=lambda scored: scored[0], reverse=True)
    return (
        [command for (words, _), command in commands if words == most],
        [flag for (words, _), flag in flags if words == most],
    )


def _words(texts: Iterable[Text | str], among: Collection[Language]) -> list[str]:
    wordings = dict.fromkeys(render(text, language) for text in texts for language in among)
    return re.findall(r"[^\W_]+", fold_accents(" ".join(wordings)))


def _stems(texts: Iterable[Text | str], among: Collection[Language]) -> set[str]:
    words = _words(texts, among)
    return {(word.removesuffix("s") if len(word) > 3 else word)[:STEM_CHARS] for word in words}

"""Words as English and French speakers type them: without case or accents, and cut to a stem."""

import re

from mediabot.plugin import ENGLISH, FRENCH, Language, fold_accents

STEM_LETTERS = 6
STEMS_MAX = 32  # Of one query. The rest is left out.


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ENGLISH = word_set("""
    about after all also am an and any are at be been before being but by can could did do does
    during for from get give had has have he her hello his how i if in into is it its many much my
    not of one other please she should so some such tell than thanks that the their them then there
    these they this those to us was we were what whats when where which while who whom whose why
    will with would you your
""")
_FRENCH = word_set("""
    apres au aurait autre aux avait avant avec avoir bonjour c ca ce ceci cela celle celui ces cet
    cette chez combien comme comment d dans de depuis des dis dit doit donne dont du elle elles en
    entre est et etaient etait ete etre eu eut faire fait faut furent fut il ils j je l la laquelle
    le lequel les lesquels leur leurs lors lui ma mais merci mes moi mon n ne nous ont ou par pas
    pendant peut peux plus pour pourquoi qu quand que quel quelle quelles quels qui quoi sa salut se
    selon ses si soit son sont sous stp suis sur svp ta te tes toi ton tu un une vers vos votre vous
    y
""")
_COMMON = _ENGLISH | _FRENCH | word_set("a as me on or s t")
_ENDING = re.compile(r"(?<=\w{4})(?:e{0,2}s?|ed|er|ing|ent|x|y)$|(?<=\w{3})s$")
_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]{3,}")  # Japanese, Chinese, Thai.


def words(text: str) -> list[str]:
    return _WORD.findall(fold_accents(text))


def key_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _COMMON]


def stem(word: str) -> str:
    """Return a start that the word shares with its other forms."""
    return _ENDING.sub("", word)[:STEM_LETTERS] if word.isalpha() else word


def stems(text: str) -> list[str]:
    """Return what to look for, in order. Scripts without spaces give pairs of characters."""
    found = [stem(word) for word in key_words(_UNSPACED.sub(" ", text))]
    found += [run[at : at + 2] for run in _UNSPACED.findall(text) for at in range(len(run) - 1)]
    return list(dict.fromkeys(found))[:STEMS_MAX]


def holds(folded: str, start: str) -> bool:
    """Tell whether folded text has a word with this stem. A short stem must be all of it."""
    at = folded.find(start)
    while at >= 0 and start.isascii():
        after = folded[at + len(start) : at + len(start) + 1]
        ends = not after.isdigit() if start.isdigit() else len(start) > 2 or not after.isalpha()
        if ends and not folded[at - 1 : at].isalnum():
            break
        at = folded.find(start, at + 1)
    return at >= 0


def language_of(text: str, default: Language) -> Language:
    """Tell English from French. Any other language is known only by being the default."""
    found = words(text)
    french = sum(word in _FRENCH for word in found) + any(mark in text for mark in "éèêàçù") / 2
    english = sum(word in _ENGLISH for word in found)
    if default not in {ENGLISH, FRENCH}:  # Its words, such as "la" or "de", may pass for French.
        return ENGLISH if english - french >= 2 else default
    return default if abs(french - english) < 1 else FRENCH if french > english else ENGLISH

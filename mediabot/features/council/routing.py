"""What kind of request a line is, judged by its form and never by its topic.

Only a `plain` request may reach a search engine before the contributors have read it. A
`personal` one never does, and a `task` only when it asks for something that must be looked up.
Nor does a `possessive` one ("where is my log?"), but the channel's documents may answer that.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from mediabot.plugin import Text, fold_accents

from .words import key_words, word_set, words

Kind = Literal["personal", "possessive", "task", "plain", "unsure"]

FOLLOW_UP_MAX_WORDS = 4  # A question with more key words than this has a subject of its own.

_PLEASANTRIES = (
    (
        word_set("thanks thank thx ty cheers merci"),
        Text("You're welcome."),
    ),
    (word_set("bye goodbye night revoir nuit ciao"), Text("See you!")),
    (
        word_set("hi hello hey yo morning afternoon evening bonjour bonsoir salut coucou slt"),
        Text("Hello! What would you like to know?"),
    ),
    (
        word_set(
            "ok okay k cool nice great perfect awesome got see noted understood interesting lol "
            "haha wow accord parfait super genial top compris vois interessant mdr"
        ),
        Text("Ask away if there is more."),
    ),
)
_PADDING = word_set("""
    a ah all again au beaucoup bien bonne bot c d est everyone for good help i it je lot many much
    oh s so that the there toi tous tres very vous you your
""").union(*(anchors for anchors, _ in _PLEASANTRIES))

_RECALL = re.compile(
    r"\b(what|when|who)( \w+){0,2} (did|have|had|was|were) (i|we|you)( just| last)?"
    r" (say|said|saying|ask\w*|tell|told|mention\w*|talk\w*|discuss\w*)\b"
    r"|\b(you (remember|recall)|who am i|about me|remind me (what|of) (i|we|my)|my name|call me)\b"
    r"|^(please )?remember\b|\b(i|we) (just )?(said|asked|told you|mentioned)( \w+)?$"
    r"|\b(te (souviens|rappelles)|(souviens|rappelles) (tu|toi)|qui suis je|je m appelle)\b"
    r"|\b(j ai|je t ai|ai je|on a|tu as|tu m as|je viens de( te)?) (dit|dire|demande|parle)\b"
    r"|\b(sais (tu )?(de|sur) moi|de quoi (on parlait|parlait on))\b|^retiens\b"
)
_POSSESSIVE = re.compile(
    r"^(what|whats|who|where|when|which)( \w+){0,2} my (?!best|near|option|right)\w+( \w+){0,2}$"
    r"|^(quel|quelle|c est quoi|comment s appelle)( est)? (mon|ma) (?!meilleur)\w+( \w+){0,2}$"
)
_POLITENESS = re.compile(
    r"^((hi|hey|hello|ok|please|pls|salut|bonjour|stp|svp|(can|could|would|will|do) you( know)?"
    r"|(peux|pourrais|sais|tu) (tu|peux|sais)|tell me(?= wh| how| about)|dis moi|me dire|me?) )+"
    r"| (please|pls|stp|svp|thanks|merci)$"
)
_TASK = re.compile(
    r"(write|compose|invent|imagine|make up|draft|roast)"  # Not "write amplification".
    r" (an?|me|us|the|some\w*|this|that|my|you|two|three|\d+|moi|nous|une?|des|que)\b"
    r"|(translate|rewrite|rephrase|proofread|pretend|ecri[rst]\w*|compose[rz]|invente[rz]?"
    r"|redige\w*|tradui\w*|reformule\w*|corrige\w*)\b"
    r"|(tell|write|give|make|sing|know|another|an?|raconte\w*|fai[rs]e?|donne\w*|chante\w*|une?)"
    r"( \w+){0,3} (joke|poem|haiku|limerick|riddle|pun|blague|poeme|devinette)s?\b"
    r"|(tell|sing|raconte\w*|chante\w*)( me| us| moi)? (a|une)( \w+)? (story|song|histoire|chanson)"
)
_ARITHMETIC = word_set("""
    x plus minus times divided multiplied percent squared cubed square root power sum equals equal
    calculate compute half twice double moins fois divise multiplie carre racine puissance somme
    egal egale calcule font pourcent cent sqrt
""")
_NUMBER_WORDS = word_set("""
    one two three four five six seven eight nine ten
    twelve twenty hundred deux trois quatre cinq sept huit neuf dix douze vingt
""")
_OPERATION = re.compile(
    r"[-+*/×÷^%]|\d ?x ?\d|\b(plus|minus|moins|times|fois|divi|multi|squ|sqrt|carre|racine|half"
    r"|percent|pour ?cent|power|puissance|sum|somme|double|twice)"
)
_NEEDS_LOOKING_UP = re.compile(
    r"\b(verif\w*|fact check|check (it|that|this|online)|sources?|look up|search|cherche\w*|https?"
    r"|latest|recent\w*|news|current|derniere?s?|actualites?|actuel\w*)\b"
)
_QUESTION = re.compile(
    r"(what|whats|why|how|who|whom|whose|when|where|which|is|are|was|were|does|did|explain|define"
    r"|describe|compare|about|pourquoi|comment|combien|quand|ou|qui|que|qu|quel|quelles?|quels"
    r"|est ce|c est quoi|explique\w*|definis|decris)\b"
)
_IMPERSONAL = re.compile(
    r"\bhow (do|can|should) (i|you)\b|\bcomment (puis )?je\b|\b(y a t il|il y a|(is|are) there)\b"
    r"|\b(this|cette) (week\w*|month|year|morning|evening|\w+day|semaine|annee)\b|\bfaut il\b"
    r"|\bthese days\b|\bces (jours|temps|derni\w+)\b"
)
_PEOPLE = word_set("""
    i im me my mine we our you your yours yourself u ur here channel up anyone je j moi mon ma mes
    nous notre nos tu te toi ton ta tes vous votre vos ici salon neuf
""")
_PRONOUNS = word_set("""
    it its they them their he him his she her that this those these there il elle ils elles ca cela
    celui celle ceux cet cette ces sa ses leur leurs lui
""")
_OPENER = re.compile(r"(and|but|so|also|then|what about|how about|et|mais|alors|sinon|puis)\b")
_THOSE_THINGS = re.compile(r"\b(those|these|ces) (?!who\b)\w")
_TITLE = re.compile(r"(?<=[a-z,] )(?!I\b)[A-Z][a-z]+(?: [A-Z]\w*)+|[\"“«][^\"”»]{1,80}[\"”»]")
_NUMBER = re.compile(r"\d+(?:x\d+)*")
# Properties, such as a price. A question that names nothing else is about the last subject.
_ATTRIBUTES = word_set("""
    address admission age author cost costs date entry fee fees height hours latest licence license
    location long old open opening population price prices size ticket tickets time version weight
    adresse auteur billet billets coute entree horaires ouverture prix taille tarif tarifs
""")
_NAME = re.compile(r"(?<=[\w,] )[A-ZÉ]\w")


class Route(NamedTuple):
    kind: Kind
    follows_up: bool = False  # It has no subject of its own.


def pleasantry(text: str) -> Text | None:
    """Return the reply to a bare greeting, thanks or acknowledgement."""
    found = set(words(text)) or {"ok"}  # A smiley, or a lone mark.
    if not found <= _PADDING:
        return None
    return next((reply for anchors, reply in _PLEASANTRIES if found & anchors), None)


def route(question: str, has_history: bool, is_nick: Callable[[str], bool]) -> Route:
    line = _POLITENESS.sub("", " ".join(words(question)))
    keys = key_words(line)
    # A pronoun in a title does not make a question personal: "who wrote My Fair Lady?".
    untitled = " ".join(words(_TITLE.sub("title", question)))
    bare = _POLITENESS.sub("", untitled)
    if _RECALL.search(untitled) or _RECALL.search(bare):
        return Route("personal")
    if _POSSESSIVE.match(untitled) or _POSSESSIVE.match(bare):
        return Route("possessive")
    if _TASK.match(line) or _is_sum(question, keys):
        return Route("unsure" if _NEEDS_LOOKING_UP.search(line) else "task")
    impersonal = _IMPERSONAL.sub("", bare).split()
    points_back = _points_back(impersonal)
    leans = bool(_OPENER.match(line) or _THOSE_THINGS.search(" ".join(impersonal))) or not keys
    has_subject = len(keys) > FOLLOW_UP_MAX_WORDS or (len(keys) > 1 and _NAME.search(question))
    if (leans or (points_back and len(keys) <= 2)) and not has_subject:
        return Route("unsure", follows_up=has_history)
    names = (word.strip(".,;:?!\"'").removesuffix("'s") for word in question.split())
    about_people = not _PEOPLE.isdisjoint(impersonal) or any(
        is_nick(name) for name in names if key_words(name)
    )
    asks = _QUESTION.match(line) or (question.rstrip().endswith("?") and len(keys) > 1)
    may_lean = has_history and (leans or points_back or len(keys) < 2 or set(keys) <= _ATTRIBUTES)
    return Route("plain" if asks and not about_people and not may_lean else "unsure")


def _is_sum(question: str, keys: list[str]) -> bool:
    """A sum has a number, and no other word: "Times Square" and "x86-64" are not sums."""
    numbers = [word for word in keys if _NUMBER.fullmatch(word) or word in _NUMBER_WORDS]
    only_sum = all(word in numbers or word in _ARITHMETIC for word in keys)
    return bool(numbers) and only_sum and bool(_OPERATION.search(fold_accents(question)))


def _points_back(line: list[str]) -> bool:
    """Tell whether a pronoun comes before anything that it could stand for."""
    first = next((place for place, word in enumerate(line) if word in _PRONOUNS), None)
    if first is None:
        return False
    # Leave out the pronoun's own verb, as in "coûte-t-il".
    before = [word for word in line[:first] if word != "t"][:-1]
    return not key_words(" ".join(before))

"""Words what an erasure would do, or did, with the nouns that the tables declare."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mediabot.plugin import Call, Noun, Text, counted

from .eraser import Counts


def listed(items: Iterable[Text | str]) -> Text:
    """Join the items with commas, each once."""
    texts = [Text(each, each) if isinstance(each, str) else each for each in dict.fromkeys(items)]
    if not texts:
        return Text("nothing", "rien")
    return Text(", ".join(each.en for each in texts), ", ".join(each.fr for each in texts))


def amounts(counts: Counts) -> Text:
    """Word the counts above zero. Tables that share a noun are added up."""
    totals: Counter[Noun] = Counter()
    for table, number in counts:
        if table.noun and number:
            totals[table.noun] += number
    return listed(counted(number, *noun) for noun, number in totals.items())


def how_to_confirm(call: Call, *words: str | None) -> Text:
    line = call.prefix + " ".join(filter(None, [*words, "confirm"]))
    return Text(f'To do it, say "{line}".', f"Pour le faire, dites « {line} ».")


def shortfalls(failed: Sequence[Text | str], inactive: Sequence[str]) -> list[Text]:
    what, plugins, sentences = listed(failed), listed(inactive), []
    if failed:
        sentences.append(
            Text(
                f"Not erased, because of a fault: {what.en}. Tell an administrator.",
                f"Non effacé, à cause d'une panne : {what.fr}. Prévenez un administrateur.",
            )
        )
    if inactive:
        sentences.append(
            Text(
                f"I cannot erase what these plugins keep while they are off: {plugins.en}.",
                f"Je ne peux pas effacer ce que gardent ces greffons arrêtés : {plugins.fr}.",
            )
        )
    return sentences


def tell(call: Call, sentences: Iterable[Text]) -> None:
    call.notice(" ".join(map(call.render, sentences)))

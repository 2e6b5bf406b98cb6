"""Words what an erasure would do, or did, with the nouns that the tables declare."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mediabot.plugin import Call, Noun, Series, Text

from .eraser import Counts


def listed(items: Iterable[Text | str]) -> Text:
    """Join the items with commas, each once."""
    distinct = dict.fromkeys(items)
    return Series(distinct, ", ") if distinct else Text("nothing")


def amounts(counts: Counts) -> Text:
    """Word the counts above zero. Tables that share a noun are added up."""
    totals: Counter[Noun] = Counter()
    for table, number in counts:
        if table.noun and number:
            totals[table.noun] += number
    return listed(noun.counted(number) for noun, number in totals.items())


def how_to_confirm(call: Call, *words: str | None) -> Text:
    line = call.prefix + " ".join(filter(None, [*words, "confirm"]))
    return Text('To do it, say "{command}".', command=line)


def shortfalls(failed: Sequence[Text | str], inactive: Sequence[str]) -> list[Text]:
    what, plugins, sentences = listed(failed), listed(inactive), []
    if failed:
        sentences.append(
            Text("Not erased, because of a fault: {data}. Tell an administrator.", data=what)
        )
    if inactive:
        sentences.append(
            Text(
                "I cannot erase what these plugins keep while they are off: {plugins}.",
                plugins=plugins,
            )
        )
    return sentences


def tell(call: Call, sentences: Iterable[Text]) -> None:
    call.notice(" ".join(map(call.render_private, sentences)))

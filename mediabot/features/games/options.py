"""Reads a list of options, for `choose` and `poll`."""

from collections.abc import Iterable

from mediabot.plugin import Refusal, fold_accents, lazy_pattern, plain

# A weight follows a word at once, so `10:15` and `ratio 16:9` are left alone.
_WEIGHTED = lazy_pattern(r"(.*[^\d\s]):([0-9]+)")


def read_options(texts: Iterable[str], most: int, heaviest: int = 0) -> dict[str, int]:
    """Return each distinct option with its weight. Weights are read only if `heaviest` is set."""
    options: dict[str, tuple[str, int]] = {}
    for text in filter(None, map(plain, texts)):
        found = _WEIGHTED.fullmatch(text) if heaviest else None
        label, weight = (found[1], int(found[2])) if found else (text, 1)
        if found and not 1 <= weight <= heaviest:
            raise Refusal("A weight goes from 1 to {most}.", most=heaviest)
        options.setdefault(fold_accents(label), (label, weight))
    if not 2 <= len(options) <= most:
        raise Refusal("Give 2 to {most} different options, with | between them.", most=most)
    return dict(options.values())

"""Chooses a plural form for a whole number, by rules in the notation of Unicode's CLDR.

For example, Polish takes its form "few" when `n % 10 = 2..4 and n % 100 != 12..14`.
"""

import re
from collections.abc import Callable, Mapping

OTHER = "other"  # The form of a number that meets no rule.

_RELATION = r"[ni](?:%([1-9][0-9]*))?(!?=)([0-9]+(?:\.\.[0-9]+)?(?:,[0-9]+(?:\.\.[0-9]+)?)*)"


def chooser(rules: Mapping[str, str]) -> Callable[[int], str]:
    """Return a function from a number to the name of its form. Raise `ValueError` on a bad rule."""
    cases = [
        (form, [_relation(each) for each in alternative.split(" and ")])
        for form, rule in rules.items()
        for alternative in rule.split(" or ")
    ]

    def form_of(number: int) -> str:
        met = (form for form, tests in cases if all(test(abs(number)) for test in tests))
        return next(met, OTHER)

    return form_of


def _relation(text: str) -> Callable[[int], bool]:
    if not (found := re.fullmatch(_RELATION, text.replace(" ", ""))):
        raise ValueError(f"expected a plural rule such as 'n % 10 = 2..4', not {text!r}")
    modulus, is_wanted = int(found[1] or 0), found[2] == "="
    bounds = (each.split("..") for each in found[3].split(","))
    ranges = [range(int(each[0]), int(each[-1]) + 1) for each in bounds]

    def test(number: int) -> bool:
        value = number % modulus if modulus else number
        return any(value in each for each in ranges) == is_wanted

    return test

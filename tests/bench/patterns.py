"""Looks for regular expressions whose cost grows faster than their text.

It tries every pattern that the bot compiles as it loads, or writes out in a call to `re`, in each
way that the source uses it. A pattern's callers may still cut the text first: read them.
"""

import ast
import contextlib
import importlib
import itertools
import re
import signal
import time

from tests.fuzz.inputs import UNITS
from tests.support.outside import ROOT

SHORT, LONG = 500, 2000  # Characters. Linear growth takes four times as long.
GROWTH_MAX = 9
NOTICEABLE_SECONDS = 0.002
PATIENCE_SECONDS = 2
WAYS = ("match", "fullmatch", "search", "findall", "finditer", "sub", "split")


def uses():
    """Yield each pattern's place, itself, and whether it is tried at every position."""
    for path in sorted((ROOT / "mediabot").rglob("[!_]*.py")) + sorted(
        (ROOT / "mediabot").rglob("__init__.py")
    ):
        place = path.relative_to(ROOT)
        module = importlib.import_module(".".join(place.with_suffix("").parts))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Attribute) and node.attr in WAYS:
                pattern = getattr(module, ast.unparse(node.value), None)
            elif isinstance(node, ast.Call) and ast.unparse(node.func) in [f"re.{w}" for w in WAYS]:
                written = getattr(node.args[0], "value", None)
                pattern, node = isinstance(written, str) and re.compile(written), node.func
            else:
                continue
            if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
                way = node.attr if "match" in node.attr else "findall"
                yield f"{place}:{node.lineno}", getattr(pattern, way), pattern.pattern


def seconds(attempt, text):
    started = time.thread_time()
    with contextlib.suppress(TimeoutError):
        signal.setitimer(signal.ITIMER_REAL, PATIENCE_SECONDS)
        attempt(text)
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.thread_time() - started


def worst_case(attempt, source):
    own = list(dict.fromkeys(re.findall(r"(?<![\\\w])[a-z]{2,}", source)))[:4]
    starts = ["", "a", "a ", "1", "http://", "<", "[", *(f"{word} " for word in own)]
    units = [*UNITS, "\n", " \n", "A", *own, *(f"{word} " for word in own)]
    trials = itertools.product(starts, units, ["\0", f" {''.join(own[:1])} "])

    def cost(trial, length):
        start, unit, end = trial
        return seconds(attempt, start + unit * (length // len(unit)) + end)

    slowest = sorted(trials, key=lambda trial: cost(trial, SHORT))[-3:]
    return max((cost(each, LONG), cost(each, SHORT), each) for each in slowest)


def give_up(*_):
    raise TimeoutError


def main():
    signal.signal(signal.SIGALRM, give_up)
    found = list(uses())
    for place, attempt, source in found:
        long, short, trial = worst_case(attempt, source)
        if long > NOTICEABLE_SECONDS and long > GROWTH_MAX * short:
            print(f"{place}: {short * 1000:.1f} ms, then {long * 1000:.1f} ms, on {trial!a}")
    print(f"{len(found)} uses of a pattern tried, on {SHORT} and then {LONG} characters")


if __name__ == "__main__":
    main()

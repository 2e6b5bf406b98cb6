"""What matching one line costs, by the number of banned words and masks."""

import random
import string
import time
import timeit

from mediabot.features.filters.words import Words

LINE = "has anybody tried the new release on Debian? it fails for me with a strange error"
RUNS = 5000


def microseconds(count, ending=""):
    rng = random.Random(1)
    words = Words("".join(rng.choices(string.ascii_lowercase, k=7)) + ending for _ in range(count))
    times = timeit.repeat(lambda: words.find(LINE), timer=time.process_time, number=RUNS)
    return min(times) / RUNS * 1e6


if __name__ == "__main__":
    for count in (1, 1000):
        print(f"{count} words: {microseconds(count):.1f} µs")
    print(f"100 masks: {microseconds(100, '*'):.1f} µs")

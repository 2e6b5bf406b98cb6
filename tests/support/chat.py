"""Made-up talk, for Hailo to learn."""

import itertools

OWL_TALK = [
    "the owl sleeps in the old barn all day",
    "my cat sleeps in the kitchen when it rains",
    "nobody likes the old kettle in the office",
    "an owl hunts in the forest at night",
    "we keep the spare keys in the kitchen drawer",
]


def chat(random, vocabulary=30_000):
    """Yield endless lines whose words follow Zipf's law, as those of real talk do."""
    letters = "etaoinshrdlucmfwyp"
    words = [
        "".join(random.choices(letters, k=2 + min(6, rank.bit_length() // 2)))
        for rank in range(vocabulary)
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, vocabulary + 1)))
    while True:
        yield " ".join(random.choices(words, cum_weights=weights, k=random.randint(3, 16)))

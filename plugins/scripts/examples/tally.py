"""A sidecar: SIDECARS=examples/tally.py. It keeps counts, which a Master can reset."""

import json
import sys

WORDS_MAX = 200
WORD_MAX_CHARS = 30

data = json.load(sys.stdin)["data"]
counts = data.get("storage", {}).get("counts", {})
word = " ".join(data["args"]).lower()
changed = False

if data["command"] == "untally":  # The bot has checked the level that the manifest asks for.
    changed = counts.pop(word, None) is not None
    text = f"{word} is reset." if changed else "That has no count."
elif not 0 < len(word) <= WORD_MAX_CHARS:
    text = f"Give a word of up to {WORD_MAX_CHARS} characters."
elif word not in counts and len(counts) >= WORDS_MAX:
    text = f"I keep only {WORDS_MAX} counts."
else:
    counts[word], changed = counts.get(word, 0) + 1, True
    text = f"{data['config']['LABEL']} for {word}: {counts[word]}"

actions = [{"type": "store", "data": {"counts": counts}}] if changed else []
json.dump({"actions": [*actions, {"type": "reply", "text": text}]}, sys.stdout)

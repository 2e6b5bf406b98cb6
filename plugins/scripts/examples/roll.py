"""Route: proll=examples/roll.py. It rolls dice written as d20, 2d6 or 2d6+1."""

import json
import random
import re
import sys

DICE_MAX = 20
SIDES_MAX = 1000


def roll(command: str, expression: str) -> str:
    form = re.fullmatch(r"([0-9]{1,3})?d([0-9]{1,4})([+-][0-9]{1,4})?", expression)
    count, sides = (int(form[1] or 1), int(form[2])) if form else (0, 0)
    if not form or not 1 <= count <= DICE_MAX or not 2 <= sides <= SIDES_MAX:
        return f"Usage: {command} [2d6+1], with 1 to {DICE_MAX} dice of 2 to {SIDES_MAX} sides"
    dice = [random.randint(1, sides) for _ in range(count)]
    bonus = form[3] or ""
    detail = f" ({'+'.join(map(str, dice))}{bonus})" if count > 1 or bonus else ""
    return f"🎲 {expression} → {sum(dice) + int(bonus or 0)}{detail}"


data = json.load(sys.stdin)["data"]
text = roll(data["command"], "".join(data["args"]).lower() or "1d6")
actions = [{"type": "reply", "text": text}]
json.dump({"protocol": "mediabot-script-v1", "ok": True, "actions": actions}, sys.stdout)

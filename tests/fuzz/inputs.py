"""Awkward text and JSON, made by damaging good examples."""

import json
import re

ODD_WORDS = [
    *["0", "-1", "+1", "00", "1_0", "1.5", "1e999", "nan", "inf", "²", "٣", "①", "１２", "9" * 19],
    *["9" * 400, "9999999w", "0s", "24:00", "99:99", "0001-01-01", "9999-12-31", "2027-02-30"],
    *["UTC+99", "UTC-23:59", "../../etc", "Etc/", "in", "at", "tomorrow", "me", "all", "none"],
    *["#", "#lab", "#other", "#lab,#other", "mediabot", "ann", "ben", "*", "?", "*!*@*", "!", "@"],
    *["$a:", "$a:ben", "a!b@c", "*!*@::/0", "*!*@1.2.3.4/99", "=", "|", "||", ":", "::", "a:0"],
    *["%", "%n", "%%", "%choose{", "%rand{1,", "{", "}", "{0}", "%s", "'", '"', "\\", "[", "]"],
    *["(", ")", "^", "!!", "9^9^9", "1/0", "d", "0d0", "1d1", "AND", "NEAR(", "-n", "+", "-", "--"],
    *["\x01", "\x02", "\x03", "\x0304,", "\x0f", "\x1c", "\x85", "\xa0", "\u200b", "\u2028", "\t"],
    *["\u0301", "İ", "ß", "ſ", "\u212a", "ﷺ", "🦉", "\ue000", "\ufffd", "é" * 200, "x" * 400],
    *["http://", "https://[", "https://a.test:99999/", "https://a.test:²/", "https://\u2100.test/"],
    *["https://a.test/é", "https://a..test/", "interval=", "interval=²", "max=0", "gap=-1"],
]
UNITS = [
    *" a1é.,:;-+*?!@#$%^&/\\|=_~`'\"<>()[]{}\x02\x03\u0301ﷺ",
    *["a ", "1 ", "a.", "a-", "1,", "1.", "a++ ", "* ", "*a", "**a", "_a", "[a](", "<a ", "1+"],
    *["9!", "(1", "1^", "a|", "%n", "http://", "www.", "a@", "in 1h ", ". A", "login ", "ann "],
]
ODD_NUMBERS = ["", "-1", "²", "1e999", "nan", "9" * 12, "9" * 19, "9" * 400, "9" * 5000]
ODD_VALUES = [None, True, 0, -1, 1.5, 1e308, 10**30, "", "\ud800", "\0", [], {}, [[]], [None]]


def pumped(dice, length):
    """One short run, over and over: what makes a careless pattern backtrack."""
    unit = dice.choice(UNITS) + dice.choice(["", "", dice.choice(UNITS)])
    return unit * (length // len(unit.encode())) + dice.choice(["", "x", "!", " 1"])


def damaged(dice, text, length, keep=0):
    """Change a few words, sparing the first `keep`."""
    words = text.split(" ")
    for _ in range(dice.randint(1, 3)):
        place = dice.randint(keep, len(words))
        odd = pumped(dice, length) if dice.random() < 0.2 else dice.choice(ODD_WORDS)
        old = "".join(words[place : place + 1])
        cut = dice.randint(0, len(old))
        choices = [[odd], [odd], [odd, old], [old[:cut] + odd + old[cut:]], [old[:cut]], []]
        words[place : place + 1] = dice.choice(choices)
    return " ".join(words)


def damaged_line(dice, content, length):
    """Change one line of a file, or one number in it. Return the content, and that line."""
    lines = content.split(b"\n")
    place = dice.randrange(len(lines))
    text = lines[place].decode(errors="surrogateescape")
    numbers = list(re.finditer("[0-9]+", text))
    if numbers and dice.random() < 0.4:
        start, end = dice.choice(numbers).span()
        odd = dice.choice([*ODD_NUMBERS, "0" * (end - start), "9" * (end - start)])
        text = text[:start] + odd + text[end:]
    else:
        text = damaged(dice, text, length)
    line = text.encode(errors="surrogateescape")
    rare = [b"", b"\xff" + line, b"\0" + line, b"\n".join([lines[place]] * 2)]
    lines[place] = dice.choice(rare) if dice.random() < 0.1 else line
    return b"\n".join(lines[: place + 1] if dice.random() < 0.05 else lines), lines[place]


def damaged_value(dice, value, length):
    """Change one place in a JSON document, which may be inside a string of it."""
    if value and isinstance(value, dict | list) and dice.random() < 0.9:
        key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy = value.copy()
        copy[key] = damaged_value(dice, value[key], length)
        if dice.random() < 0.05:
            del copy[key]
        return copy
    if isinstance(value, str) and value.startswith('{"') and dice.random() < 0.9:
        return json.dumps(damaged_value(dice, json.loads(value), length))
    if isinstance(value, str) and dice.random() < 0.7:
        return damaged(dice, value, length)
    return dice.choice([*ODD_VALUES, dice.choice(ODD_WORDS)])


def damaged_json(dice, value, length):
    data = json.dumps(damaged_value(dice, value, length)).encode()
    rare = [data[: dice.randrange(len(data))], b"[" * 5000, b"9" * 5000, b"\xff" + data]
    return dice.choice(rare) if dice.random() < 0.05 else data

import json
from random import Random

import pytest

from mediabot.features.scripts import documents, manifests
from mediabot.store.accounts import Level

GOOD = {
    "api": 2,
    "name": "notes",
    "version": "1.0",
    "description": "Café notes",
    "commands": {"note": {"help": "Keep a note.", "level": "master"}},
    "events": ["plugin_cron_observed"],
    "config": {"HOUR": 9, "TEXT": " hi "},
}


def parse(**changes):
    return manifests.parse(json.dumps(GOOD | changes).encode())


def test_a_manifest_reads_the_same_however_it_was_saved():
    text = json.dumps(GOOD, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    manifest = manifests.parse(f"\n{text}\n\n".encode("utf-8-sig"))
    assert manifest == parse(unknown=[])
    assert manifest.needs("note").level is Level.MASTER
    assert manifest.defaults == {"HOUR": "9", "TEXT": " hi "}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"api": 1}, "api must be 2"),
        ({"name": "../x"}, "name must be"),
        ({"version": "1.2.3.4.5"}, "version must be"),
        ({"description": "x" * 201}, "description must be"),
        ({"Commands": {}}, "must be written 'commands'"),
        ({"commands": []}, "commands must be a JSON object"),
        ({"commands": {"Note": {}}}, "must be named"),
        ({"commands": {"note": {"level": 0}}}, "the help of"),
        *(
            ({"commands": {"note": {"help": "x", "level": level}}}, "the level of")
            for level in (None, 1, False, "", "Boss")
        ),
        ({"events": ["join"]}, "events may name"),
        ({"events": GOOD["events"] * 2}, "events may name"),
        ({"config": {"hour": 1}}, "capital letter"),
        ({"config": {"A": True}}, "the value of"),
        ({"config": {f"K{n}": 1 for n in range(33)}}, "over 32 keys"),
        ({"padding": "x" * 8192}, "over 8192 bytes"),
    ],
)
def test_a_bad_field_is_named(changes, cause):
    with pytest.raises(ValueError, match=cause):
        parse(**changes)


def test_a_repeated_field_is_refused():
    with pytest.raises(ValueError, match="'level' is given twice"):
        manifests.parse(b'{"commands":{"a":{"level":"Owner","level":0}}}')


def test_a_damaged_manifest_is_read_or_refused():
    dice, junk, outcomes = Random(1), [None, [], {}, [[]], [{}], "", "\ud800", 1.5, True], set()
    for _ in range(300):
        fields = json.loads(json.dumps(GOOD))
        part = dice.choice(
            [fields, fields["commands"], fields["commands"]["note"], fields["config"]]
        )
        part[dice.choice(list(part))] = dice.choice(junk)
        try:
            outcomes.add(type(parse(**fields)))
        except ValueError as fault:
            outcomes.add(type(fault))
    assert outcomes == {manifests.Manifest, ValueError}


@pytest.mark.parametrize(
    ("largest", "too_much"),
    [
        ({"a": {"b": 1}}, {"a": {"b": {"c": 1}}}),
        ({"a": [1]}, {"a": [[1]]}),
        ({"a": [0] * 256}, {"a": [0] * 257}),
        ({"k" * 64: 1}, {"k" * 65: 1}),
        ({"a": dict.fromkeys(map(str, range(255)))}, {"a": dict.fromkeys(map(str, range(256)))}),
        ({"a": "é" * 16376}, {"a": "é" * 16377}),
        ({"a": 1e308}, {"a": float("inf")}),
        ({"a": "🦉"}, {"a": "\ud800"}),
    ],
)
def test_each_limit_of_a_document(largest, too_much):
    assert json.loads(documents.encode(largest)) == largest
    with pytest.raises(ValueError, match=r"^data "):
        documents.encode(too_much)

from random import Random

import pytest

from mediabot.irc.isupport import ISupport
from mediabot.irc.message import (
    RECEIVED_MAX,
    LineReader,
    Message,
    complete_mask,
    format_line,
    split_source,
)
from tests.support.outside import data_set


def atoms(message):
    found = {name: getattr(message, name) for name in ("tags", "source", "verb", "params")}
    return {name: value for name, value in found.items() if value}


def expected(case):
    wanted = {**case["atoms"], "verb": case["atoms"]["verb"].upper()}
    return {name: value for name, value in wanted.items() if value}


def test_public_cases_of_splitting():
    for case in data_set("irc-msg-split.jsonl"):
        assert atoms(Message(case["input"])) == expected(case), case


def test_public_cases_of_joining():
    """A client sends no source and this one no tags, so those are only read back."""
    for case in data_set("irc-msg-join.jsonl"):
        line = format_line(case["atoms"]["verb"], case["atoms"].get("params", []))
        assert any(f" {match}".endswith(f" {line}") for match in case["matches"]), case
        assert all(atoms(Message(match)) == expected(case) for match in case["matches"]), case


def test_public_cases_of_sources():
    for case in data_set("irc-userhost-split.jsonl"):
        parts = tuple(case["atoms"].get(name, "") for name in ("nick", "user", "host"))
        assert split_source(case["source"]) == parts


def test_public_cases_of_masks():
    matches = ISupport().matches
    for case in data_set("irc-mask-match.jsonl"):
        assert all(matches(case["mask"], source) for source in case["matches"]), case
        assert not any(matches(case["mask"], source) for source in case["fails"]), case


def test_what_is_built_reads_back_the_same_or_is_refused():
    random = Random(1)
    for _ in range(3000):
        params = [
            "".join(random.choices("ab:@é \n", [9, 9, 3, 1, 1, 2, 1], k=random.randrange(5)))
            for _ in range(random.randrange(4))
        ]
        try:
            line = format_line("VERB", params)
        except ValueError:
            continue
        assert "\n" not in line
        assert Message(line).params == params


def test_lines_are_the_same_however_the_bytes_are_cut():
    random = Random(2)
    data = b"a caf\xc3\xa9\r\n\r\nbare\n" + b"x" * (RECEIVED_MAX + 9) + b"\r\nth\xe9 \x80\r\n"
    for _ in range(200):
        cuts = sorted(random.sample([*range(20), *range(len(data) - 30, len(data))], 6))
        reader, pieces = LineReader(), zip([0, *cuts], [*cuts, None], strict=True)
        lines = [line for start, end in pieces for line in reader.feed(data[start:end])]
        assert lines == ["a café", "bare", "th\ufffd \ufffd"]


@pytest.mark.parametrize(
    ("casemapping", "same"), [("rfc1459", True), ("strict-rfc1459", True), ("ascii", False)]
)
def test_names_compare_as_the_server_says(casemapping, same):
    fold = ISupport(casemapping).fold
    assert (fold("Te[u]K") == fold("te{u}k")) is same
    assert fold("É") != fold("é")


def test_a_mask_with_many_stars_is_quick_to_fail():
    assert not ISupport().matches("*a" * 60 + "b", "a" * 300)


def test_short_masks_are_completed():
    short = ["ann", "a@b", "spam.example", "ann!a"]
    assert [*map(complete_mask, short)] == ["ann!*@*", "*!a@b", "*!*@spam.example", "ann!a@*"]

"""The manual's links lead somewhere, and its settings can be pasted."""

import re

import pytest

from mediabot import built_in
from tests.support.outside import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_is_linked_to():
    assert set(PAGES[1:]) <= {target for page in PAGES for target, _ in links(page)}


@each_page
def test_settings_can_be_added_to_a_first_file(page):
    for block in re.findall(r"(?s)```ini\n(.*?)```", page.read_text()):
        if "[Service]" not in block:
            server = "" if "CONN_SERVER" in block else "[connection]\nCONN_SERVER=irc.test"
            assert not built_in.parse_config(block + server, page.name, {}, secrets="none").warnings

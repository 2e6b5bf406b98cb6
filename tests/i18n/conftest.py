import json

import pytest

from mediabot.i18n import catalogues, codes

POLISH = {
    "name": "Polish",
    "own_name": "polski",
    "decimal": ",",
    "thousands": " ",
    "plurals": {"one": "n = 1", "few": "n % 10 = 2..4 and n % 100 != 12..14"},
}


class Tree:
    """A small stand-in for the package, whose one other language is Polish."""

    def __init__(self, root):
        self.root = root
        self.save("features/tea/__init__.py", "")
        self.translate({})

    def save(self, name, text):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
        _forget_catalogues()
        return path

    def translate(self, entries, home=""):
        header = {} if home else {"@language": POLISH}
        text = json.dumps(header | entries, ensure_ascii=False, indent=2) + "\n"
        return self.save(f"./{home}/translations/pl.json", text)


def _forget_catalogues():
    for cached in (codes.languages, catalogues.conventions_of, catalogues.load):
        cached.cache_clear()


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setattr(codes, "PACKAGE", str(tmp_path / "mediabot"))
    yield Tree(tmp_path / "mediabot")
    _forget_catalogues()

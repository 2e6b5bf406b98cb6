import json
import os
import shutil
import subprocess
import sys

import pytest

from mediabot.i18n.__main__ import main
from tests.support.outside import ROOT

TEA = "features/tea"
HI = 'Text("Hi {nick}", nick=nick)'
CUPS = 'Plural("{count} cup", "{count} cups", count=n)'


@pytest.fixture
def report(capsys):
    def run(*arguments):
        status, output = main(arguments), capsys.readouterr().out
        assert status == bool(output)
        return output

    return run


def test_every_message_has_its_translations(report):
    assert report() == ""


@pytest.mark.parametrize(
    ("source", "entries", "fault"),
    [
        (HI, {}, 'missing: "Hi {nick}"'),
        (HI, {"Hi {nick}": ""}, "missing"),
        ('Refusal("No.", context="number")', {}, 'missing: "No. (context: number)"'),
        ("", {"Bye": "Pa"}, 'stale: "Bye"'),
        (HI, {"Hi {nick}": "Hej"}, "placeholders differ"),
        (HI, {"Hi {nick}": "Hej {name}"}, "placeholders differ"),
        (HI, {"Hi {nick}": "Hej {nick} {"}, "placeholders differ"),
        (HI, {"Hi {nick}": {"other": "Hej {nick}"}}, "no count"),
        (CUPS, {"{count} cups": "{count} x"}, "needs the forms one, few, other"),
        (CUPS, {"{count} cups": {"one": "x", "other": "{count} y"}}, "needs the forms"),
        ('Text("a"), Text("b")', {"b": "y", "a": "x"}, "not sorted"),
        ('Text(f"Hi {nick}")', {}, "__init__.py:1: write a plain string"),
        ("Refusal(typed, nick=nick)", {}, "write a plain string"),
        ('Text("Hi {nick}", name=nick)', {}, "the placeholders are ['nick']"),
        ('Text("Hi", "Salut")', {}, "French belongs in a catalogue"),
    ],
)
def test_each_kind_of_fault_is_listed(tree, report, source, entries, fault):
    tree.save(f"{TEA}/__init__.py", source)
    tree.translate(entries, TEA)
    [line] = report().splitlines()
    assert fault in line


def test_one_english_has_one_translation(tree, report):
    for home, word in (("", "Dziennik"), (TEA, "Kłoda")):
        tree.save(f"./{home}/words.py", 'Text("Log")')
        tree.translate({"Log": word}, home)
    assert "needs a context" in report()


def test_writing_follows_the_source_and_keeps_what_moved(tree, report):
    core = tree.translate({"Hi {nick}": "Hej {nick}", "Bye": "Pa"})
    tree.save(f"{TEA}/deep/cups.py", f"{CUPS}, {HI}")
    assert report("--write").endswith('missing: "{count} cups"\n')
    assert list(json.loads(core.read_text())) == ["@language"]
    assert json.loads((tree.root / TEA / "translations/pl.json").read_text()) == {
        "Hi {nick}": "Hej {nick}",
        "{count} cups": {"one": "", "few": "", "other": ""},
    }


def test_writing_leaves_a_file_that_it_cannot_read(tree, report):
    path = tree.save(f"{TEA}/translations/pl.json", broken := '{"Tea": "Herbata",}')
    assert "line 1" in report("--write")
    assert path.read_text() == broken


def test_a_plugin_is_checked_for_the_languages_that_it_has(tree, report):
    plugin = tree.save("../mine/owl.py", f'{HI}, Text("Hoot", "Hou")')
    assert report(str(plugin)) == ""
    path = tree.save("../mine/owl/translations/pl.json", "{}")
    assert "missing" in report("--write", str(plugin))
    assert json.loads(path.read_text()) == {"Hi {nick}": ""}
    assert "no plugin" in report(str(plugin.with_name("lark.py")))


def test_a_new_language_is_only_files(tmp_path):
    shutil.copytree(ROOT / "mediabot", tmp_path / "mediabot")
    for path in tmp_path.rglob("translations/es.json"):
        text = path.read_text("utf-8").replace("En marcha", "En funcionamento")
        path.with_name("gl.json").write_text(text, "utf-8")
    (tmp_path / "mediabot.conf").write_text("[main]\nLANG=GL\n")
    done = subprocess.run(
        [sys.executable, "-m", "mediabot", "try"],
        input="!uptime\n",
        cwd=tmp_path,
        env={"PATH": os.defpath, "LANG": "C.UTF-8"},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "En funcionamento desde hace" in done.stdout, done.stderr

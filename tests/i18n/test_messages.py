from random import Random

import pytest

from mediabot.i18n import Noun, Plural, Series, Text, format_number, plurals, render, span
from mediabot.runtime.errors import Refusal


def lines(count):
    return Plural("{count} line", "{count} lines", count=count)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["0 lines", "1 line", "2 lines"]),
        ("fr", ["0 ligne", "1 ligne", "2 lignes"]),
        ("es", ["0 líneas", "1 línea", "2 líneas"]),
    ],
)
def test_each_language_has_its_own_plurals(language, expected):
    assert [render(lines(count), language) for count in range(3)] == expected


def test_a_language_may_have_more_forms(tree):
    forms = {"one": "linia", "few": "linie", "other": "linii"}
    counted = {form: f"{{count}} {word}" for form, word in forms.items()}
    tree.translate({"{count} lines": counted, "lines": forms}, "features/tea")
    noun = Noun("line", "lines")
    for count, word in {1: "linia", 3: "linie", 5: "linii", 12: "linii", 122: "linie"}.items():
        assert render(lines(count), "pl") == render(noun.counted(count), "pl") == f"{count} {word}"
    assert (str(noun), str(noun.counted(1)), render(noun, "pl")) == ("lines", "1 line", "linii")


def test_a_rule_may_have_lists_and_alternatives():
    form_of = plurals.chooser({"zero": "n = 0", "few": "i = 2,4..5 or n % 100 = 7 and n != 7"})
    assert [number for number in range(200) if form_of(number) == "few"] == [2, 4, 5, 107]
    assert (form_of(0), form_of(-2), form_of(3)) == ("zero", "few", "other")


@pytest.mark.parametrize("rule", ["", "n > 1", "n % 0 = 1", "n = 1 and", "n = 1..", "v = 0"])
def test_a_faulty_rule_is_refused(rule):
    with pytest.raises(ValueError, match="plural rule"):
        plurals.chooser({"one": rule})


def test_nested_messages_are_in_the_readers_language():
    wait = Text("Try again in {duration}.", duration=span(90061))
    assert render(Series([wait, "Saved.", Text("Saved.")], " | "), "fr") == (
        "Réessayez dans 1 j 1 h. | Saved. | Enregistré."
    )
    assert str(wait) == f"{wait}" == "Try again in 1 d 1 h."


def test_a_context_tells_two_meanings_apart():
    assert [render(Text("No.", context=each), "fr") for each in ("", "number")] == ["Non.", "N°"]
    assert str(Text("No.", context="number")) == "No."


@pytest.mark.parametrize(("language", "start"), [("en", "Usage: "), ("es", "Uso: ")])
def test_a_value_is_never_a_template(language, start):
    dice, pieces = Random(1), ["{", "}", "{usage}", "{0}", "{usage.__class__}", "%s", "Saved."]
    for _ in range(200):
        typed = "".join(dice.choices(pieces, k=dice.randint(1, 4)))
        inner = Text("Usage: {usage}", usage=typed)
        assert render(Text("Usage: {usage}", usage=inner), language) == start * 2 + typed


def test_a_pair_of_wordings_is_literal():
    for text in (Text("{a} {{", "{b} }"), Refusal("{a} {{", "{b} }").text):
        assert [render(text, each) for each in ("en", "fr", "es")] == ["{a} {{", "{b} }", "{a} {{"]


@pytest.mark.parametrize("faulty", ["", "{name}", "{nick", "{0}", "{nick.x}", {"one": "x"}])
def test_a_faulty_translation_gives_the_english(tree, faulty):
    tree.translate({"Hi {nick}": faulty, "you": "ty"})
    assert render(Text("Hi {nick}", nick=Text("you")), "pl") == "Hi ty"


@pytest.mark.parametrize("content", ["", "{", "[]", '{"Tea": 1}'])
def test_a_faulty_file_is_logged_and_harms_no_other(tree, caplog, content):
    tree.translate({"you": "ty"})
    path = tree.save("features/tea/translations/pl.json", content)
    assert render(Series([Text("you"), Text("Tea")]), "pl") == "ty Tea"
    assert f"{path} is left out" in caplog.text
    caplog.clear()


def test_a_file_may_be_saved_as_windows_saves_it(tree):
    tree.save("features/tea/translations/pl.json", '\ufeff{\r\n\r\n"Tea": "Herbata"\r\n}\r\n')
    assert render(Text("Tea"), "pl") == "Herbata"


def test_numbers_have_their_languages_marks():
    assert format_number(1234567.5, "en") == "1,234,567.5"
    assert format_number(1234567.5, "fr") == "1\u202f234\u202f567,5"
    assert format_number(1023, "es", grouped=False) == "1023"

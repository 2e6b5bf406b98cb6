"""Documents are read into sections, as their readers see them."""

import json
from random import Random

import pytest

from mediabot.services.markup import texts

MARKDOWN = """---
title: "The guide"
---
Some **bold** text, a [link](https://a.example/) and `a_b * c`,
on two lines. ![badge](b.png) <!-- a private note -->

Set-up & use
------------
- snake_case_name stays
- 2 * 3 * 4

```sh
# not a heading
run --now
```
## Set-up & use ##
Again.
### Own {#mine}
Last.
"""
RST = """\
=====
Guide
=====

.. a private note
   on two lines

Use :func:`~open` with ``a*b``, see `the site <https://a.example/>`_::

   run --now

2. Réglages
-----------
.. toctree::

   hidden

.. note:: It is **quick**.
"""
HTML = """<!doctype html><html><head><meta charset=utf-8><title>Site</title><link rel=x>
<script>if (a<b) document.write("<p>no")</script></head><body class=sidebar>
<div id=nav>Home</div><ul><li><a href=1>One</a><li><a href=2>Two</a><li><a href=3>Three</a></ul>
<section id=menu><h1>Guide<a class=headerlink href=#menu>¶</a></h1>
<p>Mass: 2×10<sup>30</sup> kg<sup><a href=#n>1</a></sup> &amp; more<p hidden=hidden>Unseen</p></p>
<dl><dt id=f>f(x)</dt><dd>Doubles.</dd></dl><p>After.</p>
<table><tr><td>Port</td><td>80</td></tr></table></section><footer>Copyright</footer>"""


def read(body, content_type):
    body = body.encode() if isinstance(body, str) else body
    [result] = texts.read_all(json.dumps([(content_type, len(body))]).encode() + b"\n" + body)
    return result


def test_markdown():
    assert read(MARKDOWN, "text/markdown") == (
        "The guide",
        [
            ("", "", "Some bold text, a link and a_b * c, on two lines."),
            (
                "Set-up & use",
                "set-up--use",
                "snake_case_name stays\n2 * 3 * 4\n# not a heading run --now",
            ),
            ("Set-up & use", "set-up--use-1", "Again."),
            ("Own", "mine", "Last."),
        ],
    )


def test_restructuredtext():
    assert read(RST, "text/x-rst") == (
        "Guide",
        [
            ("Guide", "guide", "Use open with a*b, see the site:\nrun --now"),
            ("Réglages", "reglages", "It is quick."),
        ],
    )


def test_html():
    assert read(HTML, "text/html") == (
        "Guide",
        [
            ("Guide", "menu", "Mass: 2×10^30 kg & more\nAfter.\n| Port | 80"),
            ("f(x)", "f", "f(x)\nDoubles."),
        ],
    )


def test_wrapped_text_is_joined_into_paragraphs():
    assert read("One\ntwo.\n\nThree.", "text/plain") == ("", [("", "", "One two.\nThree.")])


SAMPLES = {"text/markdown": MARKDOWN, "text/x-rst": RST, "text/html": HTML, "text/plain": RST}


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_a_clean_one(kind, encoding):
    saved = ("\n" + SAMPLES[kind]).replace("\n", " \r\n").encode(encoding)
    assert read(saved, kind) == read(SAMPLES[kind], kind)


def test_text_in_another_encoding_is_refused():
    assert read("été".encode("cp1252"), "text/plain") == "it is not UTF-8 text"


@pytest.mark.parametrize("kind", SAMPLES)
def test_damaged_markup_gives_clean_lines(kind):
    random, pieces = Random(1), [*(MARKDOWN + RST + HTML).split(" "), "\x03", "\r", "\x01"]
    for _ in range(200):
        _, sections = read(" ".join(random.choices(pieces, k=40)), kind)
        for heading, _, text in sections:
            assert (heading + text.replace("\n", "")).isprintable()

import html
from random import Random

import pytest

from mediabot.services.markup import page


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        (b"<TITLE lang=fr>\r\n Caf&eacute;\t&amp; <b> </TITLE >", "Café & <b>"),
        (b"<meta charset=windows-1252><title>Cr\xe8me</title>", "Crème"),
        (b"<title>Cr\xe8me \x80</title><meta charset='ISO-8859-1'/>", "Crème €"),
        (b'<meta http-equiv=Content-Type content="a; charset=koi8-r"><title>\xb3</title>', "Ё"),
        (b"<meta charset=utf-16><title>\xc3\xa9</title>", "é"),
        (b"<!-- <meta charset=koi8-r> --><title>\xc3\xa9</title>", "é"),
        ("<title>é</title>".encode("utf-16"), "é"),
        (
            b"<script>" + b"a<b;" * 25_000 + b"'<title>No</title>'</script><title>Late</title>",
            "Late",
        ),
        (b"<!-- <title>No</title> --><svg/><svg><title>No</title></svg><title>Yes</title>", "Yes"),
        (b'<title> </title><meta content="a &gt; b" property="og:title">', "a > b"),
        (b"<title>\x01VERSION\x01\r\nQUIT \x034x</title>", "VERSION QUIT x"),
        (b"<title>Never closed<body>text", ""),
        (b"<a " * 100_000 + b"<meta " * 50_000 + b"<title " * 50_000, ""),
    ],
    ids=range(13),
)
def test_titles(markup, title):
    assert page.read(markup, "text/html")[0] == title


def test_the_header_outranks_the_page():
    markup = b"<meta charset=utf-8><title>Cr\xe8me</title>"
    assert page.read(markup, "text/html; Charset=ISO-8859-1")[0] == "Crème"


def test_any_escaped_text_comes_back():
    random = Random(1)
    for _ in range(300):
        title = "".join(random.choices(["</title>", "<!--", "&", "amp;", "é", '"', "<svg>"], k=9))
        assert page.read(f"<title>{html.escape(title)}</title>".encode(), "")[0] == title

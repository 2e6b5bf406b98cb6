import pytest

from mediabot.services.links import has_link, remove_links, without_tracking


@pytest.mark.parametrize(
    "link",
    [
        *("https://owls.test/a_(b)", "t.me/owls", "discord.gg/owls", "www.owls.test", "bit.ly/x"),
        *("irc://irc.test/#owls", "magnet:?xt=1", "owls.shop/buy?a=1", "192.0.2.1:8080/x"),
    ],
)
def test_a_link_is_found_and_removed_without_its_sentence(link):
    assert has_link(f"見て{link[:3]}\x02\x02{link[3:]}")
    assert remove_links(f"See {link}, or ({link}).") == "See, or."


@pytest.mark.parametrize("text", ["ask Amazon.com", "write to ann@owls.test"])
def test_a_name_is_a_link_but_stays(text):
    assert has_link(text)
    assert remove_links(text) == text


@pytest.mark.parametrize(
    "text", ["Node.js/Deno", "see conf.d/a and main.py", "3.5/5, e.g. this", "192.0.2.0/24", "a:b"]
)
def test_other_words_are_no_link(text):
    assert not has_link(text)


@pytest.mark.parametrize(
    ("tail", "kept"),
    [
        ("?utm_source=rss&id=3&fbclid=x#top", "?id=3#top"),
        ("?UTM_Campaign=a", ""),
        ("#xtor=RSS-1", ""),
        ("?a=%20&&gap=1#", "?a=%20&&gap=1#"),
    ],
)
def test_only_tracking_is_dropped(tail, kept):
    assert without_tracking(f"https://owls.test/{tail}") == f"https://owls.test/{kept}"

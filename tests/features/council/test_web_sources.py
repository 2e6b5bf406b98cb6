"""A link in the question, SearXNG and Wikipedia."""

import pytest

from mediabot.runtime.errors import Unavailable
from mediabot.testing.fakes import response
from tests.support.asking import SKY_ANSWER, WHY, ask, records
from tests.support.vendors import SKY, SKY_URL, Raw, citing, page

FUR = "Otters keep warm with a fur that has 150,000 hairs on each square centimetre."
OTTERS = "https://zoo.example/otters"
PAGE = (
    "<title>Otters</title><nav><a href=/>The fur shop has 12 coats in stock today.</a></nav>"
    f"<main><h1>Otters</h1><p>They live by rivers and coasts.<h2 id=fur>Fur</h2><p>{FUR}</main>"
)


@pytest.fixture
def with_site(start, vendors):
    """The bot's `fetched` lists its requests for pages."""

    def with_site(*services, body=PAGE, status=200, kind="text/html", **lines):
        def answer(request):
            if request.url.startswith(vendors.url):
                return vendors.answer(request)
            bot.fetched.append(request)
            if isinstance(body, Exception):
                return body
            return response(request, body, status, {"content-type": kind})

        bot = start(*services, **lines)
        bot.fetched, bot.http.answer = [], answer
        return bot

    return with_site


def test_a_linked_page_is_read_past_its_navigation(with_site, vendors):
    bot = with_site("local", "tavily")
    answer = ask(bot, f"what does {OTTERS} say about fur?")
    assert answer == [f"ann: [AI] {FUR}", f"Sources: zoo.example {OTTERS}#fur"]
    assert [request.public_only for request in bot.fetched] == [True]
    [call] = vendors.calls
    assert "coats" not in str(call.body)


@pytest.mark.parametrize("words", ["summarise {}", "what is {} about?", "tl;dr {}", "résume {}"])
def test_a_page_can_be_summed_up(with_site, words):
    assert ask(with_site("openai", "gemini"), words.format(OTTERS))[0].startswith("ann: [AI] They")


def test_an_answer_from_a_page_passes_the_same_checks(with_site, vendors):
    vendors.reply = citing(FUR.replace("150,000", "12"))
    assert "withheld" in ask(with_site("local"), f"what does {OTTERS} say about fur?")[0]


def test_what_the_page_lacks_is_not_sought_elsewhere(with_site, vendors):
    answer = ask(with_site("local", "tavily"), f"what does {OTTERS} say about the blue sky?")
    assert answer == ["ann: The sources that I found do not establish that."]
    assert not vendors.to("tavily")


@pytest.mark.parametrize(
    ("site", "told"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"kind": "application/pdf"}, "no text that I can read"),
        ({"body": "<script>draw()</script>"}, "no text that I can read"),
        ({"body": Unavailable("private_address")}, "public web"),
        ({"meta_ai": "WEB_MODE=off"}, "not to read web pages"),
    ],
)
def test_a_page_that_cannot_be_read_costs_no_call(with_site, vendors, site, told):
    [line] = ask(with_site("local", **site), f"what does {OTTERS} say about fur?")
    assert told in line
    assert not vendors.calls


def test_a_link_that_is_only_mentioned_does_not_stop_the_research(with_site):
    assert ask(with_site("local", "tavily", status=404), f"why is the sky blue at {OTTERS}?")[
        0
    ].endswith(SKY)


def test_searxngs_results_are_read_by_the_bot_itself(with_site, vendors):
    vendors.pages = [page(OTTERS, "Otters keep warm with their fur ...", "Otters")]
    bot = with_site("local", "searxng")
    assert ask(bot, "how do otters keep warm !!g :fr <1 ?")[0] == f"ann: [AI] {FUR}"
    assert [(request.url, request.public_only) for request in bot.fetched] == [(OTTERS, True)]


def test_searxngs_excerpt_does_when_the_page_is_refused(with_site):
    assert ask(with_site("local", "searxng", body=Unavailable("private_address"))) == SKY_ANSWER


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Raw(403, "<h1>Forbidden</h1>"), "json_is_off"),
        ({"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]}, "unresponsive_engines"),
    ],
)
def test_a_failing_searxng_is_not_an_empty_web(start, vendors, caplog, reply, code):
    caplog.set_level("INFO")
    vendors.script["searxng"] += [reply] * 2
    assert "I cannot answer now (SearXNG" in ask(start("local", "searxng"))[0]
    assert records(caplog, "provider")[0]["code"] == code


def test_a_busy_wikipedia_is_tried_again_and_called_overloaded(start, vendors):
    bot, busy = start("local", "wikipedia"), {"error": {"code": "cirrussearch-too-busy-error"}}
    vendors.script["wikipedia"].append(busy)
    assert ask(bot) == SKY_ANSWER
    vendors.script["wikipedia"] += [busy] * 2
    assert "Wikipedia: overloaded or down" in ask(bot, WHY)[0]


def test_a_disambiguation_page_is_no_source(start, vendors):
    found = {
        "title": "Sky",
        "fullurl": SKY_URL,
        "extract": SKY,
        "pageprops": {"disambiguation": ""},
    }
    vendors.script["wikipedia"] += [{"query": {"pages": [found]}}] * 9
    assert "I found nothing" in ask(start("local", "wikipedia"))[0]

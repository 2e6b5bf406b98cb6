"""The flow from a question to an answer, on the fake clock."""

import json

import pytest

from tests.support.asking import SKY_ANSWER, WHY, ask, records
from tests.support.vendors import HANG, SKY, Cited, Raw, citing, obliging, page, plan

THREE = ("openai", "anthropic", "gemini")
MUSEUM = page("https://museum.example/visit", "Entry to the museum costs 12 euros for adults.")
PRICE = "how much does entry to the museum cost?"


def searches(vendors):
    return [call.body["query"] for call in vendors.at("search")]


def test_a_plain_question_waits_twice(start, vendors, caplog):
    bot = start(*THREE, "tavily")
    bot.http.answer = None
    bot.type("ann", f"mediabot: {WHY}")
    for expected in (4, 1):
        waiting = bot.http.waiting
        assert (len(waiting), bot.said()) == (expected, [])
        for held in waiting:
            held.succeed(vendors.answer(held.request))
    assert bot.said()[0] == SKY_ANSWER[0]
    assert searches(vendors) == [WHY]
    [synthesis] = vendors.at("synthesis")
    assert synthesis.service == "openai"
    [record] = records(caplog, "answer")
    assert (record["council"], record["evidence"]) == ("full", "accepted")
    assert len(records(caplog, "provider")) == 5
    assert not any(word in caplog.text for word in ("sky", "scatters", "-key", "ann"))


def test_a_lone_provider_answers_a_plain_question_in_one_call(start, vendors, caplog):
    bot = start("local", "tavily")
    for question in (WHY, "why does air scatter short wavelengths?"):
        assert ask(bot, question) == SKY_ANSWER
    first, second = vendors.to("local")
    assert (first.step, first.instructions) == ("synthesis", second.instructions)
    assert first.document["sources"][0]["passages"] == {"p1": SKY}
    assert records(caplog, "answer")[0]["council"] == "full"


def test_no_synthesis_is_paid_for_when_no_passage_is_on_the_subject(start, vendors):
    vendors.pages = [page(text="Tesla was born in Smiljan, and took American nationality.")]
    lines = ask(start("local", "tavily"), "what is the nationality of Ada Quill?")
    assert lines == ["ann: The sources that I found do not establish that."]
    assert ([call.step for call in vendors.to("local")], len(searches(vendors))) == (["plan"], 2)


@pytest.mark.parametrize(("lines", "notices"), [("", 1), ("SLOW=0", 0)])
def test_a_slow_model_gets_minutes_and_its_asker_is_told(start, vendors, lines, notices):
    bot = start("local", "tavily", local=lines)
    vendors.script["local"].append(HANG)
    assert sum("My model is slow" in line for line in ask(bot, seconds=200)) == notices
    for held in bot.http.waiting:
        held.succeed(vendors.answer(held.request))
    assert bot.said()[:1] == SKY_ANSWER[:notices]


def test_a_slow_model_reads_fewer_passages_and_the_best_among_them(start, vendors):
    filler = [
        f"The sky over town {n} was blue on {n * 7777777777} days, or {n}% of all."
        for n in range(300)
    ]
    vendors.pages = [page(text="\n".join([*filler, SKY]))]
    bot = start("openai", "local", "tavily", meta_ai="MIN_PROVIDERS=1")
    vendors.script["openai"] += [obliging, Raw(400)]
    ask(bot, "why is the sky blue, and what scatters?")
    full, brief = (call.document["sources"][0]["passages"] for call in vendors.at("synthesis"))
    assert len(brief) < len(full)
    assert brief["p1"] == SKY


def test_a_follow_up_keeps_the_dates_of_its_question(start, vendors):
    vendors.pages = [page(text="Recent storms hit Brest, and the damage had a high cost.")]
    bot = start("local", "tavily")
    for question in ("what recent storms hit Brest?", "and the damage?", "and the cost?", WHY):
        vendors.calls.clear()
        ask(bot, question)
        assert ("start_date" in vendors.at("search")[0].body) == (question != WHY)


@pytest.mark.parametrize(("setting", "marks"), [("", 2), ("MARK=0", 0)])
def test_each_line_of_a_models_words_is_marked(start, vendors, setting, marks):
    vendors.reply = lambda call: plan("conversation", answer="Hoot at t.me/owls now. " * 60)
    lines = ask(start("local", meta_ai=setting), "write a poem")
    assert (len(lines), sum("[AI] " in line for line in lines)) == (2, marks)
    assert "t.me" not in "".join(lines)


def test_a_straggler_gets_a_short_grace_and_does_not_synthesise(start, vendors, caplog):
    bot = start(*THREE, "tavily")
    vendors.script["openai"].append(HANG)
    assert ask(bot, seconds=0.4) == []
    bot.advance(0.2)
    assert bot.said()[0] == SKY_ANSWER[0]
    assert [call.service for call in vendors.at("synthesis")] == ["anthropic"]
    outcomes = [
        each["outcome"] for each in records(caplog, "provider") if each["provider"] == "openai"
    ]
    assert (outcomes, records(caplog, "answer")[0]["council"]) == (["late"], "degraded")
    assert not bot.http.waiting


def test_synthesis_skips_who_failed_and_falls_back_to_the_rest(start, vendors):
    bot = start(*THREE, "tavily", meta_ai="SYNTHESIZER=gemini")
    vendors.script["openai"].append(Raw(400))
    vendors.script["gemini"] += [obliging, HANG]
    assert ask(bot) == SKY_ANSWER
    assert [call.service for call in vendors.at("synthesis")] == ["gemini", "anthropic"]


def test_below_the_quorum_no_model_is_heard(start, vendors):
    bot = start("openai", "gemini", "tavily")
    vendors.reply = lambda call: plan("conversation", answer="A model's words.")
    vendors.script["gemini"] += ["not a plan", Raw(402)]
    assert ask(bot, "write a poem") == ["I cannot answer now (gemini: unusable reply)."]
    assert ask(bot) == [
        f"ann: The AI models could not answer. A quotation from science.example: “{SKY}”",
        SKY_ANSWER[1],
    ]
    calls = len(vendors.calls)
    assert ask(bot) == ["I cannot answer now (gemini: out of credit)."]
    assert len(vendors.calls) == calls


def test_the_synthesiser_never_sees_a_contributors_claims(start, vendors):
    bot = start("openai", "local", "tavily")
    vendors.script["local"].append(plan("conversation", "sky", "It reflects the sea."))
    assert ask(bot) == SKY_ANSWER
    assert "the sea" not in json.dumps(vendors.at("synthesis")[0].body)


def test_the_query_is_the_first_in_configured_order_not_the_first_to_arrive(start, vendors):
    bot = start(*THREE, "tavily", meta_ai="PROVIDERS=gemini, claude gpt")
    vendors.reply = lambda call: (
        plan(query=f"{call.service} owls") if call.step == "plan" else "Nothing."
    )
    bot.http.answer = None
    bot.type("ann", "mediabot: owls, the lifespan thereof")
    waiting, bot.http.answer = bot.http.waiting, vendors.answer
    for held in reversed(waiting):
        held.succeed(vendors.answer(held.request))
    assert searches(vendors) == ["gemini owls", "anthropic owls"]  # The sky is a weak result.
    first, second = vendors.at("search")
    assert ("include_domains" in first.body, "include_domains" in second.body) == (True, False)


@pytest.mark.parametrize(
    "line",
    ["what did I ask before?", "write a haiku about owls", "what is 17 * 3?", "qui suis-je ?"],
)
def test_personal_talk_never_reaches_a_search_engine(start, vendors, line):
    bot = start("openai", "tavily")
    [answer] = ask(bot, line)
    assert answer.endswith(" sources) From memory.")  # It is labelled: the plan voted research.
    assert {call.step for call in vendors.calls} == {"plan", "text"}


def test_conversation_takes_the_preferred_contributors_reply(start, vendors):
    bot = start(*THREE, "tavily", meta_ai="SYNTHESIZER=anthropic")
    vendors.reply = lambda call: plan("conversation", answer=f"Fine, says {call.service}.")
    assert ask(bot, "how are you doing?") == ["ann: [AI] Fine, says anthropic."]
    assert len(vendors.calls) == 3


def test_always_researches_what_auto_would_not(start, vendors):
    bot = start("local", "tavily", meta_ai="WEB_MODE=always")
    vendors.script["local"].append(plan("conversation", "blue sky", "Roses are red."))
    assert ask(bot, "write a poem on the blue sky") == SKY_ANSWER


@pytest.mark.parametrize(
    ("services", "mode"), [(["local"], "auto"), (["openai", "tavily"], "off")], ids=["none", "off"]
)
def test_with_no_research_a_factual_answer_says_so(start, vendors, services, mode):
    bot = start(*services, meta_ai=f"WEB_MODE={mode}")
    vendors.reply = lambda call: plan(answer="Scattering. See https://made.example/up")
    assert ask(bot) == ["ann: [AI] (No sources) Scattering. See"]
    assert ask(bot, "pourquoi le ciel est-il bleu ?")[0].startswith("ann: [AI] (Sans sources) ")
    assert len(vendors.calls) == 2


def test_an_empty_search_yields_no_invented_source(start, vendors):
    bot = start("anthropic", "tavily")
    vendors.pages = []
    vendors.reply = lambda call: plan(query="sky colour", answer="See https://made.example/up")
    assert ask(bot) == ["ann: I found nothing on that. Try other words."]
    assert searches(vendors) == [WHY, "sky colour"]


def test_openais_own_search_is_the_fallback_and_needs_its_citations(start, vendors):
    bot = start("openai", "tavily")
    vendors.pages = []
    links = [("https://a.example/sky?utm_source=openai", "Sky"), ("javascript:alert(1)", "No")]
    text = "Air scatters blue ([a.example](https://a.example/sky?utm_source=openai))."
    vendors.script["openai"] += [obliging, Cited(text, links), obliging, "See https://made.example"]
    assert ask(bot) == ["ann: [AI] Air scatters blue.", "Sources: a.example https://a.example/sky"]
    assert ask(bot) == ["ann: I found nothing on that. Try other words."]


def test_one_editorial_guidance_serves_both_ways_of_answering(start, vendors):
    bot = start("openai", "tavily")
    ask(bot)
    vendors.pages = []
    ask(bot)
    steps = (vendors.at("synthesis")[0], vendors.at("web")[0])
    assert len({call.instructions.split("\n\n")[-1] for call in steps}) == 1


def test_a_search_engine_out_of_credit_is_named_and_rested(start, vendors):
    bot = start("local", "tavily")
    vendors.script["tavily"].append(Raw(432, {"detail": {"error": "over the plan's limit"}}))
    for _ in range(2):
        assert ask(bot) == ["I cannot answer now (Tavily: out of credit)."]
    assert len(vendors.to("tavily")) == 1


def test_pages_without_text_share_one_extraction(start, vendors):
    menu = "Home\nAbout the blue sky\nContact\n" * 20
    vendors.pages = [page(f"https://s{n}.example/", menu + SKY, in_search=n == 0) for n in range(5)]
    bot = start("local", "tavily")
    ask(bot)
    assert SKY in json.dumps(vendors.at("synthesis")[0].document)
    [extraction] = vendors.at("extract")
    assert extraction.body["urls"] == ["https://s1.example/", "https://s2.example/"]


def test_a_failed_extraction_leaves_the_excerpts(start, vendors):
    vendors.pages = [page(in_search=False)]
    bot = start("local", "tavily")
    found = {"results": [{"url": vendors.pages[0].url, "content": SKY, "raw_content": None}]}
    vendors.script["tavily"] += [found, Raw(500)]
    assert ask(bot) == SKY_ANSWER


def shown(vendors):
    return [
        source["url"].split("/")[2] for source in vendors.at("synthesis")[-1].document["sources"]
    ]


def test_sources_rank_by_overlap_domain_and_date(start, vendors):
    vendors.pages = [
        page("https://off.example/", "Pancakes need flour, eggs and milk."),
        page("https://old.example/", f"{SKY} One.", date="2001-01-01"),
        page("https://notnasa.gov/", f"{SKY} Two."),
        page("https://new.example/", f"{SKY} Three.", date="Wed, 30 Dec 2026 17:00:00 GMT"),
        page("https://science.nasa.gov/", f"{SKY} Four."),
    ]
    ask(start("local", "tavily", local="SLOW=0"))
    assert shown(vendors) == ["science.nasa.gov", "new.example", "old.example"]


@pytest.mark.parametrize(
    ("question", "since", "hosts"),
    [
        ("what recent storms hit Brest?", "2026-12-02", ["week", "undated"]),
        ("which storms hit Brest today?", "2027-01-01", ["undated"]),
        ("which reports on Brest storms were published in 2024?", "2024-01-01", ["old", "undated"]),
        ("which storms hit Brest in 2024?", None, ["week", "old", "undated"]),
        ("is Brest storms museum open today?", None, ["week", "old", "undated"]),
    ],
)
def test_publication_dates_filter_only_when_asked_for(start, vendors, question, since, hosts):
    dates = {"future": "2027-01-02", "old": "2024-05-01", "week": "2026-12-28", "undated": "soon"}
    vendors.pages = [
        page(f"https://{name}/", f"Reports say storms hit the Brest museum, {name}.", date=date)
        for name, date in dates.items()
    ]
    ask(start("local", "tavily", local="SLOW=0"), question)
    assert vendors.at("search")[0].body.get("start_date") == since
    assert sorted(shown(vendors)) == sorted(hosts)
    assert None in [each["date"] for each in vendors.at("synthesis")[0].document["sources"]]


def test_a_page_must_name_the_vulnerability_asked_about(start, vendors):
    vendors.pages = [
        page("https://other.example/", "CVE-2026-1111 is a flaw in a parser."),
        page("https://right.example/", "cve-2026-2222 is a flaw in a driver."),
    ]
    ask(start("local", "tavily", local="SLOW=0"), "what is CVE-2026-2222?")
    assert shown(vendors) == ["right.example"]


def test_a_french_question_finds_an_english_passage_by_the_plans_terms(start, vendors):
    filler = [f"Paragraph {n} of this page goes on about nothing much at all." for n in range(300)]
    vendors.pages = [page(text="\n".join([*filler, SKY]))]
    bot = start("local", "tavily")
    vendors.script["local"].append(plan(query="why sky blue"))
    lines = ask(bot, "pourquoi le ciel est-il bleu ?")
    assert SKY in json.dumps(vendors.at("synthesis")[0].document)
    assert lines[-1].startswith("Sources : ")
    assert len(searches(vendors)) == 1


def test_wikipedia_is_searched_in_the_questions_language_on_the_plans_query(start, vendors):
    text = "Le ciel est l'atmosphère vue du sol.\nLe ciel est bleu par la diffusion de Rayleigh."
    vendors.pages = [page("https://fr.wikipedia.example/wiki/Ciel", text, "Ciel")]
    bot = start("local", "wikipedia", meta_ai="WIKIPEDIA_CONTACT=ops@bot.example")
    vendors.script["local"].append(plan(query='insource:/x/ "ciel" bleu'))
    assert ask(bot, "je me demande pourquoi le ciel est bleu")[1].endswith(vendors.pages[0].url)
    search, article = vendors.to("wikipedia")
    assert (search.language, search.query["gsrsearch"]) == ("fr", "insource x ciel bleu")
    assert "ops@bot.example" in article.headers["user-agent"]
    assert "Rayleigh" in json.dumps(vendors.at("synthesis")[0].document)


def test_an_error_in_wikipedias_200_is_a_failure(start, vendors):
    bot = start("local", "wikipedia")
    vendors.script["wikipedia"] += [{"error": {"code": "ratelimited"}}] * 2
    assert ask(bot) == ["I cannot answer now (Wikipedia: rate limit reached)."]


@pytest.fixture
def priced(start, vendors):
    """Ask the museum's price, with these replies from the synthesiser."""

    def priced(*replies):
        vendors.pages = [MUSEUM, page("https://blog.example/", "The museum cost 19 years of work.")]
        vendors.script["local"] += replies
        lines = ask(start("local", "tavily"), PRICE)
        assert (len(vendors.at("synthesis")), len(searches(vendors))) == (len(replies), 1)
        return lines

    return priced


def supporting(**changes):
    def synthesise(call):
        reply = citing("It is 12 euros.")(call)
        reply["support"] = [{"source_id": 1, "passage_id": "p1"} | changes]
        return reply

    return synthesise


WITHHELD = (
    "ann: My draft did not match its sources, so I withheld it. "
    f"A quotation from museum.example: “{MUSEUM.text}”"
)


@pytest.mark.parametrize(
    "first",
    [
        citing("It is 19 euros."),  # The other source has 19, but is not the one cited.
        "It is 12 euros.",
        {"answer": "It is 12 euros.", "basis": "supported"},
        {"answer": "It is 12 euros.", "basis": "supported", "support": []},
        citing("It is 12 euros.", basis="certain"),
        citing("It is 12 euros, says Jean Dupont."),
        citing("Pancakes need flour and eggs."),
        supporting(passage_id=7),
    ],
)
def test_a_bad_figure_or_field_gets_one_correction_from_the_same_catalogue(priced, vendors, first):
    assert priced(first, citing("It is €12.00."))[0] == "ann: [AI] It is €12.00."
    before, after = (call.document for call in vendors.at("synthesis"))
    assert (after["sources"], "correction" in after) == (before["sources"], True)


@pytest.mark.parametrize("second", [citing("It is 19 euros."), Raw(400)])
def test_figures_and_fields_share_the_one_correction(priced, second):
    assert priced("{}", second)[0] == WITHHELD


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"passage_id": "p99"}, "unknown_passage"),
        ({"source_id": 2}, "wrong_source"),
    ],
)
def test_an_invented_passage_is_rejected_at_once(priced, caplog, changes, reason):
    assert priced(supporting(**changes))[0] == WITHHELD
    assert records(caplog, "answer")[0]["evidence"] == reason


@pytest.mark.parametrize(
    ("basis", "text"),
    [
        ("partial", "[AI] The sources cover only part of this. It is 12 euros."),
        ("insufficient", "The sources that I found do not establish that."),
    ],
)
def test_weak_evidence_is_said_first_and_keeps_its_references(priced, basis, text):
    sources = f"Sources: museum.example {MUSEUM.url}"
    assert priced(citing("Verified: It is 12 euros.", basis)) == [f"ann: {text}", sources]


def test_the_best_passage_is_quoted_when_synthesis_fails(priced):
    assert priced(Raw(503), Raw(503))[0].endswith(
        f"A quotation from museum.example: “{MUSEUM.text}”"
    )


def test_a_source_whose_link_is_not_plain_is_dropped(start, vendors):
    links = [
        "https://a.example/x\r\nQUIT",
        "https://u:p@b.example/",
        "ftp://c.example/",
        "https://\x03",
    ]
    vendors.pages = [*(page(url) for url in links), page()]
    assert ask(start("local", "tavily")) == SKY_ANSWER


def test_the_best_paragraph_leads_the_catalogue(start, vendors):
    vendors.pages = [page(text=f"Pancakes need flour, eggs and a little milk.\n{SKY}")]
    assert ask(start("local", "tavily")) == SKY_ANSWER


def test_wikipedia_broadens_only_when_it_finds_nothing(start, vendors):
    vendors.pages = [page(text=f"An introduction that shares no word.\n{SKY}")]
    bot = start("local", "wikipedia")
    assert ask(bot) == SKY_ANSWER
    vendors.script["wikipedia"].append({"batchcomplete": True})
    assert ask(bot) == SKY_ANSWER
    queries = [call.query["gsrsearch"] for call in vendors.at("search")]
    assert queries == ["sky blue", "sky blue", "sky OR blue"]

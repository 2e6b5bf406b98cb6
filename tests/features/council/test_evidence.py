"""The checks on a synthesiser's reply."""

import pytest

from mediabot.services.ai.wire import encode
from tests.support import evidence_sets
from tests.support.evidence_sets import catalogue_of, fault
from tests.support.outside import data_set

OPENED = "The bridge was opened in 1894 by Queen Victoria, after eight years of work."
DESIGNED = "It was designed by Horace Jones, an architect who lived in London."
REPAINTED = "In 1977 the towers were repainted red, on the orders of Margaret Hale."
PADDING = " Ships pass under it every day, and walkers cross it at all hours." * 3
PAGE = f"{OPENED} {DESIGNED}{PADDING}\n{REPAINTED}{PADDING.replace('it', 'them')}"
QUESTION = "when was the bridge opened?"


def name_of(catalogue, text):
    return next(name for name, passage in catalogue.passages.items() if passage.text == text)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (OPENED, ""),
        ("In 1894.", ""),
        ("Victoria opened it in 1894.", ""),
        ("Horace Jones's bridge opened in 1894.", ""),
        ("Le pont de Londres a été ouvert en 1894 par la reine Victoria.", ""),
        (OPENED.replace("1894", "1977"), "figure_or_name"),
        ("Its inauguration came in 1977.", "figure_or_name"),
        (OPENED.replace("Queen Victoria", "Margaret Hale"), "figure_or_name"),
        (OPENED.replace("Queen Victoria", "Horace Jones"), "figure_or_name"),
        ("Margaret opened the bridge.", "figure_or_name"),
        ("The bridge opened in 1894, in Paris.", "figure_or_name"),
        ("Le pont a été ouvert en 1894 à Moscou.", "figure_or_name"),
        ("Pancakes need flour.", "ungrounded"),
        ("The bridge is a function that returns a list of user values.", "ungrounded"),
        ("The bridge opened the bridge opened the bridge opened the bridge.", "ungrounded"),
    ],
)
def test_an_answer_must_say_what_it_cites(answer, reason):
    catalogue = catalogue_of(QUESTION, PAGE)
    assert fault(catalogue, answer, [name_of(catalogue, OPENED)], QUESTION) == reason


@pytest.mark.parametrize(
    ("place", "reason"),
    [("London Borough", ""), ("Kent County", "figure_or_name"), ("London Zoo", "figure_or_name")],
)
def test_a_source_may_leave_out_what_kind_of_place_a_name_is(place, reason):
    catalogue = catalogue_of(QUESTION, PAGE)
    answer = f"The bridge opened in 1894, in {place}."
    assert fault(catalogue, answer, [name_of(catalogue, OPENED)], QUESTION) == reason


def test_a_passage_that_joins_the_names_of_a_reworded_sentence_is_cited_too():
    met = "Ada Finch met Horace Jones and Queen Victoria there."
    catalogue = catalogue_of(QUESTION, f"{PAGE}\n{met}")
    answer = "Queen Victoria opened the bridge, watched by Horace Jones and {}."
    cited = [name_of(catalogue, OPENED)]
    assert not fault(catalogue, answer.format("Ada Finch"), cited, QUESTION)
    assert fault(catalogue, answer.format("Margaret Hale"), cited, QUESTION) == "figure_or_name"


@pytest.mark.parametrize(("initials", "reason"), [("TB", ""), ("GG", "off_topic")])
def test_a_question_may_name_its_subject_by_initials(initials, reason):
    question = f"when was the {initials} opened?"
    catalogue = catalogue_of(question, PAGE, "Tower bridge")
    assert fault(catalogue, OPENED, [name_of(catalogue, OPENED)], question) == reason


def test_an_answer_that_the_server_cut_short_ends_on_a_whole_word():
    catalogue = catalogue_of(QUESTION, PAGE)
    reply = {"answer": PAGE[4:164], "basis": "supported", "support": [name_of(catalogue, OPENED)]}
    assert catalogue.bind(encode(reply), QUESTION).text.endswith("pass under it …")


def test_the_passage_that_supports_a_sentence_is_cited_instead():
    question, answer = "when were the towers repainted?", "The towers were repainted in 1977."
    catalogue = catalogue_of(question, PAGE)
    reply = {"answer": answer, "basis": "supported", "support": [name_of(catalogue, DESIGNED)]}
    assert [each.passage for each in catalogue.bind(encode(reply), question).citations] == [
        REPAINTED
    ]


@pytest.mark.parametrize(
    ("question", "queries", "reason"),
    [
        ("how do owls hunt?", [], "off_topic"),
        ("when was the bridge of Avignon opened?", [], "off_topic"),
        ("when was the bridge opened by Vitcoria?", [], ""),
        ("when was the bridge opened by Victria?", [], ""),
        ("when was the bridge opened by Vittoria?", [], "off_topic"),
        ("quand le pont a-t-il été inauguré ?", [], "off_topic"),
        ("quand le pont a-t-il été inauguré ?", ["bridge opening date"], ""),
    ],
)
def test_citations_must_be_about_the_question_or_a_query(question, queries, reason):
    catalogue = catalogue_of(question, PAGE, queries=queries)
    assert fault(catalogue, OPENED, [name_of(catalogue, OPENED)], question) == reason


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_swap_test(language):
    published = evidence_sets.swap_verdicts(data_set(f"questions-{language}.jsonl"))
    share = {kind: sum(each) / len(each) for kind, each in published.items()}
    assert share["true"] >= 0.95
    assert max(share["figure"], share["off topic"]) <= 0.1
    assert share["name"] <= 0.2


def test_the_claim_test():
    supported, others = evidence_sets.claim_verdicts(data_set("claims.jsonl"))
    assert sum(supported) / len(supported) >= 0.85
    assert others.count(False) / len(others) >= 0.6

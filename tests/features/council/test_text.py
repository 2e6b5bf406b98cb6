"""The pure parts: routing, languages, dates, figures, cleaning, layout and passages."""

from datetime import date
from random import Random

import pytest

from mediabot.features.council import dates, layout, passages, routing
from mediabot.features.council.figures import unsupported
from mediabot.features.council.search import search_terms
from mediabot.features.council.words import language_of
from mediabot.services.ai.cleaning import clean
from mediabot.text import strip_formatting
from tests.support import evidence_sets
from tests.support.outside import data_set

ROUTES = {
    "plain": [
        "Why does the sky turn red at sunset?",
        "What is Home Assistant for? Is it free, and can it work without Internet?",
        "What are the Musée d’Orsay’s opening hours this Sunday? Check its official website.",
        "can you tell me how tides work please",
        "how do I descale a kettle",
        "population of Lyon?",
        "who wrote the poem The Raven?",
        "what happened in 1066?",
        "where is Times Square?",
        "what is x86-64?",
        "who wrote My Fair Lady?",
        'who sang "call me"?',
        "what is a square root?",
        "write amplification in SSDs?",
        "pourquoi le ciel est-il bleu ?",
        "c'est quoi un trou noir",
        "qu'est-ce que la fusion nucléaire ?",
    ],
    "unsure": [
        "My pancake batter is lumpy. How can I rescue it?",
        "roast chicken temperature",
        "how are you?",
        "what's up?",
        "where does ben live?",
        "is Ben's cat ill?",
        "write a summary of the latest Debian news",
        "ça va ?",
        "j'ai mal au dos depuis hier",
    ],
    "personal": [
        "what did I just say?",
        "do you remember my cat?",
        "my name is Ann Lee",
        "my name is Ann",
        "remember that I like owls",
        "qu'est-ce que je t'ai dit ?",
        "tu te souviens de mon chat ?",
    ],
    "possessive": [
        "what's my favourite colour?",
        "which port does my Owlbox listen on?",
        "quelle est ma couleur préférée ?",
    ],
    "task": [
        "write a haiku about rain",
        "could you write me a limerick?",
        "tell me a joke",
        "translate good morning into German",
        "what is 12*(3+4)?",
        "what's 15% of 80",
        "combien font deux fois 21 ?",
        "peux-tu m'écrire un poème ?",
        "raconte-moi une blague",
    ],
}


@pytest.mark.parametrize(("kind", "line"), [(k, line) for k in ROUTES for line in ROUTES[k]])
def test_requests_are_routed_by_form(kind, line):
    assert routing.route(line, True, lambda word: word.lower() == "ben").kind == kind


@pytest.mark.parametrize(
    ("line", "follows_up"),
    [
        ("And how much does admission cost?", True),
        ("who invented it?", True),
        ("why?", True),
        ("et à Lyon ?", True),
        ("combien coûte-t-il ?", True),
        ("what did the official sources establish about those incidents?", True),
        ("que sait-on de ces attaques ?", True),
        ("what is popular these days?", False),
        ("and what is the capital of Peru?", False),
        ("is it safe to eat raw eggs?", False),
        ("pourquoi la mer est-elle salée ?", False),
    ],
)
def test_only_a_line_with_no_subject_follows_up(line, follows_up):
    assert routing.route(line, True, lambda _: False).follows_up == follows_up
    assert not routing.route(line, False, lambda _: False).follows_up


def test_a_greeting_with_a_question_is_not_a_pleasantry():
    assert all(map(routing.pleasantry, ["hi there!", "merci beaucoup", "ok got it", ":)"]))
    assert not any(map(routing.pleasantry, ["hi, what is rust?", "thanks, and Mars?", "yes"]))


@pytest.mark.parametrize(
    ("line", "default", "language"),
    [
        ("pourquoi le ciel est bleu", "en", "fr"),
        ("when does the Musée d'Orsay open?", "fr", "en"),
        ("Debian 13", "fr", "fr"),
        ("café", "en", "en"),
    ],
)
def test_the_channels_language_decides_only_a_doubt(line, default, language):
    assert language_of(line, default) == language


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("que s'est-il passé aujourd'hui ?", date(2027, 1, 31)),
        ("les attaques de cette semaine", date(2027, 1, 24)),
        ("campagnes récentes d'hameçonnage", date(2027, 1, 1)),
        ("rapports publiés en 2024", date(2024, 1, 1)),
        ("l'incendie de 2019", None),
        ("horaires du Louvre aujourd'hui", None),
        ("the most recent Debian release", None),
    ],
)
def test_date_windows(question, first):
    window = dates.window_of(question, date(2027, 1, 31))
    assert (window and window.first) == first


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        ("1,500 people", "1\u202f500 personnes"),
        ("1500", "1.500 Personen"),
        ("3,5 %", "3.50 percent"),
        ("1 234,56 €", "$1,234.56"),
        ("2.5 million", "2 500 000 habitants"),
        ("14,2 milliards", "€14.2bn"),
        ("12 euros", "twelve euros"),
        ("quatre-vingt-dix-sept ans", "97 years"),
        ("two hundred and five", "205"),
        ("the 3rd", "la troisième"),
        ("from 9:30 am to 6 pm", "de 9h30 à 18h"),
        ("until 18:00", "until 6 p.m."),
        ("from 1914 to 1918", "in 1914–18"),
        ("le 5 mars 2024", "2024-03-05"),
        ("on 5 August", "Aug. 5"),
        ("version 3.11.2", "Python 3.11.2"),
        ("one of two ways", "no figure"),
        ("Python 3 may be slower", "Python 3"),
        ("the 2 Mars rovers", "2 rovers"),
        ("-40 °C", "−40 °C"),
        ("-40", "40 degrees below zero"),
        ("10-40 km", "between 10 and 40 km"),
        ("50%", "half of them"),
        ("at 12:00", "at noon"),
    ],
)
def test_the_same_number_written_otherwise_is_supported(answer, source):
    assert unsupported(answer, source) == []


@pytest.mark.parametrize(
    ("answer", "source", "faults"),
    [
        ("19 euros", "12 euros since 2019", ["19"]),
        ("nineteen euros", "12 euros", ["nineteen"]),
        ("-40", "40", ["-40"]),
        ("40", "-40", ["40"]),
        ("50 euros", "half", ["50"]),
        ("12 euros", "at noon", ["12"]),
        ("on 3 May", "on 3 June", ["may"]),
        ("1.5 km", "15 km", ["1.5"]),
        ("12 million", "12 billion", ["12"]),
        ("about 300", "297", ["300"]),
        ("on 5 June", "on 5 July", ["june"]),
        ("version 3.11.3", "version 3.11.2", ["3.11.3"]),
    ],
)
def test_another_number_is_not(answer, source, faults):
    assert unsupported(answer, source) == faults


def test_any_number_is_itself_in_both_languages_and_never_its_neighbour():
    random = Random(1)
    for _ in range(500):
        number = random.randrange(10 ** random.randint(1, 12)) / random.choice([1, 100])
        english = f"{number:,.2f}"
        french = english.replace(",", "\u00a0").replace(".", ",")
        assert not unsupported(f"It is {english}.", f"C'est {french} €.")
        assert unsupported(f"It is {number + 1:,.2f}.", f"It is {english}.")


@pytest.mark.parametrize(
    ("written", "cleaned"),
    [
        ("## Tip\n**Run** `my_tool` ", "Tip Run my_tool"),
        (r"Done.\n\n- flour\n- eggs", "Done. flour; eggs"),
        ("Steps:\n1. Whisk\n2. Sieve", "Steps: Whisk; Sieve"),
        ("Try • rest • tea", "Try; rest; tea"),
        ("A ***very*** _fine_ day [1][2].", "A very fine day."),
        ("See [the docs](https://a.example/x_(y)) or www.b.example.", "See the docs or."),
        ("Free (see https://a.example/x), at evil.com/y", "Free (see), at"),
        ("ht\x02tp://hidden.example/x gone", "gone"),
        ("Run:\n```sh\nls *.py *.c\n```", "Run: ls *.py *.c"),
        ("Yes (p2, p11).", "Yes."),
    ],
)
def test_markup_and_links_are_cleaned(written, cleaned):
    assert clean(written) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        r"Save it in C:\new\notes.txt or \\nas\new.",
        r"""Write printf("hi there\n") or '\n' there.""",
        r"Use \n for a new line, and edit src\new.c",
        "Call __init__ on my_list[0], then 2*3*4 or 2**8.",
        "42. That is the answer, at -5 °C, says Node.js/Deno.",
    ],
)
def test_code_paths_and_quoted_escapes_survive(text):
    assert clean(text) == text


def test_any_text_becomes_one_safe_line():
    random = Random(2)
    pieces = [*"*_`\\n\"'[]()#-•\n\r\0\x01\x03 1", "http://", "a", "é", "```", "C:", "\x001\x00"]
    for _ in range(2000):
        cleaned = clean("".join(random.choices(pieces, k=random.randint(0, 40))))
        assert cleaned.isprintable()
        assert "http://a" not in cleaned


def test_two_lines_fit_lose_nothing_that_fits_and_leave_no_word_alone():
    random = Random(3)
    for _ in range(1000):
        words = random.choices(
            ["été", "word", "End.", "日本語", "a", "Longer"], k=random.randint(1, 220)
        )
        text, budget = " ".join(words), random.choice([250, 400])
        lines = layout.answer_lines(text, budget)
        sizes = [len(line.encode()) for line in lines]
        assert len(lines) <= 2
        assert max(sizes) <= budget
        assert len(lines) == 1 or sizes[1] >= layout.SHORT_LINE_BYTES
        assert " ".join(lines) == text or (
            lines[1].endswith("…") and len(text.encode()) > 1.9 * budget
        )


def test_a_link_that_cannot_fit_leaves_its_host_and_is_never_cut():
    long, short = "https://www.a.example/" + "x" * 400, "https://b.example/"
    line = layout.sources_line([(long, long), (short, short)], "fr", 400)
    assert strip_formatting(line) == f"Sources : a.example | b.example {short}"


def choose(question, page, most=3000):
    query = passages.Query(question)
    return passages.choose(query, [query.scan(page)], most)


def test_a_passage_is_found_past_the_navigation():
    menu = "\n".join(f"Museum tickets {'and ' * (n % 5)}prices" for n in range(2000))
    answer = "A ticket for the museum is priced at 16 euros."
    assert choose("museum ticket prices?", f"{menu}\n{answer}\n{menu}")[0].text == answer


def test_a_table_of_short_lines_stays_together():
    [choice] = choose(
        "opening hours on Sunday", "Opening hours\nMonday\nclosed\nSunday\n9:30 - 18:00"
    )
    assert "Sunday 9:30 - 18:00" in choice.text


def test_passages_are_the_pages_own_words_within_the_budget():
    random = Random(4)
    pieces = ["owl", "Owls hoot.", "\n", "[...]", "x" * 700, "梟が鳴く。", "é,", "\t", "M. Hibou"]
    for _ in range(100):
        page = " ".join(random.choices(pieces, k=random.randint(0, 400)))
        chosen = [choice.text for choice in choose("owl 梟が鳴く", page, 1000)]
        assert sum(map(len, chosen)) <= 1000
        assert all(text in " ".join(page.split()) and "[...]" not in text for text in chosen)


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("C# language", "c# language"),
        ("what is vitamin c?", "vitamin c"),
        ("The Who band", "the who band"),
        ("Who is The Who?", "the who"),
        ("What is a quasar?", "quasar"),
        ("c'est quoi l'ADN ?", "adn"),
    ],
)
def test_a_search_keeps_every_word_of_a_name(query, terms):
    assert search_terms(query) == terms.split()


@pytest.mark.parametrize(("language", "most"), [("en", 0.03), ("fr", 0.08)])
def test_the_passage_test(language, most):
    misses, trials = evidence_sets.passage_misses(data_set(f"questions-{language}.jsonl"), 1000)
    assert misses / trials <= most

"""The council's sources, from a shell: a real MediaWiki, a real Ollama, and real HTTP."""

import json
from functools import partial

import pytest

from tests.support import mediawiki, ollama
from tests.support.web_server import WebServer

MODEL_SECONDS = 300
ARTICLES = {
    "Sun": "The '''Sun''' is the star at the centre of the Solar System.\n"
    "== Size ==\nThe mass of the Sun is about 2×10<sup>30</sup> kilograms.",
    "Mercury": "Mercury may refer to a planet, a metal or a god.",
    "Quicksilver": "Quicksilver is an old name for the metal mercury, which is a liquid.",
}
PORT = "Owlbox listens on port 7412 unless the settings name another one."


@pytest.fixture
def shell(shell):
    return partial(shell, timeout=MODEL_SECONDS)


@pytest.fixture
def manual(tmp_path):
    (tmp_path / "manual").mkdir()
    (tmp_path / "manual/set up.md").write_text(f"# Owlbox\n\n## The port\n\n{PORT}\n")
    return "[documents]\nFOLDER=manual\nCHANNELS=#lab\nBASE_URL=https://owlbox.example/docs/\n"


def test_a_stock_mediawiki_is_searched_in_its_text_and_keeps_its_powers(vendors, shell):
    def shown(question):
        done = shell(settings, "ask", question, "--json")
        catalogue = json.loads(done.stdout)["catalogue"]
        return {each["title"]: " ".join(p["text"] for p in each["passages"]) for each in catalogue}

    with mediawiki.serve(ARTICLES) as api:
        settings = vendors.settings("local", meta_ai=f"WIKIPEDIA=1\nWIKIPEDIA_URL={api}")
        assert "2×10^30 kilograms" in shown("what is the mass of the Sun in kilograms?")["Sun"]
        assert list(shown("what is mercury?")) == ["Quicksilver"]
        vendors.script["local"].append(
            {"route": "research", "query": "quicksilver liquid runny", "answer": ""}
        )
        assert list(shown("why is quicksilver a runny liquid?")) == ["Quicksilver"]


def test_ollama_and_a_folder_give_a_sourced_answer(shell, manual):
    with ollama.serve() as url:
        settings = f"[local.ollama]\nBASE_URL={url}\nMODEL={ollama.MODEL}\n{manual}"
        result = json.loads(shell(settings, "ask", "which port does Owlbox use?", "--json").stdout)
        [source] = result["sources"]
        assert source["url"] == "https://owlbox.example/docs/set%20up.md#the-port"
        assert source["passage"] == PORT
        call = result["steps"][0]
        assert (call["provider"], call["step"]) == ("local.ollama", "synthesis")
        assert (call["outcome"], call["input_tokens"] > 100) == ("usable", True)
        assert f"  {ollama.MODEL}:latest" in shell(settings, "probe", "--list-models").stdout
        assert "FAILED (model, HTTP 404" in shell(settings, "probe", "--model", "owl").stdout


def test_a_linked_page_is_read_only_if_it_is_public_or_allowed(vendors, shell):
    page = f"<nav>Home of Owlbox, port 1</nav><h2 id=port>Owlbox</h2><p>{PORT}".encode()
    with WebServer(lambda asked: asked.respond(page, 200, {"Content-Type": "text/html"})) as site:
        question = f"what does {site.url}/faq say about the port?"
        assert "public web" in shell(vendors.settings("local"), "ask", question).stderr
        allowed = vendors.settings("local", fetch=f"ALLOW_HOSTS={site.url.removeprefix('http://')}")
        assert shell(allowed, "ask", question).stdout == f"{PORT}\n  {site.url}/faq#port\n"


def test_ask_check_and_doctor_know_the_documents(vendors, shell, manual, tmp_path):
    (tmp_path / "manual/old.txt").write_bytes("café".encode("cp1252"))
    settings = vendors.settings("local") + manual
    assert PORT in shell(settings, "ask", "--channel", "#Lab", "which port does Owlbox use?").stdout
    assert "names #other" in shell(settings, "ask", "--channel", "#other", "why?").stderr
    for command in ("check", "doctor"):
        said = shell(settings, command).stdout
        assert "2 file(s) in" in said
        assert "old.txt was skipped: it is not UTF-8" in said
    mistyped = settings.replace("=manual", "=manuel")
    assert "manuel: No such file" in shell(mistyped, "check").stdout
    assert "manuel: No such file" in shell(mistyped, "ask", "which port?").stderr
    assert "WIKIPEDIA_CONTACT" in shell("[meta_ai]\nWIKIPEDIA=1", "check").stdout
    assert (
        "WIKIPEDIA_CONTACT"
        not in shell("[meta_ai]\nWIKIPEDIA=1\nWIKIPEDIA_CONTACT=a@b.example", "check").stdout
    )

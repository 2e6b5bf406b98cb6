"""A channel's own documents and factoids."""

import pytest

from mediabot import built_in
from mediabot.config.reader import ConfigError
from mediabot.features.council.folders import Manual
from mediabot.runtime.ports import Finished
from mediabot.services.markup import child
from tests.support import document_sets
from tests.support.asking import SKY_ANSWER, ask
from tests.support.evidence_sets import parts
from tests.support.outside import data_set
from tests.support.vendors import citing, plan

PORT = "Owlbox listens on port 7412 unless the settings name another one."
WHICH = "which port does Owlbox listen on?"
ANSWER = [f"ann: [AI] {PORT}", "Sources: owl.example https://owl.example/docs/guide.md#the-port"]
NOT_THERE = "ann: The sources that I found do not establish that."


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "manual").mkdir()
    (folder / "guide.md").write_text(f"# Owlbox\n\nIt is a cache.\n\n## The port\n\n{PORT}\n")
    return folder


@pytest.fixture
def documented(start, folder):
    def documented(*services, more="BASE_URL=https://owl.example/docs", **lines):
        bot = start(*services, documents=f"FOLDER={folder}\nCHANNELS=#Lab\n{more}", **lines)
        bot.advance(130)
        return bot

    return documented


def test_one_call_to_a_local_model_answers_with_a_link_to_the_section(documented, vendors):
    assert ask(documented("local", "tavily"), WHICH) == ANSWER
    assert [(call.service, call.step) for call in vendors.calls] == [("local", "synthesis")]


def test_a_council_plans_first_and_no_search_leaves_the_host(documented, vendors):
    assert ask(documented("openai", "gemini", "tavily"), WHICH) == ANSWER
    assert [call.step for call in vendors.calls] == ["plan", "plan", "synthesis"]


def test_a_providers_query_finds_a_document_in_another_language(documented, vendors):
    vendors.script["local"].append(plan(query="Owlbox port"))
    assert PORT in ask(documented("local"), "quelle est la prise réseau utilisée par défaut ?")[0]


def test_a_documented_question_is_researched_whatever_the_model_votes(documented, vendors):
    vendors.script["local"].append(plan("conversation", answer="Port 80."))
    assert ask(documented("local"), "which port should I have Owlbox listen on?") == ANSWER


@pytest.mark.parametrize("vote", ["research", "conversation"])
def test_documents_answer_about_the_askers_own_copy(documented, vendors, vote):
    bot = documented("local", "tavily")
    vendors.script["local"].append(plan(vote, query="Owlbox port", answer="Port 80."))
    assert ask(bot, "which port does my Owlbox listen on?") == ANSWER
    assert PORT in ask(bot, "your sources?")[0]


def test_what_is_the_askers_own_is_never_sought_on_the_web(documented, vendors):
    bot = documented("local", "tavily")
    assert ask(bot, "where is my insulin kept?") == [NOT_THERE]
    assert not vendors.to("tavily")
    ask(bot, "and why?")
    assert "insulin" not in str([call.body for call in vendors.to("tavily")])


@pytest.mark.parametrize(
    "line", ["what's my favourite colour?", "what did I say of Owlbox's port?"]
)
def test_documents_do_not_displace_what_the_asker_said(documented, vendors, line):
    vendors.script["local"].append(plan("conversation", answer="Green."))
    assert ask(documented("local"), line) == ["ann: [AI] Green."]


def test_what_the_documents_lack_is_sought_on_the_web(documented, vendors):
    bot = documented("local", "tavily")
    assert ask(bot) == SKY_ANSWER
    vendors.script["local"].append(citing(basis="insufficient"))
    ask(bot, WHICH)
    assert any(call.body.get("query") == WHICH for call in vendors.to("tavily"))


@pytest.mark.parametrize("mode", ["auto", "off"])
def test_with_no_web_a_models_memory_does_not_stand_in(documented, mode):
    bot = documented("local", meta_ai=f"WEB_MODE={mode}")
    assert ask(bot, WHICH) == ANSWER
    assert ask(bot, "who painted the Mona Lisa?") == [NOT_THERE]


def test_an_faqs_heading_leads_to_the_answer_below_it(documented, folder):
    answer = "Run the command owlbox flush, and then wait for a minute."
    other = "A full cache is never emptied by itself, however large it grows."
    (folder / "faq.md").write_text(f"# FAQ\n{other}\n## How do I empty the cache?\n{answer}")
    catalogue = document_sets.catalogue_for(documented("local"), "how do I empty the cache?")
    assert answer in [each.text for each in catalogue.passages.values()]


def test_changes_are_followed(documented, folder):
    bot = documented("local")
    (folder / "guide.md").unlink()
    (folder / "new.rst").write_text(f"Ports\n=====\n\n{PORT.replace('7412', '7500')}\n")
    bot.advance(60)
    answer, link = ask(bot, WHICH)
    assert ("7500" in answer, link.endswith("/new.rst#ports")) == (True, True)
    (folder / "new.rst").write_text("Nothing of interest is left in this file.")
    bot.advance(60)
    assert ask(bot, WHICH) == [NOT_THERE]


def test_an_unpublished_document_is_named_and_never_shortened(documented, vendors):
    bot = documented("local", "shlink", more="", shorturl="MIN_LENGTH=0")
    assert ask(bot, WHICH)[1] == "Sources: guide.md#the-port"
    assert ask(bot, "your sources?") == [f"guide.md#the-port “{PORT}”"]
    assert not vendors.to("shlink")


@pytest.mark.invariant
def test_one_channels_documents_never_reach_another(start, vendors, folder, tmp_path):
    secret = "The staff port of Owlbox is 9999, on which it listens for its keepers."
    (staff := folder / "staff").mkdir()
    for path in (staff / "a.md", tmp_path / "outside.md", folder / ".hidden.md"):
        path.write_text(secret)
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (folder / "linked").symlink_to(staff)
    sections = {
        "documents": f"FOLDER={folder}\nCHANNELS=#lab",
        "documents.staff": f"FOLDER={staff}\nCHANNELS=#staff",
    }
    bot = start("local", **sections)
    bot.advance(130)
    assert PORT in ask(bot, "which staff port does Owlbox listen on?")[0]
    assert "9999" not in str([call.body for call in vendors.calls])
    sections["documents"] = f"FOLDER={folder}\nCHANNELS=#elsewhere"
    bot.reload(vendors.settings("local", **sections))
    assert ask(bot, WHICH)[0].startswith("ann: [AI] (No sources)")


def test_a_namesake_on_another_network_is_another_channel(bot):
    manual = Manual("x", None, "other", ("#lab",), "", "keep")
    assert not manual.is_for(bot.room())
    assert manual._replace(network=bot.network.name).is_for(bot.room())


def test_a_file_that_stops_the_parser_costs_only_itself(documented, folder, caplog):
    bot = documented("local")
    bot.processes.answer = lambda program: (
        Finished(-9, b"", b"")
        if b"endless" in program.stdin
        else Finished(0, child.answer(program.stdin), b"")
    )
    (folder / "a.html").write_text("endless")
    (folder / "b.txt").write_text("Barn owls are kept in the eastern loft of the old barn.")
    bot.advance(180)
    assert "eastern loft" in ask(bot, "where are barn owls kept?")[0]
    assert caplog.text.count("a.html is skipped") == 1


def test_a_damaged_index_is_built_again(documented, tmp_path):
    bot = documented("local")
    [index] = tmp_path.rglob("document-indexes/*.db")
    index.write_bytes(b"rubbish" * 1000)
    bot.advance(120)
    assert ask(bot, WHICH) == ANSWER


def test_an_index_goes_with_its_section_and_nothing_else_does(documented, vendors, tmp_path):
    bot = documented("local")
    [indexes] = tmp_path.rglob("document-indexes")
    (indexes / "notes.md").write_text("Mine.")
    assert "search its documents" in ask(bot, "which models do you use?")[0]
    bot.reload(vendors.settings("local"))
    bot.advance(1)
    assert [each.name for each in indexes.iterdir()] == ["notes.md"]


def test_a_factoid_is_a_source_while_its_flag_is_on(start, vendors):
    bot = start("local")
    bot.login("ann")
    bot.chanset("+OpenHistory")
    bot.type("ann", f"!learn ports = {PORT}")
    assert ask(bot, WHICH) == [f"ann: [AI] ports: {PORT}", "Sources: ?ports"]
    assert ask(bot)[0].startswith("ann: [AI] (No sources)")
    bot.chanset("-Factoids")
    assert ask(bot, WHICH)[0].startswith("ann: [AI] (No sources)")


def test_a_factoid_from_before_the_asker_came_is_not_read(start, vendors):
    bot = start("local")
    bot.type("ann", f"!learn ports = {PORT}")
    bot.hear(":op!o@h MODE #lab +s")
    bot.advance(60)
    bot.join("zoe")
    ask(bot, WHICH, nick="zoe")
    assert vendors.calls
    assert "7412" not in str([call.body for call in vendors.calls])


@pytest.mark.parametrize("command", ["!ai", "!tellme", "mediabot: ai"])
def test_a_command_asks_the_council_too(documented, command):
    bot = documented("local")
    bot.take()
    bot.type("ann", f"{command} {WHICH}")
    bot.advance(30)
    assert bot.said()[0] == ANSWER[0]


def test_the_command_needs_the_flag_and_the_channel(documented, vendors):
    bot = documented("local")
    bot.whisper("ann", f"ai #lab {WHICH}")
    bot.chanset("-MetaAI")
    bot.tell("ann", f"!ai {WHICH}")
    assert not vendors.calls


@pytest.mark.parametrize(
    ("ending", "file", "link"),
    [
        ("keep", "a b/c?.md", "a%20b/c%3F.md"),
        (".html", "a/b.rst", "a/b.html"),
        ("/", "a/b.md", "a/b/"),
        ("/", "a/index.md", "a/"),
        ("/", "reindex.md", "reindex/"),
        ("none", "Home.md", "Home"),
    ],
)
def test_a_link_follows_how_the_site_is_built(ending, file, link):
    manual = Manual("x", None, "", (), "https://a.example", ending)
    assert manual.reference(file, "été") == f"https://a.example/{link}#%C3%A9t%C3%A9"


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("CHANNELS=#a", "FOLDER: name the folder"),
        ("FOLDER=docs", "CHANNELS: name the channels"),
        ("FOLDER=.\nCHANNELS=#a", "it holds this file"),
        ("FOLDER=docs\nCHANNELS=#a\nBASE_URL=docs.example", "expected an http or https URL"),
        ("FOLDER=docs\nCHANNELS=#a\nNETWORK=oftc", "one of: default"),
        ("FOLDER=docs\nCHANNELS=#a\n[connection.b]\nCONN_SERVER=b", "one of: default, b"),
    ],
)
def test_a_section_that_leaves_a_doubt_is_refused(tmp_path, lines, fault):
    (path := tmp_path / "a.conf").write_text(f"[connection]\nCONN_SERVER=a\n[documents]\n{lines}")
    with pytest.raises(ConfigError, match=fault):
        built_in.load_config(str(path))


@pytest.mark.parametrize(("language", "least"), [("en", 0.95), ("fr", 0.85)])
def test_the_answer_reaches_a_slow_model_from_a_folder_of_articles(
    documented, folder, language, least
):
    articles = data_set(f"questions-{language}.jsonl")
    document_sets.write_articles(folder, articles)
    bot = documented("local", more="")
    reached = document_sets.answers_reached(bot, articles, parts(articles)["held out"])
    assert sum(reached) / len(reached) >= least

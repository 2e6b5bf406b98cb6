"""Each method gives one reader of files or downloads a damaged one, and returns the damage.

An import is a dry run of all its steps, since what a reader lets through may break a later one.
"""

import contextlib
import json
from functools import partial
from zoneinfo import ZoneInfo

from mediabot import built_in
from mediabot.config.reader import ConfigError
from mediabot.features.scripts import manifests
from mediabot.importing import chat_logs, eggdrop, limnoria, perl
from mediabot.importing.chat_logs.finding import Given
from mediabot.importing.perl.settings import Conversion
from mediabot.importing.run import Request, perform
from mediabot.runtime.errors import Unavailable
from mediabot.services.markup import child
from mediabot.testing.fakes import NEW_YEAR_2027
from mediabot.testing.harness import settings_text
from tests.fuzz.inputs import damaged, damaged_json, damaged_line, damaged_value
from tests.importing.others.conftest import copy_samples
from tests.support import perl_dumps
from tests.support.feeds import item, rss
from tests.support.outside import ROOT

IMPORTS = ["perl_dump", "eggdrop", "limnoria", "chat_log"]
NAMES = ["manifest", "document", "perl_settings", *IMPORTS]
ODD_COLUMNS = [None, -1, 2**63 - 1, 2**64 - 1, "0001-01-01 00:00:00", "9999-12-31 23:59:59"]
ZONE = ZoneInfo("Europe/Paris")
MANIFEST = ROOT / "plugins/scripts/examples/tally.py.manifest.json"
DATED = "<pubDate>Fri, 01 Jan 2027 10:00:00 +0100</pubDate>"
PAGE = """<!doctype html> <meta charset="utf-8"> <title> Owls &amp; larks </title>
<meta http-equiv="refresh" content="0; url= /next "> <meta property="og:title" content=" Owls ">
<link rel="alternate" type="application/rss+xml" href=" /feed "> <main> <h1 id=" a "> Owls </h1>
<p> They hunt at <b> night </b> &#233; . <ul> <li> barn <li> tawny </ul> <pre> hoot </pre>
<table> <tr> <th colspan=" 2 "> Kind <tr> <td rowspan=" 1 "> barn <td> 34 cm </table> </main>"""
MARKDOWN = """---\ntitle: Owls\n---\n# Owls {#a}\nThey *hunt* at [night](https://a.test/) .
\n- barn\n  1. `tawny`\n\n```sh\nhoot\n```\n| a | b |\n|---|---|\n| 1 | 2 |\n> Larks\n===\n"""
RST = """Owls\n====\n.. _a:\n\nThey **hunt** at :ref:`night <b>` ::\n\n   hoot\n
.. note:: Larks\n   :class: x\n\n* barn\n\n=== ===\na   b\n=== ===\n"""
ATOM = """<?xml version="1.0" encoding="utf-8"?> <feed xmlns="http://www.w3.org/2005/Atom"
xml:base=" https://news.test/ "> <entry> <title type="html"> a &lt;b&gt; </title> <id> 1 </id>
<link href=" a "/> <updated> 2027-01-01T10:00:00Z </updated> </entry> </feed>"""
JSON_ITEM = {"id": "1", "url": "/a", "title": "a", "date_published": "2027-01-01T10:00:00Z"}
JSON_FEED = {"version": "https://jsonfeed.org/version/1.1", "title": "N", "items": [JSON_ITEM]}
DOCUMENTS = [
    *((kind, "text/html", PAGE) for kind in ("page", "feed_link", "documents")),
    ("documents", "text/markdown", MARKDOWN),
    ("documents", "text/x-rst", RST),
    ("documents", "text/plain; charset=utf-8", MARKDOWN),
    ("feed", "text/xml", rss(item("a", DATED), "b").replace(">", "> ")),
    ("feed", "application/atom+xml", ATOM),
    ("feed", "application/feed+json", JSON_FEED),
]


class Readers:
    def __init__(self, folder, dice):
        self.imported = 0  # How many imports were not refused.
        self._folder, self._dice = folder, dice
        self._samples = copy_samples(folder / "samples")
        settings = settings_text("[main]\nLOG_DAYS=0")
        self._config = built_in.parse_config(settings, str(folder / "bot.conf"), {})

    def manifest(self):
        good = {**json.loads(MANIFEST.read_text()), "events": list(manifests.EVENTS[:2])}
        content = damaged_json(self._dice, good, 2000)
        with contextlib.suppress(ValueError):
            manifests.parse(content)
        return content

    def document(self):
        dice = self._dice
        kind, content_type, good = dice.choice(DOCUMENTS)
        if dice.random() < 0.1:
            content_type = damaged(dice, f"{content_type}; charset= utf-8", 99).replace("= ", "=")
        if isinstance(good, dict):
            body = damaged_json(dice, good, 9000)
        else:
            body = damaged_line(dice, good.encode(), 9000)[0]
        job = [kind, "https://news.test/", content_type, ""]
        heads = [job, [[content_type, len(body)]]] if kind == "documents" else [job]
        json.loads(child.answer(b"\n".join([*(json.dumps(h).encode() for h in heads), body])))
        return body

    def perl_settings(self):
        content, line = damaged_line(self._dice, perl_dumps.OLD_SETTINGS.encode(), 900)
        (path := self._folder / "old.conf").write_bytes(content)
        with contextlib.suppress(ConfigError):
            conversion = Conversion(str(path))
            conversion.text()
            conversion.report()
        return line

    def perl_dump(self):
        """Either the SQL is damaged, or a value in sound SQL."""
        dice, tables = self._dice, dict(perl_dumps.ONE_OF_EACH)
        if dice.random() < 0.2:
            content, change = damaged_line(dice, perl_dumps.dump(**tables).encode(), 9000)
        else:
            name = dice.choice(list(tables))
            row = list(tables[name][0])
            place = dice.randrange(len(row))
            row[place] = dice.choice(
                [damaged_value(dice, row[place], 900), dice.choice(ODD_COLUMNS)]
            )
            tables[name], change = [row, *tables[name][1:]], (name, row)
            content = perl_dumps.dump(**tables).encode(errors="surrogatepass")
        (path := self._folder / "dump.sql").write_bytes(content)
        with path.open("rb") as file:
            self._import(partial(perl.bring_over, dumps=[file], zone=ZONE))
        return change

    def eggdrop(self):
        folder = self._samples / "eggdrop"
        importer = partial(eggdrop.bring_over, folder=folder, zone=ZONE, encoding="utf-8")
        return self._import_damaged(folder, importer)

    def limnoria(self):
        folder = self._samples / "limnoria"
        importer = partial(limnoria.bring_over, path=folder / "bot.conf", wanted="", zone=ZONE)
        return self._import_damaged(folder, importer)

    def chat_log(self):
        folder = self._samples / self._dice.choice(["irssi", "weechat", "znc"])
        given = Given("", None, None, "utf-8")
        importer = partial(chat_logs.bring_over, paths=[folder], given=given, zone=ZONE)
        return self._import_damaged(folder, importer)

    def _import_damaged(self, folder, importer):
        path = self._dice.choice(sorted(each for each in folder.rglob("*") if each.is_file()))
        good = path.read_bytes()
        content, line = damaged_line(self._dice, good, 900)
        path.write_bytes(content)
        try:
            self._import(importer)
        except Exception as error:
            error.add_note(f"in {path.name}: {line!r:.200}")
            raise
        finally:
            path.write_bytes(good)
        return line

    def _import(self, importer):
        request = Request(
            "fuzz", self._config, "default", int(NEW_YEAR_2027), lambda *_: None, True
        )
        with contextlib.suppress(Unavailable):
            str(perform(request, importer).report)
            self.imported += 1

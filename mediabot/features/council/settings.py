"""The council's sources and shortener, and the keys of `[meta_ai]` that only it reads."""

import os
from collections.abc import Iterator
from typing import Any

from mediabot.plugin import CHANNELS, CONNECTION, Config, Section, Setting, kinds
from mediabot.services.ai.settings import COUNCIL

IN_COUNCIL = COUNCIL.part()

_HOST = kinds.matching(r"[a-z0-9-]+(\.[a-z0-9-]+)*", "a domain such as example.org")
_DOMAIN = kinds.Kind(_HOST.expects, lambda text: _HOST.read(text.lower(), ""))


TAVILY = Section("tavily", "Web search for the council. Used only when the file has this section.")
TAVILY_KEY = Setting(
    TAVILY, "API_KEY", kinds.TEXT, "", "The API key.", secret=True, environment="TAVILY_API_KEY"
)
TAVILY_URL = Setting(
    TAVILY, "BASE_URL", kinds.SERVICE_URL, "https://api.tavily.com", "What comes before /search."
)

SEARXNG = Section("searxng", "Web search with no key. Tavily comes first if it has one.")
SEARXNG_URL = Setting(
    SEARXNG,
    "BASE_URL",
    kinds.SERVICE_URL,
    "",
    "What comes before /search, on an instance that allows the json format.",
    switch=True,
)

DOCUMENTS = Section(
    "documents",
    "A folder of Markdown, reStructuredText, HTML or text, which the council searches first. "
    "Add [documents.NAME] for each further one.",
    repeated=True,
)
FOLDER = Setting(DOCUMENTS, "FOLDER", kinds.PATH, "", "The folder. Its subfolders are read too.")
DOCUMENTS_CHANNELS = Setting(
    DOCUMENTS, "CHANNELS", CHANNELS.kind, "", "The only channels whose questions it answers."
)
DOCUMENTS_NETWORK = Setting(
    DOCUMENTS,
    "NETWORK",
    kinds.TEXT,
    "",
    "The NAME of those channels' [connection.NAME], or default for [connection]. "
    "It is needed when there are several.",
)
_PUBLIC_URL = kinds.matching(
    r"https?://[\w.-]+(:\d+)?(/[^\s#?]*)?", "an http or https URL, without ? or #"
)
DOCUMENTS_URL = Setting(
    DOCUMENTS,
    "BASE_URL",
    kinds.Kind(_PUBLIC_URL.expects, lambda text: _PUBLIC_URL.read(text, "").rstrip("/")),
    "",
    "Where the folder is published. Without it, an answer names the file and has no link.",
)
PAGE_ENDING = Setting(
    DOCUMENTS,
    "PAGE_ENDING",
    kinds.choice("keep", ".html", "/", "none"),
    "keep",
    "What takes the place of a file's ending in its link.",
)


@DOCUMENTS.rule
def _documents_are_complete(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    networks, network = config.each(CONNECTION), config[DOCUMENTS_NETWORK].lower()
    if not config[FOLDER]:
        yield FOLDER, "name the folder that holds the documents"
    elif os.path.realpath(config.path).startswith(
        os.path.join(os.path.realpath(config[FOLDER]), "")
    ):
        yield FOLDER, "it holds this file, and perhaps keys; give the documents their own folder"
    if not config[DOCUMENTS_CHANNELS]:
        yield DOCUMENTS_CHANNELS, "name the channels that may read these documents"
    if network not in networks and (network or len(networks) > 1):
        yield DOCUMENTS_NETWORK, f"name the channels' network, one of: {', '.join(networks)}"


MAX_TOKENS = Setting(
    IN_COUNCIL,
    "MAX_TOKENS",
    kinds.integer(256, 32768),
    "4096",
    "For one reply, hidden thinking included.",
)
WEB_MODE = Setting(
    IN_COUNCIL,
    "WEB_MODE",
    kinds.choice("auto", "always", "off"),
    "auto",
    "auto researches factual questions; always, all but personal talk; off, nothing.",
)
WIKIPEDIA = Setting(
    IN_COUNCIL,
    "WIKIPEDIA",
    kinds.FLAG,
    "0",
    "Research on Wikipedia when no web search is set up.",
    switch=True,
)
WIKIPEDIA_URL = Setting(
    IN_COUNCIL,
    "WIKIPEDIA_URL",
    kinds.Kind(
        kinds.SERVICE_URL.expects,
        lambda text: kinds.SERVICE_URL.read(text.replace("{lang}", "en"), "") and text,
    ),
    "https://{lang}.wikipedia.org/w/api.php",
    "Its API. {lang} stands for the question's language.",
)
WIKIPEDIA_CONTACT = Setting(
    IN_COUNCIL,
    "WIKIPEDIA_CONTACT",
    kinds.matching(r"[!-~]{3,200}", "an e-mail address or a URL"),
    "",
    "How to reach you. Wikimedia asks every bot to send this.",
)
PREFERRED_DOMAINS = Setting(
    IN_COUNCIL,
    "PREFERRED_DOMAINS",
    kinds.list_of(_DOMAIN),
    "nist.gov cve.org cisa.gov ssi.gouv.fr cyber.gouv.fr cybermalveillance.gouv.fr "
    "service-public.gouv.fr legifrance.gouv.fr insee.fr cern.ch nasa.gov esa.int who.int "
    "reuters.com bbc.com franceinfo.fr",
    "Sites that rank higher when they match the question.",
)
CATALOGUE_CHARS = Setting(
    IN_COUNCIL,
    "CATALOGUE_CHARS",
    kinds.integer(500, 30_000),
    "3000",
    "How much text from the sources the synthesiser reads.",
)


def _limit(key: str, default: int, description: str) -> Setting[int]:
    return Setting(
        IN_COUNCIL, key, kinds.integer(0, 100_000), str(default), f"{description} 0 is no limit."
    )


USER_DAILY_LIMIT = _limit("USER_DAILY_LIMIT", 25, "Questions from one person in a UTC day.")
CHANNEL_DAILY_LIMIT = _limit("CHANNEL_DAILY_LIMIT", 0, "Questions in one channel in a UTC day.")
RATE_MAX = _limit("RATE_MAX", 6, "Questions in one channel in any minute.")
GLOBAL_RATE_MAX = _limit("GLOBAL_RATE_MAX", 15, "Questions in all channels in any minute.")
MAX_JOBS = Setting(
    IN_COUNCIL, "MAX_JOBS", kinds.integer(1, 4), "3", "Channels answered at once. The others wait."
)
MEMORY_TURNS = Setting(
    IN_COUNCIL, "MEMORY_TURNS", kinds.integer(1, 24), "12", "Exchanges remembered in each channel."
)
MEMORY_TTL = Setting(
    IN_COUNCIL,
    "MEMORY_TTL",
    kinds.integer(300, 604_800),
    "86400",
    "Seconds for which each is remembered.",
)

SHORTURL = Section("shorturl", "A link shortener for the council's sources.")
SHORTENER = Setting(
    SHORTURL,
    "SERVICE",
    kinds.choice("mediabot", "shlink"),
    "mediabot",
    "Its protocol: that of Mediabot's own short-link service, or Shlink's.",
)
SHORTENER_URL = Setting(
    SHORTURL,
    "API_URL",
    kinds.SERVICE_URL,
    "",
    "Where links are posted. It ends in /api/v1/links, or in /rest/v3/short-urls for Shlink.",
)
SHORT_BASE = Setting(
    SHORTURL,
    "PUBLIC_BASE_URL",
    kinds.SERVICE_URL,
    "",
    "What every short link must start with. Empty: API_URL without that ending.",
)
SHORTENER_KEY = Setting(SHORTURL, "API_KEY", kinds.TEXT, "", "Its key.", secret=True)
SHORTEN_FROM = Setting(
    SHORTURL, "MIN_LENGTH", kinds.integer(0, 400), "40", "Shorter links are left as they are."
)


@SHORTURL.rule
def _shortener_is_complete(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    if config[SHORTENER_URL] and not config[SHORTENER_KEY]:
        yield SHORTENER_KEY, "the shortener needs its key"


SECTIONS = [IN_COUNCIL, DOCUMENTS, TAVILY, SEARXNG, SHORTURL]

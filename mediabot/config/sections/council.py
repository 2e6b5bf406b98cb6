"""The AI providers, research, link shortening and `[meta_ai]`."""

from collections.abc import Iterator
from typing import Any

from mediabot.config.kinds import FLAG, SERVICE_URL, TEXT, Kind, choice, integer, list_of, matching
from mediabot.config.schema import Config, Section, Setting

_ALIASES = {"claude": "anthropic", "gpt": "openai"}
_NAME = choice("openai", "anthropic", "gemini", "local")
_PROVIDER = Kind(_NAME.expects, lambda text: _NAME.read(_ALIASES.get(text.lower(), text), ""))
_MODEL = matching(r"[!-~]{1,200}", "a model's name, without spaces")
_EFFORT = Kind("a level that the model accepts, such as low", str.lower)
_HOST = matching(r"[a-z0-9-]+(\.[a-z0-9-]+)*", "a domain such as example.org")
_DOMAIN = Kind(_HOST.expects, lambda text: _HOST.read(text.lower(), ""))


class ProviderSettings:
    def __init__(self, name: str, about: str, variable: str, model: str, url: str) -> None:
        self.name = name
        self.section = section = Section(name, f"{about} Used only when the file has this section.")
        about_key = "The API key." if variable else "The key, if the server asks for one."
        self.key = Setting(
            section, "API_KEY", TEXT, "", about_key, secret=True, environment=variable
        )
        self.model = Setting(section, "MODEL", _MODEL, model, "The model to ask.")
        self.fallback_model = Setting(
            section, "FALLBACK_MODEL", _MODEL, "", "Takes the second try when MODEL fails."
        )
        self.effort = Setting(
            section, "EFFORT", _EFFORT, "", "How hard MODEL thinks. Empty leaves its default."
        )
        self.base_url = Setting(
            section, "BASE_URL", SERVICE_URL, url, "Up to and including the API's version."
        )

    def lacks_key(self, config: Config) -> bool:
        return bool(self.key.environment) and not config[self.key]


PROVIDER_SETTINGS = {
    each.name: each
    for each in (
        ProviderSettings(
            "openai", "OpenAI.", "OPENAI_API_KEY", "gpt-6.1-sol", "https://api.openai.com/v1"
        ),
        ProviderSettings(
            "anthropic",
            "Anthropic.",
            "ANTHROPIC_API_KEY",
            "claude-sonnet-5-5",
            "https://api.anthropic.com/v1",
        ),
        ProviderSettings(
            "gemini",
            "Google Gemini.",
            "GEMINI_API_KEY",
            "gemini-3.8-flash",
            "https://generativelanguage.googleapis.com/v1beta",
        ),
        ProviderSettings(
            "local",
            "Any OpenAI-compatible server, such as llama.cpp or Ollama.",
            "",
            "default",
            "http://127.0.0.1:8080/v1",
        ),
    )
}

TAVILY = Section("tavily", "Web search for the council. Used only when the file has this section.")
TAVILY_KEY = Setting(
    TAVILY, "API_KEY", TEXT, "", "The API key.", secret=True, environment="TAVILY_API_KEY"
)
TAVILY_URL = Setting(
    TAVILY, "BASE_URL", SERVICE_URL, "https://api.tavily.com", "What comes before /search."
)

COUNCIL = Section("meta_ai", "The AI council, which answers in +MetaAI channels.")
ENABLED = Setting(COUNCIL, "ENABLED", FLAG, "1", "0 stops every use of the providers.")
PROVIDERS = Setting(
    COUNCIL,
    "PROVIDERS",
    list_of(_PROVIDER),
    "openai anthropic gemini local",
    "Who is asked, of those configured. The order decides whose search query is used.",
)
MIN_PROVIDERS = Setting(
    COUNCIL,
    "MIN_PROVIDERS",
    integer(1, 4, or_zero=True),
    "0",
    "Usable contributions needed for an answer. 0 means 2, or 1 with a single provider.",
)
SYNTHESIZER = Setting(
    COUNCIL, "SYNTHESIZER", _PROVIDER, "openai", "Who writes the answer; the others stand in."
)
TIMEOUT = Setting(
    COUNCIL, "TIMEOUT", integer(1, 600), "25", "Seconds for one provider's step, with its retry."
)
MAX_TOKENS = Setting(
    COUNCIL, "MAX_TOKENS", integer(256, 32768), "4096", "For one reply, hidden thinking included."
)
WEB_MODE = Setting(
    COUNCIL,
    "WEB_MODE",
    choice("auto", "always", "off"),
    "auto",
    "auto researches factual questions; always, all but personal talk; off, nothing.",
)
WIKIPEDIA = Setting(
    COUNCIL, "WIKIPEDIA", FLAG, "0", "Research on Wikipedia when Tavily has no key.", switch=True
)
WIKIPEDIA_URL = Setting(
    COUNCIL,
    "WIKIPEDIA_URL",
    Kind(
        SERVICE_URL.expects,
        lambda text: SERVICE_URL.read(text.replace("{lang}", "en"), "") and text,
    ),
    "https://{lang}.wikipedia.org/w/api.php",
    "Its API. {lang} stands for the question's language.",
)
WIKIPEDIA_CONTACT = Setting(
    COUNCIL,
    "WIKIPEDIA_CONTACT",
    matching(r"[!-~]{3,200}", "an e-mail address or a URL"),
    "",
    "How to reach you. Wikimedia asks every bot to send this.",
)
PREFERRED_DOMAINS = Setting(
    COUNCIL,
    "PREFERRED_DOMAINS",
    list_of(_DOMAIN),
    "nist.gov cve.org cisa.gov ssi.gouv.fr cyber.gouv.fr cybermalveillance.gouv.fr "
    "service-public.gouv.fr legifrance.gouv.fr insee.fr cern.ch nasa.gov esa.int who.int "
    "reuters.com bbc.com franceinfo.fr",
    "Sites that rank higher when they match the question.",
)
CATALOGUE_CHARS = Setting(
    COUNCIL,
    "CATALOGUE_CHARS",
    integer(500, 30_000),
    "3000",
    "How much text from the sources the synthesiser reads.",
)


def _limit(key: str, default: int, description: str) -> Setting[int]:
    return Setting(COUNCIL, key, integer(0, 100_000), str(default), f"{description} 0 is no limit.")


DAILY_LIMIT = _limit(
    "DAILY_LIMIT", 100, "Requests in a UTC day. Unprompted talk may take a quarter of them."
)
USER_DAILY_LIMIT = _limit("USER_DAILY_LIMIT", 25, "Questions from one person in a UTC day.")
CHANNEL_DAILY_LIMIT = _limit("CHANNEL_DAILY_LIMIT", 0, "Questions in one channel in a UTC day.")
RATE_MAX = _limit("RATE_MAX", 6, "Questions in one channel in any minute.")
GLOBAL_RATE_MAX = _limit("GLOBAL_RATE_MAX", 15, "Questions in all channels in any minute.")
MAX_JOBS = Setting(
    COUNCIL, "MAX_JOBS", integer(1, 4), "3", "Channels answered at once. The others wait."
)
MEMORY_TURNS = Setting(
    COUNCIL, "MEMORY_TURNS", integer(1, 24), "12", "Exchanges remembered in each channel."
)
MEMORY_TTL = Setting(
    COUNCIL, "MEMORY_TTL", integer(300, 604_800), "86400", "Seconds for which each is remembered."
)

SHORTURL = Section("shorturl", "A link shortener for the council's sources.")
SHORTENER = Setting(
    SHORTURL,
    "SERVICE",
    choice("mediabot", "shlink"),
    "mediabot",
    "Its protocol: that of Mediabot's own short-link service, or Shlink's.",
)
SHORTENER_URL = Setting(
    SHORTURL,
    "API_URL",
    SERVICE_URL,
    "",
    "Where links are posted. It ends in /api/v1/links, or in /rest/v3/short-urls for Shlink.",
)
SHORT_BASE = Setting(
    SHORTURL,
    "PUBLIC_BASE_URL",
    SERVICE_URL,
    "",
    "What every short link must start with. Empty: API_URL without that ending.",
)
SHORTENER_KEY = Setting(SHORTURL, "API_KEY", TEXT, "", "Its key.", secret=True)
SHORTEN_FROM = Setting(
    SHORTURL, "MIN_LENGTH", integer(0, 400), "40", "Shorter links are left as they are."
)


@COUNCIL.rule
def _quorum_is_possible(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    count = sum(config.has(PROVIDER_SETTINGS[name].section) for name in set(config[PROVIDERS]))
    if 0 < count < config[MIN_PROVIDERS]:
        yield MIN_PROVIDERS, f"more than the number of providers in use, which is {count}"


@SHORTURL.rule
def _shortener_is_complete(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    if config[SHORTENER_URL] and not config[SHORTENER_KEY]:
        yield SHORTENER_KEY, "the shortener needs its key"

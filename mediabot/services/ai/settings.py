"""The providers' sections, and the keys of `[meta_ai]` that hold for every use of a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mediabot.config.kinds import FLAG, SERVICE_URL, TEXT, Kind, integer, list_of, matching
from mediabot.config.schema import UNNAMED, Config, Section, Setting

FAST_SECONDS = 25
SLOW_SECONDS = 300

_ALIASES = {"claude": "anthropic", "gpt": "openai"}
_NAME = matching(
    r"openai|anthropic|gemini|local(\.\S+)?", "openai, anthropic, gemini, local or local.NAME"
)
_PROVIDER = Kind(
    _NAME.expects, lambda text: _NAME.read(_ALIASES.get(text.lower(), text.lower()), "")
)
_AMOUNT = matching(r"[0-9]{1,6}(\.[0-9]{1,6})?", "an amount such as 2 or 0.15, with no sign")
_MONEY = Kind(_AMOUNT.expects, lambda text: float(text) if _AMOUNT.read(text, "") else None)
_MODEL = matching(r"[!-~]{1,200}", "a model's name, without spaces")
_EFFORT = Kind("a level that the model accepts, such as low", str.lower)


class ProviderSettings:
    def __init__(self, name: str, about: str, variable: str, model: str, url: str) -> None:
        self.name = name
        self.section = section = Section(
            name, f"{about} Used only when the file has this section.", repeated=name == "local"
        )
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
        self.slow = Setting(
            section,
            "SLOW",
            FLAG,
            "0" if variable else "1",
            "1 suits a model on a CPU: more time, fewer passages, and answers of one sentence.",
        )
        self.price_in = Setting(
            section, "PRICE_IN", _MONEY, "", "The price of a million tokens that the model reads."
        )
        self.price_out = Setting(
            section, "PRICE_OUT", _MONEY, "", "The price of a million tokens that it writes."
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
            "Any OpenAI-compatible server, such as llama.cpp, Ollama or OpenRouter. "
            "Add [local.NAME] for each further one.",
            "",
            "default",
            "http://127.0.0.1:8080/v1",
        ),
    )
}

COUNCIL = Section("meta_ai", "The AI council, which answers in +MetaAI channels.")
ENABLED = Setting(COUNCIL, "ENABLED", FLAG, "1", "0 stops every use of the providers.")
PROVIDERS = Setting(
    COUNCIL,
    "PROVIDERS",
    list_of(_PROVIDER),
    "openai anthropic gemini local",
    "Who is asked, of those configured. The order decides whose search query is used. "
    "local includes every [local.NAME].",
)
MIN_PROVIDERS = Setting(
    COUNCIL,
    "MIN_PROVIDERS",
    integer(1, 8, or_zero=True),
    "0",
    "Usable contributions needed for an answer. 0 means 2, or 1 with a single provider.",
)
SYNTHESIZER = Setting(
    COUNCIL, "SYNTHESIZER", _PROVIDER, "openai", "Who writes the answer; the others stand in."
)
MARK = Setting(
    COUNCIL,
    "MARK",
    FLAG,
    "1",
    "Puts [AI] on each line by a model, as Libera.Chat requires.",
)
TIMEOUT = Setting(
    COUNCIL,
    "TIMEOUT",
    integer(1, 600, or_zero=True),
    "0",
    f"Seconds for one provider's step, with its retry. 0 means {FAST_SECONDS}, or {SLOW_SECONDS} "
    "for a SLOW provider.",
)

DAILY_LIMIT = Setting(
    COUNCIL,
    "DAILY_LIMIT",
    integer(0, 100000),
    "100",
    "Requests in a UTC day. Unprompted talk may take a quarter of them. 0 is no limit.",
)
DAILY_BUDGET = Setting(
    COUNCIL,
    "DAILY_BUDGET",
    _MONEY,
    "",
    "Money for a UTC day, by each provider's PRICE_IN and PRICE_OUT. Empty or 0 is no limit.",
)
CURRENCY = Setting(
    COUNCIL,
    "CURRENCY",
    matching(r"[^\s\d\x00-\x1f]{1,8}", "a name or a sign, such as EUR"),
    "USD",
    "What the prices and the budget are in. It is only shown.",
)


class Configured(NamedTuple):
    keys: ProviderSettings
    view: Config  # The settings as this provider's section gives them.


def providers_in(config: Config) -> dict[str, Configured]:
    """Return each provider that has a section, by the section's name."""
    return {
        kind if name == UNNAMED else f"{kind}.{name}": Configured(keys, view)
        for kind, keys in PROVIDER_SETTINGS.items()
        for name, view in config.each(keys.section).items()
    }


def providers_asked(config: Config) -> dict[str, Configured]:
    """Return those that PROVIDERS names, in its order."""
    configured = providers_in(config)
    return {
        name: provider
        for wanted in config[PROVIDERS]
        for name, provider in configured.items()
        if wanted in {name, provider.keys.name}
    }


def mark(config: Config) -> str:
    """Return what goes before a model's words, on every line that holds any."""
    return "[AI] " if config[MARK] else ""


@COUNCIL.rule
def _quorum_is_possible(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    count = len(providers_asked(config))
    if 0 < count < config[MIN_PROVIDERS]:
        yield MIN_PROVIDERS, f"more than the number of providers in use, which is {count}"


@COUNCIL.rule
def _named_providers_exist(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    for setting, names in (PROVIDERS, config[PROVIDERS]), (SYNTHESIZER, [config[SYNTHESIZER]]):
        for name in sorted({*names} - {*PROVIDER_SETTINGS, *providers_in(config)}):
            yield setting, f"there is no section [{name}]"


@COUNCIL.rule
def _budget_has_prices(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    """With a daily budget, every provider needs prices, or its spending would go uncounted."""
    for name, (keys, view) in providers_asked(config).items():
        if config[DAILY_BUDGET] and None in (view[keys.price_in], view[keys.price_out]):
            yield DAILY_BUDGET, f"[{name}] needs PRICE_IN and PRICE_OUT; write 0 if it is free"


SECTIONS = [COUNCIL, *(each.section for each in PROVIDER_SETTINGS.values())]

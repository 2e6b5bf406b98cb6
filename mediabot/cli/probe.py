"""`mediabot probe`: tests one provider and model at a time, and says what to fix.

Each test is the council's own first request, so a model that passes can take part.
"""

import argparse
from collections.abc import Iterator

from mediabot import built_in
from mediabot.adapters.system import real_world
from mediabot.cli import EXIT_FAILED
from mediabot.cli.doctor import sources
from mediabot.config.schema import Config
from mediabot.features.council import dates, settings
from mediabot.features.council.engines import ENGINES, engine_name
from mediabot.features.council.plans import read_plan
from mediabot.features.council.prompts import Prompts
from mediabot.features.council.question import Question
from mediabot.features.council.search import Search
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import World
from mediabot.services.ai import settings as ai_settings
from mediabot.services.ai.providers import Provider, Record
from mediabot.services.ai.settings import PROVIDER_SETTINGS
from mediabot.services.ai.wire import Failure

QUESTION = Question("Why is the sky blue?", "en")

_ADVICE = {
    "service": "the service is overloaded or down; try later",
    "transport": "it cannot be reached; check that it is running, its URL, DNS and the firewall",
    "tls": "its certificate was rejected; check its URL, this machine's clock and its CA roots",
    "access": "the key was refused; check API_KEY, and the account's region and permissions",
    "quota": "the account is out of credit, or at its spending limit",
    "rate": "the account's rate limit is reached; wait, or raise its tier",
    "model": "no such model or path; see --list-models, and check that BASE_URL has its version",
    "request": "the request was refused; check MODEL and EFFORT, and a local server's context size",
    "unusable": "the reply is unusable; raise [meta_ai] MAX_TOKENS, or choose another MODEL",
    "timeout": "it did not answer in time; raise [meta_ai] TIMEOUT, or choose a faster MODEL",
    "json_is_off": "add json to search.formats in the instance's settings.yml",
    "unresponsive_engines": "the engines behind it did not answer; see its own log",
    "not_json": "the reply is not JSON; check its URL, and any proxy in between",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join([*PROVIDER_SETTINGS, "local.NAME", *map(str.lower, ENGINES)])
    parser.add_argument("--provider", type=str.lower, help=f"{names}; default: all configured")
    parser.add_argument("--model", help="test this model instead of the configured ones")
    parser.add_argument(
        "--list-models", action="store_true", help="list the models offered to the account"
    )


def run(options: argparse.Namespace) -> int:
    config = built_in.load_config(options.conf)
    for warning in config.warnings:
        print(warning)
    providers = ai_settings.providers_in(config)
    configured = list(providers)
    if config.has(settings.TAVILY):
        configured.append("tavily")
    if engine_name(config) not in {"", "Tavily"}:
        configured.append(engine_name(config).lower())
    if options.provider and options.provider not in configured:
        raise Unavailable("usage", f"{options.conf} does not set up {options.provider}")
    names = [options.provider] if options.provider else configured
    models = [name for name in names if name in providers]
    if not models and not options.provider:
        sections = ", ".join(f"[{name}]" for name in PROVIDER_SETTINGS)
        raise Unavailable(
            "usage", f"no provider is set up: add one of {sections} to {options.conf}"
        )
    if options.model and len(models) != 1:
        raise Unavailable("usage", "--model needs --provider, to name one model's provider")
    reactor, world = real_world()
    names = models if options.model or options.list_models else names
    results = [reactor.run(_probe(world, config, name, options)) for name in names]
    if not options.provider:
        for note in _notes(config, models):
            print(note)
    for finding in sources.wikipedia_contact(config) if "wikipedia" in names else ():
        print(f"note: {finding.message}; {finding.fix}")
    return 0 if all(results) else EXIT_FAILED


async def _probe(world: World, config: Config, name: str, options: argparse.Namespace) -> bool:
    own, config = ai_settings.providers_in(config).get(name) or (None, config)
    key = own.key if own else settings.TAVILY_KEY
    if (own or name == "tavily") and key.environment and not config[key]:
        print(f"{name}: FAILED: it has no key; set [{name}] API_KEY, or {key.environment}")
        return False
    if own is None:
        return await _probe_engine(world, config)
    if options.list_models:
        return await _list_models(Provider(name, config, world, lambda _: None), config)
    wanted = [options.model] if options.model else [config[own.model], config[own.fallback_model]]
    passed = True
    for model in filter(None, wanted):
        effort = config[own.effort] if model == config[own.model] else ""
        alone = config.with_values({own.model: model, own.fallback_model: "", own.effort: effort})
        passed &= await _probe_model(world, alone, name)
    return passed


async def _probe_model(world: World, config: Config, name: str) -> bool:
    records: list[Record] = []
    provider = Provider(name, config, world, records.append)
    prompts = Prompts(QUESTION, dates.day_at(world.loop.clock.time()), config[settings.MAX_TOKENS])
    try:
        prompt = prompts.plan("Tavily", will_research=True)
        await provider.ask("probe", prompt, provider.seconds, read_plan)
    except Failure as failure:
        return _failed(f"{name} {provider.model}", failure)
    [record] = records
    tokens = f"{record.input_tokens} tokens in, {record.output_tokens} out"
    retried = ", on the second try" if record.retries else ""
    print(f"{name} {record.model}: ok in {record.ms} ms, {tokens}{retried}", flush=True)
    return True


async def _list_models(provider: Provider, config: Config) -> bool:
    try:
        names = await provider.list_models(provider.seconds)
    except Failure as failure:
        return _failed(provider.name, failure)
    print(f"{provider.name} offers {len(names)} models; test one with --model before using it")
    for name in sorted(names):
        print(f"  {name}")
    return True


async def _probe_engine(world: World, config: Config) -> bool:
    engine = ENGINES[engine_name(config)](world, config)
    try:
        found = await engine.search(Search(QUESTION.text, "en", with_text=False))
    except Failure as failure:
        return _failed(engine.name.lower(), failure)
    print(f"{engine.name.lower()}: ok, {len(found)} result(s)")
    return True


def _failed(what: str, failure: Failure) -> bool:
    status = f"HTTP {failure.status}" if failure.status else ""
    facts = ", ".join(filter(None, [failure.reason, status, failure.code]))
    advice = _ADVICE.get(failure.code) or _ADVICE[failure.reason]
    print(f"{what}: FAILED ({facts}): {advice}", flush=True)
    return False


def _notes(config: Config, models: list[str]) -> Iterator[str]:
    if not config[ai_settings.ENABLED]:
        yield "note: the council is off, by [meta_ai] ENABLED=0"
    for name in models:
        if name not in ai_settings.providers_asked(config):
            yield f"note: {name} is never asked, since [meta_ai] PROVIDERS leaves it out"
    if config.each(settings.DOCUMENTS):
        return
    if config[settings.WEB_MODE] == "off":
        yield "note: answers will have no sources, by [meta_ai] WEB_MODE=off"
    elif not engine_name(config) and "openai" not in models:
        yield (
            "note: answers will have no sources; add [documents], [searxng] or [tavily],"
            " or set [meta_ai] WIKIPEDIA=1"
        )

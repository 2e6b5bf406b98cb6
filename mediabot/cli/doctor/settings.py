"""Checks what the settings ask for: links, listeners, and all that is armed."""

from collections.abc import Iterator

from mediabot import built_in
from mediabot.adapters import tls
from mediabot.cli.doctor.findings import Finding, degraded, fine, unsafe
from mediabot.config.kinds import is_loopback
from mediabot.config.schema import Config
from mediabot.config.sections import connection
from mediabot.features.council import settings as council
from mediabot.features.links import settings as youtube
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Tls
from mediabot.services.ai import settings as ai_settings
from mediabot.services.statistics import settings as stats_settings
from mediabot.web import settings as web


def check(config: Config) -> Iterator[Finding]:
    for name, network in config.each(connection.CONNECTION).items():
        yield _link(name, network)
        yield from _contact(name, network, config)
    if not config.each(connection.CONNECTION) and not config.each(web.STREAM):
        yield degraded("links", "there is no network to connect to", "add a [connection] section")
    yield from list(_listeners(config)) or [fine("listeners", "none")]
    yield from list(_armed(config)) or [fine("armed", "nothing")]


def _link(name: str, config: Config) -> Finding:
    hosts = [host for host, _ in config[connection.SERVERS]]
    where = f"{name} goes to {', '.join(hosts)}"
    if config[connection.TLS]:
        files = (connection.CA_FILE, connection.FINGERPRINT, connection.CERT_FILE)
        try:
            tls.client_context(Tls(*(config[each] for each in (*files, connection.KEY_FILE))))
        except Unavailable as error:
            return degraded("links", f"{name}: {error}", "supply that, or correct its path")
        return fine("links", f"{where} with TLS")
    if all(map(is_loopback, hosts)):
        return fine("links", f"{where}, on this machine")
    if any(each.secret and config[each] for each in connection.CONNECTION.settings.values()):
        return unsafe("links", f"{where} in clear, with the bot's password", "set CONN_TLS=1")
    return degraded("links", f"{where} in clear, and so do users' logins", "set CONN_TLS=1")


def _contact(name: str, network: Config, config: Config) -> Iterator[Finding]:
    """Ask for CONN_CONTACT on Libera.Chat, which requires it, and wherever an AI model is used."""
    uses_a_model = config[ai_settings.ENABLED] and ai_settings.providers_in(config)
    hosts = [f".{host.lower()}" for host, _ in network[connection.SERVERS]]
    is_needed = uses_a_model or any(host.endswith(".libera.chat") for host in hosts)
    if is_needed and not network[connection.CONTACT]:
        message = f"on {name}, the bot's real name does not say who runs it"
        yield degraded("links", message, "set CONN_CONTACT to your account there")


def _listeners(config: Config) -> Iterator[Finding]:
    """Check each port, found by a key ending in `BIND` and its `PORT`, `CERT_FILE`, `KEY_FILE`."""
    serves_web = (
        config[web.CONSOLE] or config.each(web.STREAM) or stats_settings.observed_networks(config)
    )
    for section in built_in.sections().values():
        if section == web.WEB and not serves_web:
            continue
        for stem in (key[:-4] for key in section.settings if key.endswith("BIND")):
            host, port, certificate, key = (
                config[found] if (found := section.settings.get(stem + ending)) else ""
                for ending in ("BIND", "PORT", "CERT_FILE", "KEY_FILE")
            )
            if port:
                name = stem.rstrip("_").lower() or section.name
                yield _listener(name, host, int(port), Tls(certificate=certificate, key=key))


def _listener(name: str, host: str, port: int, identity: Tls) -> Finding:
    where = f"{name} is on {host} port {port}"
    try:
        if identity.certificate:
            tls.server_context(identity)
    except Unavailable as error:
        return degraded("listeners", f"{name}: {error}", "supply that, or correct its path")
    if is_loopback(host):
        return fine("listeners", f"{where}, for this machine only")
    if identity.certificate:
        return fine("listeners", f"{where}, EXPOSED to the network, with TLS")
    return unsafe("listeners", f"{where}, exposed without TLS", "bind it to 127.0.0.1")


def _armed(config: Config) -> Iterator[Finding]:
    for setting, value in config.values.items():
        if setting.switch and value != setting.kind.read(setting.default, config.path):
            words = " ".join(value) if isinstance(value, tuple) else value
            shown = int(words) if isinstance(words, bool) else words
            hidden = "" if setting.secret or setting.key.endswith("URL") else f"={shown}"
            yield fine("armed", f"[{setting.section.name}] {setting.key}{hidden}")
    for name, (provider, view) in ai_settings.providers_in(config).items():
        if config[ai_settings.ENABLED]:
            if provider.lacks_key(view):
                fix = f"set API_KEY, unless the bot gets ${provider.key.environment}"
                yield degraded("armed", f"[{name}] has no key", fix)
            else:
                yield fine("armed", f"[{name}] may be sent questions and chat")
    for name, view in stats_settings.observed_networks(config).items():
        if view[stats_settings.PUBLISH_URL]:
            yield fine(
                "armed",
                f"the counts of {name} go to {view[stats_settings.PUBLISH_URL].split('/')[2]}",
            )
    if config.has(council.TAVILY):
        yield fine("armed", "[tavily] may be sent search queries")
    if config[council.SHORTENER_URL]:
        yield fine("armed", "[shorturl] may be sent the links that answers cite")
    if config[youtube.API_KEY]:
        yield fine("armed", "YouTube's API may be sent searches and the ids of videos")

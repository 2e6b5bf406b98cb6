"""`mediabot web`. SIGHUP reads the settings and the certificate again."""

import argparse
import logging
import signal

from mediabot import app, built_in
from mediabot.adapters import systemd, tls
from mediabot.adapters.clock import SystemClock
from mediabot.cli.owner import become_owner
from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Tls
from mediabot.web import settings
from mediabot.web.server import Security, Server
from mediabot.web.site import Site

log = logging.getLogger("mediabot.web")

_SIGNALS = {signal.SIGHUP, signal.SIGINT, signal.SIGTERM}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace) -> int:
    app.start_logging()
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)  # Every thread inherits this.
    config, clock = _load(options.conf), SystemClock()
    become_owner(config[DATA_DIR])
    site = Site(config, clock)
    if not site.streams and not config[settings.CONSOLE]:
        advice = "set [network_stats] ENABLED=1 or [web] CONSOLE=1, or run `mediabot setup hub`"
        raise ConfigError([f"{options.conf}: there is nothing to serve: {advice}"])
    server = Server(_place(config), site.answer, clock, _security(config))
    with server.running():
        _announce(site)
        systemd.notify("READY=1")
        while signal.sigwait(_SIGNALS) == signal.SIGHUP:
            _reload(options.conf, site, server)
    return 0


def _load(path: str) -> Config:
    config = built_in.load_config(path, secrets="none")
    for warning in config.warnings:
        log.warning("%s", warning)
    return config


def _place(config: Config) -> tuple[str, int]:
    return config[settings.BIND], config[settings.WEB_PORT]


def _security(config: Config) -> Security:
    identity = Tls(certificate=config[settings.CERT_FILE], key=config[settings.KEY_FILE])
    return tls.server_context(identity) if identity.certificate else None


def _announce(site: Site) -> None:
    host, port = _place(site.config)
    scheme = "https" if site.config[settings.CERT_FILE] else "http"
    root = f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
    for address in [*site.streams, *["console/"] * site.config[settings.CONSOLE]]:
        log.info("serving %s/%s", root, address)


def _reload(path: str, site: Site, server: Server) -> None:
    try:
        config = _load(path)
        if _place(config) != _place(site.config):
            # Otherwise a reload could turn TLS off on the address that is still open.
            raise ConfigError(["BIND and PORT change at the next start"], readable=config.values)
        security = _security(config)
        site.follow(config)
    except (ConfigError, Unavailable) as error:
        log.error("the settings were not reloaded:\n%s", error)
        readable = error.readable if isinstance(error, ConfigError) else config.values
        site.config = site.config.after_failed_reload(readable)
    else:
        server.tls = security
        log.info("the settings were reloaded")

"""Writes the first configuration file from an `ircs://` URL. An existing file is never changed."""

import logging
import os
import re
from urllib.parse import unquote

from mediabot import built_in
from mediabot.config.reader import ConfigError
from mediabot.config.sections.connection import CONNECTION, SERVERS
from mediabot.config.sections.main import DATA_DIR
from mediabot.store.files import private_opener

log = logging.getLogger("mediabot")

_URL = re.compile(r"(ircs?)://(?:([^\s@/:]+)@)?([^\s/#@]+)/?(\S*)", re.IGNORECASE)
_TEMPLATE = """\
# Mediabot's settings. mediabot.sample.conf describes every key.
# After a change: `mediabot check`, then `rehash` on IRC or SIGHUP.

[main]
DATA_DIR={data}
LANG=en

[connection]
CONN_SERVER={server}
CONN_TLS={tls}
CONN_NICK={nick}
CONN_CHANNELS={channels}
"""


def write_configuration(path: str, url: str) -> None:
    text = _configuration_for(url, DATA_DIR.default_for(os.path.abspath(path)))
    try:
        wanted = built_in.parse_config(text, path, {})
    except ConfigError as error:
        raise ConfigError(
            [f"in the URL:{fault.split(':', 2)[2]}" for fault in error.faults]
        ) from error
    if os.path.exists(path):
        networks = built_in.load_config(path).each(CONNECTION).values()
        if not any(network[SERVERS] == wanted[SERVERS] for network in networks):
            raise ConfigError([f"{path} names another server: edit it, or choose another --conf"])
        log.warning("%s already exists, so it is used and the URL is not", path)
        return
    try:
        with open(path, "x", encoding="utf-8", opener=private_opener) as file:
            file.write(text)
    except OSError as error:
        raise ConfigError([f"{path}: cannot write it: {error.strerror}"]) from error
    log.info("wrote %s; later runs need no URL", path)


def _configuration_for(url: str, data_folder: str) -> str:
    form = _URL.fullmatch(url)
    if form is None:
        raise ConfigError(["expected a URL of the form ircs://[nick@]host[:port]/#channel"])
    names = filter(None, unquote(form[4]).replace(",", " ").split())
    return _TEMPLATE.format(
        data=data_folder,
        server=form[3],
        tls=int(form[1].lower() == "ircs"),
        nick=form[2] or "mediabot",
        channels=",".join(name if name[0] in "#&" else f"#{name}" for name in names),
    )

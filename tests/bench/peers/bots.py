"""How each bot is configured and started: loopback only, logging and seen on, limits off."""

import contextlib
import re
import shutil
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path
from string import Template

from mediabot import built_in
from mediabot.config.schema import UNNAMED
from mediabot.store.channels import register, set_flags
from mediabot.store.files import DATABASE_NAME
from mediabot.store.schema import open_database, transaction
from tests.bench.peers import BenchError
from tests.bench.peers.server import HOST
from tests.support.outside import ROOT

NICK = "benchbot"
_CONFIGS = Path(__file__).with_name("configs")


@dataclass(frozen=True)
class Setup:
    """Where the bots are, and the templates of their configuration."""

    cache: Path
    python: str
    configs: Path = _CONFIGS


def _output(*argv: str | Path) -> str:
    done = subprocess.run(argv, capture_output=True, text=True, timeout=120, check=False)
    return done.stdout.strip()


class _ConfigTemplate(Template):
    delimiter = "@@"  # `$` belongs to Tcl.


class Bot:
    """An adapter. To add a bot, subclass this, add `configs/NAME.ini` and list it in `BOTS`."""

    name: str
    channel_separator = " "
    uses_tls = False

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.template = self.name.partition("-")[0]

    def prepare(self) -> str:
        """Check that the bot is there, and return its version."""
        raise NotImplementedError

    def argv(self, config: Path) -> list[str]:
        """Return the command that runs the bot in the foreground."""
        raise NotImplementedError

    def cwd(self, home: Path) -> Path:
        """Return the bot's working directory."""
        return home

    def configure(self, home: Path, port: int, channels: list[str]) -> Path:
        """Write the configuration into an empty directory, and return its main file."""
        template = _ConfigTemplate((self.setup.configs / f"{self.template}.ini").read_text())
        joined = self.channel_separator.join(channels)
        config = home / "bot.cfg"
        config.write_text(
            template.substitute(home=home, host=HOST, port=port, nick=NICK, channels=joined)
        )
        return config


class Mediabot(Bot):
    """The bot under development, run from its checkout."""

    name = "mediabot"
    channel_separator = ","

    def prepare(self) -> str:
        package = ROOT / "mediabot"
        # pip byte-compiles the peers, and the bots' account may not write to the checkout.
        _output(self.setup.python, "-m", "compileall", "-q", package)
        _output("chmod", "-R", "a+rX", *package.rglob("__pycache__"))  # A bot leaves them private.
        return f"checkout, {_output(self.setup.python, '-V')}"

    def argv(self, config: Path) -> list[str]:
        return [self.setup.python, "-m", "mediabot", "run", "--conf", str(config)]

    def cwd(self, home: Path) -> Path:
        return ROOT


class MediabotWithTls(Mediabot):
    """The same over TLS, trusting the system's roots as well as the test's."""

    name = "mediabot-tls"
    uses_tls = True

    def configure(self, home: Path, port: int, channels: list[str]) -> Path:
        config = super().configure(home, port, channels)
        config.write_text(config.read_text().replace("CONN_TLS=0", ""))
        return config

    def argv(self, config: Path) -> list[str]:
        return [*_trusting_the_test_too(config.parent), *super().argv(config)]


def _trusting_the_test_too(home: Path) -> list[str]:
    """Return the start of a command whose system roots are a copy, with the test's added."""
    roots = home / "roots"
    shutil.copytree(ssl.get_default_verify_paths().capath, roots, symlinks=True)
    own, bundle = (home / "ca.crt").read_text(), roots / "ca-certificates.crt"
    bundle.write_text(bundle.read_text() + own)
    subject_hash = _output("openssl", "x509", "-hash", "-noout", "-in", home / "ca.crt")
    (roots / f"{subject_hash}.0").write_text(own)
    return ["env", f"SSL_CERT_DIR={roots}", f"SSL_CERT_FILE={bundle}"]


class MediabotWithEverything(Mediabot):
    """The same with every chanset on in every channel, but for the language."""

    name = "mediabot-all"

    def configure(self, home: Path, port: int, channels: list[str]) -> Path:
        features = built_in.features()
        flags = {chanset.name: True for feature in features for chanset in feature.chansets}
        with (
            contextlib.closing(open_database(str(home / DATABASE_NAME), built_in.schema())) as db,
            transaction(db),
        ):
            for number in register(db, UNNAMED, channels, str.lower, 0):
                set_flags(db, number, flags | {"LangFR": False})
        return super().configure(home, port, channels)


class PipBot(Bot):
    """A Python peer, in its own virtual environment."""

    packages: tuple[str, ...]

    def program(self, name: str) -> str:
        """Return the path of a program in the virtual environment."""
        return str(self.setup.cache / self.template / "bin" / name)

    def prepare(self) -> str:
        if not Path(self.program(self.template)).exists():
            raise BenchError("not installed")
        python = self.program("python")
        code = "import sys, importlib.metadata as m; print(m.version(sys.argv[1]))"
        versions = [f"{name} {_output(python, '-c', code, name)}" for name in self.packages]
        return ", ".join([*versions, _output(python, "-V")])


class Limnoria(PipBot):
    """Limnoria with its own ChannelLogger, Seen and Utilities (`echo`) plugins."""

    name = "limnoria"
    packages = ("limnoria",)

    def argv(self, config: Path) -> list[str]:
        return [self.program("limnoria"), str(config)]


class LimnoriaWithTls(Limnoria):
    """The same over TLS. By default, Limnoria checks no certificate."""

    name = "limnoria-tls"
    uses_tls = True

    def configure(self, home: Path, port: int, channels: list[str]) -> Path:
        config = super().configure(home, port, channels)
        config.write_text(config.read_text().replace("ssl: False", "ssl: True"))
        return config


class Sopel(PipBot):
    """Sopel with its own `seen`, the Sopel project's logging plugin, and a tiny `echo`."""

    name = "sopel"
    packages = ("sopel", "sopel-chanlogs")
    channel_separator = '"\n    "'

    def configure(self, home: Path, port: int, channels: list[str]) -> Path:
        (home / "plugins").mkdir()
        (home / "plugins" / "echo.py").write_text(
            "from sopel import plugin\n"
            "@plugin.command('echo')\n"
            "def echo(bot, trigger): bot.say(trigger.group(2))\n"
        )
        return super().configure(home, port, channels)

    def argv(self, config: Path) -> list[str]:
        return [self.program("sopel"), "start", "--config-dir", str(config.parent), "-c", "bot"]


class Eggdrop(Bot):
    """Debian's Eggdrop, with `seen` and `echo` in a few lines of Tcl."""

    name = "eggdrop"

    def prepare(self) -> str:
        if not shutil.which("eggdrop"):
            raise BenchError("not installed")
        version = re.search(r"v(\d\S+)", _output("eggdrop", "-v"))
        return f"eggdrop {version[1] if version else 'unknown'}"

    def argv(self, config: Path) -> list[str]:
        return [shutil.which("eggdrop") or "eggdrop", "-n", "-m", config.name]


BOTS: dict[str, type[Bot]] = {
    bot.name: bot
    for bot in (
        Mediabot,
        MediabotWithTls,
        MediabotWithEverything,
        Limnoria,
        LimnoriaWithTls,
        Sopel,
        Eggdrop,
    )
}

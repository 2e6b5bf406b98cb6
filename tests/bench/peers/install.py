"""Install the peers from the package registries."""

import os
import shutil
import subprocess

from tests.bench.peers.bots import Bot, Eggdrop, PipBot


def _run(*argv: str) -> None:
    print("+", *argv, flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(argv, check=True, timeout=900, env=environment, umask=0o022)


def install(bot: Bot) -> None:
    """Install one peer if it is missing, readable by the unprivileged account that will run it."""
    if isinstance(bot, PipBot) and not os.path.exists(bot.program(bot.template)):
        _run(bot.setup.python, "-m", "venv", "--clear", str(bot.setup.cache / bot.template))
        _run(bot.program("python"), "-m", "pip", "install", "--quiet", *bot.packages)
    elif isinstance(bot, Eggdrop) and not shutil.which("eggdrop"):
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        apt = [*sudo, "apt-get", "-q", "-o", "DPkg::Lock::Timeout=300"]
        _run(*apt, "update")
        _run(*apt, "install", "-y", "--no-install-recommends", "eggdrop")

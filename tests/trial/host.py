"""A minimal Debian, made by debootstrap and booted by systemd-nspawn.

It shares this machine's network, so that it reaches the test's IRC server on loopback.
"""

import signal
import subprocess
from pathlib import Path

from tests.support.outside import wait_until

ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}
# The trial's host must not fetch anything by itself, nor wait at a login prompt.
MASKED = ["apt-daily.timer", "apt-daily-upgrade.timer", "console-getty.service"]


def bootstrap(root, suite, mirror):
    command = ["debootstrap", "--variant=minbase", "--include=systemd,dbus", suite, root]
    subprocess.run([*command, *filter(None, [mirror])], check=True, stdout=subprocess.DEVNULL)


class Host:
    def __init__(self, root):
        self.root = root

    def __enter__(self):
        command = ["systemd-nspawn", "--quiet", "--boot", "--register=no", "--console=passive"]
        if not Path("/run/systemd/system").is_dir():  # There is no systemd to give it a scope.
            command.append("--keep-unit")
        masks = [f"systemd.mask={unit}" for unit in MASKED]
        command += ["--directory", self.root, "--", "systemd.show_status=0", *masks]
        self._nspawn = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        try:
            wait_until(self._is_up, "the host to boot", 120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._nspawn.send_signal(signal.SIGTERM)
        self._nspawn.wait(120)

    def run(self, script, status=0, stdin=""):
        """Run a shell script as root, and return all its output. `None` takes any status."""
        done = subprocess.run(
            ["nsenter", "--target", self._init, "--all", "sh", "-ec", script],
            input=stdin,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert status in {None, done.returncode}, f"{script}\n{done.returncode}: {done.stdout}"
        return done.stdout

    def property(self, unit, name):
        return self.run(f"systemctl show --value --property {name} {unit}").strip()

    def _is_up(self):
        pid = self._nspawn.pid
        assert self._nspawn.poll() is None, "systemd-nspawn cannot boot a host on this machine"
        self._init = Path(f"/proc/{pid}/task/{pid}/children").read_text().strip().split(" ")[-1]
        state = self._init and self.run("systemctl is-system-running", None).strip()
        return state in {"running", "degraded"}

"""`make trial`: the life of the package on a bare Debian host, under a real systemd.

It needs root, debootstrap and systemd-nspawn, and installs nothing on this machine.
"""

import argparse
import hashlib
import json
import re
import secrets
import shutil
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

import pytest

from mediabot.testing.harness import PASSWORD
from tests.support.ircd import Ircd
from tests.support.live import Client
from tests.support.outside import ROOT, free_port, wait_until
from tests.trial.host import Host, bootstrap

BOT, WEB = "mediabot@lab", "mediabot-web@lab"
CONF, DATA = "/etc/mediabot/lab.conf", "/var/lib/mediabot/lab"
SETTINGS = """
[main]
YOUTUBE_API_URL=http://127.0.0.1:{metrics_port}
YOUTUBE_APIKEY={secret}
[antiflood]
SEND_INTERVAL_MS=0
NICKFLOOD_MAX_COMMANDS=0
CHANFLOOD_MAX_COMMANDS=0
[plugins]
AUTOLOAD=1
ENABLED=Mediabot::Plugin::ScriptDryRun
[plugins.ScriptDryRun]
ROUTES=pl=examples/hello_perl.pl, py=examples/hello_python.py, tcl=examples/hello_tcl.tcl
ACTION_MODE=apply
ALLOW_IRC=yes
[network_stats]
ENABLED=1
[stream.far]
TOKEN_SHA256={digest}
[web]
CONSOLE=1
PORT={web_port}
[metrics]
PORT={metrics_port}
[tavily]
BASE_URL=http://127.0.0.1:{metrics_port}
API_KEY_FILE=$CREDENTIALS_DIRECTORY/search
"""


class Trial:
    """Each public method is a step. They run in order."""

    def __init__(self, host, server, ann):
        self._host, self._run, self._server, self._ann = host, host.run, server, ann
        self._secret, self._token = secrets.token_hex(16), secrets.token_urlsafe(32)
        self._web_port, self._metrics_port = free_port(), free_port()
        self._browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )

    def install_with_no_pip_and_no_compiler(self):
        self._run("apt-get install -qq --no-install-recommends /root/mediabot_*.deb")
        assert not self._run("command -v pip; command -v pip3 || command -v cc || true", None)
        assert not self._run(f"systemd-analyze verify --man=no {BOT}.service {WEB}.service")

    def start_from_a_url_and_join_as_the_service_user(self):
        authority = self._server.certificates.ca.read_text()
        trust = "cat >/usr/local/share/ca-certificates/trial.crt; update-ca-certificates"
        self._run(trust, stdin=authority)
        self._run(f"mediabot-new lab 'ircs://127.0.0.1:{self._server.tls_port}/#lab'")
        self._mediabot("user add ann --level Owner --password-stdin", stdin=PASSWORD)
        self._meet()
        assert self._run(f"stat -c %U /proc/{self._pid(BOT)}") == "mediabot\n"
        assert self._host.property(BOT, "StatusText") == "default: connected"

    def take_a_credential_and_run_scripts_in_the_sandbox(self):
        digest = hashlib.sha256(self._token.encode()).hexdigest()
        ports = {"web_port": self._web_port, "metrics_port": self._metrics_port}
        settings = SETTINGS.format(digest=digest, secret=self._secret, **ports)
        self._run(f"cat >>{CONF}", stdin=settings)
        self._run("umask 077; cat >/etc/mediabot/search.secret", stdin=self._secret)
        self._run(
            f"mkdir /etc/systemd/system/{BOT}.service.d;"
            f"cat >/etc/systemd/system/{BOT}.service.d/secrets.conf; systemctl daemon-reload",
            stdin="[Service]\nLoadCredential=search:/etc/mediabot/search.secret\n",
        )
        assert re.findall(r"apt install (\w+)", self._mediabot("doctor", 1)) == ["perl", "tcl"]
        self._run(f"apt-get install -qq --no-install-recommends perl tcl; systemctl restart {BOT}")
        self._meet()
        process = f"/proc/{self._pid(BOT)}"
        self._run(f"grep -q 'Seccomp:.2' {process}/status; grep -q ' / ro,' {process}/mountinfo")
        for command, language in {"pl": "Perl", "py": "Python", "tcl": "Tcl"}.items():
            assert language in self._ann.ask(f"!{command}")
        assert self._fetch(self._metrics_port, "health") == "ok\n"

    def open_the_console_with_the_bot_running_stopped_and_killed(self):
        self._run(f"systemctl enable --now {WEB}")
        self._log_in()
        for command in ("stop", "start", "kill --signal=KILL", "restart"):
            self._run(f"systemctl {command} {BOT}")
            assert "counts" in self._page("default/data")
            if "start" in command:
                self._meet()
                self._log_in()
            else:
                with pytest.raises(urllib.error.HTTPError, match="503") as refusal:
                    self._page("console/")
                assert "The bot is not running" in refusal.value.read().decode()
        assert self._mediabot("ctl echo hoot") == "hoot\n"

    def _log_in(self):
        token = re.search(r'name="token" value="([^"]+)', self._page("console/login"))[1]
        form = urlencode({"token": token, "name": "ann", "password": PASSWORD}).encode()
        assert "#lab" in self._page("console/login", form)

    def keep_the_web_user_from_secrets_and_from_writing(self):
        self._mediabot("backup")
        as_web = "runuser -u mediabot-web --"
        places = f"/etc/mediabot /run/mediabot-web /run/credentials {DATA}"
        assert not self._run(f"{as_web} grep -rls {self._secret} {places}", None)
        found = self._run(f"cd /; {as_web} find {DATA} -writable -prune -print 2>/dev/null", None)
        assert sorted(found.split()) == [f"{DATA}/mediabot.sock", f"{DATA}/web"]
        self._run(f"{as_web} sh -c 'head -qc1 {DATA}/mediabot.db*'", 1)
        self._run(f"{as_web} mediabot ctl uptime --conf /run/mediabot-web/lab/lab.conf", 1)
        self._run(f"{as_web} ls {DATA}/backups", 2)

    def reload_and_refuse_a_bad_setting_without_a_restart_loop(self):
        before = self._pid(BOT), self._pid(WEB)
        self._run(f"sed -i s/LANG=en/LANG=fr/ {CONF}; systemctl reload {BOT} {WEB}")
        wait_until(lambda: 'lang="fr"' in self._page("console/"), "the console's reload")
        assert "pas vu" in self._ann.ask("!seen nobody")
        assert (self._pid(BOT), self._pid(WEB)) == before
        self._run(f"sed -i s/LANG=fr/LANG=xx/ {CONF}")
        for unit in (BOT, WEB):
            self._run(f"systemctl restart {unit}", 1)
            assert self._host.property(unit, "ActiveState") == "failed"
            wait_until(lambda unit=unit: "LANG: expected" in self._log(unit), "the journal")
        self._run(f"sed -i s/LANG=xx/LANG=en/ {CONF}; systemctl start {BOT} {WEB}")
        self._meet()

    def back_up_while_running_then_restore(self):
        self._publish(users=41)
        backup = self._mediabot("backup").strip()
        self._publish(users=42)
        assert "LangFR" in self._ann.ask("!chanset +LangFR")
        assert "stop it first" in self._mediabot(f"restore {backup}", 1)
        self._run(f"systemctl stop {BOT}")
        assert "mediabot.db, network-stats.db, web/hub.db" in self._mediabot(f"restore {backup}")
        self._run(f"systemctl start {BOT}")
        self._meet()
        assert self._ann.ask("!seen nobody") == "I have not seen nobody."
        assert json.loads(self._page("far/data"))["latest"]["counts"] == {"users": 41}
        self._publish(users=43)

    def set_up_a_hub_that_has_no_bot_and_publish_to_it(self):
        port, conf = free_port(), "--conf /etc/mediabot/hub.conf"
        self._run("cat >/etc/mediabot/hub.conf", stdin=f"[web]\nPORT={port}\n")
        token = self._run(f"mediabot setup hub --stream near {conf} 2>/dev/null")
        url = f"http://127.0.0.1:{port}/network-stats-api/ingest/near"
        self._mediabot(f"setup publisher --url {url}", stdin=token)
        self._run(f"systemctl restart {BOT}")  # Or the next sample is minutes away.
        self._meet()
        wait_until(lambda: json.loads(self._fetch(port, "near/data"))["latest"], "a sample", 60)
        self._run(f"mediabot backup {conf}; mediabot doctor {conf}")

    def upgrade_to_a_version_with_a_migration(self):
        self._run("apt-get install -qq /root/newer/mediabot_*.deb")
        self._meet()
        assert self._ann.ask("!version") == "Mediabot 99.0"
        assert "before-migration" in self._mediabot("backup --list")
        assert self._page("health")
        print(self._mediabot("doctor"), end="")

    def stay_on_irc_while_the_disk_is_full(self):
        self._run(
            f"systemctl stop {BOT} {WEB}; mv {DATA} /root/data; mkdir {DATA};"
            f"mount -t tmpfs -o size=32m small {DATA}; cp -a /root/data/. {DATA};"
            f"systemctl start {BOT}"
        )
        self._meet()
        self._run(f"cat /dev/zero >{DATA}/filler", 1)
        assert self._ann.ask("!chanset +LangFR") == "That failed: the disk is full."
        assert self._ann.ask("!echo said while full") == "said while full"
        assert "too full" in self._mediabot("backup", 1)
        assert "writes are about to fail" in self._mediabot("doctor", 2)
        self._run(f"rm {DATA}/filler; systemctl stop {BOT}")
        self._run(f"grep -q 'said while full' {DATA}/mediabot.db")

    def start_on_a_full_disk_once_it_has_room(self):
        self._run(f"cat /dev/zero >{DATA}/filler", 1)
        self._run(f"systemctl start {BOT}", 1)
        wait_until(lambda: re.search("mediabot.db: .* full", self._log(BOT)), "the cause")
        self._run(f"rm {DATA}/filler")
        self._meet()

    def purge_and_keep_the_settings_and_the_data(self):
        self._run("apt-get purge -qq mediabot")
        self._ann.expect(":mediabot.* QUIT")
        self._run(f"test -s {CONF}; test -s {DATA}/mediabot.db; test ! -e /usr/share/mediabot")
        assert not re.search(f"Traceback|{self._secret}", self._log(BOT) + self._log(WEB))

    def _mediabot(self, words, status=0, stdin=""):
        return self._run(f"mediabot {words} --conf {CONF}", status, stdin)

    def _pid(self, unit):
        return self._host.property(unit, "MainPID")

    def _log(self, unit):
        return self._run(f"journalctl --output cat --unit {unit}")

    def _meet(self):
        self._ann.expect(":mediabot.* JOIN")
        self._ann.login()

    def _fetch(self, port, path, body=None, headers=None):
        request = urllib.request.Request(f"http://127.0.0.1:{port}/{path}", body, headers or {})
        return self._browser.open(request, timeout=30).read().decode()

    def _page(self, *request):
        return self._fetch(self._web_port, *request)

    def _publish(self, users):
        sample = {"schema": 1, "network": "Far", "interval": 300, "counts": {"users": users}}
        body = json.dumps({"samples": [sample | {"sampled_at": int(time.time()) - 100 + users}]})
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        self._page("network-stats-api/ingest/far", body.encode(), headers)


def build_packages(folder, scratch):
    """This version, and a later one that changes the database."""
    subprocess.run([ROOT / ".debian/build", folder], check=True)
    shutil.copytree(
        ROOT, scratch, ignore=shutil.ignore_patterns(".git", ".venv*", "var", "*cache*")
    )
    (scratch / "mediabot/__init__.py").write_text('__version__ = "99.0"\n')
    (scratch / "mediabot/store/migrations/999_trial.sql").write_text("CREATE TABLE trial (a);")
    subprocess.run([scratch / ".debian/build", folder / "newer"], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="bookworm")
    parser.add_argument("--mirror", help="default: debootstrap's")
    parser.add_argument("--base", type=Path, help="keep the bare root in this folder, or reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="mediabot-trial-") as folder:
        base, root = options.base or Path(folder, "base"), Path(folder, "trial")
        if not base.exists():
            bootstrap(base, options.suite, options.mirror)
        subprocess.run(["cp", "-a", base, root], check=True)
        build_packages(root / "root", Path(folder, "newer"))
        with Ircd("ngircd") as server, Client(server.port, "ann") as ann, Host(root) as host:
            trial = Trial(host, server, ann)
            for name in (name for name in vars(Trial) if name[0] != "_"):
                print("==", name.replace("_", " "), flush=True)
                try:
                    getattr(trial, name)()
                except BaseException:
                    print(host.run(f"journalctl --lines 40 --unit {BOT} --unit {WEB}"))
                    raise
    print("the trial has passed")


if __name__ == "__main__":
    main()

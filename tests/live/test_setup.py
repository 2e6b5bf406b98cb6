"""`mediabot setup`, in scratch folders only."""

import os

import pytest

from mediabot import built_in
from mediabot.core.accounts.passwords import token_digest
from mediabot.services.statistics import settings as stats_settings
from mediabot.web import settings
from tests.support.live import mediabot
from tests.support.outside import ROOT, program
from tests.support.site import INGEST, TOKEN

URL = f"https://hub.test{INGEST}"
BOT = "# Ours.\n[connection]\nCONN_SERVER=irc.test\n[connection.two]\nCONN_SERVER=two.test\n"
GROUP = 4242


def hub(*arguments, **options):
    return mediabot("setup", "hub", "--stream", "lab", *arguments, **options)


@pytest.fixture
def conf(tmp_path):
    return tmp_path / "mediabot.conf"


@pytest.fixture
def root(tmp_path):
    """A system that has the package's group and units."""
    if os.geteuid() != 0:
        pytest.skip("only root can give files away")
    units = tmp_path / "root/usr/lib/systemd/system"
    units.mkdir(parents=True)
    for unit in (ROOT / ".debian/units").glob("*.service"):
        (units / unit.name).write_text(unit.read_text().replace("@HARDENING@", ""))
    (tmp_path / "root/etc").mkdir()
    (tmp_path / "root/etc/group").write_text(f"mediabot-web:x:1:\nmediabot:x:{GROUP}:\n")
    return tmp_path / "root"


def inside(root):
    return "--root", root, "--conf", "/etc/mediabot/main.conf"


@pytest.mark.invariant
def test_a_hub_keeps_only_a_digest_and_replaces_it_only_when_told(conf):
    def stream():
        return built_in.load_config(str(conf)).each(settings.STREAM)["lab"]

    token = hub("--conf", conf).stdout.strip()
    assert stream()[settings.TOKEN_SHA256] == token_digest(token)
    assert hub("--conf", conf, "--label", "Réseau #1").stdout == ""
    assert stream()[settings.TOKEN_SHA256] == token_digest(token)
    new = hub("--conf", conf, "--rotate").stdout.strip()
    assert stream()[settings.TOKEN_SHA256] == token_digest(new) != token_digest(token)
    assert stream()[settings.STREAM_LABEL] == "Réseau #1"
    assert new not in conf.read_text()
    assert conf.stat().st_mode & 0o777 == 0o600


def test_a_publisher_is_added_and_its_token_replaced_with_the_rest_left_alone(conf):
    old = (
        "[Network_Stats]\r\nenabled = 0\r\nPUBLISH_URL=https://old.test\r\nPUBLISH_TOKEN_FILE=gone"
    )
    conf.write_text("\ufeff" + BOT + old)
    conf.chmod(0o644)
    for token, more in [
        (TOKEN, ["--url", URL]),
        ("b" * 40, ["--url", URL + "2", "--network", "two"]),
        ("a" * 40, []),
    ]:
        done = mediabot("setup", "publisher", "--conf", conf, *more, stdin=f"{token}\r\n")
        assert done.returncode == 0, done.stderr
    views = stats_settings.observed_networks(built_in.load_config(str(conf))).values()
    found = [
        (view[stats_settings.PUBLISH_URL], view[stats_settings.PUBLISH_TOKEN]) for view in views
    ]
    assert found == [(URL, "a" * 40), (URL + "2", "b" * 40)]
    assert conf.read_text().startswith(BOT)
    assert conf.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["hub", "--stream", "Lab"], "needs a slug"),
        (["hub", "--stream", "console"], "is taken"),
        (["hub", "--stream", "lab", "--rotate"], "no stream lab"),
        (["hub", "--stream", "lab", "--label", "x\n[web]"], "--label: expected"),
        (["publisher", "--url", "https://hub.test/lab"], "must end in"),
        (["publisher", "--url", URL.replace("https", "http")], "an https URL"),
        (["publisher", "--url", URL], "the token: expected"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(conf, arguments, fault):
    conf.write_text(BOT)
    done = mediabot("setup", *arguments, "--conf", conf, stdin="too-short")
    assert (bool(done.returncode), done.stdout, conf.read_text()) == (True, "", BOT)
    assert fault in done.stderr
    assert "too-short" not in done.stderr


def test_on_a_packaged_system_owners_and_modes_are_set_and_services_enabled(root):
    program("systemctl")
    token = hub(*inside(root)).stdout  # The command line always runs under umask 077.
    folder = root / "etc/mediabot"
    with (folder / "main.conf").open("a") as file:
        file.write(BOT)
    done = mediabot("setup", "publisher", "--url", URL, *inside(root), stdin=token)
    assert done.returncode == 0, done.stderr
    found = [path.stat() for path in (folder, *folder.iterdir())]
    assert [(each.st_uid, each.st_gid, each.st_mode & 0o777) for each in found] == [
        (0, GROUP, 0o750),
        (0, GROUP, 0o640),
    ]
    wants = root / "etc/systemd/system/multi-user.target.wants"
    assert sorted(os.listdir(wants)) == ["mediabot-web@main.service", "mediabot@main.service"]


@pytest.mark.invariant
@pytest.mark.parametrize("link", ["etc/mediabot", "etc/mediabot/main.conf"])
def test_a_symbolic_link_is_refused(root, tmp_path, link):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (root / link).parent.mkdir(exist_ok=True)
    (root / link).symlink_to(elsewhere / "file" if link.endswith(".conf") else elsewhere)
    done = hub(*inside(root))
    assert (done.returncode, "symbolic link" in done.stderr) == (1, True)
    assert not os.listdir(elsewhere)


@pytest.mark.invariant
def test_a_failed_command_is_told_by_name_and_status_and_costs_no_token(root, tmp_path):
    (fake := tmp_path / "systemctl").write_text('#!/bin/sh\necho "leak $*" >&2\nexit 5\n')
    fake.chmod(0o755)
    done = hub(*inside(root), env={"PATH": str(tmp_path)})
    assert done.stderr.splitlines()[1:] == ["mediabot: systemctl failed with status 5"]
    assert token_digest(done.stdout.strip()) in (root / "etc/mediabot/main.conf").read_text()


def test_a_label_may_look_like_a_comment(conf):
    assert hub("--conf", conf, "--label", "Net # 1").returncode == 0
    assert 'LABEL="Net # 1"' in conf.read_text()

"""The example of "Add a feature", as its reader would run it."""

import shutil

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client, mediabot
from tests.support.manual import code_blocks, save_the_example_feature
from tests.support.outside import ROOT, free_port
from tests.support.site import Visitor, WebProcess


def test_a_folder_plugin_is_checked_tried_run_and_shown(tmp_path):
    save_the_example_feature(tmp_path)
    (settings,), port = code_blocks("add-a-feature.md", "ini"), free_port()
    with (
        Ircd("ngircd") as server,
        Client(server.port, "ann") as ann,
        BotProcess(tmp_path, server.port, f"{settings}[web]\nCONSOLE=1\nPORT={port}") as bot,
    ):
        assert "plugin tea: " in mediabot("check", cwd=tmp_path).stdout
        assert "You have had 5 cups." in mediabot("try", cwd=tmp_path, stdin="!tea 5\n").stdout
        bot.add_user("ann")
        with WebProcess(bot.conf):
            visitor = Visitor(port)
            bot.start().wait_for_output("loaded tea")
            visitor.log_in("ann")
            assert "Order some cups of tea." in visitor.get("/console/commands").text
            ann.expect(":mediabot.* JOIN")
            assert ann.ask("!tea 4") == "You have had 4 cups."
            assert '>ann</td><td data-label="Cups">4<' in visitor.get("/console/tea?channel=1").text


def test_the_same_folder_runs_built_in(tmp_path):
    shutil.copytree(ROOT / "mediabot", tmp_path / "mediabot")
    save_the_example_feature(tmp_path).rename(tmp_path / "mediabot/features/tea")
    assert "You have had 2 cups." in mediabot("try", cwd=tmp_path, stdin="!tea 2\n").stdout

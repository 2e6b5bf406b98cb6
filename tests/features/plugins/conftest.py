import pytest

from mediabot.store.accounts import Level


@pytest.fixture
def start(make_bot):
    """`start({"tea/__init__.py": text}, settings)` runs these plugins, with ann as Owner."""

    def start(files, settings="", enabled="tea"):
        bot = make_bot(f"{settings}\n[plugins]\nAUTOLOAD=1\nENABLED={enabled}", start=False)
        bot.write_plugins(files)
        bot.start().login("ann", Level.OWNER)
        return bot

    return start

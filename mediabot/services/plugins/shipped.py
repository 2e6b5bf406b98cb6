"""Finds the plugins and scripts that come with the bot."""

import os


def shipped_folder() -> str:
    """Return the `plugins` folder that came with this copy of the bot."""
    site = os.path.abspath(f"{__file__}/../../../..")
    installed = "share/mediabot/plugins"
    # Its place in a checkout, after `pip install --target`, and under an installation prefix.
    places = [f"{site}/plugins", f"{site}/{installed}", f"{site}/../../../{installed}"]
    found = (place for place in places if os.path.isdir(f"{place}/scripts/examples"))
    return os.path.normpath(next(found, places[0]))

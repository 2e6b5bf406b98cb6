"""What a command's example needs before it can run.

A feature says that in `tests/features/NAME/examples.py`, as `SET_UP = {"command": given(...)}`.
Without an entry, the example finds ann (an Owner, who types it) and ben (a User) logged in on
#lab, with the command's chanset on.
"""

import importlib
from typing import NamedTuple

from tests.support.outside import ROOT


class SetUp(NamedTuple):
    steps: tuple
    settings: str
    server_options: dict


def given(*steps, settings="", **server_options):
    """Each step is a line that ann types in #lab, or a function that takes the `Harness`."""
    return SetUp(steps, settings, server_options)


def all_set_ups():
    """Return each feature's set-ups together, by the name of the command."""
    found = {}
    for path in sorted(ROOT.glob("tests/features/*/examples.py")):
        found |= importlib.import_module(f"tests.features.{path.parent.name}.examples").SET_UP
    return found

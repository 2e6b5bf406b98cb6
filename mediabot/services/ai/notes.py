"""How the council asks other features, such as the factoids, what a channel knows."""

from collections.abc import Awaitable, Sequence
from typing import NamedTuple

from mediabot.core.rooms import Room


class Note(NamedTuple):
    reference: str  # What a reader types to see it, such as `?keyword`.
    title: str
    text: str


class NotesWanted(NamedTuple):
    """An event. A listener adds its own search to `searches`."""

    room: Room
    stems: Sequence[str]  # Starts of words, without case or accents.
    after: int  # The asker may not see what was written up to this time.
    searches: list[Awaitable[list[Note]]]

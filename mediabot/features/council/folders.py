"""The `[documents]` sections: which folder each names, who may read it, and its links."""

import os
import re
from typing import NamedTuple
from urllib.parse import quote

from mediabot.plugin import CONNECTION, Config, Room
from mediabot.services.documents.folder import Folder

from . import settings


class Manual(NamedTuple):
    """One section's folder."""

    name: str
    folder: Folder
    network: str
    channels: tuple[str, ...]
    base_url: str
    page_ending: str

    def is_for(self, room: Room) -> bool:
        network = room.network
        return network.name == self.network and room.key in map(network.fold, self.channels)

    def reference(self, file: str, anchor: str) -> str:
        """Return the link to a section, or its file's name if the folder is not published."""
        if not self.base_url:
            return f"{file}#{anchor}" if anchor else file
        page = os.path.splitext(file)[0]
        if self.page_ending == "/":
            file = re.sub(r"(?<![^/])(?:index|README)/$", "", f"{page}/")
        elif self.page_ending != "keep":
            file = page + self.page_ending.removeprefix("none")
        return f"{self.base_url}/{quote(file)}" + (f"#{quote(anchor)}" if anchor else "")


def manuals_in(config: Config) -> list[Manual]:
    """A folder inside another is left out of the outer one, since its channels may differ."""
    sections = config.each(settings.DOCUMENTS)
    paths = {name: os.path.realpath(view[settings.FOLDER]) for name, view in sections.items()}
    only_network = next(iter(config.each(CONNECTION)), "")
    return [
        Manual(
            name,
            Folder(
                view[settings.FOLDER],
                tuple(sorted(p for p in paths.values() if p.startswith(f"{paths[name]}/"))),
            ),
            view[settings.DOCUMENTS_NETWORK].lower() or only_network,
            view[settings.DOCUMENTS_CHANNELS],
            view[settings.DOCUMENTS_URL],
            view[settings.PAGE_ENDING],
        )
        for name, view in sections.items()
    ]

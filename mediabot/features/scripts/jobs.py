"""What the bridge is asked to run."""

from typing import NamedTuple

from mediabot.plugin import Call, Guard, Network, Room

from .protocol import Data


class Job(NamedTuple):
    script: str
    route: str  # The name of the command or event that it began with.
    event: str
    data: Data
    network: Network
    room: Room | None  # None for the clock, a change of nick or a quit.
    withdrawn: Guard  # Gives a reason once the job may no longer run or act.
    document: str = ""  # The name that it stores under, if it has a manifest.
    is_sidecar: bool = False
    caller: Call | None = None  # Who is told if it fails.
    timer: str = ""

    @property
    def origin(self) -> str:
        if self.timer:
            return f"timer:{self.timer}"
        return "command" if self.event == "public_command" else f"event:{self.route}"

    @property
    def place(self) -> str:
        return self.room.name if self.room else "-"

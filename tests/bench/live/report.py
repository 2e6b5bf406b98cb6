"""Judge the figures against the targets, and lay them out."""

import dataclasses
import math

from tests.bench.live.scenarios import SCENARIOS

SUBJECT = "mediabot"


@dataclasses.dataclass
class Round:
    """One scenario on one server with one seed."""

    scenario: str
    server: str
    seed: int
    figures: dict = dataclasses.field(default_factory=dict)  # By bot.
    errors: dict = dataclasses.field(default_factory=dict)

    @property
    def title(self):
        return f"{self.scenario} on {self.server}, seed {self.seed}"

    @property
    def limit(self):
        target = SCENARIOS[self.scenario].target
        return target and target.by_server.get(self.server, target.ratio)

    @property
    def ratio(self):
        """Mediabot's figure over the best peer's, or None if there is nothing to compare."""
        target = SCENARIOS[self.scenario].target
        if not target or SUBJECT not in self.figures or len(self.figures) == 1:
            return None
        values = {bot: figures[target.figure] for bot, figures in self.figures.items()}
        if (own := values.pop(SUBJECT)) is None:
            return math.inf
        return own / min(math.inf if value is None else value for value in values.values())

    def failures(self):
        found = [f"{bot} was not measured: {error}" for bot, error in self.errors.items()]
        if self.figures.get(SUBJECT, {}).get("disconnected"):
            found.append(f"{SUBJECT} was disconnected")
        for name, most in SCENARIOS[self.scenario].most.items():
            value = self.figures.get(SUBJECT, {}).get(name, 0)
            if value is None or value > most:
                found.append(f"{name} is {_cell(value)}, and may be {most} at most")
        if self.ratio is not None and self.ratio > self.limit:
            found.append(f"the ratio is {self.ratio:.2f}, and the target is {self.limit}")
        return [f"{self.title}: {failure}" for failure in found]

    def as_data(self):
        ratio = None if self.ratio == math.inf else self.ratio
        return dataclasses.asdict(self) | {"ratio": ratio, "target": self.limit}

    def table(self, bots):
        columns = {bot: self.figures[bot] for bot in bots if bot in self.figures}
        rows = [[self.title, *columns]]
        for name in next(iter(columns.values()), ()):
            rows.append([f"  {name}", *(_cell(figures[name]) for figures in columns.values())])
        lines = [f"{name:30}" + "".join(f"{cell:>10}" for cell in cells) for name, *cells in rows]
        if self.ratio is not None:
            figure = SCENARIOS[self.scenario].target.figure
            lines.append(f"  {figure} over the best peer's: {self.ratio:.2f} (target {self.limit})")
        return "\n".join(lines)


def _cell(value):
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.1f}"
    return "never" if value is None else str(value)

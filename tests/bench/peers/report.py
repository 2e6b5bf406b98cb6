"""Reduce samples to medians, percentiles and ratios, and lay them out as a table."""

import math
import statistics
from typing import Any

from tests.bench.peers.scenarios import Results

_SUBJECT = "mediabot"
_BASELINES = {"vs best Python": ("limnoria", "sopel"), "vs eggdrop": ("eggdrop",)}
_HIGHER_IS_BETTER = {"ingest_lines_per_s"}
_COUNTS = ("_lines", "_rows", "_samples")  # These describe the workload, so they get no ratio.


def _metrics(results: Results) -> dict[str, float]:
    metrics = {}
    for name, values in results.samples.items():
        if name.startswith("echo_"):
            stem = name.removesuffix("_ms")
            metrics[f"{stem}_p50_ms"] = statistics.median(values)
            metrics[f"{stem}_p99_ms"] = sorted(values)[math.ceil(0.99 * len(values)) - 1]
            metrics[f"{stem}_samples"] = len(values)
        else:
            metrics[name] = statistics.median(values)
    return metrics


def _ratios(metrics: dict[str, dict[str, float]], peers: tuple[str, ...]) -> dict[str, float]:
    ratios = {}
    for name, value in metrics.get(_SUBJECT, {}).items():
        theirs = [metrics[peer][name] for peer in peers if name in metrics.get(peer, {})]
        best = (max if name in _HIGHER_IS_BETTER else min)(theirs, default=0)
        if best and not name.endswith(_COUNTS):
            ratios[name] = value / best
    return ratios


def summarise(results: dict[str, Results]) -> dict[str, Any]:
    """Return the report as plain data."""
    metrics = {bot: _metrics(result) for bot, result in results.items()}
    ratios = {label: _ratios(metrics, peers) for label, peers in _BASELINES.items()}
    bots = {
        bot: {
            "version": result.version,
            "metrics": metrics[bot],
            "runs": {k: v for k, v in result.samples.items() if not k.startswith("echo_")},
            "checks": {k: "/".join(sorted(set(v))) for k, v in result.checks.items()},
            "errors": result.errors,
        }
        for bot, result in results.items()
    }
    return {"bots": bots, "ratios": {label: found for label, found in ratios.items() if found}}


def _cell(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(summary: dict[str, Any]) -> str:
    """Return the report as text."""
    bots = summary["bots"]
    columns = {name: bot["metrics"] | bot["checks"] for name, bot in bots.items()}
    columns |= summary["ratios"]
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [["", *columns]]
    rows += [[name, *(_cell(col.get(name, "-")) for col in columns.values())] for name in names]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]
    lines.append("")
    if summary["ratios"]:
        lines.append("Ratios are mediabot / peer: below 1 is better, except for lines per second.")
    for name, bot in bots.items():
        lines.append(f"{name}: {bot['version']}")
        lines += [f"  error in {error}" for error in dict.fromkeys(bot["errors"])]
    return "\n".join(lines)

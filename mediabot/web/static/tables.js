// The tables under the charts.

import { byId, date, duration, element, number, percent, word } from "./page.js";

const GAP_MARGIN_SECONDS = 1800; // At least this much is shown on each side of a chosen gap.

function fillTable(table, headings, rows) {
  const cell = (content, at) => (at
    ? element("td", { "data-label": word(headings[at]) }, content)
    : element("th", { scope: "row" }, content));
  const head = element("tr", {}, ...headings.map((key) => element("th", { scope: "col" }, word(key))));
  const body = rows.map((row) => element("tr", {}, ...row.map(cell)));
  table.replaceChildren(element("thead", {}, head), element("tbody", {}, ...body));
}

export function showSummary({ summary, samples, quality }) {
  const columns = ["last", "min", "mean", "max"];
  const rows = Object.entries(summary).map(([name, figures]) =>
    [word(name), ...columns.map((key) => number(figures[key])), date(figures.max_at)]);
  fillTable(byId("summary"), ["counter", ...columns, "max_at"], rows);
  byId("summary").closest(".panel").hidden = !samples;
  byId("quality").textContent = word("quality", {
    samples: number(samples), coverage: percent(quality.coverage_percent), gaps: number(quality.gaps),
  });
}

export function showObservations({ points, samples, summary }) {
  const details = byId("observations").closest("details");
  const names = Object.keys(summary);
  const row = (point) => [date(point.ts), ...names.map((name) => number(point.counts[name]))];
  fillTable(byId("observations"), ["time", ...names], details.open ? points.map(row).reverse() : []);
  details.hidden = !samples;
  const thinned = word("thinned", { shown: number(points.length), samples: number(samples) });
  byId("thinned").textContent = points.length < samples ? thinned : "";
}

// Each gap is a link that zooms to it. The newest comes first.
export function showGaps({ gaps, quality, from, now }) {
  const table = byId("gaps");
  const focused = table.contains(document.activeElement) && document.activeElement.id;
  const row = (gap) => {
    const margin = Math.max(GAP_MARGIN_SECONDS, Math.round(gap.seconds / 2));
    const span = [gap.from === null ? from : gap.from - margin, Math.min(now, (gap.to ?? now) + margin)];
    const start = gap.from === null ? word("no_earlier") : date(gap.from);
    return [
      element("a", { id: `gap-${gap.from}`, href: `#${span.join("-")}` }, start),
      gap.to === null ? word("ongoing") : date(gap.to),
      (gap.from === null ? "≥ " : "") + duration(gap.seconds),
    ];
  };
  fillTable(table, ["start", "end", "length"], gaps.map(row).reverse());
  const panel = table.closest(".panel");
  panel.hidden = !gaps.length;
  panel.querySelector("h2").textContent = word("gaps", { count: number(quality.gaps) });
  const some = gaps.length < quality.gaps;
  panel.querySelector(".note").textContent = some ? word("longest", { shown: number(gaps.length) }) : "";
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

// Fills the dashboard, and keeps it fresh. Ages follow the server's clock, not the reader's.

import { Chart } from "./chart.js";
import { ago, date, element, main, number, percent, word } from "./page.js";

const REFRESH_MS = 60_000;
const TIMEOUT_MS = 20_000;
const STALE_INTERVALS = 2.5;
const CARDS = ["users", "channels", "servers", "operators", "local_users", "users_max"];
const PEOPLE = [
  "users", "visible_users", "invisible_users", "local_users", "global_users", "users_max",
  "local_users_max",
];
const MACHINERY = ["servers", "operators", "unknown_connections", "local_servers"];

const byId = (id) => document.getElementById(id);
const periods = [...byId("ranges").children];
const details = document.querySelector("details");
const charts = [
  new Chart("users", PEOPLE, ["users"]),
  new Chart("channels", ["channels"], ["channels"]),
  new Chart("infrastructure", MACHINERY, ["servers", "operators"]),
];

let shown = null;
let shownAt = 0;
let lastRequest = 0;

async function refresh() {
  const request = ++lastRequest;
  const named = location.hash.slice(1);
  const period = periods.some((button) => button.value === named) ? named : "24h";
  const data = await fetch(`./${main.dataset.stream}/columns?range=${period}`, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).then((response) => (response.ok ? response.json() : null)).catch(() => null);
  if (request !== lastRequest) return; // Another period was chosen meanwhile.
  if (data) show({ ...data, points: pointsOf(data.points) });
  showStatus(Boolean(data));
}

function pointsOf({ ts, gap_before, counts }) {
  return ts.map((time, at) => {
    const cells = Object.entries(counts).map(([name, values]) => [name, values[at] ?? undefined]);
    return { ts: time, gap_before: gap_before[at], counts: Object.fromEntries(cells) };
  });
}

function show(data) {
  [shown, shownAt] = [data, Date.now()];
  main.dataset.range = data.range;
  for (const button of periods) button.setAttribute("aria-pressed", button.value === data.range);
  byId("label").textContent = data.label;
  byId("csv").search = `range=${data.range}`;
  byId("cards").replaceChildren(...CARDS.map(card));
  for (const chart of charts) chart.draw(data);
  showSummary();
  showObservations();
}

function showStatus(reached) {
  const latest = shown?.latest;
  const age = latest && shown.now - latest.ts + (Date.now() - shownAt) / 1000;
  const fresh = latest && age <= STALE_INTERVALS * latest.interval;
  const state = !reached ? "unreachable" : !latest ? "waiting" : fresh ? "live" : "stale";
  const since = latest ? ` ${word("observed", { ago: ago(age) })}` : "";
  byId("status").className = state;
  byId("status").replaceChildren(element("b", {}, word(state)), since);
  main.classList.toggle("is-stale", !fresh);
}

function card(name) {
  const value = shown.latest?.counts[name];
  const figures = shown.summary[name];
  let [trend, change] = ["", ""];
  if (value === undefined) {
    change = shown.latest ? word("unknown") : "";
  } else if (figures?.delta) {
    trend = figures.delta > 0 ? "up" : "down";
    change = `${figures.delta > 0 ? "+" : "−"}${number(Math.abs(figures.delta))}`;
    if (figures.delta_percent) change += ` (${percent(Math.abs(figures.delta_percent))})`;
  } else if (figures?.n > 1) {
    change = word("unchanged");
  }
  const note = element("dd", { class: `change ${trend}` }, change);
  if (value !== undefined && figures) note.title = word("since", { date: date(figures.first_at) });
  return element("div", { class: `panel ${name}` },
    element("dt", {}, word(name)), element("dd", { class: "value" }, number(value)), note);
}

function fillTable(table, headings, rows) {
  const heading = (scope, text) => element("th", { scope }, text);
  const line = ([first, ...others]) =>
    element("tr", {}, heading("row", first), ...others.map((text) => element("td", {}, text)));
  const head = element("tr", {}, ...headings.map((key) => heading("col", word(key))));
  table.replaceChildren(element("thead", {}, head), element("tbody", {}, ...rows.map(line)));
  table.closest(".panel").hidden = !shown.samples;
}

function showSummary() {
  const columns = ["last", "min", "mean", "max"];
  const rows = Object.entries(shown.summary).map(([name, figures]) =>
    [word(name), ...columns.map((key) => number(figures[key])), date(figures.max_at)]);
  fillTable(byId("summary"), ["counter", ...columns, "max_at"], rows);
  const { coverage_percent: coverage, gaps } = shown.quality;
  byId("quality").textContent = word("quality",
    { samples: number(shown.samples), coverage: percent(coverage), gaps });
}

function showObservations() {
  if (!shown) return;
  const { points, samples, summary } = shown;
  const names = Object.keys(summary);
  const row = (point) => [date(point.ts), ...names.map((name) => number(point.counts[name]))];
  const rows = details.open ? points.map(row).reverse() : [];
  fillTable(byId("observations"), ["time", ...names], rows);
  const thinned = word("thinned", { shown: number(points.length), samples: number(samples) });
  byId("thinned").textContent = points.length < samples ? thinned : "";
}

for (const button of periods) {
  button.onclick = () => {
    history.replaceState(null, "", `#${button.value}`);
    refresh();
  };
}
byId("charts").append(...charts.map((chart) => chart.panel));
details.ontoggle = showObservations;
window.onhashchange = refresh;
const refreshIfSeen = () => document.hidden || refresh();
document.onvisibilitychange = refreshIfSeen;
setInterval(refreshIfSeen, REFRESH_MS);
refresh();

// Fills the dashboard, and keeps it fresh. Ages follow the server's clock, not the reader's.

import { Chart } from "./chart.js";
import { ago, byId, date, element, main, number, percent, word } from "./page.js";
import { showGaps, showObservations, showSummary } from "./tables.js";

const REFRESH_MS = 60_000;
const TIMEOUT_MS = 20_000;
const SPAN_MIN_SECONDS = 300;
const STALE_INTERVALS = 2.5;
const CARDS = ["users", "channels", "servers", "operators", "local_users", "users_max"];
const PEOPLE = [
  "users", "visible_users", "invisible_users", "local_users", "global_users", "users_max",
  "local_users_max",
];
const MACHINERY = ["servers", "operators", "unknown_connections", "local_servers"];

const periods = [...byId("ranges").children];
const networks = [...document.querySelectorAll("nav a")];
const span = byId("span");
const charts = [
  new Chart("users", PEOPLE, ["users"], zoom),
  new Chart("channels", ["channels"], ["channels"], zoom),
  new Chart("infrastructure", MACHINERY, ["servers", "operators"], zoom),
];

let shown = null;
let shownAt = 0;
let lastRequest = 0;

// The period is the address's fragment: `7d`, or two Unix times as in `1800000000-1800003600`.
function wantedQuery() {
  const named = location.hash.slice(1);
  const [, from, to] = named.match(/^(\d{1,11})-(\d{1,11})$/) ?? [];
  if (Number(from) < Number(to)) return `from=${from}&to=${to}`;
  return `range=${periods.some((button) => button.value === named) ? named : "24h"}`;
}

// Resolves to the body, or to null if the server gives none in time.
function load(address, form) {
  return fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => (response.ok ? response[form]() : null)).catch(() => null);
}

function warn(key) {
  byId("alert").replaceChildren(...(key ? [element("span", {}, word(key))] : []));
}

async function refresh() {
  const [request, query] = [++lastRequest, wantedQuery()];
  const changing = shown && query !== shown.query;
  main.setAttribute("aria-busy", Boolean(changing));
  const data = await load(`./${main.dataset.stream}/columns?${query}`, "json");
  if (request !== lastRequest) return; // Another period was chosen meanwhile.
  main.setAttribute("aria-busy", false);
  if (data) {
    warn(null);
    show({ ...data, query, points: pointsOf(data.points), gaps: ranked(data.gaps) });
  } else if (changing) {
    warn("period_failed");
    history.replaceState(null, "", `#${shown.range}`);
  } else if (!shown && query.startsWith("from=")) {
    return location.replace("#24h"); // The address may name a span that has not yet begun.
  }
  showStatus(Boolean(data));
}

function zoom(from, to) {
  const oldest = shown.now - shown.retention_days * 86400;
  const length = Math.max(SPAN_MIN_SECONDS, to - from);
  const end = Math.min(shown.now, Math.max(oldest + length, (from + to + length) / 2));
  location.hash = [Math.max(oldest, end - length), end].map(Math.round).join("-");
}

function pointsOf({ ts, counts }) {
  return ts.map((time, at) => {
    const cells = Object.entries(counts).map(([name, values]) => [name, values[at] ?? undefined]);
    return { ts: time, counts: Object.fromEntries(cells) };
  });
}

// A gap's rank is the number of gaps that are at least as long.
function ranked(gaps) {
  const lengths = gaps.map((gap) => gap.seconds).sort((one, other) => other - one);
  const ranks = new Map(lengths.map((seconds, at) => [seconds, at + 1]));
  return gaps.map((gap) => ({ ...gap, rank: ranks.get(gap.seconds) }));
}

function show(data) {
  // What the reader has typed into the form stays until the period changes.
  if (data.query !== shown?.query || !span.dataset.edited) showSpan(data);
  [shown, shownAt] = [data, Date.now()];
  main.dataset.range = data.range;
  for (const button of periods) button.setAttribute("aria-pressed", button.value === data.range);
  for (const link of networks) link.hash = data.range;
  byId("label").textContent = data.label;
  byId("csv").search = data.query;
  byId("cards").replaceChildren(...CARDS.map(card));
  for (const chart of charts) chart.draw(data);
  showGaps(data);
  showSummary(data);
  showObservations(data);
}

function showSpan({ from, to }) {
  const local = (time) => (time - new Date(time * 1000).getTimezoneOffset() * 60) * 1000;
  span.start.value = new Date(local(from)).toISOString().slice(0, 16);
  span.end.value = new Date(local(to)).toISOString().slice(0, 16);
  delete span.dataset.edited;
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
  // A card has the latest figure, so a change that ended earlier would not belong beside it.
  const figures = shown.to >= shown.latest?.ts || shown.to === shown.now ? shown.summary[name] : null;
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

// A link is fetched first, so that a server that is down leaves the page in place.
function whenReached(link, failure, follow) {
  link.onclick = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const body = await load(link.href, "blob");
    warn(body ? null : failure);
    if (body) follow(body);
  };
}

function save(body) {
  const href = URL.createObjectURL(body);
  element("a", { href, download: `${main.dataset.stream}-${shown?.range ?? "24h"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}

whenReached(byId("csv"), "csv_failed", save);
for (const link of networks) whenReached(link, "network_failed", () => location.assign(link.href));
for (const button of periods) {
  button.onclick = () => {
    if (location.hash === `#${button.value}`) refresh();
    location.hash = button.value;
  };
}
span.oninput = () => (span.dataset.edited = true);
span.onsubmit = (event) => {
  event.preventDefault();
  if (!shown) return warn("period_failed");
  const [from, to] = [span.start, span.end].map((field) => new Date(field.value) / 1000);
  if (from < Math.min(to, shown.now)) zoom(from, Math.min(to, shown.now));
  else warn("bad_span");
};
byId("alert").onclick = () => warn(null);
byId("gaps").onclick = (event) => event.target.href && byId("charts").scrollIntoView();
byId("charts").append(...charts.map((chart) => chart.panel));
document.querySelector("details").ontoggle = () => shown && showObservations(shown);
window.onhashchange = refresh;
const refreshIfSeen = () => document.hidden || refresh();
document.onvisibilitychange = refreshIfSeen;
setInterval(refreshIfSeen, REFRESH_MS);
refresh();

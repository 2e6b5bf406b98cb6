// Words, numbers, dates and elements. Text only ever enters the page as a text node.

export const byId = (id) => document.getElementById(id);
export const main = document.querySelector("main");

const words = JSON.parse(main.dataset.words);
const { lang } = document.documentElement;
const locale = navigator.languages.find((each) => each.split("-")[0] === lang) ?? lang;
const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 });
const dates = new Map();

export const word = (key, values) => words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
export const number = (value) => (value === undefined ? "–" : numbers.format(value));

export function percent(value) {
  const digits = value < 0.1 ? { maximumSignificantDigits: 1 } : { maximumFractionDigits: 1 };
  return (value / 100).toLocaleString(locale, { style: "percent", ...digits });
}

export function date(seconds, style = { dateStyle: "medium", timeStyle: "short" }) {
  const key = JSON.stringify(style);
  if (!dates.has(key)) dates.set(key, new Intl.DateTimeFormat(locale, { ...style, hourCycle: "h23" }));
  return dates.get(key).format(seconds * 1000);
}

export function ago(seconds) {
  const [size, unit] = seconds >= 172800 ? [86400, "day"] : seconds >= 7200 ? [3600, "hour"] : [60, "minute"];
  const relative = new Intl.RelativeTimeFormat(locale, { style: "short" });
  return relative.format(-Math.max(1, Math.floor(seconds / size)), unit);
}

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  const parts = { day: Math.floor(minutes / 1440), hour: Math.floor(minutes / 60) % 24, minute: minutes % 60 };
  return Object.entries(parts).filter(([, count]) => count)
    .map(([unit, count]) => count.toLocaleString(locale, { style: "unit", unit })).join(" ");
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const element = (name, attributes, ...children) =>
  fill(document.createElement(name), attributes, children);
export const shape = (name, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

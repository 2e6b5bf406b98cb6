// One chart: curves through real observations, broken at gaps and where a counter is unknown.

import { date, element, number, shape, word } from "./page.js";

const HOUR = 3600;
const DAY = 24 * HOUR;
const TIME_STEPS = [600, 900, 1800, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR]
  .concat([1, 2, 3, 5, 7, 14, 30].map((days) => days * DAY));
const TIME_LABEL_WIDTH = 70;
const VALUE_LABEL_HEIGHT = 32;
const DIGIT_WIDTH = 7;
const MARGIN = { top: 8, right: 6, bottom: 22 };
const KEY_STEPS = {
  ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity,
};

export class Chart {
  constructor(title, counters, shown) {
    this.shown = new Set(shown);
    this.selected = null; // The time of the observation under the cursor.
    this.toggles = new Map(counters.map((name) => [name, this.makeToggle(name)]));
    this.svg = shape("svg", { "aria-hidden": true });
    this.tip = element("div", { class: "tip", role: "status" });
    const about = { role: "application", "aria-label": word("keys", { chart: word(title) }) };
    this.plot = element("div", { class: "plot", tabindex: 0, ...about }, this.svg, this.tip);
    this.figures = element("p", { class: "note" });
    const legend = element("div", { class: "legend" }, ...this.toggles.values());
    const head = element("div", { class: "head" }, element("h2", {}, word(title)), this.figures);
    this.panel = element("section", { class: "panel" }, head, this.plot, legend);
    this.listen();
  }

  makeToggle(name) {
    const button = element("button", { type: "button", class: name }, word(name));
    button.onclick = () => {
      if (!this.shown.delete(name)) this.shown.add(name);
      this.draw();
    };
    return button;
  }

  listen() {
    const { plot } = this;
    plot.onpointermove = plot.onpointerdown = (event) => {
      const offset = event.clientX - plot.getBoundingClientRect().left;
      const distance = (point) => Math.abs(this.x(point.ts) - offset);
      const nearer = (best, point) => (best && distance(best) <= distance(point) ? best : point);
      this.select(this.data?.points.reduce(nearer, null));
    };
    plot.onpointerleave = (event) => event.pointerType === "mouse" && this.select(null);
    plot.onblur = () => this.select(null);
    plot.onfocus = () => this.selected ?? this.select(this.data?.points.at(-1));
    plot.onkeydown = (event) => {
      if (event.key === "Escape") this.select(null);
      if (!(event.key in KEY_STEPS) || !this.data) return;
      event.preventDefault();
      const { points } = this.data;
      const now = points.findIndex((point) => point.ts === this.selected);
      const next = (now < 0 ? points.length : now) + KEY_STEPS[event.key];
      this.select(points[Math.max(0, Math.min(points.length - 1, next))]);
    };
    new ResizeObserver(() => this.draw()).observe(plot);
  }

  draw(data = this.data) {
    this.data = data;
    for (const [name, button] of this.toggles) {
      button.hidden = !data?.summary[name];
      button.setAttribute("aria-pressed", this.shown.has(name));
    }
    if (!data) return;
    const reported = [...this.toggles.keys()].filter((name) => data.summary[name]);
    this.series = reported.filter((name) => this.shown.has(name));
    this.showFigures();
    this.plot.classList.toggle("dense", data.points.length > this.plot.clientWidth * 0.8);
    this.cursor = shape("g", { class: "cursor" });
    const ticks = this.setScales();
    this.svg.replaceChildren(...this.axes(ticks));
    if (this.series.length) {
      this.svg.append(...this.gaps(), ...this.series.flatMap((name) => this.curve(name)));
    } else {
      const why = reported.length ? "hidden" : data.samples ? "unknown" : "empty";
      const middle = { class: "message", x: "50%", y: this.bottom / 2 + MARGIN.top };
      this.svg.append(shape("text", middle, word(why)));
    }
    this.svg.append(this.cursor);
    this.select(data.points.find((point) => point.ts === this.selected));
  }

  showFigures() {
    const figures = this.series.length === 1 && this.data.summary[this.series[0]];
    const [min, mean, max] = figures ? [figures.min, figures.mean, figures.max].map(number) : [];
    this.figures.textContent = figures ? word("figures", { min, mean, max }) : "";
  }

  setScales() {
    const { summary, from, now } = this.data;
    this.right = this.plot.clientWidth - MARGIN.right;
    this.bottom = this.plot.clientHeight - MARGIN.bottom;
    const ticks = !this.series.length ? [] : valueTicks(
      Math.min(...this.series.map((name) => summary[name].min)),
      Math.max(...this.series.map((name) => summary[name].max)),
      this.bottom / VALUE_LABEL_HEIGHT,
    );
    const [low, high] = [ticks[0], ticks.at(-1)];
    this.left = ticks.length ? 10 + DIGIT_WIDTH * number(high).length : 0;
    const across = (time) => Math.min(1, (time - from) / (now - from));
    this.x = (time) => this.left + across(time) * (this.right - this.left);
    this.y = (value) => this.bottom - ((value - low) / (high - low)) * (this.bottom - MARGIN.top);
    return ticks;
  }

  *axes(ticks) {
    const rule = (y) => shape("line", { class: "grid", x1: this.left, x2: this.right, y1: y, y2: y });
    yield rule(this.bottom);
    for (const value of ticks) {
      const y = this.y(value);
      yield rule(y);
      yield shape("text", { x: this.left - 8, y: y + 4, "text-anchor": "end" }, number(value));
    }
    const most = (this.right - this.left) / TIME_LABEL_WIDTH;
    for (const [time, label] of timeTicks(this.data.from, this.data.now, most)) {
      const place = { x: this.x(time), y: this.bottom + 18, "text-anchor": "middle" };
      if (place.x > 18 && place.x < this.right - 14) yield shape("text", place, label);
    }
  }

  *gaps() {
    const { points } = this.data;
    for (const [index, point] of points.entries()) {
      if (!point.gap_before) continue;
      const x = this.x(points[index - 1].ts);
      const size = { width: this.x(point.ts) - x, height: this.bottom - MARGIN.top };
      yield shape("rect", { class: "gap", x, y: MARGIN.top, ...size });
    }
  }

  curve(name) {
    const runs = [];
    let run = null;
    for (const point of this.data.points) {
      const value = point.counts[name];
      if (point.gap_before || value === undefined) run = null;
      if (value === undefined) continue;
      if (!run) runs.push((run = []));
      run.push([this.x(point.ts).toFixed(1), this.y(value).toFixed(1)]);
    }
    const line = (each) => `M${each.join("L")}h0`;
    const area = (each) => `${line(each)}V${this.bottom}H${each[0][0]}Z`;
    const lone = runs.filter((each) => each.length === 1);
    const id = `fade-${name}`;
    const fade = shape("linearGradient", { id, class: name, x2: 0, y2: 1 },
      shape("stop", { "stop-opacity": this.series.length > 1 ? 0.1 : 0.3 }),
      shape("stop", { offset: 1, "stop-opacity": 0 }));
    return [
      fade,
      shape("path", { fill: `url(#${id})`, d: runs.map(area).join("") }),
      shape("path", { class: `curve ${name}`, d: runs.map(line).join("") }),
      shape("path", { class: `curve lone ${name}`, d: lone.map(line).join("") }),
    ];
  }

  select(point) {
    this.selected = point?.ts ?? null;
    this.cursor?.replaceChildren();
    if (!point || !this.series.length) return this.tip.replaceChildren();
    const x = this.x(point.ts);
    const rows = [];
    this.cursor.append(shape("line", { x1: x, x2: x, y1: MARGIN.top, y2: this.bottom }));
    for (const name of this.series) {
      const value = point.counts[name];
      const known = value !== undefined;
      const figure = element("b", {}, known ? number(value) : word("unknown"));
      rows.push(element("p", { class: name }, `${word(name)} `, figure));
      if (known) this.cursor.append(shape("circle", { class: name, cx: x, cy: this.y(value), r: 5 }));
    }
    this.tip.replaceChildren(element("time", {}, date(point.ts)), ...rows);
    const width = this.tip.offsetWidth;
    const left = x + 12 + width > this.right ? x - 12 - width : x + 12;
    this.tip.style.left = `${Math.max(0, left)}px`;
  }
}

// Round whole numbers that enclose the values.
function valueTicks(low, high, most) {
  if (low === high) [low, high] = [Math.max(0, low - 1), high + 1];
  const rough = Math.max(1, (high - low) / most);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

// Round times on the reader's own clock, across its changes.
function* timeTicks(from, to, most) {
  const step = TIME_STEPS.find((each) => (to - from) / each <= most) ?? TIME_STEPS.at(-1);
  const start = new Date(from * 1000);
  for (let offset = 0, time = from; time <= to; offset += step) {
    const tick = new Date(start.getFullYear(), start.getMonth(), start.getDate(), 0, offset / 60);
    time = tick / 1000;
    const style = offset % DAY ? { timeStyle: "short" } : { day: "numeric", month: "short" };
    if (time >= from && time <= to) yield [time, date(time, style)];
  }
}

// One chart: curves through real observations, broken at gaps and where a counter is unknown.

import { date, duration, element, number, shape, word } from "./page.js";
import { timeTicks, valueTicks } from "./ticks.js";

const GAP_MARK = { width: 5, height: 5, room: 8 }; // `room`: pixels of axis for each pixel of mark.
const DRAG_MIN = 12; // In pixels. Less is a click or a tap.
const REACH = { mouse: 6, finger: 24 }; // How far to each side a peak draws the cursor to itself.
const ZOOM_KEYS = { "+": 0.5, "=": 0.5, "-": 2 };
const TIME_LABEL_WIDTH = 70;
const VALUE_LABEL_HEIGHT = 32;
const DIGIT_WIDTH = 7;
const MARGIN = { top: 8, right: 6, bottom: 26 };
const KEY_STEPS = {
  ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity,
};

export class Chart {
  // `zoom(from, to)` asks for another period.
  constructor(title, counters, shown, zoom) {
    this.zoom = zoom;
    this.pressed = null; // Where a drag began.
    this.place = null; // The time at which the cursor last was, even if it is now hidden.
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
    plot.onpointerdown = (event) => {
      if (!this.data || event.button) return;
      this.pressed = this.position(event).x;
      plot.setPointerCapture(event.pointerId);
      this.point(event);
    };
    plot.onpointermove = (event) => this.data && this.point(event);
    plot.onpointerup = (event) => {
      const dragged = this.dragged(event);
      this.pressed = null;
      if (!dragged) return;
      this.select(null);
      this.zoom(...dragged.map(this.timeAt));
    };
    plot.onpointercancel = () => {
      this.pressed = null;
      this.select(null);
    };
    plot.onpointerleave = (event) => event.pointerType === "mouse" && this.select(null);
    plot.onblur = () => this.select(null);
    plot.onfocus = () => plot.matches(":focus-visible") && this.select(this.lastPlace());
    plot.onkeydown = (event) => this.data && this.press(event);
    new ResizeObserver(() => this.draw()).observe(plot);
  }

  position(event) {
    const box = this.plot.getBoundingClientRect();
    const x = Math.max(this.left, Math.min(this.right, event.clientX - box.left));
    return { x, y: event.clientY - box.top };
  }

  dragged(event) {
    if (this.pressed === null) return null;
    const ends = [this.pressed, this.position(event).x].sort((one, other) => one - other);
    return ends[1] - ends[0] >= DRAG_MIN ? ends : null;
  }

  point(event) {
    const dragged = this.dragged(event);
    if (dragged) {
      this.select(null);
      return this.cursor.append(this.band("dragged", ...dragged));
    }
    const { x, y } = this.position(event);
    this.byFinger = event.pointerType !== "mouse";
    const reach = this.byFinger ? REACH.finger : REACH.mouse;
    const near = this.data.points.filter((point) => Math.abs(this.x(point.ts) - x) <= reach);
    const distance = ({ ts, counts }) => Math.min(...this.series
      .filter((name) => counts[name] !== undefined)
      .map((name) => Math.hypot(this.x(ts) - x, this.y(counts[name]) - y)));
    const gap = this.data.gaps.find((each) => {
      const [left, right] = y > this.bottom ? this.markOf(each) : this.edgesOf(each);
      return left <= x && x <= right;
    });
    if (gap && (y > this.bottom || !near.length)) return this.describe(gap, x);
    this.select(least(near, distance) ?? this.nearest(this.timeAt(x)));
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { points, from, to } = this.data;
    this.byFinger = false;
    if (event.key === "Escape") this.select(null);
    if (event.key in ZOOM_KEYS) {
      const [centre, factor] = [this.selected ?? (from + to) / 2, ZOOM_KEYS[event.key]];
      this.zoom(centre - ((to - from) * factor) / 2, centre + ((to - from) * factor) / 2);
    } else if (event.key in KEY_STEPS) {
      event.preventDefault();
      const next = points.indexOf(this.lastPlace()) + KEY_STEPS[event.key];
      this.select(points[Math.max(0, Math.min(points.length - 1, next))]);
    }
  }

  nearest(time) {
    return least(this.data?.points ?? [], (point) => Math.abs(point.ts - time));
  }

  lastPlace() {
    return this.place === null ? this.data?.points.at(-1) : this.nearest(this.place);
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
    // A gap is painted over the curves, since a thinned curve may pass straight across it.
    this.svg.append(...this.series.flatMap((name) => this.curve(name)), ...this.gaps());
    this.svg.append(...this.svg.querySelectorAll(".lone"));
    if (!this.series.length) {
      const why = reported.length ? "hidden" : data.samples ? "unknown" : "empty";
      const middle = { class: "message", x: "50%", y: this.bottom / 2 + MARGIN.top };
      this.svg.append(shape("text", middle, word(why)));
    }
    this.svg.append(this.cursor);
    this.select(this.selected === null ? null : this.lastPlace());
  }

  showFigures() {
    const figures = this.series.length === 1 && this.data.summary[this.series[0]];
    const [min, mean, max] = figures ? [figures.min, figures.mean, figures.max].map(number) : [];
    this.figures.textContent = figures ? word("figures", { min, mean, max }) : "";
  }

  setScales() {
    const { summary, from, to } = this.data;
    this.right = this.plot.clientWidth - MARGIN.right;
    this.bottom = this.plot.clientHeight - MARGIN.bottom;
    const ticks = !this.series.length ? [] : valueTicks(
      Math.min(...this.series.map((name) => summary[name].min)),
      Math.max(...this.series.map((name) => summary[name].max)),
      this.bottom / VALUE_LABEL_HEIGHT,
    );
    const [low, high] = [ticks[0], ticks.at(-1)];
    this.left = ticks.length ? 10 + DIGIT_WIDTH * number(high).length : 0;
    const scale = (this.right - this.left) / (to - from);
    this.x = (time) => this.left + (Math.max(from, Math.min(to, time)) - from) * scale;
    this.timeAt = (x) => from + (x - this.left) / scale;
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
    for (const [time, label] of timeTicks(this.data.from, this.data.to, most)) {
      const place = { x: this.x(time), y: this.bottom + 22, "text-anchor": "middle" };
      if (place.x > 18 && place.x < this.right - 14) yield shape("text", place, label);
    }
  }

  edgesOf(gap) {
    return [this.x(gap.from ?? -Infinity), this.x(gap.to ?? Infinity)];
  }

  // A mark is widened so that it shows; less so among many as long, which would merge into one.
  markOf(gap) {
    const [left, right] = this.edgesOf(gap);
    const share = (this.right - this.left) / gap.rank;
    const width = Math.min(GAP_MARK.width, Math.max(1, share / GAP_MARK.room), share / 2);
    const extra = Math.max(0, width - (right - left)) / 2;
    return [left - extra, right + extra];
  }

  band(kind, left, right, y = MARGIN.top - 1, height = this.bottom - y) {
    return shape("rect", { class: kind, x: left, width: right - left, y, height });
  }

  *gaps() {
    if (this.data.samples && !this.series.length) return;
    for (const gap of this.data.gaps) {
      yield this.band("gap", ...this.edgesOf(gap));
      yield this.band("gap-mark", ...this.markOf(gap), this.bottom + 2, GAP_MARK.height);
    }
  }

  curve(name) {
    const gapEnds = new Map(this.data.gaps.map((gap) => [gap.from, gap.to]));
    const runs = [];
    let previous = null;
    let run = null;
    for (const point of this.data.points) {
      const value = point.counts[name];
      if (gapEnds.get(previous?.ts ?? NaN) === point.ts || value === undefined) run = null;
      previous = point;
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
    this.place = this.selected ?? this.place;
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
    this.showTip(x, element("time", {}, date(point.ts)), ...rows);
  }

  describe(gap, x) {
    this.select(null);
    const start = element("time", {}, gap.from === null ? word("no_earlier") : date(gap.from));
    const length = element("b", {}, duration(gap.seconds));
    this.showTip(x, start, element("p", { class: "missing" }, `${word("gap")} `, length));
  }

  showTip(x, ...rows) {
    // A screen reader says the tip again at each change, so a refresh leaves it if it can.
    const text = rows.map((row) => row.textContent).join("");
    if (text !== this.tip.textContent) this.tip.replaceChildren(...rows);
    const width = this.tip.offsetWidth;
    const beside = x + 12 + width > this.right ? x - 12 - width : x + 12;
    const above = this.byFinger || beside < 0; // Clear of the finger and of the point.
    this.tip.classList.toggle("above", above);
    const left = above ? Math.min(x - width / 2, this.right - width) : beside;
    this.tip.style.left = `${Math.max(0, left)}px`;
  }
}

const least = (items, measure) =>
  items.reduce((best, item) => (best && measure(best) <= measure(item) ? best : item), null);

// Where a chart's axes have their labels.

import { date } from "./page.js";

const HOUR = 3600;
const DAY = 24 * HOUR;
const TIME_STEPS = [60, 120, 300, 600, 900, 1800]
  .concat([1, 2, 3, 6, 12].map((hours) => hours * HOUR))
  .concat([1, 2, 3, 5, 7, 14, 30].map((days) => days * DAY));

// Round whole numbers that enclose the values.
export function valueTicks(low, high, most) {
  if (low === high) [low, high] = [Math.max(0, low - 1), high + 1];
  const rough = Math.max(1, (high - low) / most);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

// Round times on the reader's own clock, across its changes.
export function* timeTicks(from, to, most) {
  const step = TIME_STEPS.find((each) => (to - from) / each <= most)
    ?? Math.ceil((to - from) / most / DAY) * DAY;
  const start = new Date(from * 1000);
  for (let offset = 0, time = from; time <= to; offset += step) {
    const tick = new Date(start.getFullYear(), start.getMonth(), start.getDate(), 0, offset / 60);
    time = tick / 1000;
    const style = offset % DAY ? { timeStyle: "short" } : { day: "numeric", month: "short" };
    if (time >= from && time <= to) yield [time, date(time, style)];
  }
}

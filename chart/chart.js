// Lines, bars and allocation, as SVG. This module imports and fetches nothing and brings its own
// styles, so a page can inline it. A page may set the colours --ink, --quiet, --line, --card, --danger and --series-0 to 7.

const styles = `
.chart { margin: 1rem 0; color: var(--ink, CanvasText); font-variant-numeric: tabular-nums; --soft: var(--quiet, light-dark(#58645f, #9caaa5)); }
.chart .s0 { --c: var(--series-0, light-dark(#17806b, #5fcfb5)); }
.chart .s1 { --c: var(--series-1, light-dark(#3667c9, #8ab4ff)); }
.chart .s2 { --c: var(--series-2, light-dark(#c47a0a, #f0b454)); }
.chart .s3 { --c: var(--series-3, light-dark(#8a4fcb, #c59bf5)); }
.chart .s4 { --c: var(--series-4, light-dark(#c2437f, #f58fc6)); }
.chart .s5 { --c: var(--series-5, light-dark(#1490ad, #5fcbe6)); }
.chart .s6 { --c: var(--series-6, light-dark(#738a12, #b9cf5a)); }
.chart :is(.s7, .benchmark) { --c: var(--series-7, light-dark(#7b8783, #8e9c97)); }
.chart .down { --c: var(--danger, light-dark(#a92f24, #ff9c91)); }
.chart figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1rem; font-size: .9rem; }
.chart output { display: flex; flex-wrap: wrap; gap: 0 .9rem; }
.chart .note { color: var(--soft); }
.chart .key::before { content: ""; display: inline-block; width: .65rem; height: .65rem; margin-right: .4rem; border-radius: .2rem; background: var(--c); }
.chart .plot { position: relative; margin-top: .5rem; touch-action: pan-y; }
.chart .plot svg { position: absolute; inset: 0; width: 100%; height: 100%; }
.chart text { fill: var(--soft); font-size: 12px; }
.chart .grid { stroke: var(--line, light-dark(#dde2df, #2d3634)); }
.chart :is(.zero, .cursor) { stroke: var(--soft); stroke-opacity: .6; }
.chart .marked { fill: var(--soft); fill-opacity: .1; }
.chart .line { fill: none; stroke: var(--c); stroke-width: 2; stroke-linejoin: round; stroke-linecap: round; }
.chart .line.benchmark { stroke-width: 1.5; stroke-dasharray: 4 4; }
.chart .area { fill: var(--c); fill-opacity: .12; }
.chart :is(.column, .dot) { fill: var(--c); }
.chart .dot { stroke: var(--card, Canvas); stroke-width: 2; }
.chart.allocation { display: flex; flex-wrap: wrap; align-items: center; justify-content: center; gap: 1rem 2rem; }
.chart.allocation svg { flex: none; width: 10rem; height: 10rem; }
.chart .slice { fill: none; stroke: var(--c); stroke-width: 14; }
.chart .slice.pointed { stroke-width: 19; }
.chart ul { flex: 1 1 14rem; min-width: 0; margin: 0; padding: 0; list-style: none; font-size: .92rem; }
.chart li { display: flex; gap: .75rem; padding: .2rem .4rem; border-radius: .3rem; }
.chart li.pointed { background: color-mix(in srgb, var(--c) 14%, transparent); }
.chart li .key { flex: 1; min-width: 0; overflow-wrap: anywhere; }
.chart li strong { min-width: 3.4rem; text-align: right; }
`;
const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);
document.adoptedStyleSheets.push(sheet);

/** @typedef {(value: number) => string} Format */
/** @typedef {{name: string, values: (number | null)[], benchmark?: boolean}} Series A null is a gap. */

const colours = 8;
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 6 });
const share = new Intl.NumberFormat("en-US", { style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
function svg(tag, attributes, ...children) {
  const element = /** @type {SVGElement} */ (document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @param {number | null | undefined} value
 * @returns {value is number}
 */
const known = (value) => Number.isFinite(value);

/** @param {(number | null)[]} values */
function extremes(values) {
  const numbers = values.filter(known);
  return { low: numbers.reduce((a, b) => Math.min(a, b), Infinity), high: numbers.reduce((a, b) => Math.max(a, b), -Infinity) };
}

/** Round values that enclose low and high. @type {(low: number, high: number, count: number) => number[]} */
function linearTicks(low, high, count) {
  const span = high - low || Math.abs(high) / 10 || 1;
  const power = 10 ** Math.floor(Math.log10(span / count));
  const step = power * ([1, 2, 5].find((factor) => factor * power * count >= span) ?? 10);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** @type {(low: number, high: number, count: number) => number[]} */
function logTicks(low, high, count) {
  const even = linearTicks(low, high, count);
  if (high / low < 5 && even[0] > 0) return even;
  const first = Math.floor(Math.log10(low));
  const decades = Math.ceil(Math.log10(high)) - first;
  const factors = decades > 3 ? [1] : [1, 2, 5];
  const stride = Math.ceil(decades / 8) || 1;
  const all = Array.from({ length: decades + 1 }, (_, i) => factors.map((factor) => Number(`${factor}e${first + i * stride}`))).flat();
  return all.slice(all.findLastIndex((tick) => tick <= low), all.findIndex((tick) => tick >= high) + 1);
}

/** Round dates between two times: years, months or days, as the room allows. @type {(from: number, to: number, count: number) => {time: number, text: string}[]} */
function timeTicks(from, to, count) {
  const day = 86_400_000;
  const wanted = (to - from) / day / count;
  /** @type {(time: number, options: Intl.DateTimeFormatOptions) => {time: number, text: string}} */
  const tick = (time, options) => ({ time, text: new Date(time).toLocaleDateString("en-US", { ...options, timeZone: "UTC" }) });
  const ticks = [];
  if (wanted <= 14) {
    const step = day * ([1, 2, 7].find((days) => days >= wanted) ?? 14);
    for (let time = Math.ceil(from / day) * day; time <= to; time += step) ticks.push(tick(time, { month: "short", day: "numeric" }));
    return ticks;
  }
  const months = [1, 2, 3, 6, 12, 24, 60, 120].find((size) => size * 30.5 >= wanted) ?? 300;
  const firstMonth = Math.floor((12 * new Date(from).getUTCFullYear()) / months) * months;
  for (let month = firstMonth; Date.UTC(Math.floor(month / 12), month % 12) <= to; month += months) {
    const time = Date.UTC(Math.floor(month / 12), month % 12);
    if (time >= from) ticks.push(tick(time, months < 12 ? { month: "short", year: "numeric" } : { year: "numeric" }));
  }
  return ticks;
}

/**
 * The value axis and its grid, and the box that is left for the data.
 * @param {{low: number, high: number, log?: boolean, format: Format}} range
 * @param {number} width
 * @param {number} height
 */
function valueAxis({ low, high, log, format }, width, height) {
  const ticks = (log ? logTicks : linearTicks)(low, high, Math.max(2, Math.floor(height / 50)));
  const labels = ticks.map(format);
  const box = { left: 16 + 7 * Math.max(...labels.map((label) => label.length)), right: width - 6, top: 8, bottom: height - 24 };
  const scale = (/** @type {number} */ value) => (log ? Math.log(Math.max(value, ticks[0])) : value);
  const [least, most] = [scale(ticks[0]), scale(ticks[ticks.length - 1])];
  const y = (/** @type {number} */ value) => box.bottom - ((box.bottom - box.top) * (scale(value) - least)) / (most - least);
  const marks = ticks.flatMap((tick, i) => [
    svg("line", { class: tick === 0 ? "zero" : "grid", x1: box.left, x2: box.right, y1: y(tick), y2: y(tick) }),
    svg("text", { class: "value", x: box.left - 8, y: y(tick) + 4, "text-anchor": "end" }, labels[i]),
  ]);
  return { ...box, y, marks };
}

/** A label under the plot, moved inwards if it would be cut off. @type {(text: string, x: number, width: number, height: number) => SVGElement} */
const axisLabel = (text, x, width, height) =>
  svg("text", { class: "place", x: Math.min(x, width - 3.4 * text.length), y: height - 5, "text-anchor": "middle" }, text);

/**
 * What lines and bars share: a plot drawn at its real size, which the pointer or the keyboard reads.
 * @param {object} plot
 * @param {string} plot.summary
 * @param {string} plot.note
 * @param {number} plot.height
 * @param {string[]} plot.places The name of each position.
 * @param {Series[]} plot.series
 * @param {(series: Series, index: number) => string} plot.colour
 * @param {Format} plot.format
 * @param {(width: number) => {marks: SVGElement[], xs: number[], cursor: (index: number) => SVGElement[]}} plot.draw
 */
function readablePlot({ summary, note, height, places, series, colour, format, draw }) {
  const last = places.length - 1;
  const readout = html("output", "");
  const picture = svg("svg", { "aria-hidden": "true" });
  const cursor = svg("g", {});
  const plot = html("div", "plot", picture);
  Object.assign(plot, { tabIndex: 0, role: "img", ariaLabel: `${summary} The arrow keys read each value.` });
  plot.style.height = `${height}px`;
  /** @type {ReturnType<typeof draw> | undefined} */
  let drawn;
  let at = last;

  /** @param {number} index */
  function point(index, marked = true) {
    at = Math.min(last, Math.max(0, index));
    const readings = series.map((one, i) => {
      const value = one.values[at];
      return html("span", `key ${colour(one, i)}`, `${one.name} `, html("strong", "", known(value) ? format(value) : "–"));
    });
    readout.replaceChildren(html("span", "note", places[at]), ...readings);
    cursor.replaceChildren(...(marked && drawn ? drawn.cursor(at) : []));
  }

  plot.onpointermove = plot.onpointerdown = (event) => {
    const x = event.clientX - plot.getBoundingClientRect().left;
    point(drawn?.xs.reduce((best, place, i, xs) => (Math.abs(place - x) < Math.abs(xs[best] - x) ? i : best), 0) ?? last);
  };
  plot.onpointerleave = (event) => event.pointerType === "mouse" && point(last, false);
  plot.onblur = () => point(last, false);
  plot.onkeydown = (event) => {
    const leap = Math.ceil(last / 10);
    const index = { ArrowLeft: at - 1, ArrowRight: at + 1, PageUp: at - leap, PageDown: at + leap, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    point(index);
  };
  new ResizeObserver(() => {
    if (plot.clientWidth === 0) return;
    drawn = draw(plot.clientWidth);
    cursor.replaceChildren();
    picture.replaceChildren(...drawn.marks, cursor);
  }).observe(plot);
  point(last, false);
  return html("figure", "chart", html("figcaption", "", readout, html("span", "note", note)), plot);
}

const nothingToDraw = () => html("figure", "chart", html("figcaption", "note", "There is nothing to draw yet."));

/** The stretches of indexes that have values. @param {(number | null)[]} values */
function stretches(values) {
  /** @type {number[][]} */
  const found = [];
  values.forEach((value, i) => {
    if (known(value) && !known(values[i - 1])) found.push([]);
    if (known(value)) found[found.length - 1].push(i);
  });
  return found;
}

/**
 * Values over time. Every point is drawn, so the low and the high are those of the data.
 * @param {object} chart
 * @param {string[]} chart.days ISO dates, in order.
 * @param {Series[]} chart.series The first is the subject.
 * @param {Format} chart.format
 * @param {Format} [chart.axisFormat] The default writes 12500 as 12.5K.
 * @param {boolean} [chart.log]
 * @param {boolean} [chart.loss] Draws the subject in red, down from zero.
 * @param {string} [chart.shadedFrom] A day.
 * @param {{low: number, high: number} | false} [chart.extremes] Of a subject that was thinned: its true ones, or false if they are unknown.
 * @param {number} [chart.height] In pixels.
 */
export function lineChart({ days, series, format, axisFormat = compact.format, log, loss, shadedFrom, extremes: stated, height = 260 }) {
  const own = stated || extremes(series[0].values);
  const all = extremes(series.flatMap(({ values }) => values).filter((value) => !log || Number(value) > 0));
  if (!known(own.low) || !known(all.low)) return nothingToDraw();
  const times = days.map(Date.parse);
  const [from, to] = [times[0], times[times.length - 1]];
  const colour = (/** @type {Series} */ one, /** @type {number} */ i) => (one.benchmark ? "benchmark" : loss && i === 0 ? "down" : `s${i % colours}`);
  const note = stated === false ? "" : `Low ${format(own.low)}, high ${format(own.high)}`;

  /** @param {number} width */
  function draw(width) {
    const range = loss ? { low: Math.min(all.low, -0.01), high: Math.max(all.high, 0) } : all;
    const { left, right, top, bottom, y, marks } = valueAxis({ ...range, log, format: axisFormat }, width, height);
    const x = (/** @type {number} */ time) => left + (right - left) * (to > from ? (time - from) / (to - from) : 0.5);
    const xs = times.map(x);
    const base = log ? bottom : Math.min(bottom, Math.max(top, y(0)));
    if (shadedFrom) {
      const start = Math.min(right, Math.max(left, x(Date.parse(shadedFrom))));
      marks.push(svg("rect", { class: "marked", x: start, width: right - start, y: top, height: bottom - top }));
    }
    marks.push(...timeTicks(from, to, Math.max(2, (right - left) / 80)).map(({ time, text }) => axisLabel(text, x(time), width, height)));
    for (const [i, one] of [...series.entries()].reverse()) {
      for (const stretch of stretches(one.values)) {
        const points = stretch.map((at) => `${xs[at].toFixed(1)},${y(Number(one.values[at])).toFixed(1)}`).join(" ");
        const outline = `${xs[stretch[0]]},${base} ${points} ${xs[stretch[stretch.length - 1]]},${base}`;
        if (i === 0) marks.push(svg("polygon", { class: `area ${colour(one, i)}`, points: outline }));
        marks.push(svg("polyline", { class: `line ${colour(one, i)}`, points: stretch.length > 1 ? points : `${points} ${points}` }));
      }
    }
    const cursor = (/** @type {number} */ at) => [
      svg("line", { class: "cursor", x1: xs[at], x2: xs[at], y1: top, y2: bottom }),
      ...series.flatMap((one, i) => (known(one.values[at]) ? svg("circle", { class: `dot ${colour(one, i)}`, cx: xs[at], cy: y(one.values[at]), r: 4.5 }) : [])),
    ];
    return { marks, xs, cursor };
  }
  const summary = `${series.map(({ name }) => name).join(" and ")}, from ${days[0]} to ${days[days.length - 1]}. ${note && `${note}.`}`;
  return readablePlot({ summary, note, height, places: days, series, colour, format, draw });
}

/**
 * A {@link lineChart} of the equity points that operations return.
 * @param {{day: string, equity: string}[]} points
 * @param {string} [currency]
 */
export function equityChart(points, currency = "USD") {
  return lineChart({
    days: points.map((point) => point.day),
    series: [{ name: "Value", values: points.map((point) => Number(point.equity)) }],
    format: new Intl.NumberFormat("en-US", { style: "currency", currency }).format,
  });
}

/**
 * A bar for each label. Several series stack, upwards and downwards from zero.
 * @param {object} chart
 * @param {string[]} chart.labels
 * @param {Series[]} chart.series
 * @param {Format} chart.format
 * @param {Format} [chart.axisFormat]
 * @param {number} [chart.height]
 */
export function barChart({ labels, series, format, axisFormat = compact.format, height = 220 }) {
  if (labels.length === 0) return nothingToDraw();
  const stacks = labels.map((_, at) => {
    const ends = { up: 0, down: 0 };
    return series.map(({ values }) => {
      const value = known(values[at]) ? values[at] : 0;
      const side = value < 0 ? "down" : "up";
      ends[side] += value;
      return { from: ends[side] - value, to: ends[side] };
    });
  });
  const range = extremes([0, ...stacks.flat().map((part) => part.to)]);
  const colour = (/** @type {Series} */ _, /** @type {number} */ i) => `s${i % colours}`;

  /** @param {number} width */
  function draw(width) {
    const { left, right, top, bottom, y, marks } = valueAxis({ ...range, format: axisFormat }, width, height);
    const room = (right - left) / labels.length;
    const thickness = Math.min(0.7 * room, 56);
    const xs = labels.map((_, at) => left + room * (at + 0.5));
    const every = Math.ceil((16 + 7 * extremes(labels.map((label) => label.length)).high) / room);
    stacks.forEach((stack, at) => {
      if (at % every === 0) marks.push(axisLabel(labels[at], xs[at], width, height));
      marks.push(...stack.map(({ from, to }, i) => svg("rect", {
        class: `column ${series.length === 1 && to < 0 ? "down" : colour(series[i], i)}`,
        x: xs[at] - thickness / 2, width: thickness, y: Math.min(y(from), y(to)), height: Math.abs(y(from) - y(to)),
      })));
    });
    const cursor = (/** @type {number} */ at) => [svg("rect", { class: "marked", x: xs[at] - room / 2, width: room, y: top, height: bottom - top })];
    return { marks, xs, cursor };
  }
  const summary = `${series.map(({ name }) => name).join(" and ")}, from ${labels[0]} to ${labels[labels.length - 1]}.`;
  return readablePlot({ summary, note: "", height, places: labels, series, colour, format, draw });
}

/**
 * Parts of a whole, the largest first: a ring, and a list that says the same. The smallest are gathered
 * as "N others". A negative part, such as borrowed cash, is listed and has no slice.
 * @param {object} chart
 * @param {{name: string, value: number}[]} chart.parts
 * @param {Format} [chart.format] Without it only shares are written.
 */
export function allocationChart({ parts, format }) {
  const sum = (/** @type {typeof parts} */ some) => some.reduce((total, { value }) => total + value, 0);
  const sorted = parts.filter(({ value }) => known(value)).sort((a, b) => b.value - a.value);
  const held = sorted.filter(({ value }) => value > 0);
  const owed = sorted.filter(({ value }) => value < 0);
  if (held.length === 0) return nothingToDraw();
  if (held.length > colours) {
    const rest = held.splice(colours - 1);
    held.push({ name: `${rest.length} others`, value: sum(rest) });
  }
  const [gross, net] = [sum(held), sum(sorted)];
  const ring = svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" });
  let start = 0;
  const rows = [...held, ...owed].map(({ name, value }, i) => {
    const colour = value < 0 ? "down" : `s${i}`;
    const row = html("li", colour, html("span", "key", name), html("span", "note", format?.(value) ?? ""), html("strong", "", net > 0 ? share.format(value / net) : "–"));
    if (value < 0) return row;
    const length = (100 * value) / gross;
    const gap = held.length > 1 ? Math.min(0.5, length / 2) : 0;
    const slice = svg("circle", {
      class: `slice ${colour}`, cx: 50, cy: 50, r: 40, pathLength: 100, transform: "rotate(-90 50 50)",
      "stroke-dasharray": `${length - gap} 100`, "stroke-dashoffset": -start,
    });
    start += length;
    ring.append(slice);
    const mark = (/** @type {boolean} */ on) => [row, slice].forEach((element) => element.classList.toggle("pointed", on));
    row.onpointerenter = slice.onpointerenter = () => mark(true);
    row.onpointerleave = slice.onpointerleave = () => mark(false);
    return row;
  });
  return html("figure", "chart allocation", ring, html("ul", "", ...rows));
}

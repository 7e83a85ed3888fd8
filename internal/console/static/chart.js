import { h } from "./dom.js";
import { money } from "./format.js";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Element} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * A line of daily values. The pointer or the arrow keys read each day.
 * @param {{day: string, equity: string}[]} points At least two.
 * @param {string} [currency]
 */
export function equityChart(points, currency) {
  const amount = (/** @type {number} */ index) => money(points[index].equity, currency);
  const values = points.map((point) => Number(point.equity));
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  const last = points.length - 1;
  const times = points.map((point) => Date.parse(point.day));
  const xs = times.map((time) => (time - times[0]) / (times[last] - times[0]));
  const y = (/** @type {number} */ value) => 96 - (92 * (value - lowest)) / (highest - lowest || 1);
  const line = values.map((value, i) => `${100 * xs[i]},${y(value)}`).join(" ");
  const cursor = svg("line", { class: "cursor", y1: 0, y2: 100 });
  const readout = h("output", {});
  let at = last;

  /** @param {number} index */
  function point(index) {
    at = Math.min(last, Math.max(0, index));
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(100 * xs[at]));
    readout.replaceChildren(h("strong", {}, amount(at)), ` on ${points[at].day}`);
  }
  point(last);

  const plot = h("div", {
    className: "plot", tabIndex: 0, role: "img",
    ariaLabel: `Equity, from ${amount(0)} on ${points[0].day} to ${amount(last)} on ${points[last].day}`,
    onpointermove: (/** @type {PointerEvent} */ event) => point(xs.findLastIndex((x) => x <= (event.clientX - plot.getBoundingClientRect().left) / plot.clientWidth)),
    onpointerleave: () => point(last),
    onkeydown: (/** @type {KeyboardEvent} */ event) => point(at + Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft")),
  }, svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("polygon", { class: "area", points: `0,100 ${line} 100,100` }), svg("polyline", { class: "line", points: line }), cursor));

  const range = `Low ${amount(values.indexOf(lowest))}, high ${amount(values.indexOf(highest))}`;
  return h("figure", { className: "chart" }, h("figcaption", {}, readout, h("span", { className: "quiet" }, range)), plot,
    h("div", { className: "axis quiet" }, h("span", {}, points[0].day), h("span", {}, points[last].day)));
}

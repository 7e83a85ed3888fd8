// Every string becomes a text node, so nothing that an agent wrote is ever markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...nodes(children));
  return element;
}

/** @param {Child[]} children */
export function nodes(children) {
  return children.flatMap((child) => (child instanceof Node ? /** @type {(Node | string)[]} */ ([child]) : child || child === 0 ? [String(child)] : []));
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {Child} title
 * @param {Child} subtitle
 * @param {...Child} controls
 */
export function heading(title, subtitle, ...controls) {
  return h("div", { className: "heading" }, h("div", {}, h("h1", {}, title), subtitle && h("p", { className: "quiet" }, subtitle)), ...controls);
}

/**
 * @param {string} text
 * @param {string} [tone] A class of .badge.
 */
export function badge(text, tone = "") {
  return h("span", { className: `badge ${tone}` }, text);
}

/** @param {{name: string, mode: string}} account */
export function accountLabel(account) {
  return h("span", {}, `${account.name} `, badge(account.mode, account.mode));
}

/**
 * @param {Child} title
 * @param {Child[]} controls Shown beside the title.
 * @param {...Child} content
 */
export function card(title, controls, ...content) {
  return h("section", { className: "card" }, h("div", { className: "card-title" }, h("h2", {}, title), ...controls), ...content);
}

/**
 * @param {Child} text Why there is nothing, and how there comes to be something.
 * @param {...Child} actions
 */
export function emptyState(text, ...actions) {
  return h("div", { className: "card empty" }, h("p", {}, text), actions.length > 0 && h("div", { className: "actions" }, ...actions));
}

/**
 * A stat tile, for {@link figures}.
 * @param {string} label
 * @param {Child} value
 * @param {Child} [detail]
 */
export function figure(label, value, detail) {
  return h("div", {}, h("span", { className: "quiet" }, label), h("strong", {}, value), detail && h("span", { className: "detail" }, detail));
}

/** @param {...Child} tiles */
export const figures = (...tiles) => h("div", { className: "figures" }, ...tiles);

/**
 * A row of links, of which one is chosen: a period, say. Each has an id, so that the keyboard keeps its place.
 * @param {string} label
 * @param {{text: string, href: string, chosen: boolean}[]} choices
 */
export function segments(label, choices) {
  return h("div", { className: "segments", role: "group", ariaLabel: label },
    ...choices.map(({ text, href, chosen }, i) => h("a", { id: idOf(`${label} ${i}`), href, ariaCurrent: chosen ? "true" : null }, text)));
}

/** @param {string} label */
const idOf = (label) => label.toLowerCase().replaceAll(" ", "-");

/** @param {[string, Child][]} pairs Those without a value are left out. */
export function facts(pairs) {
  return h("dl", { className: "facts" }, ...pairs.flatMap(([name, value]) => (value || value === 0 ? [h("dt", {}, name), h("dd", {}, value)] : [])));
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [className]
 */
export function button(label, onclick, className = "") {
  return h("button", { type: "button", className: `small ${className}`, onclick }, label);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {string} href Where flipping it leads.
 */
export function toggle(label, checked, href) {
  return h("label", { className: "toggle" }, h("input", { id: idOf(label), type: "checkbox", checked, onchange: () => (location.hash = href) }), label);
}

/** @param {unknown} error */
export function problem(error) {
  const text = error instanceof Error ? error.message : String(error);
  return h("p", { className: "problem", role: "alert" }, sentence(text));
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "always" });

/** @param {string} iso */
export function exactTime(iso) {
  return h("time", { dateTime: iso, title: iso }, dateAndTime.format(new Date(iso)));
}

/** @param {string | undefined} iso */
export function relativeTime(iso) {
  if (!iso) return "never";
  const minutes = (Date.parse(iso) - Date.now()) / 60_000;
  const size = Math.abs(minutes);
  const text =
    size < 1 ? "just now"
    : size < 90 ? relative.format(Math.round(minutes), "minute")
    : size < 48 * 60 ? relative.format(Math.round(minutes / 60), "hour")
    : relative.format(Math.round(minutes / 1440), "day");
  return h("time", { dateTime: iso, title: dateAndTime.format(new Date(iso)) }, text);
}

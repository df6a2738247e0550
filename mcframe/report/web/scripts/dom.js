// Elements and small controls. Strings become text nodes, so nothing that a user wrote is parsed.

import { t } from "./words.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * A key with a dash, `role` and `style` are attributes. Any other is a property.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Record<string, unknown>} properties @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  for (const [key, value] of Object.entries(properties)) {
    if (/-|^role$|^style$/.test(key)) element.setAttribute(key, String(value));
    else Object.assign(element, { [key]: value });
  }
  return element;
}

/** @param {string} className @param {Child[]} children */
export const box = (className, ...children) => h("div", { className }, ...children);

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/** Leaves it alone if nothing changed, or a screen reader would say it again.
 * @param {Element} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} text @param {() => unknown} onclick @param {Record<string, unknown>} more */
export const button = (text, onclick, more = {}) =>
  h("button", { type: "button", onclick, ...more }, text);

/** A button with a sign for its text.
 * @param {string} sign @param {string} name @param {() => unknown} onclick */
export const signButton = (sign, name, onclick) =>
  button(sign, onclick, { className: "sign", title: name, "aria-label": name });

/** Radio buttons in a row, which are one stop of the Tab key. */
export class Choice {
  /**
   * @param {string} name @param {string} label @param {Record<string, Child>} options
   * @param {(value: any) => void} onChange
   */
  constructor(name, label, options, onChange) {
    this.inputs = Object.keys(options).map((value) =>
      h("input", { type: "radio", name, value, autocomplete: "off" }),
    );
    for (const input of this.inputs) input.onchange = () => onChange(input.value);
    const labels = this.inputs.map((input) =>
      h("label", {}, input, h("span", {}, options[input.value])),
    );
    const group = { className: "choice", role: "radiogroup", "aria-label": label };
    this.element = h("div", group, ...labels);
  }

  /** @param {string} value @param {string[]} disabled */
  set(value, disabled = []) {
    for (const input of this.inputs) {
      input.checked = input.value === value;
      input.disabled = disabled.includes(input.value);
    }
  }
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** It breaks between flags, and never inside one. @param {Command} command */
export function commandBox(command) {
  const parts = command.text.split(/ (?=--|'[^']*\n)/);
  const spans = parts.flatMap((part, i) => [
    i > 0 && " ",
    h("span", { className: part.includes("\n") ? "lines" : "" }, part),
  ]);
  const code = h("pre", { tabIndex: 0, "aria-label": t("Command") }, ...spans);
  const copy = button(t("Copy"), async () => {
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard?.writeText(command.text).then(
      () => write(copy, t("Copied")),
      () => write(copy, t("Press Ctrl-C")),
    );
  });
  const notes = command.notes.map((note) => h("p", { className: "small" }, note));
  return box("command", code, box("row", copy, ...notes));
}

// A run's settings, in a form that is made from what the settings and the plugins declare.

import { box, fill, h } from "../dom.js";
import { t } from "../words.js";

const FIRST = ["seed", "steps"];

export class Form {
  /** @type {Map<string, HTMLInputElement | HTMLSelectElement>} */
  controls = new Map();
  element = box("fields");
  more = h("details");

  /**
   * @param {Offer} offer @param {Record<string, string>} values what is typed, by its key
   * @param {() => void} onChange
   */
  constructor(offer, values, onChange) {
    this.offer = offer;
    this.values = values;
    this.onChange = onChange;
    this.build();
  }

  /** The chosen plugin of each role that the algorithm has. @returns {[string, Declared][]} */
  plugins() {
    const find = (/** @type {string} */ role, /** @type {string | null} */ usual) =>
      [this.values[role], usual].flatMap(
        (name) => this.offer.plugins[role].find((p) => p.name === name) ?? [],
      )[0];
    const algo = find("algo", this.setting("algo").usual);
    const visit = algo.visit ? { visit: find("visit", algo.visit) } : {};
    return Object.entries({ algo, policy: find("policy", algo.policy), ...visit });
  }

  /** @param {string} name */
  setting(name) {
    return this.offer.settings.filter((field) => field.name === name)[0];
  }

  /** What is asked for. An option of a plugin that isn't chosen is remembered, but not sent. */
  settings() {
    const typed = [...this.controls].flatMap(([key, control]) =>
      this.values[key]?.trim() && !control.disabled ? [[key, this.values[key]]] : [],
    );
    const chosen = this.plugins().filter(([role]) => this.values[role]);
    return Object.fromEntries([...typed, ...chosen.map(([role, { name }]) => [role, name])]);
  }

  /** Shows what an empty field comes to. @param {Record<string, any>} record */
  resolved(record) {
    for (const [key, control] of this.controls) {
      const value = String(record[key] ?? record.options[key] ?? "");
      if (control instanceof HTMLInputElement) control.placeholder = value;
      else if (key === "visit" && !this.values.visit) control.value = value;
      else if (!control.value && value) control.options[0].text = t("default: {value}", { value });
    }
  }

  build() {
    const focused = [...this.controls].find(([, one]) => one === document.activeElement)?.[0];
    this.controls.clear();
    const plugins = this.plugins();
    /** @type {Record<string, string>} */
    const roles = { algo: t("Algorithm"), policy: t("Policy type"), visit: t("Visit strategy") };
    const chosen = plugins.flatMap(([role, plugin]) => [
      this.chooser(role, roles[role], plugin),
      ...plugin.options.map((option) => this.field(`${plugin.name}.${option.name}`, option)),
    ]);
    const own = (/** @type {string} */ name) => this.field(name, this.setting(name));
    const rest = this.offer.settings.filter(
      ({ name }) => !(name in roles) && ![...FIRST, "textbook", "no_model"].includes(name),
    );
    const first = [own("textbook"), h("hr"), ...chosen, h("hr"), ...FIRST.map(own)];
    fill(
      this.more,
      h("summary", {}, t("More settings")),
      box("fields", ...rest.map(({ name }) => own(name))),
    );
    fill(this.element, ...first, this.more);
    this.controls.get(focused ?? "")?.focus();
  }

  /** @param {string} role @param {string} name @param {Declared} plugin */
  chooser(role, name, plugin) {
    const menu = h(
      "select",
      {},
      ...this.offer.plugins[role].map((one) => h("option", {}, one.name)),
    );
    menu.value = plugin.name;
    menu.onchange = () => {
      // Another algorithm comes with its own policy type, visits and averaging.
      for (const key of role === "algo" ? ["policy", "visit", "average", "tail", "alpha"] : []) {
        delete this.values[key];
      }
      this.values[role] = menu.value;
      this.build();
      this.onChange();
    };
    return this.row(role, h("strong", {}, name), menu, plugin.summary);
  }

  /** @param {string} key @param {Field} field */
  field(key, { flag, help, type, choices, usual, is_locked: isLocked }) {
    const value = isLocked ? (this.offer.preset[key] ?? "") : (this.values[key] ?? "");
    /** @type {HTMLInputElement | HTMLSelectElement} */
    let control = h("input", { type: "text", value, maxLength: 200, disabled: Boolean(isLocked) });
    if (type === "bool" && usual) {
      control = h("input", { type: "checkbox", checked: (value || usual) === "true" });
    } else if (type === "bool" || choices.length) {
      const options = (choices.length ? choices : ["true", "false"]).map((one) =>
        h("option", {}, one),
      );
      control = h("select", { value }, h("option", { value: "" }, t("default")), ...options);
    }
    control.oninput = () => {
      const isSwitch = control instanceof HTMLInputElement && control.type === "checkbox";
      this.values[key] = isSwitch
        ? String(/** @type {HTMLInputElement} */ (control).checked)
        : control.value;
      this.onChange();
    };
    const locked = t("{help} As free text, it is set on the command line: --option {key}=…", {
      help,
      key,
    });
    return this.row(key, h("code", {}, flag), control, isLocked ? locked : help);
  }

  /** @param {string} key @param {Node} name @param {HTMLInputElement | HTMLSelectElement} control @param {string} help */
  row(key, name, control, help) {
    Object.assign(control, { name: key, autocomplete: "off" });
    this.controls.set(key, control);
    return h(
      "label",
      { className: "field" },
      name,
      control,
      h("span", { className: "small" }, help),
    );
  }
}

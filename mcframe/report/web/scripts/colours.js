// The canvas's colours. Blue is more and orange is less, which colour-blind readers can tell apart.

import { signButton } from "./dom.js";
import { t } from "./words.js";

/** Each in light, and in dark. @type {Record<string, string[]>} */
const SHADES = {
  ink: ["#1b2430", "#e9edf3"],
  faint: ["#5d6877", "#9ca8b8"],
  chalk: ["#e9edf3", "#9ca8b8"],
  line: ["#d3d9e1", "#39434f"],
  paper: ["#ffffff", "#1a2028"],
  accent: ["#0b62c4", "#7db8ff"],
  wrong: ["#c0162c", "#ff8794"],
  agent: ["#7a2fc0", "#d2a6ff"],
  counted: ["#0a7a4b", "#5fd6a0"],
  more: ["#5ba7e8", "#2468ad"],
  less: ["#f2a03f", "#9a5510"],
  visited: ["#5cc2a0", "#17785c"],
  floor: ["#ffffff", "#232b35"],
  wall: ["#4a5462", "#07090c"],
  penalty: ["#f7c26b", "#82500f"],
  target: ["#8fd0f3", "#1b6396"],
  goal: ["#5fb2ee", "#1478c4"],
  pit: ["#f09a8a", "#8a2f25"],
  exit: ["#b9b8f5", "#45449c"],
  ice: ["#c9f4f2", "#1d5a5e"],
  blocks: ["#a9b1bd", "#565f6d"],
  oneway: ["#dde8b0", "#4d5a22"],
  bonus: ["#dceffa", "#25455e"],
  portal: ["#ebc4db", "#6d3a5a"],
  start: ["#e6e9ee", "#3b4655"],
  key: ["#b2e2c2", "#256043"],
  door: ["#d6bb9f", "#634a32"],
  coin: ["#f7ec8a", "#6c6317"],
};

const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;
const isDark = () => (root.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark";
const announce = () => dispatchEvent(new Event("theme"));
system.addEventListener("change", announce);

/** @param {string} name */
export const colour = (name) => (SHADES[name] ?? SHADES.floor)[Number(isDark())];

export const themeButton = () =>
  signButton("◐", t("Light or dark"), () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    announce();
  });

/** From the floor's colour to this one, in steps. @param {string} name */
function ramp(name) {
  const channels = (/** @type {string} */ hex) =>
    [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const [from, to] = [channels(colour("floor")), channels(colour(name))];
  const shades = Array.from({ length: 65 }, (_, i) => {
    return `rgb(${from.map((start, c) => Math.round(start + ((to[c] - start) * i) / 64))})`;
  });
  return (/** @type {number} */ share) => shades[Math.round(64 * Math.min(1, share || 0))];
}

/** Pale at 0 if that lies within, and otherwise at the end that is nearest to it.
 * @param {string} title @param {number} low @param {number} high @returns {Scale} */
export function signedScale(title, low, high) {
  const [more, less] = [ramp("more"), ramp("less")];
  const pale = Math.min(Math.max(0, low), high);
  const shade = (/** @type {number} */ value) => {
    const apart = Math.min(high, Math.max(low, value)) - pale;
    return apart > 0 ? more(apart / (high - pale)) : less(apart / (low - pale));
  };
  return { title, low, high, colour: shade };
}

/** On a log scale. @param {string} title @param {number} low @param {number} high @returns {Scale} */
export function countScale(title, low, high) {
  const visited = ramp("visited");
  const above = (/** @type {number} */ n) => Math.max(0, Math.log((n + 1) / (low + 1)));
  return { title, low, high, colour: (n) => visited(above(n) / above(high)) };
}

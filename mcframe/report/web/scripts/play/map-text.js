// Edits the map within a world's text, and leaves every other character as it was typed.

const CELL = /[^\s\u200b\p{M}]\p{M}*/gu;
const plain = (/** @type {string} */ line) => line.normalize("NFKC").replace(/[\ufeff\u200b]/g, "");

/** The text's lines, where its `map` stands, and which lines are rows. @param {string} text */
function split(text) {
  const lines = text.split("\n");
  const first = lines.findIndex((line) => /^\s*map\s*[=:]?\s*(#|$)/i.test(plain(line)));
  const rows = [];
  for (let at = first + 1; first >= 0 && at < lines.length; at++) {
    if (/^\s*end\s*[=:]?\s*(#|$)/i.test(plain(lines[at]))) break;
    if (lines[at].match(CELL)) rows.push(at);
  }
  return { lines, first, rows };
}

/** For each tile that the text declares, what it says of it. @param {string} text */
export function declaredTiles(text) {
  const { lines, rows } = split(text);
  const inMap = new Set(rows);
  /** @type {Map<string, string>} */
  const tiles = new Map();
  lines.forEach((line, at) => {
    const pattern = /^\s*tile[\s=:]+(?:['"‘’“”](\S)['"‘’“”]|(\S\p{M}*))[\s=:]*([^#]*)/iu;
    const found = !inMap.has(at) && line.replace(/[！-～]/g, plain).match(pattern);
    if (found) tiles.set(found[1] ?? found[2], found[3].trim());
  });
  return tiles;
}

/** @param {string} text @param {number} row @param {number} column @param {string} symbol */
export function painted(text, row, column, symbol) {
  const { lines, rows } = split(text);
  if (row >= rows.length) return text;
  let seen = 0;
  const line = lines[rows[row]].replace(CELL, (cell) => (seen++ === column ? symbol : cell));
  // A row that spells `end` would end the map.
  lines[rows[row]] = line.replace(/^(\s*)(e)(n)(d)(?=\s*(#|$))/i, "$1$2 $3 $4");
  return lines.join("\n");
}

/** With this statement above the map, after the last other one. @param {string} text @param {string} statement */
export function declaring(text, statement) {
  const { lines, first } = split(text);
  const above = lines.findLastIndex((line, at) => at < first && /^\s*[^\s#]/.test(line));
  lines.splice(above < 0 ? Math.max(0, first) : above + 1, 0, statement);
  return lines.join("\n");
}

/** One row or column more, or fewer, at the far side.
 * @param {string} text @param {number} down @param {number} across */
export function resized(text, down, across) {
  const { lines, rows } = split(text);
  const last = rows[rows.length - 1];
  if (!rows.length) return text;
  if (down > 0) lines.splice(last + 1, 0, lines[last].replace(CELL, "."));
  if (down < 0 && rows.length > 1) lines.splice(last, 1);
  for (const at of across ? rows : []) {
    const line = lines[at].trimEnd();
    const cells = [...line.matchAll(CELL)];
    const gap = cells.length < 2 || /\S\s/.test(line) ? " " : "";
    if (across > 0) lines[at] = `${line}${gap}.`;
    else if (cells.length > 1) lines[at] = line.slice(0, cells[cells.length - 1].index).trimEnd();
  }
  return lines.join("\n");
}

// Reads what `bundle.py` writes.

/** @type {Record<string, new (buffer: ArrayBuffer) => Numbers>} */
const ARRAYS = { i1: Int8Array, i4: Int32Array, f4: Float32Array, f8: Float64Array };

/** @param {any} value @returns {any} */
function revived(value) {
  if (value === null || typeof value !== "object") return value;
  if (value.array && "bytes" in value) {
    const text = atob(value.bytes);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new ARRAYS[value.array](bytes.buffer);
  }
  for (const key of Object.keys(value)) value[key] = revived(value[key]);
  return value;
}

/** @param {string} text */
export const parse = (text) => revived(JSON.parse(text));

/** @param {string} id */
export const embedded = (id) => parse(document.getElementById(id)?.textContent ?? "null");

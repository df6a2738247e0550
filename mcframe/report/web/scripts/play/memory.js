// What a reload must not lose. Each tab has its own, and a new tab begins with the latest.

const KEY = "mcframe-play-1";

export function recalled() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

/** Returns whether the browser took it. @param {object} state */
export function remember(state) {
  try {
    for (const storage of [sessionStorage, localStorage])
      storage.setItem(KEY, JSON.stringify(state));
    return true;
  } catch {
    return false;
  }
}

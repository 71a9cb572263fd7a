// What survives a reload. These keys and their JSON are a stored format, of version 1.

const PREFIX = "fewest/1/";

/** `undefined` if there is nothing, or the browser allows no storage. */
export function recall(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "");
  } catch {
    return undefined;
  }
}

/** Stores a value, or for `undefined` forgets it. Returns what to tell the visitor if that fails. */
export function keep(key: string, value: unknown): string | undefined {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    return undefined;
  } catch {
    return "Your latest changes will not survive a reload: they are too large for this browser's storage, or it is off.";
  }
}

export function keys(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
  } catch {
    return [];
  }
}

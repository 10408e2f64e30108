// What the browser keeps between visits. Where it refuses to, the values last as long as the page.
type Name = "theme" | "key";

const fallback = new Map<Name, string>();

export function recall(name: Name): string {
  try {
    return localStorage.getItem(`rollcall-${name}`) ?? fallback.get(name) ?? "";
  } catch {
    return fallback.get(name) ?? "";
  }
}

export function remember(name: Name, value: string): void {
  try {
    localStorage.setItem(`rollcall-${name}`, value);
  } catch {
    fallback.set(name, value);
  }
}

// The order in which people expect names. The page runs this file in the browser.

const { compare } = new Intl.Collator("en", { numeric: true });

/** A sorted copy, with shop-11 before shop-107. */
export function inNaturalOrder<T>(items: Iterable<T>, nameOf: (item: T) => string): T[] {
  return Array.from(items, (item) => ({ item, name: nameOf(item) }))
    .sort((a, b) => compare(a.name, b.name))
    .map(({ item }) => item);
}

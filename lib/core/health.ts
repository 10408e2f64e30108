// The five grades of a verdict. The report's page runs this file in the browser.

/** Worst first. `unknown` means that the truth could not be found out. */
export const HEALTHS = ["failed", "unknown", "drifted", "waiting", "ready"] as const;
export type Health = (typeof HEALTHS)[number];

/** So that a health never rests on colour alone. */
export const GLYPHS: Readonly<Record<Health, string>> = {
  failed: "✗",
  unknown: "?",
  drifted: "≠",
  waiting: "…",
  ready: "✓",
};

interface Graded {
  readonly health: Health;
  readonly members?: readonly string[] | undefined;
  readonly symptom?: true | undefined;
}

function rankOf(health: Health): number {
  return HEALTHS.indexOf(health);
}

export function worstOf(items: Iterable<Pick<Graded, "health">>): Health {
  let worst: Health = "ready";
  for (const { health } of items) if (rankOf(health) < rankOf(worst)) worst = health;
  return worst;
}

/** A sorted copy: the worst first, then causes before symptoms, then the most widespread, then as given. */
export function worstFirst<T extends Graded>(items: Iterable<T>): T[] {
  const spread = (item: T): number => item.members?.length ?? 0;
  const depth = (item: T): number => (item.symptom ? 1 : 0);
  return [...items].sort((a, b) => rankOf(a.health) - rankOf(b.health) || depth(a) - depth(b) || spread(b) - spread(a));
}

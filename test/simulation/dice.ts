/** Seeded chance (mulberry32). Each step of a scenario has its own, so that dropping one leaves the others as they were. */
export class Dice {
  constructor(private state: number) {}

  /** In [0, 1). */
  random(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.random() * limit);
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** Undefined if there is nothing to pick from. */
  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  weighted<T>(items: readonly T[], weightOf: (item: T) => number): T {
    let left = this.random() * items.reduce((sum, item) => sum + weightOf(item), 0);
    return items.find((item) => {
      left -= weightOf(item);
      return left < 0;
    }) as T;
  }
}

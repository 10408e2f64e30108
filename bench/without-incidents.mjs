// A module hook that leaves heads without their facts, so that no work is done for incidents. The program has no switch.
const REAL = new URL("../lib/engine/incidents/facts.ts", import.meta.url).href;
const STAND_IN = `export * from "${REAL}?real"; export const factsAfter = () => {}, timelessFacts = () => {};`;

export async function resolve(specifier, context, next) {
  const resolved = await next(specifier, context);
  return resolved.url === REAL
    ? { url: `data:text/javascript,${encodeURIComponent(STAND_IN)}`, format: "module", shortCircuit: true }
    : resolved;
}

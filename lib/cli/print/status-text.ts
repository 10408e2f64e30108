import { causeKey, earliest, latestIfLater, variantsOf } from "../../core/causes.ts";
import { pathOf } from "../../core/objects.ts";
import { groupBy } from "../../core/values.ts";
import type { Cause, Stage, Standing, Variant } from "../../core/verdict.ts";
import { counted, someOf } from "../../core/words.ts";
import { type Assessment, lagOf, poolsOf } from "../../views/status/assessment.ts";
import type { CauseGroup, CauseVariant } from "../../views/status/by-cause.ts";
import { glyph, style } from "./output.ts";

import { ageText, type Layout, messageText, namesText, revisionText, span } from "./status-layout.ts";

/** A cause with what is said of it in place of its age. */
interface Entry extends Cause {
  readonly timing?: string | undefined;
  readonly causes?: readonly Entry[] | undefined;
}

function stageEntry(stage: Stage, { nowMs }: Layout): Entry {
  const { startedTime, completionTime } = stage;
  const time = span(startedTime, completionTime ? Date.parse(completionTime) : nowMs);
  return {
    ...stage,
    subject: `stage ${stage.subject}`,
    timing: time && `${completionTime ? "took" : "running for"} ${time}`,
  };
}

function upgradeTiming({ versions: [latest] = [] }: Assessment, { nowMs }: Layout): string | undefined {
  const time = latest && !latest.completionTime && span(latest.startedTime, nowMs);
  return time ? `rolling out ${latest.version} for ${time}` : undefined;
}

/** Objects that are unwell in the same way are told once. */
function entryOf(same: readonly Assessment[], layout: Layout): Entry {
  const first = same[0] as Assessment;
  const kind = layout.kindName(first);
  const nameOf = (item: Assessment): string =>
    item.isCluster ? layout.clusterName(item.hub, pathOf(item)) : pathOf(item);
  const members = same.map(nameOf);
  const subject = same.length > 1 ? counted(same.length, kind) : `${kind} ${members[0]}`;
  const since = earliest(same.map((item) => item.since));
  const age = first.health === "failed" && span(since, layout.nowMs);
  const upgrade = first.health === "ready" ? undefined : upgradeTiming(first, layout);
  return {
    ...first,
    subject: layout.namesHubs ? `${first.hub}: ${subject}` : subject,
    members,
    since,
    latestSince: latestIfLater(same.map((item) => item.since)),
    variants: variantsOf(same, nameOf),
    timing: [upgrade && age, upgrade, lagOf(first, first.newestVersion)].filter(Boolean).join(", ") || undefined,
    revision: [...new Set(same.flatMap(({ revision }) => revision ?? []))].join(", "),
    causes: [...(first.stages ?? []).map((stage) => stageEntry(stage, layout)), ...first.causes, ...poolsOf(first)],
  };
}

function headline({ health, state, message }: Standing, name: string, layout: Layout): string {
  return `${glyph(health)} ${name}: ${style[health](state)}${message ? ` - ${messageText(message, layout)}` : ""}`;
}

function exampleNote(variants: number, { isWide }: Layout): string {
  return isWide ? `one of ${variants} variants` : `an example of ${variants} variants, see -o wide`;
}

/** Each variant's members, and then their own words. */
function* variantLines(variants: readonly Variant[], indent: string, hub: string, layout: Layout): Iterable<string> {
  for (const { members, message, causes = [], ...times } of variants) {
    const names = members.map((member) => layout.clusterName(hub, member));
    const age = ageText(times, layout);
    yield `${indent}${style.faint(`${namesText(names, layout)}${age ? ` (${age})` : ""}:`)} ${messageText(message ?? "", layout)}`.trimEnd();
    for (const cause of causes) yield* entryLines(cause, `${indent}  `, hub, layout);
  }
}

function* entryLines(entry: Entry, indent: string, hub: string, layout: Layout): Iterable<string> {
  const { health, subject, message = "", revision, timing, members = [], causes = [], variants } = entry;
  const names = indent ? members.map((member) => layout.clusterName(hub, member)) : members;
  const [only] = members.length === 1 && indent ? members : [];
  const name = only && subject.endsWith(` ${only}`) ? subject.slice(0, -only.length) + names[0] : subject;
  const notes = [
    timing ?? (health === "ready" ? undefined : ageText(entry, layout)),
    revision &&
      !message.includes(revision) &&
      !timing?.includes(revision) &&
      revisionText(revision.split(", "), layout),
    variants && exampleNote(variants.length, layout),
  ].filter(Boolean);
  const suffix = notes.length > 0 ? style.faint(` (${notes.join(", ")})`) : "";
  yield indent + headline(entry, indent ? style.plain(name) : style.strong(name), layout) + suffix;
  if (variants && layout.isWide) return yield* variantLines(variants, `${indent}  `, hub, layout);
  if (names.length > 1) yield `${indent}  ${style.faint(namesText(names, layout))}`;
  for (const inner of causes) yield* entryLines(inner, `${indent}  `, hub, layout);
}

/** Objects with parts of their own are alike only if these are the very same. The others go by the rule for causes. */
function likenessOf(item: Assessment): string {
  const { hub, apiVersion, kind, name, displayName = "", state, message, causes, stages, versions } = item;
  const isPlain = (item.isCluster || causes.length === 0) && !stages && !versions && item.health !== "ready";
  const sameness = isPlain
    ? causeKey(item, name, displayName)
    : [state, message, causes, stages, versions?.[0]?.version];
  return JSON.stringify([hub, apiVersion, kind, sameness, lagOf(item, item.newestVersion), item.nodePools]);
}

export function* treeLines(items: readonly Assessment[], layout: Layout): Iterable<string> {
  for (const same of groupBy(items, likenessOf).values()) {
    yield* entryLines(entryOf(same, layout), "", (same[0] as Assessment).hub, layout);
    yield "";
  }
}

/** Every object by itself. Those that take one line follow each other closely. */
export function* listLines(items: readonly Assessment[], layout: Layout): Iterable<string> {
  for (const item of items) {
    const lines = [...entryLines(entryOf([item], layout), "", item.hub, layout)];
    yield* lines;
    if (lines.length > 1 || item === items.at(-1)) yield "";
  }
}

function untold({ message, causes }: CauseVariant): Cause[] {
  return causes.filter((cause) => !message.includes(cause.message || cause.subject));
}

/** For each: `5 clusters, 2 bundles, all region=r3, 22m, commit 3f9a1c0`, a real message, and the names. */
export function* causeLines(groups: readonly CauseGroup[], layout: Layout): Iterable<string> {
  for (const group of groups) {
    const { hub, health, state, message, clusters, bundles, objects, subjects, labels, commits, variants } = group;
    const names = clusters.map((id) => layout.clusterName(hub, id));
    // One cluster's labels set nothing apart: most of them only name it again.
    const shared = clusters.length > 1 ? Object.entries(labels).map(([key, value]) => `${key}=${value}`) : [];
    const facts = [
      clusters.length > 0 ? counted(clusters.length, "cluster") : someOf(objects, 1),
      someOf(subjects, 1),
      bundles.length > 0 && counted(bundles.length, "bundle"),
      shared.length > 0 && `all ${someOf(shared, layout.isWide ? Infinity : 3)}`,
      ageText(group, layout),
      revisionText(commits, layout),
    ].filter(Boolean);
    const where = layout.namesHubs ? `${style.strong(hub)}: ` : "";
    yield `${glyph(health)} ${where}${style[health](state)}: ${style.strong(facts.join(", "))}`;
    if (variants && layout.isWide) {
      const told = variants.map((one) => ({
        ...one,
        members: one.clusters.length > 0 ? one.clusters : one.objects,
        causes: untold(one),
      }));
      yield* variantLines(told, "  ", hub, layout);
    } else {
      const note = variants ? style.faint(` (${exampleNote(variants.length, layout)})`) : "";
      if (message || note) yield `  ${messageText(message, layout)}${note}`;
      for (const cause of untold(group)) yield* entryLines(cause, "  ", hub, layout);
    }
    const lists = {
      clusters: names,
      bundles,
      objects: clusters.length > 0 || objects.length > 2 ? objects : [],
    };
    for (const [noun, list] of Object.entries(lists)) {
      if (list.length > 0) yield style.faint(`  ${noun}: ${namesText(list, layout)}`);
    }
    yield "";
  }
}

export function* totalLines(items: readonly Assessment[], layout: Layout): Iterable<string> {
  const counts = [...groupBy(items, layout.kindName)].map(
    ([kind, all]) => `${all.filter(({ health }) => health === "ready").length}/${counted(all.length, kind)}`,
  );
  if (counts.length > 0) yield `Ready: ${counts.join(", ")}`;
  const stale = items.filter(({ staleFields }) => staleFields.length > 0);
  if (stale.length === 0) return;
  const fields = stale.length === 1 ? ` in ${stale[0]?.staleFields.join(", ")}` : "";
  const names = stale.map(
    (item) => `${layout.kindName(item)} ${pathOf(item)}${layout.namesHubs ? ` on ${item.hub}` : ""}`,
  );
  yield style.waiting(`The stored status of ${someOf(names, 3)} disagrees${fields}. See rollcall diff.`);
}

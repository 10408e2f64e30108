// Ways to break Rollcall, each of which the simulation must catch. They are applied to a temporary bundle only.

export interface Breakage {
  /** Under lib/. */
  readonly file: string;
  /** Must occur exactly once. */
  readonly replace: string;
  readonly by: string;
  /** A seed that shows it. The search starts there, and goes on if a change to Rollcall has shifted that seed's run. */
  readonly from: number;
  /** The history and the moves that a seed should have to show it. Naming them only shortens the search. */
  readonly needs: readonly string[];
}

const edit = (file: string, replace: string, by: string, from: number, ...needs: string[]): Breakage => ({
  file,
  replace,
  by,
  from,
  needs,
});

export const BREAKAGES: Record<string, Breakage> = {
  "save the cursor before the send": edit(
    "engine/watcher/outbox.ts",
    "oldest ? oldest.before : this.position",
    "this.position",
    170,
  ),
  "take a failed send for a sent one": edit(
    "engine/watcher/outbox.ts",
    "if (signal.aborted) return false;",
    "return true;",
    170,
    "outage",
  ),
  "rebuild nothing after a 410": edit(
    "engine/watcher/follow-system.ts",
    'if (expired || start.from === "resync") start = { from: "gap" };',
    'if (expired) start = { from: "cursors", position: { ...outbox.position, cursors: {} } };',
    5,
  ),
  "resume with an index of the present": edit(
    "engine/watcher/session.ts",
    "(watch), exactly };",
    "(watch) };",
    51,
    "fleet",
    "hand-over",
    "move deployment",
  ),
  "wait for ever on a silent watch": edit(
    "engine/watcher/stream.ts",
    "GRACE_MS = 10_000",
    "GRACE_MS = 1e9",
    30,
    "silent watch",
  ),
  "drop the uid guard": edit(
    "engine/pass/owned.ts",
    "undefined), uid, resourceVersion }",
    "undefined), resourceVersion }",
    404,
    "rollout",
    "namesake of the same version",
  ),
  "drop the resourceVersion guard": edit(
    "engine/pass/owned.ts",
    "undefined), uid, resourceVersion }",
    "undefined), uid }",
    15,
  ),
  "replace the whole list of conditions": edit(
    "engine/pass/owned.ts",
    "const list = conditionsIn(after);",
    "const list = [];",
    1,
  ),
  "write without a change": edit(
    "engine/pass/writer.ts",
    "(): boolean => changedNames(object, update).length > 0",
    "() => true",
    1,
  ),
  "write while observing": edit("engine/pass/writer.ts", "if (!selection.write.has(update.part))", "if (false)", 105),
  "take a failed list for an empty one": edit(
    "engine/read/reader.ts",
    'optional && failedWith(error, "NotInstalled")',
    'nothing === ""',
    69,
    "fleet",
    "410",
  ),
  "set no timer after a failure": edit(
    "engine/pass/save.ts",
    "await setTimer(store, { system: system.name, target, at: retryAt, rebuild: true });",
    "",
    4,
  ),
  "save no state after an idle pass": edit(
    "engine/pass/save.ts",
    "messages.every(({ routine, again }) => routine && !again)",
    "true",
    148_691,
    "write outlives its cause",
    "fleet",
    "agent reports",
  ),
  "delete a timer that was set again": edit(
    "engine/state/timers.ts",
    "id: item.id }, item.revision)",
    "id: item.id })",
    90,
    "fleet",
    "outage",
  ),
  "replace the journal's head blindly": edit(
    "engine/journal/layout.ts",
    "{ expect: revision, along }",
    "{ along }",
    5653,
    "slow request",
  ),
  "leave an entry out of the lists": edit("engine/journal/layout.ts", "? [] : copiesOf(next.entry)", "? [] : []", 1),
  "trust the state after a crashed pass": edit(
    "engine/pass/load.ts",
    "rebuild || messages.some(({ again }) => again)",
    "rebuild",
    64,
    "entry outlives its cause",
  ),
  "order entries by the clock": edit("engine/journal/next.ts", "Date.parse(present.time) + 1", "0", 448, "clock skew"),
  "journal an unchanged verdict": edit("engine/journal/next.ts", "unchanged && milestones.length === 0", "false", 1),
  "write no last entry for what went unseen": edit(
    "engine/journal/keeper.ts",
    "this.#isTarget(object) === false",
    "false",
    4101,
    "delete parent",
    "compaction",
  ),
  "take a failed event for a sent one": edit(
    "engine/journal/courier.ts",
    "if (signal.aborted) return false;",
    "return true;",
    1,
  ),
  "let a cached list be older than the ledger": edit(
    "systems/fleet/ledger.ts",
    "listAll(reader, children, seen)",
    "listAll(reader, children, head.listed)",
    294,
    "fleet",
    "disorder",
  ),
  "believe the commit label of a cluster that new values have not reached": edit(
    "systems/fleet/behind.ts",
    "= unavailable[maxUnavailablePartitions];",
    "= undefined;",
    69,
    "fleet",
    "push commit",
  ),
  "forget a child's former parent": edit(
    "engine/watcher/router.ts",
    "this.#index.parentsOf(edge, before)",
    "this.#index.parentsOf(edge, after)",
    12,
    "fleet",
  ),
  "share a list that is older than a message": edit(
    "engine/read/pass-reads.ts",
    "isNewer(needed, first.resourceVersion)",
    "false",
    184,
    "rollout",
    "stray pod appears",
  ),
  "put no archive back": edit(
    "systems/hypershift/control-plane.ts",
    "if (history.length > 0) return history;",
    "return history;",
    67,
    "hypershift",
    "restore a backup",
  ),
  "let the last writer win in the archive": edit(
    "systems/hypershift/archive.ts",
    "progress(seen.entry) > progress(kept.entry)",
    "true",
    6086,
    "hypershift",
    "etcd restore",
  ),
  "order the archive by its writers' clocks": edit(
    "systems/hypershift/archive.ts",
    "inLinkOrder(records.toSorted(byTime))",
    "records.toSorted(byTime)",
    64,
    "hypershift",
    "operator with a wrong clock",
  ),
  "forget the open incidents at a restart": edit(
    "engine/incidents/tracker.ts",
    "const items = await store.query(TRACKS);",
    "const items = await store.query(TRACKS); for (const { id } of items.splice(0)) await store.delete({ partition: TRACKS, id });",
    1,
  ),
  "open an incident for a symptom": edit(
    "engine/incidents/outbreaks.ts",
    "(fault.symptom && !isOrphan(share))",
    "false",
    47,
    "fleet",
  ),
  "never resolve an incident": edit("engine/incidents/fold.ts", "nowMs - goneMs < resolveAfterMs", "incident", 1),
  "send every alert again after a restart": edit(
    "engine/incidents/read.ts",
    "z.int().safeParse(item?.value).data ?? 0",
    "0",
    1,
  ),
  "take a failed alert for a sent one": edit(
    "engine/incidents/outlet.ts",
    "if (!(error instanceof SinkError && error.refused)) throw error;",
    "",
    17_117,
    "fleet",
    "outage",
  ),
  "pass a stage without its approval": edit(
    "systems/kubefleet/run/tasks.ts",
    'if (!isTrue(request, "Approved")) return "pending";',
    "",
    5,
    "kubefleet",
  ),
  "start a cluster before saving what allows it": edit(
    "systems/kubefleet/run/stage.ts",
    "if (!saved) draft.save();",
    "",
    28,
    "kubefleet",
  ),
  "go on starting clusters after a Stop": edit(
    "systems/kubefleet/run/binding.ts",
    "summary, premise }",
    "summary }",
    39,
    "kubefleet",
  ),
  "give a cluster in flight no slot": edit(
    "systems/kubefleet/run/stage.ts",
    "free -= 1;",
    "free -= Number(saved);",
    26,
    "kubefleet",
  ),
};

import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { groupOf } from "../../../../lib/core/objects.ts";
import { ClusterError } from "../../../../lib/engine/ports.ts";
import { contentFrom } from "../../../../lib/systems/kubefleet/release/content.ts";
import { findProcedure, perform } from "../../../../lib/views/release/perform.ts";
import { condition, conditionOf, hub, member, stage } from "../../../support/kubefleet.ts";
import { memoryHub } from "../../../support/memory-hub.ts";
import type { Json } from "../../../support/sandbox.ts";

const web = hub();
const key = (name: string) => `kubernetes-fleet.io/${name}`;
const object = (apiVersion: string, kind: string, name: string, { metadata = {}, ...rest }: Json = {}): Json => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "web", ...metadata },
  ...rest,
});
const global = (apiVersion: string, kind: string, name: string) => ({ apiVersion, kind, metadata: { name } });
const configMap = (name: string, value: string) => object("v1", "ConfigMap", name, { data: { value } });
const namespace = global("v1", "Namespace", "web");
const selector = (kind: string, more: Json = {}) => ({ group: "", version: "v1", kind, ...more });
const selecting = (...resourceSelectors: Json[]) => web.placement({ resourceSelectors });

/** A scheduled placement without a snapshot, and the three commands on it. The server has the kinds that it holds. */
function setUp(...objects: Json[]) {
  const scheduled = web.scheduled({ ams: "canary", ber: "prod" }).filter(({ kind }) => kind !== web.snapshot(0).kind);
  const strategy = web.strategy(stage("canary", { afterStageTasks: [{ type: "Approval" }] }), stage("prod"));
  const world = memoryHub(...scheduled, strategy, namespace, configMap("settings", "1"), ...objects);
  const kinds = () => [
    ...new Map(
      world.cluster.objects().map(({ apiVersion, kind, metadata }) => {
        const [group, version] = [groupOf(apiVersion), apiVersion.split("/").at(-1) as string];
        return [apiVersion + kind, { group, version, kind, plural: kind, namespaced: Boolean(metadata.namespace) }];
      }),
    ).values(),
  ];
  const catalog = {
    preferred: async (isWanted: Json) => kinds().filter(({ group }) => isWanted(group)),
    at: async (group: string) => kinds().filter((kind) => kind.group === group),
  };
  const clock = { ...world.clock, sleep: async () => {} };

  /** `before` runs ahead of every request, and may hold it up or fail it. */
  async function command(name: Json, argument: string, { dryRun, before, ...request }: Json = {}): Promise<Json> {
    // `approve` has a flag of that name.
    if (before === true) [request.before, before] = [true, undefined];
    const { procedure, ...subject }: Json = findProcedure(name, argument);
    const hooked =
      (verb: string) =>
      async (kind: Json, ...rest: Json[]) => {
        await before?.(verb, kind.kind);
        return (world.cluster as Json)[verb](kind, ...rest);
      };
    const cluster: Json = Object.fromEntries(
      ["get", "list", "create", "patch", "delete"].map((verb) => [verb, hooked(verb)]),
    );
    const { result, findings }: Json = await perform(
      procedure,
      { ...subject, ...request },
      { cluster, catalog, clock, dryRun },
    );
    return { ...result, findings };
  }
  const snapshots = (): Json[] => world.cluster.objects().filter(({ kind }) => kind.endsWith("ResourceSnapshot"));
  const manifests = (index: number): Json[] =>
    snapshots()
      .filter(({ metadata }) => metadata.labels[key("resource-index")] === String(index))
      .flatMap(({ spec }) => spec.selectedResources);
  return {
    ...world,
    snapshots,
    manifests,
    names: (index = 0) => manifests(index).map(({ kind, metadata }) => `${kind} ${metadata.name}`),
    latest: () => snapshots().filter(({ metadata }) => metadata.labels[key("is-latest-snapshot")] === "true"),
    snapshot: (options?: Json, argument = "crp/web") => command("snapshot", argument, options),
    release: (options?: Json) => command("release", "crp/web", { strategy: "web", ...options }),
    approve: (run: string, options?: Json) => command("approve", `csur/${run}`, options),
  };
}

const forbidding = (forbidden: string) => (_: string, kind: string) => {
  if (kind === forbidden) throw new ClusterError("Forbidden", `Cannot list ${kind}.`);
};

describe("what a snapshot holds", () => {
  test("is sorted as KubeFleet sorts, without what members make for themselves", async () => {
    const owned = { metadata: { ownerReferences: [{ kind: "Deployment", name: "api" }] } };
    const managed = { metadata: { labels: { "endpointslice.kubernetes.io/managed-by": "controller" } } };
    const world = setUp(
      object("example.io/v1", "Widget", "w"),
      object("example.io/v1beta1", "Gadget", "g"),
      object("placement.kubernetes-fleet.io/v1beta1", "ResourceEnvelope", "wrapped"),
      object("apps/v1", "Deployment", "api"),
      object("apps/v1", "ReplicaSet", "alone"),
      object("apps/v1", "ReplicaSet", "api-1", owned),
      object("v1", "Service", "api"),
      object("v1", "Endpoints", "api"),
      object("v1", "Endpoints", "external"),
      object("discovery.k8s.io/v1", "EndpointSlice", "api-x", managed),
      object("v1", "PersistentVolumeClaim", "data"),
      object("v1", "Pod", "api-1-x"),
      object("v1", "Event", "api.1"),
      object("coordination.k8s.io/v1", "Lease", "leader"),
      object("v1", "ServiceAccount", "default"),
      object("v1", "Secret", "token", { type: "kubernetes.io/service-account-token" }),
      configMap("kube-root-ca.crt", ""),
      object("v1", "ConfigMap", "going", { metadata: { deletionTimestamp: "2026-05-01T08:00:00Z" } }),
      object("v1", "ConfigMap", "elsewhere", { metadata: { namespace: "shop" } }),
      hub("inner", "web").run(),
    );
    await world.snapshot();

    expect(world.names()).toEqual([
      "Namespace web",
      "ConfigMap settings",
      "PersistentVolumeClaim data",
      "Service api",
      "ReplicaSet alone",
      "Deployment api",
      "Endpoints external",
      "Widget w",
      "Gadget g",
      "ResourceEnvelope wrapped",
    ]);
    expect(world.latest()[0].metadata.annotations[key("number-of-enveloped-object")]).toBe("1");
  });

  const uid = { "controller-uid": "1", "batch.kubernetes.io/controller-uid": "1" };
  const job = (labels: Json) => ({ selector: { matchLabels: labels }, template: { metadata: { labels } } });
  const addresses = (ip: string) => ({ clusterIP: ip, clusterIPs: [ip] });
  test.each([
    ["v1", "Service", { ...addresses("10.0.0.9"), healthCheckNodePort: 1, ports: [{ nodePort: 2 }] }, { ports: [{}] }],
    ["v1", "Service", addresses("None"), addresses("None")],
    ["serving.knative.dev/v1", "Service", addresses("10.0.0.9"), addresses("10.0.0.9")],
    ["batch/v1", "Job", job({ ...uid, app: "a" }), job({ app: "a" })],
    ["batch/v1", "Job", { ...job(uid), manualSelector: true }, { ...job(uid), manualSelector: true }],
  ])("%s %s %j loses only what the hub has filled in", (apiVersion, kind, spec, kept) => {
    const annotations = { "deployment.kubernetes.io/revision": "3" };
    const metadata = { uid: "u", resourceVersion: "4", generation: 2, annotations, finalizers: ["mine"] };
    expect(contentFrom([object(apiVersion, kind, "x", { metadata, spec, status: { ready: true } })]).manifests).toEqual(
      [object(apiVersion, kind, "x", { metadata: { finalizers: ["mine"] }, spec: kept })],
    );
  });

  test("is hashed as Go writes JSON", () => {
    const data = { b: "<a&b>\u2028é", 10: "", 9: "" };
    const json = String.raw`{"selectedResources":[{"apiVersion":"v1","data":{"10":"","9":"","b":"\u003ca\u0026b\u003e\u2028é"},"kind":"ConfigMap","metadata":{"name":"x","namespace":"web"}}]}`;
    expect(contentFrom([object("v1", "ConfigMap", "x", { data })]).hash).toBe(
      createHash("sha256").update(json).digest("hex"),
    );
  });

  const picked = object("v1", "ConfigMap", "picked", { metadata: { labels: { ship: "yes" } } });
  const byLabel = selector("ConfigMap", { labelSelector: { matchLabels: { ship: "yes" } } });
  const ownNamespace = (selectionScope?: string) => selector("Namespace", { name: "web", selectionScope });
  test.each([
    [[ownNamespace("NamespaceOnly")], ["Namespace web"]],
    [
      [byLabel, ownNamespace("NamespaceWithResourceSelectors")],
      ["Namespace web", "ConfigMap picked"],
    ],
  ])("follows the selectors %j", async (selectors, names) => {
    const world = setUp(picked, selecting(...selectors));
    await world.snapshot();
    expect(world.names()).toEqual(names);
  });

  test("of a namespaced placement comes from its namespace, with a warning for a selector that picks nothing", async () => {
    const placement = hub("cart", "web").placement({
      resourceSelectors: [byLabel, selector("ConfigMap", { name: "typo" })],
    });
    const world = setUp(picked, placement);

    const { findings } = await world.snapshot({ namespace: "web" }, "rp/cart");

    expect(findings).toMatchObject([{ message: expect.stringContaining("ConfigMap typo") }]);
    expect(world.names()).toEqual(["ConfigMap picked"]);
    expect(world.latest()).toMatchObject([
      {
        kind: "ResourceSnapshot",
        metadata: { namespace: "web", ownerReferences: [{ uid: world.get(placement).metadata.uid }] },
      },
    ]);
  });

  test.each<[RegExp, Json[], Json?]>([
    [
      /kube-system, which may not be placed/,
      [global("v1", "Namespace", "kube-system"), selecting(selector("Namespace"))],
    ],
    [/selects Namespace web twice/, [selecting(ownNamespace(), ownNamespace("NamespaceOnly"))]],
    [/the namespaced kind ConfigMap/, [selecting(ownNamespace(), byLabel)]],
    [/Gizmo v1, which the server does not list/, [selecting(selector("Gizmo"))]],
    [/invalid labelSelector/, [selecting(selector("Namespace", { labelSelector: { matchLabels: { a: "b,c" } } }))]],
    [/set spec.strategy.type to External/, [web.placement({ strategy: { type: "RollingUpdate" } })]],
    [
      /Widget web\/big holds an integer above 2\^53/,
      [object("example.io/v1", "Widget", "big", { spec: { id: 2 ** 60 } })],
    ],
    [/needs everything in namespace web. Cannot list ConfigMap/, [], { before: forbidding("ConfigMap") }],
  ])("is not taken if %s", async (why, objects, options) => {
    const world = setUp(...objects);
    await expect(world.snapshot(options)).rejects.toThrow(why);
    expect(world.snapshots()).toEqual([]);
  });
});

describe("a further snapshot", () => {
  test("is not taken while nothing has changed, whoever took the last", async () => {
    const world = setUp(web.snapshot(4, { manifests: [namespace, configMap("settings", "1")] }));
    const { version } = world.cluster;
    expect(await world.snapshot()).toMatchObject({ index: 4, created: false, changes: [] });
    expect(world.cluster.version).toBe(version);
  });

  test("is taken for a field that is only set to zero", async () => {
    const world = setUp(object("apps/v1", "Deployment", "api", { spec: { paused: true } }));
    await world.snapshot();
    world.applyAll([object("apps/v1", "Deployment", "api", { spec: { paused: true, replicas: 0 } })]);
    expect(await world.snapshot()).toMatchObject({
      index: 1,
      changes: [{ fields: [{ path: "spec.replicas", to: "0" }] }],
    });
  });

  test("in a dry run shows the changes, without a Secret's values even in an envelope", async () => {
    const secret = (password: string) => object("v1", "Secret", "db", { data: { password } });
    const envelope = (password: string) =>
      object("placement.kubernetes-fleet.io/v1beta1", "ResourceEnvelope", "e", { data: { db: secret(password) } });
    const world = setUp(secret("hunter1"), envelope("hunter1"), configMap("old", ""));
    await world.snapshot();
    world.applyAll([secret("hunter2"), envelope("hunter2"), configMap("settings", "2"), configMap("new", "")]);
    await world.cluster.delete({ ...selector("ConfigMap"), namespaced: true }, world.get(configMap("old", "")));

    const result = await world.snapshot({ dryRun: true });

    expect(result.changes).toMatchObject([
      { change: "changed", name: "db", fields: [{ path: "data.password" }] },
      { change: "added", name: "new" },
      { change: "changed", name: "settings", fields: [{ path: "data.value", from: '"1"', to: '"2"' }] },
      { change: "changed", name: "e", fields: [{ path: "data.db.data.password" }] },
      { change: "removed", name: "old" },
    ]);
    expect(JSON.stringify(result)).not.toContain("hunter");
    expect(world.snapshots()).toHaveLength(1);
  });

  test("prunes to the limit, but for what a binding or an unfinished run names", async () => {
    const done = {
      ...web.run({ resourceSnapshotIndex: "2" }, "done"),
      status: { conditions: [condition("Succeeded")] },
    };
    const world = setUp(
      ...[0, 1, 2, 9, 10].map((index) => web.snapshot(index, { isLatest: index === 10 })),
      web.placement({ revisionHistoryLimit: 2 }),
      web.binding("ams", { resourceSnapshotName: "web-0-snapshot" }),
      web.run({ resourceSnapshotIndex: "1" }),
      done,
    );
    expect(await world.snapshot()).toMatchObject({ index: 11, pruned: [2, 9] });
    expect(world.snapshots().map(({ metadata }) => metadata.name)).toEqual(
      [0, 1, 10, 11].map((n) => `web-${n}-snapshot`),
    );
  });

  /** Two parts' worth, on a history of one with two parts as well. */
  async function large() {
    const bulk = ["a", "b"].map((name) => configMap(name, "x".repeat(410 * 1024)));
    const world = setUp(...bulk, web.placement({ revisionHistoryLimit: 1 }));
    await world.snapshot();
    world.applyAll([configMap("settings", "2")]);
    return world;
  }

  function expectOneWholeLatest(world: ReturnType<typeof setUp>, value: string) {
    expect(world.latest()).toHaveLength(1);
    const index = Number(world.latest()[0].metadata.labels[key("resource-index")]);
    expect(world.names(index)).toEqual(["Namespace web", "ConfigMap a", "ConfigMap b", "ConfigMap settings"]);
    expect(world.manifests(index).at(-1).data).toEqual({ value });
    return index;
  }

  test.each(["2", "1", "3"])(
    "that is killed at any write is finished by the next, with the setting at %s",
    async (value) => {
      let fatal = 0;
      for (let survived = false; !survived; ) {
        const world = await large();
        let writes = 0;
        fatal += 1;
        const before = (verb: string) => {
          if (verb !== "get" && verb !== "list" && ++writes === fatal) throw new Error("killed");
        };
        const outcome = await world.snapshot({ before }).catch((error) => error.message);
        survived = outcome !== "killed";
        if (survived) expect(outcome).toMatchObject({ index: 1 });
        expect(world.latest().length).toBeLessThanOrEqual(1);

        world.applyAll([configMap("settings", value)]);
        const { index } = await world.snapshot();

        expect(expectOneWholeLatest(world, value)).toBe(index);
        expect(world.snapshots().map(({ metadata }) => metadata.name)).toEqual([
          `web-${index}-snapshot`,
          `web-${index}-0`,
        ]);
        if (value === "2") expect(index).toBe(1);
      }
      expect(fatal, "a demotion, two creations and two deletions").toBe(6);
    },
  );

  test("that is taken twice at once is one, however the requests interleave", async () => {
    const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
      const world = await large();
      const before = () => scheduler.schedule(Promise.resolve());

      const both = await scheduler.waitFor(Promise.all([world.snapshot({ before }), world.snapshot({ before })]));

      expect([...both.map(({ index }) => index), expectOneWholeLatest(world, "2")]).toEqual([1, 1, 1]);
    });
    await fc.assert(property, { seed: 18, numRuns: 25 });
  });
});

describe("a release", () => {
  const [ams, ber] = [web.binding("ams"), web.binding("ber")];

  async function finish(world: ReturnType<typeof setUp>, run: string) {
    await world.report(ams);
    await world.approve(run);
    await world.report(ber);
  }

  test("goes to its end, and an earlier snapshot rolls it back", async () => {
    const world = setUp();
    expect(await world.release()).toMatchObject({
      run: { name: "web-1" },
      stages: [{ clusters: ["ams"] }, { name: "prod" }],
    });
    await finish(world, "web-1");
    world.applyAll([configMap("settings", "2")]);
    await world.release();
    await finish(world, "web-2");

    const { snapshot } = await world.release({ index: 0 });
    await finish(world, "web-3");

    expect(snapshot).toMatchObject({ previousIndex: 1, changes: [{ fields: [{ from: '"2"', to: '"1"' }] }] });
    expect(world.get(ber).spec.resourceSnapshotName).toBe("web-0-snapshot");
    expect(world.latest()).toMatchObject([{ metadata: { name: "web-1-snapshot" } }]);
    await expect(world.release({ runName: "web-2" }), "its success is undone").rejects.toThrow("already exists");
  });

  test("that is repeated under its name finds its own run", async () => {
    const world = setUp();
    await world.release({ runName: "web-42" });
    expect(await world.release({ runName: "web-42" })).toMatchObject({ created: false });
    world.applyAll([configMap("settings", "2")]);
    await expect(world.release({ runName: "web-42" })).rejects.toThrow("web-42 already exists");
  });

  test.each([
    ["no names", [{}, {}]],
    ["two names", [{ runName: "a" }, { runName: "b" }]],
    ["a rollback", [{ runName: "a" }, { runName: "b", index: 0 }]],
  ])("that is made twice at once with %s creates one run, however the requests interleave", async (_, requests) => {
    const property = fc.asyncProperty(fc.scheduler(), fc.boolean(), async (scheduler, hasChanged) => {
      const world = setUp();
      await world.snapshot();
      if (hasChanged) world.applyAll([configMap("settings", "2")]);
      const before = () => scheduler.schedule(Promise.resolve());

      const both = Promise.allSettled(requests.map((request) => world.release({ ...request, before })));

      expect((await scheduler.waitFor(both)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
      expect(world.cluster.objects().filter(({ kind }) => kind.endsWith("UpdateRun"))).toHaveLength(1);
    });
    await fc.assert(property, { seed: 24, numRuns: 30 });
  });

  test("that was killed before its run holds off another name for two minutes, and leaves no claim after", async () => {
    const world = setUp();
    const before = (verb: string, kind: string) => {
      if (verb === "create" && kind.endsWith("Run")) throw new Error("killed");
    };
    await expect(world.release({ runName: "a", before })).rejects.toThrow("killed");
    await expect(world.release({ runName: "b" })).rejects.toThrow("is starting the run a");
    expect(await world.release({ runName: "a", dryRun: true })).toMatchObject({ created: true });

    world.advance(120_000);

    expect(await world.release({ runName: "b" })).toMatchObject({ created: true });
    expect(JSON.stringify(world.snapshots())).not.toContain("starting-run");
  });

  test("with several approvals must be told which, so that a retry gives no later one", async () => {
    const approval = [{ type: "Approval" }];
    const prod = stage("prod", { beforeStageTasks: approval, afterStageTasks: approval });
    const world = setUp(web.strategy(stage("canary", { afterStageTasks: approval }), prod));
    await world.release();
    await world.report(ams);
    await expect(world.approve("web-1")).rejects.toThrow(
      "more than one approval. Give --stage canary, or --stage prod --before, or --stage prod --after.",
    );
    await expect(world.approve("web-1", { stage: "prod" })).rejects.toThrow("Give --stage prod --before, or");
    await expect(world.approve("web-1", { stage: "typo" })).rejects.toThrow("no such approval");
    await expect(world.approve("web-1", { stage: "" })).rejects.toThrow("--stage is empty");
    await expect(world.approve("web-1", { stage: "prod", before: true })).rejects.toThrow(
      "waits for no approval before",
    );

    expect(await world.approve("web-1", { stage: "canary" })).toMatchObject({ changed: true, when: "after" });
    await world.settle();
    const { version } = world.cluster;
    expect(await world.approve("web-1", { stage: "canary" })).toMatchObject({ changed: false });
    expect(world.cluster.version).toBe(version);
    expect(await world.approve("web-1", { stage: "prod", before: true })).toMatchObject({ changed: true });
  });

  test.each<[RegExp, Json[], Json?]>([
    [/rejected: clusters ams, ber are scheduled, but no stage/, [member("ams", {}), member("ber", {})]],
    [/strategy typo does not exist/, [], { strategy: "typo" }],
    [/waiting for the scheduler/, [web.binding("ams", { schedulingPolicySnapshotName: "web-old" })]],
    [/paused of this placement has not finished.*csur\/paused/, [web.run({ state: "Stop" }, "paused")]],
    [/"Web_1" cannot name a run/, [], { runName: "Web_1" }],
    [/has no whole snapshot 7. It has 0/, [web.snapshot(0)], { index: 7 }],
  ])("changes nothing if %s", async (why, objects, options) => {
    const world = setUp(...objects);
    const { version } = world.cluster;
    await expect(world.release(options)).rejects.toThrow(why);
    expect(world.cluster.version).toBe(version);
  });

  test("says what it could not check for a team that may not list the clusters", async () => {
    expect(await setUp().release({ before: forbidding("MemberCluster") })).toMatchObject({
      created: true,
      findings: [{ message: expect.stringContaining("was not checked") }],
    });
  });

  test("is approved once, at the request's generation, and otherwise says what it is doing", async () => {
    const world = setUp();
    const request = web.object("ApprovalRequest", { name: "web-1-after-canary" });
    await world.release();
    await world.settle();
    await expect(world.approve("web-1")).rejects.toThrow(/waits for no approval.*updating ams/);
    await world.report(ams);
    world.patch(request, { spec: { edited: true }, status: { conditions: [condition("Approved")] } });

    await world.approve("web-1", { message: "smoke tests passed" });

    expect(conditionOf(world.get(request), "Approved")).toMatchObject({
      observedGeneration: 2,
      message: "smoke tests passed",
    });
    expect(await world.approve("web-1")).toMatchObject({ changed: false });
    await expect(world.approve("web-9")).rejects.toThrow("web-9 does not exist");
  });
});

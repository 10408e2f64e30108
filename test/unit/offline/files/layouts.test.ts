// Dumps as other tools lay them out. The layouts follow those tools' source; the objects are generated.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { groupOf } from "../../../../lib/core/objects.ts";
import { groupBy, sortBy } from "../../../../lib/core/values.ts";
import { runCli, tempFile } from "../../../support/cli.ts";
import { folder, readPaths, tarOf, zipOf } from "../../../support/dumps.ts";
import { fleetEstate, gateEstate, list, NOW } from "../../../support/estate.ts";

const plain = (value) => JSON.parse(JSON.stringify(value));
const json = (value) => `${JSON.stringify(value, null, 4)}\n`;
const sorted = (objects) => sortBy(objects, ({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`);
const pluralOf = ({ kind }) => `${kind.toLowerCase()}s`;
const byKind = (objects) => [...groupBy(objects, pluralOf)];
const typedList = (items) => ({ kind: `${items[0].kind}List`, apiVersion: items[0].apiVersion, metadata: {}, items });

const fleet = plain(fleetEstate(2, (name) => (name === "web" ? "web.zip" : name)));
const workloads = plain(gateEstate());
const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "git" }, data: { password: "aHVudGVyMg==" } };
const FORBIDDEN =
  'Error from server (Forbidden): bundledeployments.fleet.cattle.io is forbidden: User "a" cannot list\n';
const REDACTED = "  token: ***HIDDEN***\n";

const mustGather = {
  ...Object.fromEntries(
    byKind(fleet).map(([plural, items]) => [`image/namespaces/all/fleet.cattle.io/${plural}.yaml`, dump(list(items))]),
  ),
  "image/aggregated-discovery-api.yaml": dump({
    apiVersion: "apidiscovery.k8s.io/v2",
    items: [{ metadata: { creationTimestamp: null }, versions: [{ resources: [{ responseKind: { kind: "Pod" } }] }] }],
    kind: "APIGroupDiscoveryList",
  }),
  "image/namespaces/all/core/configmaps/owned.yaml": `apiVersion: v1\ndata:\n${REDACTED}kind: ConfigMap\nmetadata:\n  ownerReferences:\n  - kind: Deployment\n`,
  "image/namespaces/all/core/secrets.yaml": dump(typedList([secret])),
  "image/namespaces/all/pods/web/logs/current.log": "apiVersion: [",
  "image/oc_output/pods_all_wide": "NAME   READY\n",
  "image/._bundles.yaml": "\0\0apiVersion",
  "image/timestamp": "2026-03-06",
};

const troubleshoot = {
  ...Object.fromEntries(
    byKind(fleet).flatMap(([plural, items]) => [
      [`bundle/cluster-resources/custom-resources/${plural}.fleet.cattle.io/all.json`, json(items)],
      [`bundle/cluster-resources/custom-resources/${plural}.fleet.cattle.io/all.yaml`, dump(items)],
    ]),
  ),
  "bundle/cluster-resources/pods-errors.json": json(["forbidden"]),
  "bundle/cluster-resources/resources.json": json([{ kind: "APIResourceList", apiVersion: "v1", resources: [] }]),
  "bundle/version.yaml": "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\nspec: {}\n",
};

const fleetDump = {
  ...Object.fromEntries(
    fleet.map((object) => [`${pluralOf(object)}_${object.metadata.namespace}_${object.metadata.name}`, dump(object)]),
  ),
  secrets_default_git: dump({ metadata: secret.metadata, data: secret.data }),
  events_default: `${JSON.stringify({ metadata: { name: "e" }, involvedObject: { apiVersion: "v1", kind: "Pod" } })}\n`,
  "metrics_cattle-fleet-system_monitoring-gitjob": '# HELP up\nup{kind="Bundle"} 1\n',
};

const packings = {
  folder: async (files) => folder(files),
  tar: async (files) => tempFile("dump.tar", await tarOf(files)),
  tgz: async (files) => tempFile("dump.tgz", gzipSync(await tarOf(files))),
  zip: async (files) => tempFile("dump.zip", await zipOf(files)),
};

describe.each(Object.entries(packings))("in a %s", (_, pack) => {
  it.each(Object.entries({ mustGather, troubleshoot, fleetDump }))("%s gives the clean objects", async (_, files) => {
    const { objects, complete } = await readPaths([await pack(files)]);
    expect(sorted(objects)).toEqual(sorted(fleet));
    expect(complete).toBe(true);
  });

  it("the files count in name order, however they are stored", async () => {
    const files = { "b.json": json(fleet[2]), "a.json": json(fleet[1]), "a/z.json.gz": gzipSync(json(fleet[0])) };
    expect((await readPaths([await pack(files)])).objects).toEqual(fleet.slice(0, 3));
  });

  it.each([
    ["a.txt", dump(list(fleet))],
    ["a.jsonl", fleet.map((object) => JSON.stringify(object)).join("\n")],
    ["a.out", `Warning: v1 Endpoints is deprecated\n${json(list(fleet))}`],
    ["hub", dump(list(fleet))],
  ])("the objects in %s are read", async (name, content) => {
    const others = { "bundles.txt": "NAME   AGE\n", "notes.txt": "Error from server: x\n", "x.png": "\0" };
    expect(await readPaths([await pack({ [name]: content, ...others })])).toMatchObject({
      objects: fleet,
      complete: true,
    });
  });

  it.each([
    [false, "x.json", FORBIDDEN],
    [false, "x.txt", FORBIDDEN],
    [false, "x.txt", `$ kubectl get bundles -o json\n${JSON.stringify(list(fleet))}`],
    [false, "x.yaml", `apiVersion: fleet.cattle.io/v1alpha1\nkind: Bundle\nspec:\n${REDACTED}`],
    [false, "x.yaml", "apiVersion: fleet.cattle.io/v1alpha1\nkind: Bundle\n"],
    [false, "x.yaml", `apiVersion: v1\nitems:\n- data:\n  ${REDACTED}  kind: Secret\n- kind: Pod\nkind: List\n`],
    [false, "x.yaml", `apiVersion: v1\nkind: Secret\n---\nitems:\n- kind: Pod\n${REDACTED}`],
    [false, "x.json", JSON.stringify(typedList(fleet.slice(0, 1))).slice(0, -9)],
    [false, "x.json.gz", gzipSync(json(fleet)).subarray(0, 30)],
    [false, "bundles.yaml", "NAME   AGE\n"],
    [false, "bundles_shop_web", ""],
    [true, "secrets.yaml", "NAME   AGE\n"],
    [true, "pods/x.yaml", `apiVersion: v1\nregarding:\n  kind: Pod\n${REDACTED}kind: Note\n`],
  ])("complete is %s beside the unreadable %s (%#)", async (complete, name, content) => {
    const result = await readPaths([await pack({ [name]: content, "z.json": json(fleet) })]);
    expect(result).toMatchObject({ objects: fleet, complete, warnings: [expect.stringContaining(name)] });
  });
});

describe("archives", () => {
  const files = { "a.json": json(fleet), "b.json": json(workloads) };

  it("one that is cut off gives its earlier files, and is never complete", async () => {
    const whole = await tarOf(files);
    const secondFile = whole.indexOf("./b.json");
    for (const cut of [whole.subarray(0, secondFile), whole.subarray(0, secondFile + 600)]) {
      const result = await readPaths([tempFile("dump.tar", cut)]).catch((error) => ({ warnings: [error.message] }));
      expect(result).toMatchObject({ objects: fleet, complete: false });
      expect(result.warnings[0]).toMatch(/dump\.tar\S* is cut off/);
    }
    for (const cut of [gzipSync(whole).subarray(0, 200), (await zipOf(files)).subarray(0, -30)]) {
      await expect(readPaths([tempFile("dump", cut)])).rejects.toThrow(/dump\S* is cut off/);
    }
  });

  it("a damaged file in a zip is not taken for true", async () => {
    const zip = await zipOf(files, false);
    zip.write("X", zip.indexOf("webhook"));
    const result = await readPaths([tempFile("dump.zip", zip)]);
    expect(result).toMatchObject({
      objects: fleet,
      complete: false,
      warnings: [expect.stringMatching(/b\.json.*checksum/)],
    });
  });

  it("those in a folder or in another archive are read", async () => {
    const inner = {
      "a.zip": await zipOf({ "a.json": files["a.json"] }),
      b: await tarOf({ "b.json": files["b.json"] }),
    };
    for (const path of [folder(inner), folder({ "all.tgz": gzipSync(await tarOf(inner)) })]) {
      expect(await readPaths([path])).toMatchObject({ objects: [...fleet, ...workloads], complete: true });
    }
  });

  it("one that is not read makes the result incomplete", async () => {
    let deep = await tarOf(files);
    for (let depth = 0; depth < 3; depth++) deep = await tarOf({ "in.tar": deep });
    const cut = (await zipOf(files)).subarray(0, -30);
    for (const [name, content] of Object.entries({ "x.tar.xz": "\xfd7zXZ", "x.tar": deep, "x.zip": cut })) {
      const result = await readPaths([folder({ [name]: content, "now.json": json(fleet) })]);
      expect(result).toMatchObject({ objects: fleet, complete: false, warnings: [expect.stringContaining(name)] });
    }
  });

  it("a decompression bomb is refused in every packing", async () => {
    const bomb = `{"items":[${"{},".repeat(2_000_000)}`;
    const small = gzipSync(" ".repeat(1_000_000));
    const many = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`${index}.json.gz`, small]));
    for (const path of [
      tempFile("dump.json.gz", gzipSync(bomb)),
      await packings.tgz({ "a.json": bomb }),
      await packings.zip({ "a.json": bomb }),
      await packings.tar({ "a.json.gz": gzipSync(bomb) }),
      await packings.zip(many),
      folder({ "a.json": json(fleet), "b.tgz": gzipSync(await tarOf(many)) }),
    ]) {
      await expect(readPaths([path])).rejects.toThrow(/unpacks to more than 300 times/);
    }
    await expect(readPaths([tempFile("dump.json", bomb)])).rejects.toThrow(/item 50001: apiVersion/);
  });

  it("the limit counts the unpacked text of the objects that are kept", async () => {
    const padding = "x".repeat(100_000);
    const others = { "a.log": padding, "a.json": json({ ...secret, padding }), "b.json": json(fleet[0]) };
    const options = { maxKeptLength: 50_000, keepForeign: true };
    expect((await readPaths([await packings.tgz(others)], options)).objects).toEqual([fleet[0]]);
    const ours = await packings.tgz({ ...others, "c.json": json({ ...fleet[1], padding }) });
    await expect(readPaths([ours], options)).rejects.toThrow(/With \S+c\.json the objects exceed/);
  });
});

describe.each([
  ["JSON", json],
  ["compact JSON", (value) => `${JSON.stringify(value)}\n`],
  ["YAML", dump],
])("kubectl's own lines beside %s", (_, write) => {
  const text = write(list(fleet));
  const read = (content) => readPaths([tempFile("dump", content)]);

  it("an error above or below makes the result incomplete", async () => {
    for (const [content, line] of [
      [FORBIDDEN + text, 1],
      [text + FORBIDDEN, text.split("\n").length],
    ]) {
      const warning = `"Error from server (Forbidden)" about BundleDeployment objects at line ${line}.`;
      const warnings = [expect.stringContaining(warning)];
      expect(await read(content)).toMatchObject({ objects: fleet, complete: false, warnings });
    }
  });

  it("warnings are passed over", async () => {
    const lines =
      "Warning: v1 Endpoints is deprecated: use EndpointSlice\nW0306 12:00:00.000001   7 warnings.go:70] old\n";
    expect(await read(lines + text)).toMatchObject({ objects: fleet, complete: true, warnings: [] });
  });

  it.each(["$ kubectl get bundles", "me@hub:~$ kubectl get bundles", "PS C:\\> kubectl get bundles"])(
    "the prompt %s is named",
    async (prompt) => {
      await expect(read(`\n${prompt}\n${text}`)).rejects.toThrow(/a prompt .* at line 2\./);
    },
  );
});

it("what an unread file may belong to is unknown, unless it has failed", async () => {
  const healths = async (files) => {
    const { stdout } = await runCli([
      "status",
      "-f",
      folder({ "a.json": json(fleet), ...files }),
      "--now",
      NOW,
      "-o",
      "json",
    ]);
    return JSON.parse(stdout)
      .items.filter(({ kind }) => kind === "Bundle")
      .map(({ health }) => health);
  };
  const [whole, partial] = await Promise.all([healths({}), healths({ "b.json": FORBIDDEN })]);
  expect(whole).toContain("ready");
  expect(partial.sort()).toEqual(whole.map((health) => (health === "failed" ? health : "unknown")).sort());
});

it("a link that leads nowhere may have held anything", async () => {
  const root = folder({ "a.json": json(fleet) });
  symlinkSync(join(root, "gone"), join(root, "b.json"));
  expect(await readPaths([root])).toMatchObject({ objects: fleet, complete: false });
});

describe("Rancher's API", () => {
  const decorated = ({ metadata, status, ...object }) => ({
    ...object,
    id: `${metadata.namespace}/${metadata.name}`,
    type: `${groupOf(object.apiVersion)}.${object.kind.toLowerCase()}`,
    links: { self: "https://rancher.example/v1" },
    metadata: { ...metadata, fields: [metadata.name], relationships: null, state: { name: "active" } },
    status: status && {
      ...status,
      conditions: status.conditions?.map((condition) => ({ ...condition, error: false, transitioning: false })),
    },
  });
  const collection = (data, rest = {}) => json({ type: "collection", ...rest, data });

  it("gives the objects as the API server holds them", async () => {
    const text = byKind(fleet).map(([, items]) => collection(items.map(decorated)));
    const { objects, warnings } = await readPaths([tempFile("v1.json", text.join(""))]);
    expect([sorted(objects), warnings]).toEqual([sorted(fleet), []]);
  });

  it("an empty collection vouches for its kind, and a single page is named", async () => {
    const { lacks, warnings } = await readPaths([
      folder({ "a.json": collection([], { resourceType: "fleet.cattle.io.bundle", pagination: { next: "x" } }) }),
    ]);
    expect(["Bundle", "Cluster"].map((kind) => lacks({ group: "fleet.cattle.io", kind }))).toEqual([false, true]);
    expect(warnings).toEqual([expect.stringContaining("one page")]);
  });
});

describe("kubectl cluster-info dump", () => {
  const log = (text) =>
    `==== START logs for container a of pod b/c ====\n${text}==== END logs for container a of pod b/c ====\n`;
  const lists = (write) =>
    byKind(workloads).map(([, items]) =>
      write({ ...typedList(items), items: items.map(({ kind, apiVersion, ...rest }) => rest) }),
    );
  const logs =
    log(`{"level": "info\n${json(fleet[0])}\0\n`) + log("no line end") + log("") + log("x\n".repeat(400_000));

  it.each([
    ["JSON", `${lists(json).join(logs)}${logs}Cluster info dumped to standard output\n`],
    ["YAML", lists(dump).join(`${logs}---\n`)],
  ])("in %s gives the objects between the logs", async (_, text) => {
    expect(sorted((await readPaths([tempFile("dump.txt", text)])).objects)).toEqual(sorted(workloads));
  });

  it("is refused if it ends inside a log", async () => {
    await expect(readPaths([tempFile("dump.txt", lists(json)[0] + logs.slice(0, -99))])).rejects.toThrow(/is cut off/);
  });
});

describe("compute", () => {
  const compute = (path) => runCli(["compute", "-f", path, "--now", NOW, "-o", "json"]);

  it("prints the foreign objects of a folder, and no Secret of an archive", async () => {
    const [unpacked, packed] = await Promise.all([folder(mustGather), await packings.tgz(mustGather)].map(compute));
    const { items } = JSON.parse(unpacked.stdout);
    expect(items).toContainEqual({ ...secret, data: { password: "(hidden)" } });
    expect(JSON.parse(packed.stdout).items).toEqual(items.filter(({ kind }) => kind !== "Secret"));
    expect([unpacked.code, packed.code]).toEqual([0, 0]);
  });

  it("prints the rest and exits 2 when a file of ours is unreadable", async () => {
    const { code, stdout, stderr } = await compute(
      folder({ "a.json": json(fleet), "b.json": json(fleet).slice(0, -9) }),
    );
    expect([code, JSON.parse(stdout).items.length]).toEqual([2, fleet.length]);
    expect(stderr).toMatch(/b\.json is cut off/);
  });

  it("names the file that fills the memory", async () => {
    const item = (index) =>
      JSON.stringify({ ...fleet[0], metadata: { name: `g${index}` }, spec: Array(300).fill("a longer word") });
    const path = tempFile("large.json", Array.from({ length: 8000 }, (_, index) => item(index)).join("\n"));
    const { code, stderr } = await runCli(["compute", "-f", path], {
      env: { NODE_OPTIONS: "--max-old-space-size=64" },
    });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/Out of memory while reading \S+large\.json/)]);
  });
});

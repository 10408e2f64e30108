import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { UserError } from "../../../../lib/core/errors.ts";
import { readDocument } from "../../../../lib/offline/files/document.ts";
import { tempFile } from "../../../support/cli.ts";
import { folder, readPaths } from "../../../support/dumps.ts";
import { workspace } from "../../../support/live-fleet.ts";

const readAll = (paths) => readPaths(paths, { keepForeign: true });
const file = (content) => tempFile("dump.yaml", content);
const read = (content) => readAll([file(content)]);

const object = (name, metadata = {}, rest = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "shop", ...metadata },
  ...rest,
});
const objects = [object("a", {}, { data: { text: 'größe "}{" \\', lines: "one\ntwo\n" } }), object("b")];
const list = (items) => ({ apiVersion: "v1", items, kind: "List", metadata: { resourceVersion: "" } });
const json = (value) => JSON.stringify(value, null, 4);
const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");

describe("the same objects, however they were saved", () => {
  it.each(
    Object.entries({
      "a YAML List": dump(list(objects)),
      "a JSON List": json(list(objects)),
      "a typed list": json({
        kind: "ConfigMapList",
        apiVersion: "v1",
        items: objects.map(({ kind, apiVersion, ...rest }) => rest),
      }),
      "documents with empty ones between": `---\n${dump(objects[0])}---\n# nothing\n---\n${dump(objects[1])}---\n`,
      "a JSON stream": objects.map(json).join(""),
      "JSON lines": objects.map((item) => `${JSON.stringify(item)}\n`).join(""),
      "JSON documents": objects.map(json).join("\n---\n"),
      "a JSON array": json(objects),
      "flow YAML": dump(list(objects), { flowLevel: 0 }),
      "Lists in a List": json(list(objects.map((item) => list([item])))),
      "a BOM": `\ufeff${json(list(objects))}`,
      CRLF: dump(list(objects)).replaceAll("\n", "\r\n"),
      "PowerShell's YAML": utf16(dump(list(objects))),
      "PowerShell's JSON": utf16(json(list(objects))),
      "big-endian UTF-16": utf16(json(list(objects))).swap16(),
      gzipped: gzipSync(json(objects)),
      "each twice": json(list([...objects, ...objects])),
    }),
  )("%s", async (_, content) => {
    expect(await read(content)).toEqual({ objects, warnings: [], complete: true, lacks: expect.any(Function) });
  });

  it("keeps timestamps as text and follows aliases and merge keys", async () => {
    const text =
      "apiVersion: v1\nkind: A\nmetadata: &m {name: a, creationTimestamp: 2026-01-02T03:04:05Z}\nspec: {<<: *m}";
    const metadata = { name: "a", creationTimestamp: "2026-01-02T03:04:05Z" };
    expect((await read(text)).objects).toEqual([{ apiVersion: "v1", kind: "A", metadata, spec: metadata }]);
  });

  it("reads a must-gather folder, naming the files that it skips", async () => {
    const dir = folder({
      "image/namespaces/shop/core/configmaps.yaml": dump({ ...list([objects[0]]), kind: "ConfigMapList" }),
      "image/namespaces/shop/core/empty.yaml": "apiVersion: v1\nitems: null\nkind: PodList\n",
      "image/namespaces/shop/core/._configmaps.yaml": "\0\0apiVersion",
      "image/namespaces/shop/single/b.YML": dump(objects[1]),
      "image/etcd_info/member_list.json": '{"members": [',
      "image/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
      "image/pods/current.log": "apiVersion: [",
    });
    symlinkSync(dir, join(dir, "image/loop"));
    const result = await readAll([dir]);
    expect(result.objects).toEqual(objects);
    expect(result.warnings).toEqual([expect.stringMatching(/^Skipped .*member_list\.json, .*kustomization\.yaml$/)]);
  });
});

describe("refusals name the file and the cause", () => {
  const bomb = Array.from({ length: 12 }, (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`).join("\n");
  it.each([
    ["a table", "NAMESPACE   NAME   READY\nshop   web   1/2   Error: no\n", /table output/],
    ["a Table object", json({ kind: "Table", apiVersion: "meta.k8s.io/v1", rows: [] }), /table output/],
    ["a server error", json({ kind: "Status", status: "Failure", reason: "Forbidden" }), /API server \(Forbidden\)/],
    ["cut JSON", json(list(objects)).slice(0, -40), /cut off/],
    ["a cut List", dump(list(objects)).split("kind: List")[0], /cut off/],
    [
      "a chain of merges",
      `a0: &a0 {}\n${Array.from({ length: 1500 }, (_, i) => `a${i + 1}: &a${i + 1} {<<: *a${i}, k${i}: 1}\n`).join("")}`,
      /aliases/,
    ],
    ["a code fence", `\`\`\`yaml\n${dump(objects)}\`\`\`\n`, /code fence at line 1\./],
    ["a comment in JSON", `// hub\n${json(list(objects))}`, /\/\/ comment at line 1\./],
    ["a no-break space", dump(objects[1]).replace("kind: ", "kind:\u00a0"), /no-break space .* at line 2\./],
    ["a cut string", 'apiVersion: v1\nitems:\n- kind: "Con', /cut off/],
    ["nothing", "# nothing\n", /is empty/],
    ["joined dumps", dump(list(objects)).repeat(2), /put a --- line/],
    ["a program", Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0]), /not text/],
    ["cut gzip", gzipSync(json(objects)).subarray(0, -20), /cut off or damaged/],
    ["an error from Rancher", json({ type: "error", status: "403", code: "Forbidden" }), /API server \(Forbidden\)/],
    ["bad indentation", "a:\n  b: 1\n c: 2\nd: 3\n", /line 3/],
    ["a nameless item", json(list([objects[0], object(undefined)])), /item 2: metadata\.name/],
    ["deep JSON", `{"a":${"[".repeat(100)}${"]".repeat(100)}}`, /100 levels/],
    ["deep YAML", `a: ${"[".repeat(50_000)}`, /100 levels/],
    ["a cyclic alias", "a: &a [*a]", /100 levels/],
    ["an alias bomb", `a0: &a0 lol\n${bomb}`, /aliases/],
  ])("%s", async (_, content, cause) => {
    const error = await read(content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(cause);
    expect(error.message).toMatch(/^\S+dump\.yaml [^\n]+$/);
  });

  it("accepts nesting at the limit in both formats", async () => {
    const deep = object("a", {}, { spec: JSON.parse(`${'{"a":'.repeat(99)}1${"}".repeat(99)}`) });
    for (const text of [json(deep), dump(deep)]) expect((await read(text)).objects).toEqual([deep]);
  });

  it.each(["*hunter2", "!hunter2 x", "!hunter2! x", "!<hunter2> x", '"hunter2\\q"', "@hunter2", "!!int hunter2"])(
    "never quotes the password %s",
    async (password) => {
      const error = await read(`kind: Secret\nstringData:\n  password: ${password}\ntype: x\n`).catch(
        (thrown) => thrown,
      );
      expect(error.message).toMatch(/at line \d/);
      expect(error.message).not.toContain("hunter2");
    },
  );

  it("refuses a huge file that is not text without reading it all", async () => {
    const path = file("");
    truncateSync(path, 2 ** 40);
    await expect(readAll([path])).rejects.toThrow(/dump\.yaml is not text/);
  });

  it("refuses a missing path, a folder without objects, and one whose only file is broken", async () => {
    await expect(readAll([join(folder({}), "nope")])).rejects.toThrow(/nope: no such file or directory/);
    await expect(readAll([folder({ "a.png": "" })])).rejects.toThrow(/has no \.yaml/);
    await expect(readAll([folder({ "a.json": "{}" })])).rejects.toThrow(/No file in/);
    await expect(readAll([folder({ "b.json": json(objects).slice(0, -9) })])).rejects.toThrow(/b\.json is cut/);
  });
});

describe("the same object twice", () => {
  it.each([
    ["resourceVersion", { resourceVersion: "9" }, { resourceVersion: "10" }],
    ["generation", { generation: 1 }, { generation: 2 }],
    [
      "creation, after a restore",
      { resourceVersion: "900", creationTimestamp: "2026-01-01T00:00:00Z" },
      { resourceVersion: "5", creationTimestamp: "2026-02-01T00:00:00Z" },
    ],
  ])("the newer by %s counts in either order", async (_, older, newer) => {
    const copies = [object("a", older), object("a", newer)];
    for (const order of [copies, copies.toReversed()]) {
      expect(await read(json(order))).toMatchObject({ objects: [copies[1]], warnings: [] });
    }
  });

  it("says so when they differ and neither is newer", async () => {
    const { warnings } = await readAll([folder({ "1.json": json(objects[0]), "2.json": json(object("a")) })]);
    expect(warnings).toEqual([expect.stringMatching(/ConfigMap shop\/a is in both .*1\.json and .*2\.json/)]);
  });
});

describe("namesakes with different uids", () => {
  it.each([
    ["1", "2"],
    ["2", "1"],
  ])("are told with both files' names, at versions %s and %s", async (east, west) => {
    const hub = (uid, resourceVersion) => json(object("a", { uid, resourceVersion }));
    const { warnings } = await readAll([folder({ "east.json": hub("e", east), "west.json": hub("w", west) })]);
    expect(warnings).toEqual([expect.stringMatching(/ConfigMap shop\/a is in both .*different uids.*two hubs/)]);
    for (const name of ["east.json", "west.json"]) expect(warnings[0]).toContain(name);
  });
});

describe("incomplete dumps", () => {
  const fleet = (kind) => ({ ...object("a"), apiVersion: "fleet.cattle.io/v1alpha1", kind });
  const warningsOf = async (...items) => (await read(json(items))).warnings;

  it("warns of parents without their kind of child, unless an empty list vouches for it", async () => {
    const { gitRepo, bundle, cluster, deployment } = workspace("shop");
    const parents = [{ ...bundle("web"), status: { summary: { desiredReady: 1 } } }, gitRepo(), cluster("edge")];
    const empty = { ...list([]), apiVersion: "fleet.cattle.io/v1alpha1", kind: "BundleDeploymentList" };
    expect(await warningsOf(...parents)).toEqual([expect.stringMatching(/Bundle.* objects but no BundleDeployment/)]);
    expect(await warningsOf(...parents, deployment("web", "edge"))).toEqual([]);
    expect(await warningsOf(...parents, empty)).toEqual([]);
    expect(await warningsOf(...parents, { ...empty, apiVersion: "other.example/v1" })).toHaveLength(1);
  });

  it("asks for pods only where a workload is gated", async () => {
    const set = (labels) => ({ ...object("a", { labels }), apiVersion: "apps/v1", kind: "StatefulSet" });
    expect(await warningsOf(set({}))).toEqual([]);
    expect(await warningsOf(set({ "kube-rollcall/gate": "true" }))).toContainEqual(expect.stringContaining("no Pod"));
  });

  it.each(["bundledeployment", "BundleDeployment.", "ＢundleDeployment"])("warns of the kind %s", async (kind) => {
    expect(await warningsOf(fleet("BundleDeployment"), fleet(kind), fleet("Content"))).toEqual([
      `Objects of kind "${kind}.fleet.cattle.io" are not counted. Did you mean BundleDeployment.fleet.cattle.io?`,
    ]);
  });

  it("a page is incomplete without the list's last one", async () => {
    const page = (metadata) => ({ ...list([]), apiVersion: "v1", kind: "PodList", metadata });
    const first = page({ continue: "x", resourceVersion: "7" });
    const warnings = [expect.stringContaining("one page")];
    expect(await read(json([first, page({ resourceVersion: "6" })]))).toMatchObject({ complete: false, warnings });
    expect(await read(json([first, page({ resourceVersion: "7" })]))).toMatchObject({ complete: true, warnings: [] });
  });
});

describe("fuzzing", () => {
  const seeded = { seed: 7, numRuns: 150 };
  const texts = [dump(list(objects)), json(list(objects))];

  it("gives back any content, in any format and encoding", () =>
    fc.assert(
      fc.asyncProperty(
        fc.jsonValue({ stringUnit: "grapheme" }),
        fc.constantFrom(json, dump),
        fc.constantFrom(String, utf16),
        async (value, write, encode) => {
          const given = JSON.parse(JSON.stringify(object("a", {}, { spec: value })));
          expect((await read(encode(write(given)))).objects).toEqual([given]);
        },
      ),
      seeded,
    ));

  it("never takes a List that is cut anywhere for a shorter one", async () => {
    for (const text of texts) {
      for (let end = 0; end < text.length; end++) {
        const result = await read(text.slice(0, end)).catch((error) => error);
        if (!(result instanceof UserError)) expect(result.objects).toEqual(objects);
      }
    }
  });

  it("answers damage with objects or one clear line", () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...texts),
        fc.nat(400),
        fc.nat(20),
        fc.string({ unit: fc.constantFrom(..."{}[]\"'\\:,-&*!|#\n\t\0 a1") }),
        async (text, at, length, junk) => {
          const result = await read(text.slice(0, at) + junk + text.slice(at + length)).catch((error) => error);
          if (result instanceof UserError) expect(result.message).toMatch(/^\S+dump\.yaml[^\n]+$/);
          else for (const item of result.objects) expect(item.metadata.name).toBeTypeOf("string");
        },
      ),
      { ...seeded, numRuns: 500 },
    ));
});

describe("readDocument", () => {
  const schema = z.object({ version: z.string() });

  it("parses one document with its schema", async () => {
    expect(await readDocument(file(utf16("---\nversion: 4.20.1\n")), schema)).toEqual({ version: "4.20.1" });
  });

  it.each([
    ["version: 4.2", /dump\.yaml has the wrong shape: version: expected string/],
    ["a: 1\n---\nb: 2", /2 documents/],
    ["", /is empty/],
  ])("refuses %j", async (text, cause) => {
    await expect(readDocument(file(text), schema)).rejects.toThrow(cause);
  });
});

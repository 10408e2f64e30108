// Files that are long enough to be parsed in pieces.
import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { PIECE_LENGTH } from "../../../../lib/offline/files/limits.ts";
import { Cutter } from "../../../../lib/offline/files/pieces.ts";
import { tempFile } from "../../../support/cli.ts";
import { readPaths } from "../../../support/dumps.ts";

const tricky = `größe 😀 "items": [ }], \\\n- item\n---\n${"x".repeat(PIECE_LENGTH / 16)}`;
const pods = Array.from({ length: 24 }, (_, index) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: `p${index}` },
  spec: { items: [{ tricky }, index] },
}));
const untyped = pods.map(({ apiVersion, kind, ...rest }) => rest);
const list = { apiVersion: "v1", items: pods, kind: "List", metadata: { more: [1, 2] } };
const yaml = (value, options = {}) => dump(value, { lineWidth: -1, noRefs: true, noArrayIndent: true, ...options });
const read = (text) => readPaths([tempFile("dump", text)]);

const forms = {
  "a JSON List": () => JSON.stringify(list, null, 4),
  "a typed list whose kind comes last": () => JSON.stringify({ items: untyped, apiVersion: "v1", kind: "PodList" }),
  "a JSON array": () => JSON.stringify(pods),
  "a JSON stream": () => pods.map((pod) => JSON.stringify(pod)).join(""),
  "a collection": () =>
    JSON.stringify({ data: pods.map((pod) => ({ ...pod, id: "a", links: {} })), type: "collection" }),
  "a YAML List": () => yaml(list),
  "an indented YAML List with CRLF": () => yaml(list, { noArrayIndent: false }).replaceAll("\n", "\r\n"),
  "a YAML array": () => `---\n${yaml(pods)}`,
  "YAML documents": () => pods.map((pod) => yaml(pod)).join("---\n"),
};

describe.each(Object.entries(forms))("%s", (_, write) => {
  it("is cut, and gives the same objects", async () => {
    const text = write();
    const cutter = new Cutter("dump");
    cutter.add(text.slice(0, PIECE_LENGTH));
    expect(cutter.pending.length).toBeLessThan(PIECE_LENGTH / 8);
    expect((await read(text)).objects).toEqual(pods);
  });
});

it("an alias may stand far from its anchor", async () => {
  const labels = { shared: "yes" };
  const items = pods.map((pod) => ({ ...pod, metadata: { ...pod.metadata, labels } }));
  expect((await read(yaml({ ...list, items }, { noRefs: false }))).objects).toEqual(items);
});

it("a fault is placed in the whole file", async () => {
  const text = yaml(list);
  for (const name of ["p3", "p22"]) {
    const line = text.slice(0, text.indexOf(`name: ${name}`)).split("\n").length;
    await expect(read(text.replace(`name: ${name}`, "name: a: b"))).rejects.toThrow(`at line ${line}:`);
  }
  await expect(read(JSON.stringify(list).replace('"name":"p22"', ""))).rejects.toThrow("item 23: metadata.name");
  await expect(read(text.slice(0, text.indexOf("kind: List")))).rejects.toThrow("is cut off");
});

it.each(['{"a":[', "a: ["])("millions of tiny values after %s are refused before they are parsed", async (start) => {
  await expect(read(start + "{},".repeat(PIECE_LENGTH / 2))).rejects.toThrow("all tiny values");
});

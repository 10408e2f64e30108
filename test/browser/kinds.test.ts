// The page, for kinds that Rollcall only judges.
import { expect, test } from "vitest";
import { application, applicationSet, DEGRADED, hosted, kiln, nodePool } from "../support/kinds.ts";
import { open, report, textOf } from "./page.ts";

test("it shows their causes, further kinds, and each hosted cluster with its pools and what is behind", async () => {
  const objects = [
    ...[applicationSet("till"), application("till-faro", "faro", DEGRADED, "till"), kiln("north", { phase: "Ready" })],
    ...[...hosted("elm", "4.21.6"), ...hosted("oak", "4.22.0"), nodePool("old", [], { status: { version: "4.20.3" } })],
  ];
  const page = await open(await report(objects, { flags: ["--kinds=kilns"] }));

  expect(await textOf(page, "Causes")).toContain("the till is out of paper");
  expect(await textOf(page, "Kilns")).toContain("shop/north");
  const elm = page.locator(".card", { hasText: "clusters/elm" }).first();
  expect(await elm.innerText()).toContain("4.21.6 is behind 4.22.0");
  if (!(await elm.innerText()).includes("NodePool")) await elm.locator("summary").first().click();
  await expect.poll(() => elm.innerText(), { timeout: 5_000 }).toMatch(/NodePool old.*4\.20\.3 is behind 4\.22\.0/s);
});

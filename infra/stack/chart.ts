// The files of infra/chart that derive from something else in the project. `npm run chart` writes them.
import { readFileSync } from "node:fs";
import { dump } from "js-yaml";
import manifest from "#package" with { type: "json" };
import { grantsOf, LEVELS } from "../../lib/core/grants.ts";
import type { Fields } from "../../lib/core/objects.ts";
import type { Part } from "../../lib/core/system.ts";
import { canTakeOver } from "../../lib/engine/takeover/hold.ts";
import { ANNOTATIONS, POLICY_GROUP, POLICY_VERSIONS } from "../../lib/engine/takeover/policies.ts";
import { POLICY_NEEDS } from "../../lib/views/takeover/index.ts";
import { partManifests, sharedManifests } from "../../lib/views/takeover/manifests.ts";
import { valuesSchema } from "./chart-values.ts";
import { rulesOf } from "./rbac.ts";

function yaml(document: Fields): string {
  return `# Written by \`npm run chart\`.\n${dump(document, { noRefs: true, skipInvalid: true, lineWidth: -1, flowLevel: 5 })}`;
}

/** templates/takeover.yaml fills in the API version, the Hold's duration and the bindings' subjects. */
function takeoverOf(part: Part): Fields[] {
  const manifests = partManifests(part, { version: POLICY_VERSIONS[0], holdSeconds: 0 });
  return manifests.map((object) => ({ ...object, subjects: undefined }));
}

function dataOf(part: Part): Fields {
  return {
    irreversible: Boolean(part.irreversible),
    rules: Object.fromEntries(LEVELS.map((level) => [level, rulesOf(grantsOf(part, level))])),
    takeover: canTakeOver(part) ? takeoverOf(part) : undefined,
    refusesTakeover: part.handOver.by === "nothing" ? part.handOver.why : undefined,
  };
}

/** By path below infra/chart. Helm reads no file outside a chart's folder, so those of infra/monitoring are copied. */
export function chartFiles(parts: readonly Part[]): Record<string, string> {
  const { description, version } = manifest;
  return {
    "Chart.yaml": yaml({ apiVersion: "v2", name: "rollcall", description, version, appVersion: version }),
    "values.schema.json": `${JSON.stringify(valuesSchema(parts.map(({ name }) => name)), null, 2)}\n`,
    "generated/parts.yaml": yaml(Object.fromEntries(parts.map((part) => [part.name, dataOf(part)]))),
    "generated/policy-api.yaml": yaml({
      group: POLICY_GROUP,
      versions: POLICY_VERSIONS,
      needs: POLICY_NEEDS,
      secondsAnnotation: ANNOTATIONS.seconds,
      shared: sharedManifests(),
    }),
    "generated/rules.yaml": readFileSync("infra/monitoring/rules.yaml", "utf8"),
    "generated/dashboard.json": readFileSync("infra/monitoring/dashboard.json", "utf8"),
  };
}

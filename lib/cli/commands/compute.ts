import { once } from "node:events";
import { Command, Option } from "commander";
import { describe, type KubeObject } from "../../core/objects.ts";
import { withControlsEscaped } from "../../core/printable.ts";
import { withoutSecretValues } from "../../core/secret-objects.ts";
import { examples, filesOption, nowOption, onlyOption, type PartFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { jsonText } from "../print/output.ts";
import { loadSystems, type ServiceFlags, withReleasesFlag } from "../wiring/services.ts";

interface ComputeFlags extends PartFlags, ServiceFlags {
  readonly filename: string[];
  readonly now?: number;
  readonly showSecrets?: boolean;
  readonly output: "yaml" | "json";
}

const BATCH_LENGTH = 64 * 1024;

export function computeCommand(): Command {
  const command = new Command("compute")
    .summary("print objects from files with their true status")
    .description("Recompute offline until nothing changes, and print every object as a v1 List.")
    .addOption(filesOption().makeOptionMandatory())
    .addOption(onlyOption())
    .addOption(nowOption())
    .option("--show-secrets", "print the values of Secrets too")
    .addOption(new Option("-o, --output <format>", "the format").choices(["yaml", "json"]).default("yaml"))
    .addHelpText(
      "after",
      examples("rollcall compute -f dump/", "kubectl get bundles,bundledeployments -A -o json | rollcall compute -f -"),
    )
    .action(compute);
  return withReleasesFlag(command);
}

async function compute(flags: ComputeFlags): Promise<void> {
  const { readDump } = await import("../../offline/files/dump.ts");
  const { computeFixedPoint } = await import("../../offline/compute.ts");
  const systems = await loadSystems(flags);
  const read = await readDump(flags.filename, { systems, keepForeign: true });
  for (const warning of read.warnings) say("warn", warning);
  const { objects, notices } = await computeFixedPoint(read.objects, {
    systems,
    nowMs: flags.now ?? Date.now(),
    only: flags.only,
  });
  for (const { level, target, message } of notices) {
    say(level, `${describe(target)}${level === "error" ? " keeps its status" : ""}: ${message}`);
  }
  if (!read.complete || notices.some(({ level }) => level === "error")) process.exitCode = 2;
  const shown = flags.showSecrets ? objects : withoutSecretValues(objects);
  if (shown !== objects) say("info", "The values of Secrets are left out. --show-secrets prints them.");
  for (const text of inBatches(
    flags.output === "json" ? asJson(shown) : asYaml(shown, (await import("js-yaml")).dump),
  )) {
    if (!process.stdout.write(text)) await once(process.stdout, "drain");
  }
}

/** Each write is a system call. */
function* inBatches(texts: Iterable<string>): Iterable<string> {
  let batch = "";
  for (const text of texts) {
    batch += text;
    if (batch.length < BATCH_LENGTH) continue;
    yield batch;
    batch = "";
  }
  yield batch;
}

// Item by item: a large fleet is longer than a string can be.
function* asJson(objects: readonly KubeObject[]): Iterable<string> {
  yield '{\n"apiVersion": "v1",\n"kind": "List",\n"items": [';
  for (const [index, object] of objects.entries()) yield `${index > 0 ? "," : ""}\n${jsonText(object)}`;
  yield "\n]\n}\n";
}

function* asYaml(objects: readonly KubeObject[], dump: typeof import("js-yaml").dump): Iterable<string> {
  yield `apiVersion: v1\nkind: List\nitems:${objects.length > 0 ? "" : " []"}\n`;
  for (const object of objects) {
    const text = dump([object], { noRefs: true, lineWidth: -1, skipInvalid: true });
    // js-yaml leaves characters that reorder text as they are. JSON is YAML too, and can escape them.
    yield withControlsEscaped(text) === text ? text : `- ${withControlsEscaped(JSON.stringify(object))}\n`;
  }
}

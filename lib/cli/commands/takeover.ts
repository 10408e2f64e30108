import { Command, InvalidArgumentError, Option } from "commander";
import { MIN_HOLD_SECONDS } from "../../engine/takeover/hold.ts";
import { POLICY_GROUP, POLICY_VERSIONS, type PolicyVersion } from "../../engine/takeover/policies.ts";
import {
  type ClusterFlags,
  duration,
  examples,
  onlyOption,
  type PartFlags,
  withClusterFlags,
} from "../flags/options.ts";
import { say } from "../print/log.ts";
import { printJson, printLines } from "../print/output.ts";
import { connect } from "../wiring/connect.ts";
import { loadSystems } from "../wiring/services.ts";

interface TakeoverFlags extends ClusterFlags, PartFlags {
  readonly lease: number;
  readonly apiVersion?: PolicyVersion;
  readonly output: "yaml" | "json";
}

function holdSeconds(text: string): number {
  const seconds = duration(text) / 1000;
  if (Number.isInteger(seconds) && seconds >= MIN_HOLD_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give whole seconds, at least ${MIN_HOLD_SECONDS}s.`);
}

function policyVersion(text: string): PolicyVersion {
  const version = POLICY_VERSIONS.find((known) => [known, `${POLICY_GROUP}/${known}`].includes(text));
  if (version) return version;
  throw new InvalidArgumentError("Give v1 (Kubernetes 1.36 and later) or v1beta1 (1.34 and 1.35).");
}

export function takeoverCommand(): Command {
  const command = new Command("takeover")
    .summary("print the manifests that keep Rollcall's corrections in place beside a stock controller")
    .description(
      "Print admission policies, their small CRD and their RBAC. Once applied, they undo other writers' changes of " +
        "wording in each part that Rollcall writes, for as long as it is alive. A write with news, such as another " +
        "ready count, always passes. Rollcall writes without a takeover too. This command changes nothing.",
    )
    .addOption(Object.assign(onlyOption(), { description: "only these parts (default: all that a policy can hold)" }))
    .addOption(
      new Option("--lease <duration>", "how long after Rollcall's death the fields stay held")
        .argParser(holdSeconds)
        .default(120, "2m"),
    )
    .option("--api-version <version>", "v1 or v1beta1, in place of asking the server", policyVersion)
    .addOption(new Option("-o, --output <format>", "the format").choices(["yaml", "json"]).default("yaml"))
    .addHelpText(
      "after",
      examples(
        "rollcall takeover | kubectl apply -f -",
        "rollcall takeover --only bundle,gitrepo -n fleet-default --api-version v1 > takeover.yaml",
        "kubectl delete mutatingadmissionpolicybinding -l app.kubernetes.io/component=takeover    # hand back",
      ),
    )
    .action(takeover);
  return withClusterFlags(command, "hold only objects of this namespace (default: all)");
}

async function takeover(flags: TakeoverFlags): Promise<void> {
  const { partsToHold, policyVersionOf } = await import("../../views/takeover/index.ts");
  const { takeoverManifests } = await import("../../views/takeover/manifests.ts");
  const { dump } = await import("js-yaml");
  const { parts, notes } = partsToHold(await loadSystems({}), flags.only);
  const version = flags.apiVersion ?? (await policyVersionOf((await connect(flags)).cluster));
  const items = takeoverManifests(parts, { version, holdSeconds: flags.lease, namespace: flags.namespace });
  for (const note of notes) say("info", note);
  if (flags.output === "json") return printJson({ apiVersion: "v1", kind: "List", items });
  await printLines(items.map((item) => `---\n${dump(item, { noRefs: true, lineWidth: -1 }).trimEnd()}`));
}

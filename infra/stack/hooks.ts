// What plugin.mjs does to the service of serverless.yml.
import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { registrySettings } from "../../lib/adapters/registry/index.ts";
import { parseRules } from "../../lib/adapters/rules/index.ts";
import { UserError } from "../../lib/core/errors.ts";
import type { Fields } from "../../lib/core/objects.ts";
import { omitEmpty } from "../../lib/core/values.ts";
import { readDocument } from "../../lib/offline/files/document.ts";
import { namedSource, readText } from "../../lib/offline/files/sources.ts";
import { releaseTable } from "../../lib/systems/hypershift/release.ts";
import { createSystems } from "../../lib/systems/index.ts";
import { bundle } from "./bundle.ts";
import { systemsWith } from "./further.ts";
import { type Parameters, parseParameters } from "./parameters.ts";
import { regionOf } from "./region.ts";
import { logicalId } from "./stack.ts";
import { resourcesOf } from "./template.ts";

interface FunctionConfig {
  readonly handler: string;
  readonly timeout?: number;
  environment?: Fields;
  dependsOn?: string[];
  package?: Fields;
}

/** As much of osls as is used here. */
interface Osls {
  readonly configurationInput: { readonly params: Readonly<Record<string, Fields | undefined>> };
  readonly processedInput: { readonly commands: readonly string[] };
  readonly classes: { readonly Error: new (message: string) => Error };
  readonly service: {
    readonly service: string;
    readonly provider: { readonly timeout: number; vpc?: Fields };
    readonly functions: Readonly<Record<string, FunctionConfig>>;
    resources?: { Resources?: Fields };
  };
  getProvider(name: "aws"): { getStage(): string };
}

interface Options {
  readonly param?: readonly string[];
  readonly function?: string;
  region?: string | undefined;
  /** The folder of a finished package to deploy. */
  readonly package?: string;
}

/** The function that resolves release images. */
const RESOLVER = "control-plane-version";
const RELEASES_FILE = `build/${RESOLVER}/releases.json`;
/** The functions that apply the user's rules. */
const RULED = ["verdicts", "watcher"];
/** Lambda allows 4 KB for all of a function's variables. */
const MAX_REGISTRY_BYTES = 3_000;

export async function run(hook: keyof typeof hooks, osls: Osls, options: Options): Promise<void> {
  try {
    const { params } = osls.configurationInput;
    const flags = Object.fromEntries((options.param ?? []).map((pair) => pair.split(/=(.*)/s)));
    await hooks[hook](osls, parseParameters(params.default, params[stageOf(osls)], flags), options);
  } catch (error) {
    // osls prints its own errors without a stack trace.
    throw error instanceof UserError ? new osls.classes.Error(error.message) : error;
  }
}

const hooks = {
  async describe(osls: Osls, parameters: Parameters, options: Options): Promise<void> {
    const { service, processedInput } = osls;
    if (processedInput.commands[0] === "deploy" && !options.package && !parameters.cluster) {
      throw new UserError("No cluster is named. Add --param cluster=NAME, or set it in serverless.yml.");
    }
    // The flag outranks whatever region a finished package was built with.
    options.region = regionOf(processedInput.commands.join(" "), parameters.region ?? undefined, options.region);
    const functions = Object.entries(service.functions);
    const timeouts = Object.fromEntries(
      functions.map(([name, own]) => [name, own.timeout ?? service.provider.timeout]),
    );
    const resources = resourcesOf(
      `${service.service}-${stageOf(osls)}`,
      parameters,
      systemsWith(parameters.kinds),
      timeouts,
    );
    service.resources = { ...service.resources, Resources: { ...resources, ...service.resources?.Resources } };
    if (parameters.subnets.length > 0) {
      service.provider.vpc = { subnetIds: parameters.subnets, securityGroupIds: parameters.securityGroups };
    }
    for (const [name, own] of functions) {
      own.package = { patterns: [`${dirname(own.handler)}/**`] };
      // Or a function could start, or get a new `write`, before the cluster knows its role or its groups.
      const accessEntry = logicalId(name, "AccessEntry");
      if (accessEntry in resources) own.dependsOn = [...(own.dependsOn ?? []), accessEntry];
      if (RULED.includes(name) && parameters.rules)
        own.environment = { ...own.environment, ROLLCALL_RULES: rulesFileOf(name) };
      if (name === RESOLVER) own.environment = { ...own.environment, ...(await releaseVariables(parameters)) };
    }
  },

  async bundle({ service }: Osls, { releases, rules }: Parameters, options: Options): Promise<void> {
    const rulesText = rules && (await checkedRules(rules));
    for (const [name, { handler }] of Object.entries(service.functions)) {
      if (name !== (options.function ?? name)) continue;
      await bundle(`functions/${name}/handler.ts`, dirname(handler));
      if (RULED.includes(name) && rulesText) writeFileSync(rulesFileOf(name), rulesText);
      if (name === RESOLVER && releases) {
        writeFileSync(RELEASES_FILE, JSON.stringify(await readDocument(releases, releaseTable)));
      }
    }
  },
};

function rulesFileOf(name: string): string {
  return `build/${name}/rules.yaml`;
}

/** It refuses here what the functions would refuse at every start. */
async function checkedRules(file: string): Promise<string> {
  const text = await readText(await namedSource(file));
  createSystems({ rules: parseRules(text, file) });
  return text;
}

function stageOf(osls: Osls): string {
  return osls.getProvider("aws").getStage();
}

async function releaseVariables({ releases, registry, registryMirrors, registryCa }: Parameters): Promise<Fields> {
  const variables = omitEmpty({
    ROLLCALL_RELEASES: releases && RELEASES_FILE,
    ROLLCALL_NO_REGISTRY: registry ? "" : "true",
    ROLLCALL_REGISTRY_MIRRORS: registryMirrors.join(),
    ROLLCALL_REGISTRY_CA: registryCa && (await readText(await namedSource(registryCa))),
  });
  // It refuses here what the function would refuse at every start.
  registrySettings(variables);
  if (JSON.stringify(variables).length <= MAX_REGISTRY_BYTES) return variables;
  throw new UserError("registryCa and registryMirrors are over 3 KB together. Give only the root certificate.");
}

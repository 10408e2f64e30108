// Several hubs in one command: the flags, and reading them side by side.
import { type Command, InvalidArgumentError, Option } from "commander";
import { UserError } from "../../core/errors.ts";
import type { ClusterFlags, StoreFlags } from "../flags/options.ts";

export interface HubFlags extends ClusterFlags {
  readonly contexts?: string[];
  readonly allContexts?: boolean;
}

/** What one hub gave, or why it gave nothing. */
export type HubResult<T> =
  | { readonly context: string; readonly value: T; readonly error?: undefined }
  | { readonly context: string; readonly value?: undefined; readonly error: UserError };

/** Each hub is held in memory while it is read. */
const HUBS_AT_ONCE = 8;

function contextList(text: string, previous: string[] = []): string[] {
  const names = text.split(",").flatMap((name) => name.trim() || []);
  if (names.length === 0) throw new InvalidArgumentError("Name at least one context.");
  return [...new Set([...previous, ...names])];
}

export function withHubFlags(command: Command): Command {
  // One --cluster-name would give every hub the same record.
  const forOneHub: (keyof (ClusterFlags & StoreFlags) | "filename")[] = ["context", "filename", "clusterName"];
  return command
    .addOption(
      new Option("--contexts <name,...>", "several hubs, by their kubeconfig contexts")
        .argParser(contextList)
        .conflicts([...forOneHub, "allContexts"]),
    )
    .addOption(new Option("--all-contexts", "every context of the kubeconfig").conflicts(forOneHub));
}

export function hasSeveralHubs({ contexts, allContexts }: HubFlags): boolean {
  return Boolean(contexts || allContexts);
}

/**
 * Runs `work` for each hub of `--contexts` or `--all-contexts`, with flags whose `context` is that hub. The results are
 * in the order given. A hub that fails does not stop the others.
 */
export async function onEachHub<F extends HubFlags, T>(
  flags: F,
  work: (flags: F) => Promise<T>,
): Promise<HubResult<T>[]> {
  const { default: pLimit } = await import("p-limit");
  const { contextNames } = await import("../../adapters/kube/kubeconfig.ts");
  const limit = pLimit(HUBS_AT_ONCE);
  const attempt = async (context: string): Promise<HubResult<T>> => {
    try {
      return { context, value: await work({ ...flags, context }) };
    } catch (error) {
      if (error instanceof UserError) return { context, error };
      throw error;
    }
  };
  return Promise.all((flags.contexts ?? contextNames(flags)).map((context) => limit(attempt, context)));
}

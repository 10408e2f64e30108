// The flags that commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import parseDuration from "parse-duration";
import * as z from "zod";

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
}

export interface StoreFlags {
  readonly state?: string;
  readonly table?: string;
  readonly clusterName?: string;
}

export interface PartFlags {
  readonly only?: string[];
  readonly write?: string[] | boolean;
}

/** A Node timer holds no more. */
const MAX_DURATION_MS = 2 ** 31 - 1;

/** Parses `90s` or `1h30m` into milliseconds. */
export function duration(text: string): number {
  const ms = /^(\d+(\.\d+)?(ms|s|m|h|d))+$|^0$/.test(text) ? parseDuration(text) : null;
  if (ms === null || ms > MAX_DURATION_MS)
    throw new InvalidArgumentError("Give a duration of up to 24 days, such as 90s or 10m.");
  return ms;
}

/** In milliseconds. No timer is set by it, so it may be longer than other durations. */
export function age(text: string): number {
  if (/^(\d+(\.\d+)?(ms|s|m|h|d|w))+$/.test(text)) return parseDuration(text) as number;
  throw new InvalidArgumentError("Give a duration, such as 90m, 1h or 30d.");
}

function commaList(text: string, previous: string[] | boolean | undefined): string[] {
  const names = text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  if (names.length === 0) throw new InvalidArgumentError("Name at least one part.");
  return [...(Array.isArray(previous) ? previous : []), ...names];
}

/** The server answers a list in an impossible namespace with nothing, which would pass for an empty fleet. */
function namespaceName(text: string): string {
  if (/^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$/.test(text)) return text;
  throw new InvalidArgumentError("Give one namespace: up to 63 lower-case letters, digits and inner hyphens.");
}

export function withClusterFlags(command: Command, namespaceHelp = "the namespace (default: the context's)"): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig (default: $KUBECONFIG, then ~/.kube/config)")
    .option("--context <name>", "the kubeconfig context")
    .option("-n, --namespace <name>", namespaceHelp, namespaceName);
}

export function withStoreFlags(command: Command): Command {
  return command
    .option("--state <dir>", "the state folder (default: your user's)")
    .addOption(new Option("--table <name>", "a DynamoDB table in place of the state folder").conflicts("state"))
    .option("--cluster-name <name>", "keys the store: required with --table, else the server's URL");
}

export function onlyOption(): Option {
  return new Option("--only <part,...>", "run only these parts").argParser(commaList);
}

export function writeOption(): Option {
  return new Option(
    "--write [part,...]",
    "change the cluster; update-run and envelope-repair only when named",
  ).argParser(commaList);
}

export function resyncOption(defaultMs: number): Option {
  return new Option("--resync <duration>", "how often every target is rebuilt; 0 for never")
    .argParser((text) => duration(text) || Infinity)
    .default(defaultMs, `${defaultMs / 60_000}m`);
}

export function instant(text: string): number {
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return Date.parse(text);
  throw new InvalidArgumentError("Give a time with its zone, such as 2026-03-06T12:00:00Z.");
}

export function nowOption(): Option {
  return new Option("--now <time>", "the time to compute at (default: the present)").argParser(instant);
}

export function filesOption(): Option {
  return new Option("-f, --filename <file...>", "files, folders, archives, or - for standard input");
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

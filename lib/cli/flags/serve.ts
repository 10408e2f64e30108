import type { InspectFlags } from "../wiring/inspect.ts";

export interface ServeFlags extends InspectFlags {
  /** An empty host stands for every address. */
  readonly listen: { readonly host: string; readonly port: number };
  readonly signIn?: boolean;
  readonly link?: string;
  readonly allowHost?: string[];
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

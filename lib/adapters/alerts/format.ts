// What differs between the kinds of sink: the request's body, and which notices it wants how often.
import type { Notice, Notices } from "../../engine/incidents/incident.ts";
import type { Appetite } from "../../engine/incidents/outlet.ts";
import { linkTo } from "../../engine/incidents/wording.ts";

export interface Rendering {
  /** Where `rollcall serve` shows incidents. */
  readonly link?: string | undefined;
  /** The user name of the sink's URL, for a format that takes its key from there. */
  readonly key: string;
  readonly nowMs: number;
}

export interface Format extends Appetite {
  /** The URL's user name is a key for the body, and no credential for the request. */
  readonly takesKey?: true;
  /** The path to use if the URL has none. */
  readonly defaultPath?: string;
  body(notices: Notices, rendering: Rendering): unknown;
}

export function linkOf({ incident }: Notice, { link }: Pick<Rendering, "link">): string | undefined {
  return link && linkTo(link, incident.id);
}

import { SCOPES } from "../kinds.ts";
import { decideApproval, gatherApproval } from "./approve.ts";
import type { Releasing } from "./procedure.ts";
import { decideRelease, gatherRelease } from "./release.ts";
import { decideSnapshot, gatherSnapshot } from "./snapshot.ts";

const placements = SCOPES.map(({ placement }) => placement);

export const releasing: Releasing = {
  snapshot: { kinds: placements, gather: gatherSnapshot, decide: decideSnapshot },
  release: { kinds: placements, gather: gatherRelease, decide: decideRelease },
  approve: { kinds: SCOPES.map(({ run }) => run), gather: gatherApproval, decide: decideApproval },
};

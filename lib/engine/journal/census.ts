// The counts that the active watcher reports each minute.
import * as z from "zod";
import { HEALTHS } from "../../core/health.ts";

export const censusSchema = z.object({
  /** How many objects have each health, by kind, or by `Kind.group` where an earlier kind has that name. */
  objects: z.record(z.string(), z.partialRecord(z.enum(HEALTHS), z.number())),
  unsentEvents: z.number(),
  incidents: z.object({ critical: z.number(), warning: z.number(), unsent: z.number() }).optional(),
});
export type Census = z.output<typeof censusSchema>;

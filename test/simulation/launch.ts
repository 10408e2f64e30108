// `npm run simulate`: takes the options of soak.ts, and `--break NAME` to run with one of breakages.ts.
import { runBundle } from "./bundle.ts";

const args = process.argv.slice(2);
const [, breakage] = args.includes("--break") ? args.splice(args.indexOf("--break"), 2) : [];
process.exitCode = (await runBundle(args, "inherit", breakage)).status ?? 1;

import { Command } from "commander";
import { examples } from "../flags/options.ts";
import { say } from "../print/log.ts";

export function demoCommand(): Command {
  return new Command("demo")
    .summary("see the whole pipeline work on a throwaway API server")
    .description(
      "Start etcd and kube-apiserver on loopback, play a few scenes on them, and leave an HTML report. " +
        "Your own clusters and kubeconfig are not used. The two programs come from $KUBEBUILDER_ASSETS, " +
        "or are installed once into your cache.",
    )
    .option("--in-memory", "play on an in-memory cluster, with nothing to install")
    .addHelpText("after", examples("rollcall demo", "rollcall demo --in-memory"))
    .action(demo);
}

async function demo({ inMemory = false }: { readonly inMemory?: boolean }): Promise<void> {
  const { playDemo } = await import("../../sandbox/demo/index.ts");
  await playDemo({ inMemory, print: (line) => process.stdout.write(`${line}\n`), say });
}

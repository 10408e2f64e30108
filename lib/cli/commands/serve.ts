import { Command, InvalidArgumentError, Option } from "commander";
import { examples } from "../flags/options.ts";
import type { ServeFlags } from "../flags/serve.ts";
import { withPageFlags } from "./report.ts";

const DEFAULT_ADDRESS = { host: "127.0.0.1", port: 7655 };

function address(text: string): ServeFlags["listen"] {
  const [, host = DEFAULT_ADDRESS.host, port] = /^(?:\[?(.*?)]?:)?(\d+)$/.exec(text.trim()) ?? [];
  if (Number(port) <= 65_535) return { host, port: Number(port) };
  throw new InvalidArgumentError("Give a port, HOST:PORT, or :PORT for every address.");
}

export function serveCommand(): Command {
  const command = new Command("serve")
    .summary("serve the report's page, and keep it current")
    .description(
      "Serve the page that report writes, keep it current, and print its link. Changes nothing. On loopback the link " +
        "holds a random token, and shows all that your credentials may read. On any other address each viewer signs " +
        "in with their own Kubernetes token, and sees what that may list. With --state or --table the page has " +
        "timelines and incidents.",
    )
    .addOption(
      new Option("--listen <[host:]port>", "the address; :PORT for every address, and port 0 for a free one")
        .argParser(address)
        .default(DEFAULT_ADDRESS, `${DEFAULT_ADDRESS.host}:${DEFAULT_ADDRESS.port}`),
    )
    .option("--sign-in", "ask for a Kubernetes token on loopback too, as behind a proxy")
    .addOption(new Option("--link <url>", "where viewers reach the page, if through a proxy").env("ROLLCALL_LINK"))
    .option(
      "--allow-host <name,...>",
      "further host names by which the page is reached",
      (text: string, previous: string[] = []) => [...previous, ...text.split(/[\s,]+/).filter(Boolean)],
    )
    .option("--tls-cert <file>", "serve HTTPS with this certificate chain, in PEM form")
    .option("--tls-key <file>", "the certificate's private key")
    .addHelpText(
      "after",
      examples(
        "rollcall serve -A",
        "rollcall serve --contexts east,west --state ~/.local/share/rollcall",
        "rollcall serve -A --sign-in --link https://rollcall.example.com",
        "rollcall serve -f must-gather.tgz",
      ),
    )
    .action(async (flags: ServeFlags) => (await import("../wiring/serve.ts")).serve(flags));
  return withPageFlags(command);
}

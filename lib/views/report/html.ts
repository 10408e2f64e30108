import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { PageData } from "./data.ts";
import { pack } from "./packing.ts";

export const DOCTYPE = "<!doctype html>";

/** The build puts the page's script and style beside the program. */
function asset(name: string): Promise<string> {
  return readFile(new URL(name, import.meta.url), "utf8");
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

export interface Document {
  readonly html: string;
  /** Its content security policy. */
  readonly policy: string;
}

/** Text from the cluster is only ever JSON here, and the policy allows no other script. */
async function render(content: string, allowed = ""): Promise<Document> {
  const [script, style] = await Promise.all([asset("page.js"), asset("page.css")]);
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; img-src data:; ${allowed}base-uri 'none'; form-action 'none'`;
  const html = `${DOCTYPE}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rollcall</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. The same facts are printed by <code>rollcall status</code>.</noscript>
${content}
<script>${script}</script>
</body>
</html>
`;
  return { html, policy };
}

/** It carries its data, and may make no request. */
export async function renderPage(data: PageData): Promise<string> {
  const json = pack(data).replaceAll("<", "\\u003c");
  return (await render(`<script type="application/json" id="data">${json}</script>`)).html;
}

/** It holds no data, and may ask only its own server for some. */
export function renderLivePage(): Promise<Document> {
  return render("", "connect-src 'self'; ");
}

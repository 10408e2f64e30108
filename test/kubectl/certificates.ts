import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { tempFolder } from "../support/cli.ts";

const folder = tempFolder();

function issue(name: string, subject: string, extension: string, by?: { cert: string; key: string }) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const signer = by ? ["-CA", by.cert, "-CAkey", by.key] : [];
  const pair = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key, "-out", cert];
  execFileSync("openssl", ["req", "-x509", ...pair, "-subj", subject, "-addext", extension, ...signer], {
    stdio: "ignore",
  });
  return { cert, key };
}

export const root = issue("root", "/CN=root", "keyUsage=keyCertSign");
export const intermediate = issue("intermediate", "/CN=intermediate", "keyUsage=keyCertSign", root);
export const server = issue("server", "/CN=hub.test", "subjectAltName=DNS:hub.test", intermediate);
export const client = issue("client", "/CN=carol/O=operators", "extendedKeyUsage=clientAuth", root);
export const loopback = issue("loopback", "/CN=loopback", "subjectAltName=IP:127.0.0.1");

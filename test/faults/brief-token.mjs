// A credential plugin for the sandbox, which itself issues no token for less than ten minutes.
// Arguments: a service account's token, the sandbox's signing key, and a file in which to list what was issued.
import { sign } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";

const LIFE_SECONDS = 15;
/** The API server accepts a token for this long past its expiry. */
const LEEWAY_SECONDS = 60;

const [model, keyFile, issuedFile] = process.argv.slice(2);
const [header, payload] = model.split(".");
const exp = Math.floor(Date.now() / 1000) + LIFE_SECONDS - LEEWAY_SECONDS;
const claims = { ...JSON.parse(Buffer.from(payload, "base64url")), exp };
const body = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
const token = `${body}.${sign("sha256", Buffer.from(body), readFileSync(keyFile)).toString("base64url")}`;

appendFileSync(issuedFile, `${token}\n`);
console.log(
  JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status: { token } }),
);

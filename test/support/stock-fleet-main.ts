// The stand-in for Fleet as a process, on the sandbox that KUBECONFIG names.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { adminRequest } from "../../lib/sandbox/request.ts";
import { startStockFleet } from "./stock-fleet.ts";

const kubeconfig = process.env.KUBECONFIG as string;
const { clusters, users } = JSON.parse(readFileSync(kubeconfig, "utf8"));
const { server, "certificate-authority": caFile } = clusters[0].cluster;
const { metrics } = await startStockFleet(kubeconfig, adminRequest(server, users[0].user.token, caFile));
createServer((_, response) => response.end(metrics())).listen(Number(process.env.METRICS_PORT), "127.0.0.1");

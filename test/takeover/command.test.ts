// What `rollcall takeover` prints and refuses, on a server that has no MutatingAdmissionPolicy.
import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { type Json, useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({
  crds: [],
  apiServerFlags: [
    "--feature-gates=MutatingAdmissionPolicy=false",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=false",
  ],
});

test("with --api-version it needs no cluster, and prints no Namespace and no Hold", async () => {
  const { code, stdout, stderr } = await runCli([
    "takeover",
    "--api-version=v1",
    "--only=cluster,update-run",
    "--lease=90s",
  ]);
  const manifests: Json[] = loadAll(stdout);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^update-run needs no takeover: start the hub agent/)]);
  expect(new Set(manifests.map(({ apiVersion, kind }) => `${kind} ${apiVersion.split("/")[1]}`))).toEqual(
    new Set(
      ["MutatingAdmissionPolicy", "ClusterRole"]
        .flatMap((kind) => [`${kind} v1`, `${kind}Binding v1`])
        .concat("CustomResourceDefinition v1"),
    ),
  );
  expect(manifests.at(-1).metadata.annotations).toEqual({ "kube-rollcall/hold-seconds": "90" });
});

test.each([
  [[], /no MutatingAdmissionPolicy.*Kubernetes 1\.36.*--feature-gates=MutatingAdmissionPolicy=true/],
  [["--only=bundle,placement-status"], /placement-status cannot be taken over: .*selectedResources/],
  [["--only=rollout-gate"], /rollout-gate needs no takeover/],
  [["--only=bundel"], /Did you mean bundle/],
  [["--lease=1s"], /at least 5s/],
  [["--api-version=v2"], /Give v1/],
])("takeover %j exits 2 and prints nothing", async (flags, message) => {
  const result = await runCli(["takeover", ...flags], { kubeconfig: sandbox.kubeconfig });
  expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
});

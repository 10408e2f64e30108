import { expect, test } from "vitest";
import { fleetJudges } from "../../../../lib/systems/fleet/verdict.ts";
import { verdictOn } from "../../../support/passes.ts";
import { edited, TERMINATING } from "../../../support/rollout.ts";

const labels = Object.fromEntries(
  Object.entries({
    "repo-name": "apps",
    "fleet-helm-name": "chart",
    "bundle-name": "web",
    "bundle-namespace": "fleet",
    "cluster-namespace": "fleet",
    cluster: "c1",
  }).map(([key, value]) => [`fleet.cattle.io/${key}`, value]),
);

function object(kind, name, spec, status) {
  const metadata = { namespace: "fleet", name, generation: 2, labels };
  return { apiVersion: "fleet.cattle.io/v1alpha1", kind, metadata, spec, status };
}

const helm = (version, values = { replicas: 1 }) => ({ helm: { chart: "web", version, values } });
const repo = object("GitRepo", "apps", {}, { observedGeneration: 2, gitJobStatus: "Current" });
const helmOp = (spec, status = {}) => object("HelmOp", "chart", spec, status);
const bundle = object("Bundle", "web", helm("1.2.3"), { observedGeneration: 2 });
const ready = object(
  "BundleDeployment",
  "web",
  { deploymentID: "a", stagedDeploymentID: "a" },
  { appliedDeploymentID: "a", ready: true, nonModified: true },
);
const behind = { status: { observedGeneration: 1 } };
const withStatus = (target, status) => edited(target, { status });

test.each([
  ["Ready", "a GitRepo", [repo, bundle, ready]],
  ["Ready", "a Bundle", [bundle, ready]],
  ["Ready", "a HelmOp with a range", [helmOp(helm("1.x")), bundle, ready]],
  [
    "NothingDeployed",
    "a stored Ready is not trusted",
    [withStatus(repo, { conditions: [{ type: "Ready", status: "True" }] })],
  ],
  ["GenerationNotObserved", "an edited GitRepo", [edited(repo, behind), bundle, ready]],
  ["GenerationNotObserved", "its edited Bundle", [repo, edited(bundle, behind), ready]],
  [
    "GenerationNotObserved",
    "a new Bundle beside a ready one",
    [repo, bundle, ready, edited(bundle, { metadata: { name: "new", generation: 1 }, status: null })],
  ],
  ["GenerationNotObserved", "a HelmOp's new version", [helmOp(helm("1.3.0")), bundle, ready]],
  ["GenerationNotObserved", "a HelmOp's new values", [helmOp(helm("1.2.3", { replicas: 2 })), bundle, ready]],
  ["GitUpdating", "a running Git job", [withStatus(repo, { gitJobStatus: "InProgress" }), bundle, ready]],
  [
    "NotAccepted",
    "a refused HelmOp",
    [helmOp({}, { conditions: [{ type: "Accepted", status: "False" }] }), bundle, ready],
  ],
  [
    "BundleFailed",
    "Fleet's own error",
    [repo, withStatus(bundle, { conditions: [{ type: "Ready", status: "False", reason: "Error" }] }), ready],
  ],
  ["Pending", "a target without a BundleDeployment", [repo, withStatus(bundle, { partitions: [{ count: 2 }] }), ready]],
  ["WaitApplied", "a new deployment ID", [bundle, edited(ready, { spec: { deploymentID: "b" } })]],
  ["Deleting", "deletion", [edited(repo, TERMINATING), bundle, ready]],
])("%s: %s", async (reason, _, objects) => {
  expect(await verdictOn(fleetJudges, objects)).toMatchObject({ reason, settled: reason === "Ready" });
});

test("the message counts, and names one cluster in the worst state", async () => {
  const conditions = [{ type: "Deployed", status: "False", message: "quota exceeded" }];
  const failing = edited(ready, { metadata: { namespace: "other" }, status: { appliedDeploymentID: "", conditions } });
  expect((await verdictOn(fleetJudges, [repo, bundle, ready, failing])).message).toBe(
    "1 of 2 BundleDeployments ready; web on fleet/c1: quota exceeded",
  );
});

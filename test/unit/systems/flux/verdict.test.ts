import { expect, test } from "vitest";
import {
  COMMIT,
  fluxSource,
  gitRepository,
  helmRelease,
  kustomization,
  OLD_COMMIT,
  saying,
  waitingFor,
} from "../../../support/kinds.ts";
import { expectVerdict, itemOf } from "../../../support/verdicts.ts";

const REPO = gitRepository();
const REFUSED = saying("Ready=False/GitOperationFailed: the key was refused");
const BROKEN = {
  status: { ...saying("Ready=False/BuildFailed: no such file", "Reconciling=True").status, observedGeneration: -1 },
};
const apps = (changes = {}) => kustomization("apps", changes);
const chart = (version: string) =>
  fluxSource("HelmChart", "chart", version, { spec: { sourceRef: { kind: "GitRepository", name: "estate" } } });
const drifted = (mode: string) =>
  helmRelease("queue", { spec: { driftDetection: { mode } }, ...saying("Ready=True", "Drifted=True") });

test.each([
  ["ready/Ready", COMMIT, apps(), REPO],
  ["ready/Applied", "only known to be applied", apps({ spec: { wait: false } }), REPO],
  ["waiting/Suspended", "spec.suspend", apps({ ...BROKEN, spec: { suspend: true } }), REPO],
  ["waiting/Progressing", "Ready=False", apps(saying("Ready=False/Progressing")), REPO],
  ["failed/BuildFailed", "no such file", apps(BROKEN), REPO],
  ["failed/RetriesExceeded", "Stalled", helmRelease("queue", saying("Ready=False", "Stalled=True/RetriesExceeded"))],
  ["waiting/GenerationNotObserved", "generation 2", apps({ metadata: { generation: 2 } }), REPO],
  ["waiting/BehindSource", COMMIT, apps({ status: { lastAppliedRevision: `main@sha1:${OLD_COMMIT}` } }), REPO],
  ["failed/SourceFailed", "the key was refused", apps(), gitRepository(REFUSED)],
  ["waiting/SourceNotFound", "flux/estate", apps(), gitRepository({ metadata: { namespace: "other" } })],
  ["unknown/Unknown", "hold no GitRepository", apps()],
  [
    "waiting/DependencyNotReady",
    "flux/base: Ready=False (BuildFailed)",
    apps(waitingFor("mid")),
    kustomization("mid", waitingFor("base")),
    kustomization("base", BROKEN),
    REPO,
  ],
  ["waiting/DependencyNotReady", "flux/gone: it does not exist", apps(waitingFor("gone")), REPO],
  [
    "failed/DependencyCycle",
    "flux/apps → flux/mid → flux/apps",
    apps(waitingFor("mid")),
    kustomization("mid", waitingFor("apps")),
    REPO,
  ],
  ["waiting/DependencyNotReady", "flux/mid", apps(waitingFor("mid")), kustomization("mid", waitingFor("mid")), REPO],
  ["ready/Ready", "3.2.0", drifted("disabled"), chart("3.2.0"), REPO],
  ["drifted/Drifted", "Drifted=True", drifted("warn"), chart("3.2.0"), REPO],
  ["waiting/BehindSource", "has 3.3.0, and it runs 3.2.0", helmRelease("queue"), chart("3.3.0"), REPO],
  ["failed/SourceFailed", "the key was refused", helmRelease("queue"), chart("3.2.0"), gitRepository(REFUSED)],
  [
    "failed/SourceFailed",
    "OCIRepository flux/image",
    helmRelease("queue", { spec: { chartRef: { kind: "OCIRepository", name: "image" } } }),
    fluxSource("OCIRepository", "image", "", REFUSED),
  ],
  [
    "ready/Ready",
    "OCI",
    fluxSource("HelmRepository", "registry", "", {
      spec: { type: "oci" },
      status: { conditions: null, observedGeneration: -1 },
    }),
  ],
])("%s: %s", expectVerdict);

test("a wait for a broken dependency is a symptom, and one for a missing dependency is not", async () => {
  const symptomOf = async (name: string) =>
    (await itemOf([apps(waitingFor(name)), kustomization("base", BROKEN), REPO])).symptom;
  expect([await symptomOf("base"), await symptomOf("gone")]).toEqual([true, undefined]);
});

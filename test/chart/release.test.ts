// One release's life with the real helm on a real API server. The tests are one story, in order.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { loadAll } from "js-yaml";
import { Webhook } from "standardwebhooks";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { unpack } from "../../lib/views/report/packing.ts";
import { HOLD_CRD } from "../../lib/views/takeover/crd.ts";
import { runCli } from "../support/cli.ts";
import { holdOf, installHoldCrd } from "../support/holds.ts";
import { startPod } from "../support/pod.ts";
import { sample, samples } from "../support/samples.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { CHART, HELM_VERSIONS, helm, valuesFlag } from "./helm.ts";

const namespace = "rollcall";
const bundle = sample("fleet-status", "Bundle");
const deployment = sample("fleet-status", "BundleDeployment");
const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name: "rollcall" };
const holding = { only: ["bundle"], write: ["bundle"], takeover: true };
const COMPLAINT = /"level":"(WARN|ERROR)"/;

describe.each(HELM_VERSIONS)("Helm %s", (version) => {
  const sandbox = useSandbox({ crds: crdFiles("fleet") });
  const run = (...args: string[]) => helm(version, [...args, "-n", namespace], sandbox.kubeconfig);
  const deploy = (values: Json, ...flags: string[]) =>
    run("upgrade", "--install", "rollcall", CHART, valuesFlag(values), ...flags);
  const start = async (podIp?: string) =>
    startPod(sandbox, await sandbox.get({ ...claim, apiVersion: "apps/v1", kind: "Deployment" }), { podIp });
  const readyClusters = async () => (await sandbox.get(bundle)).status?.display?.readyClusters;
  /** What is stored after a stock controller has displayed the same counts in its own way. */
  const afterStockWrite = async () =>
    (await sandbox.patch(bundle, { status: { display: { readyClusters: "9/9" } } }, "stock")).status.display
      .readyClusters;
  /** The time of the Bundle's last change of verdict, which only the journal on the volume knows. */
  const sinceOf = async (pod: Json) =>
    /^rollcall_object_since_timestamp_seconds\{.*kind="Bundle".*} (.+)$/m.exec(
      await (await pod.get("/metrics")).text(),
    )?.[1];
  let since: string | undefined;

  beforeAll(async () => {
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await sandbox.applyAll([
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels } },
      ...samples("fleet-status"),
    ]);
  });

  test("without a default StorageClass it names the remedies, and runs without a volume if asked", async () => {
    const gp2 = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name: "gp2" }, provisioner: "a" };
    await sandbox.apply(gp2);
    await expect(deploy({})).rejects.toThrow(/no default StorageClass.*it has gp2.*persistence.enabled=false/);

    const rendered = await deploy({ persistence: { enabled: false } }, "--dry-run=server");
    expect(rendered).toMatch(/name: state\s+emptyDir.*It has no volume/s);
    expect(rendered).not.toContain("PersistentVolumeClaim");

    await sandbox.patch(gp2, { metadata: { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } } });
  });

  test("installed, its pod is admitted as restricted, observes with its own account, and answers on IPv6", async () => {
    expect(await deploy({})).toContain("observes only");
    const { resourceVersion } = (await sandbox.get(bundle)).metadata;

    const pod = await start("::1");

    await expect.poll(pod.log).toContain("would-write");
    await expect.poll(pod.probes).toEqual([200, 200, 200]);
    await expect.poll(async () => (await pod.get("/metrics")).text()).toMatch(/^rollcall_object_health\{.*hub="hub"/m);
    expect(pod.log()).not.toMatch(COMPLAINT);
    expect(await pod.stop()).toBe(0);
    expect((await sandbox.get(bundle)).metadata.resourceVersion).toBe(resourceVersion);
  });

  test("with serve, a second container shows the page and the journal to the token that its notes name", async () => {
    expect(await deploy({ serve: { enabled: true } })).toMatch(
      /port-forward.* 8081.*create token -n rollcall rollcall/s,
    );
    const workload = await sandbox.get({ ...claim, apiVersion: "apps/v1", kind: "Deployment" });
    const { ports } = (await sandbox.get({ ...claim, kind: "Service" })).spec;
    expect(ports[1]).toMatchObject({ port: 8081, targetPort: workload.spec.template.spec.containers[1].ports[0].name });

    const page = await startPod(sandbox, workload, { index: 1 });

    await expect.poll(page.log).toContain("sign in");
    expect((await page.get("/updates")).status).toBe(401);
    const body = JSON.stringify({ token: await sandbox.serviceAccountToken(namespace, "rollcall") });
    const headers = { "content-type": "application/json" };
    const { key } = await (await page.get("/session", { method: "POST", headers, body })).json();
    const packed = async () =>
      (await (await page.get("/updates", { headers: { "rollcall-key": key } })).json()).hubs[0].packed;
    await expect.poll(packed).toBeDefined();
    const [hub] = unpack(await packed()).hubs;
    expect(hub).toMatchObject({ complete: true, warnings: [expect.stringContaining("only what your token may list")] });
    expect(hub.decks.find(({ title }) => title === "Bundles")?.cards[0]?.changes).toHaveLength(1);
    expect(await page.stop()).toBe(0);
  });

  test("upgraded, it adopts manifests that were applied by hand, takes over Bundles and sends signed events to the Secret's URL", async () => {
    const secret = `whsec_${btoa("a key of 24 bytes or more")}`;
    const events: Json[] = [];
    const sink = createServer(async (request, response) => {
      events.push(new Webhook(secret).verify(await text(request), request.headers as Json));
      response.end();
    });
    await once(sink.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void sink.close().closeAllConnections());
    const url = `http://127.0.0.1:${sink.address().port}/`;
    const stringData = { url, secret, slack: url };
    await sandbox.apply({ apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "hooks" }, stringData });

    await installHoldCrd(sandbox);
    const printed = await runCli(["takeover", "--only=bundle"], { kubeconfig: sandbox.kubeconfig });
    await sandbox.applyAll(loadAll(printed.stdout));

    const adopting = ["--take-ownership", ...(version.startsWith("3.") ? [] : ["--force-conflicts"])];
    const values = { ...holding, notify: { secretName: "hooks" }, alerts: { secretName: "hooks", sinks: ["slack"] } };
    expect(await deploy(values, ...adopting)).toContain("It holds bundle");
    const pod = await start();

    await expect.poll(readyClusters).toBe("0/1");
    await expect.poll(async () => (await sandbox.get(holdOf("bundle")))?.spec.confirmed).toBe(true);
    await sandbox.patch(deployment, { status: { ready: true, nonModified: true } });
    await expect.poll(readyClusters).toBe("1/1");
    await expect.poll(() => JSON.stringify(events)).toContain(bundle.metadata.name);
    const isReady = /^rollcall_object_health\{.*kind="Bundle".*health="ready".*} 1$/m;
    await expect.poll(async () => (await pod.get("/metrics")).text()).toMatch(isReady);
    expect(pod.log()).toMatch(/sending alerts to slack \(127\.0\.0\.1:\d+\)/);
    since = await sinceOf(pod);
    expect(since).toBeDefined();
    expect(pod.log()).not.toMatch(COMPLAINT);
    expect(await pod.stop()).toBe(0);

    await deploy({ ...values, retain: "30d" });
    expect(await afterStockWrite(), "an upgrade keeps the hold while the pod is replaced").toBe("1/1");
  });

  test("it hands Bundles back when it stops writing them, and can take them over again", async () => {
    await deploy({ ...holding, write: [] });
    await expect.poll(afterStockWrite).toBe("9/9");

    await deploy(holding);
    const pod = await start();
    await expect.poll(pod.log).toContain("bundle holds its fields");
    await expect.poll(afterStockWrite, { interval: 2_000 }).toBe("1/1");
    await pod.stop();
  });

  test("uninstalled, it hands status back and leaves only the volume, whose record a new release takes up", async () => {
    const manifest = await run("get", "manifest", "rollcall");

    await run("uninstall", "rollcall");

    await expect.poll(afterStockWrite).toBe("9/9");
    await expect.poll(() => sandbox.get(HOLD_CRD)).toBeUndefined();
    const left = await Promise.all((loadAll(manifest) as Json[]).filter(Boolean).map(sandbox.get));
    expect(left.filter(Boolean)).toMatchObject([{ kind: claim.kind }]);
    expect(left.find(Boolean).metadata.deletionTimestamp).toBeUndefined();

    await deploy({});
    const pod = await start();
    await expect.poll(pod.probes).toEqual([200, 200, 200]);
    await expect.poll(() => sinceOf(pod)).toBe(since);
  });
});

// What the chart renders, without a cluster.
import { readFileSync } from "node:fs";
import { load, loadAll } from "js-yaml";
import { describe, expect, test } from "vitest";
import { furtherRole } from "../../infra/stack/rbac.ts";
import { select } from "../../lib/engine/selection.ts";
import { createSystems } from "../../lib/systems/index.ts";
import { runCli } from "../support/cli.ts";
import type { Json } from "../support/sandbox.ts";
import { CHART, HELM_VERSIONS, helm, valuesFlag } from "./helm.ts";

const everything = {
  write: true,
  takeover: true,
  takeoverApiVersion: "v1",
  notify: { secretName: "hooks" },
  alerts: { secretName: "alerts", sinks: ["slack", "pagerduty"], alertAfter: "5m", link: "https://page.example" },
  serviceMonitor: { enabled: true },
  prometheusRule: { enabled: true, labels: { release: "prometheus" } },
  dashboard: { enabled: true },
  serve: { enabled: true, hosts: ["rollcall.example.com"] },
};

const find = (objects: Json[], kind: string): Json => objects.find((object) => object.kind === kind);
const podOf = (objects: Json[]): Json => find(objects, "Deployment").spec.template.spec;
const asSet = (rules: Json[]) =>
  new Set(
    rules.map(
      ({ apiGroups, resources, resourceNames, verbs }) => `${apiGroups} ${resources} ${resourceNames} ${verbs}`,
    ),
  );

describe.each(HELM_VERSIONS)("Helm %s", (version) => {
  async function render(values: Json): Promise<Json[]> {
    return loadAll(await helm(version, ["template", "fleet", CHART, "-n", "ops", valuesFlag(values)])).filter(Boolean);
  }

  test("lints it with everything on", async () => {
    expect(await helm(version, ["lint", "--strict", CHART, valuesFlag(everything)])).toContain("0 chart(s) failed");
  });

  test("by default it only observes, and needs no CRD", async () => {
    const objects = await render({});
    expect(
      objects
        .map(({ kind }) => kind)
        .sort()
        .join(),
    ).toBe("ClusterRole,ClusterRoleBinding,Deployment,PersistentVolumeClaim,Service,ServiceAccount");
    expect(podOf(objects).containers[0].args.join()).not.toContain("--write");
    const { rules } = find(objects, "ClusterRole");
    expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list", "watch"]));
    expect(rules.flatMap(({ resources }) => resources)).not.toContain("secrets");
  });

  test("it passes a retention only if one is given, and 0 is one", async () => {
    const flagsOf = async (values: Json) =>
      podOf(await render(values)).containers[0].args.filter((arg) => /retain/.test(arg));
    expect([await flagsOf({}), await flagsOf({ retain: 0 })]).toEqual([[], ["--retain=0"]]);
  });

  test("the account has the rules of infra/rbac for the chosen parts, and no others", async () => {
    const objects = await render({ only: ["bundle", "control-plane-version"], write: ["bundle"], pullSecrets: true });
    const roles = ["read/bundle", "write/bundle", "read/control-plane-version", "secrets/control-plane-version"];
    const rules = roles.flatMap((role) => (loadAll(readFileSync(`infra/rbac/${role}.yaml`, "utf8"))[0] as Json).rules);
    expect(asSet(find(objects, "ClusterRole").rules)).toEqual(asSet(rules));
  });

  test("further kinds get the role that the stack gets, and rules reach the pod", async () => {
    const kinds = ["certificates.cert-manager.io", "jobs.batch", "services"];
    const rules = [{ apiVersion: "cert-manager.io/v1", current: "!has(status.failure) && status.a == 'b: c'" }];
    const [plain, objects] = [await render({ only: ["flux"] }), await render({ only: ["flux"], kinds, rules })];
    const added = find(objects, "ClusterRole").rules.slice(find(plain, "ClusterRole").rules.length);
    expect(asSet(added)).toEqual(asSet((loadAll(furtherRole(kinds))[0] as Json).rules));
    expect(load(find(objects, "ConfigMap").data["rules.yaml"])).toEqual(rules);
    const { containers, volumes } = podOf(objects);
    const mount = containers[0].volumeMounts.find(({ name }) => name === "rules");
    expect(containers[0].args).toEqual(
      expect.arrayContaining([`--kinds=${kinds}`, `--rules=${mount.mountPath}/rules.yaml`]),
    );
    expect(volumes).toContainEqual({ name: "rules", configMap: { name: find(objects, "ConfigMap").metadata.name } });
    await expect(render({ kinds: ["secrets"] })).rejects.toThrow("may read their values");
  });

  test("each sink's URL comes from the Secret, and is in no argument", async () => {
    const [{ args, env }] = podOf(await render({ alerts: everything.alerts })).containers;
    expect(args).toEqual(expect.arrayContaining(["--alert-after=5m", "--link=https://page.example"]));
    expect(env.slice(1)).toEqual([
      { name: "ALERT_URL_SLACK", valueFrom: { secretKeyRef: { name: "alerts", key: "slack" } } },
      { name: "ALERT_URL_PAGERDUTY", valueFrom: { secretKeyRef: { name: "alerts", key: "pagerduty" } } },
      { name: "ROLLCALL_ALERT", value: "slack=$(ALERT_URL_SLACK) pagerduty=$(ALERT_URL_PAGERDUTY)" },
    ]);
    await expect(render({ alerts: { secretName: "alerts" } })).rejects.toThrow("go together");
  });

  test("write: true means what --write means", async () => {
    const { args } = podOf(await render({ write: true })).containers[0];
    expect(args).toContain(`--write=${[...select(createSystems(), { write: true }).write].sort()}`);
  });

  test("takeover gives what `rollcall takeover` prints, for the written parts and the pod's account", async () => {
    const write = ["bundle", "control-plane-version", "rollout-gate"];
    const objects = await render({
      only: write,
      write,
      takeover: true,
      takeoverApiVersion: "v1beta1",
      takeoverLeaseSeconds: 90,
    });
    const { stdout } = await runCli(["takeover", `--only=${write}`, "--api-version=v1beta1", "--lease=90s"]);
    const subjects = [{ kind: "ServiceAccount", namespace: "ops", name: "fleet-rollcall" }];
    const printed = loadAll(stdout).map((object: Json) => (object.subjects ? { ...object, subjects } : object));

    const inOrder = (list: Json[]) =>
      list.toSorted((a, b) => `${a.kind} ${a.metadata.name}`.localeCompare(`${b.kind} ${b.metadata.name}`));
    const rendered = objects.filter(({ metadata }) => metadata.labels["app.kubernetes.io/component"] === "takeover");
    expect(inOrder(rendered)).toMatchObject(inOrder(printed));
  });

  test("under takeover, a part that only observes gets nothing, and no object needs the release's own CRD", async () => {
    const objects = await render({ write: ["bundle"], takeover: true, takeoverApiVersion: "v1" });
    const kindsOf = (part: string) =>
      objects.filter(({ metadata }) => metadata.name.includes(part)).map(({ kind }) => kind);
    expect(kindsOf("gitrepo")).toEqual([]);
    expect(kindsOf("bundle")).toContain("MutatingAdmissionPolicyBinding");
    const { group } = find(objects, "CustomResourceDefinition").spec;
    expect(objects.filter(({ apiVersion }) => apiVersion.startsWith(group))).toEqual([]);
  });

  test("the rules and the dashboard arrive unchanged, and the monitor finds the pod as the job that they expect", async () => {
    const objects = await render(everything);
    const [rule, monitor, service] = ["PrometheusRule", "ServiceMonitor", "Service"].map((kind) => find(objects, kind));
    expect(rule.spec).toEqual(load(readFileSync("infra/monitoring/rules.yaml", "utf8")));
    expect(rule.metadata.labels.release).toBe("prometheus");
    expect(find(objects, "ConfigMap").data["rollcall.json"]).toBe(
      readFileSync("infra/monitoring/dashboard.json", "utf8"),
    );

    expect(service.metadata.labels).toMatchObject(monitor.spec.selector.matchLabels);
    expect(find(objects, "Deployment").spec.template.metadata.labels).toMatchObject(service.spec.selector);
    expect(JSON.stringify(rule.spec)).toContain(`job=\\"${service.metadata.labels[monitor.spec.jobLabel]}\\"`);
    expect(monitor.spec.endpoints).toMatchObject([{ port: service.spec.ports[0].name, honorLabels: true }]);
  });

  test("the pod's further settings are passed on, and an existing claim replaces the chart's", async () => {
    const placement = {
      nodeSelector: { disk: "ssd" },
      tolerations: [{ operator: "Exists" }],
      priorityClassName: "high",
    };
    const objects = await render({
      ...placement,
      persistence: { existingClaim: "mine" },
      podSecurityContext: { fsGroup: null },
      extraEnv: [{ name: "HTTPS_PROXY", value: "proxy:3128" }],
    });
    expect(find(objects, "PersistentVolumeClaim")).toBeUndefined();
    expect(podOf(objects)).toMatchObject(placement);
    expect(podOf(objects).volumes[0].persistentVolumeClaim.claimName).toBe("mine");
    expect(podOf(objects).securityContext).not.toHaveProperty("fsGroup");
    expect(podOf(objects).containers[0].env.at(-1)).toEqual({ name: "HTTPS_PROXY", value: "proxy:3128" });
  });

  test.each([
    [{ image: {} }, /Set image.repository/],
    [{ wirte: ["bundle"] }, /wirte/],
    [{ write: ["bundel"] }, /write\/0.*must be one of.*bundle/],
    [{ write: "bundle,gitrepo" }, /write.*want array/s],
    [{ retain: "3m" }, /retain/],
    [{ only: ["bundle"], write: ["gitrepo"] }, /gitrepo is told to write but not to run/],
    [
      { takeover: true, write: ["bundle", "placement-status"], takeoverApiVersion: "v1" },
      /placement-status cannot be taken over: the hub agent/,
    ],
    [{ takeover: true, write: ["bundle"] }, /no MutatingAdmissionPolicy.*Kubernetes 1\.36/],
  ])("%j is refused", async (values, message) => {
    await expect(render(values)).rejects.toThrow(message);
  });
});

// The fleet's health as series. They are made anew at each scrape, so each goes with its object.
import { Gauge, type Registry } from "prom-client";
import { HEALTHS } from "../../core/health.ts";
import { countKey } from "../../core/verdict.ts";
import type { Present } from "../../engine/journal/roll.ts";

/** `object_namespace` repeats `namespace`, which some Prometheus setups, such as OpenShift's, replace with the pod's. */
const OBJECT = ["kind", "namespace", "name", "group", "object_namespace"] as const;
const CLUSTER_COUNTS = HEALTHS.map((health) => [health, countKey("clusters", health)] as const);

/** Returns the function that fills the gauges. */
export function registerFleetMetrics(registry: Registry): (objects: Iterable<Present>) => void {
  const gauge = (name: string, help: string, ...labels: string[]): Gauge =>
    new Gauge({ name: `rollcall_object_${name}`, help, labelNames: [...OBJECT, ...labels], registers: [registry] });
  const healths = gauge("health", "1 for the object's present health.", "health");
  const since = gauge("since_timestamp_seconds", "When the object's present health began.");
  const notReadySince = gauge("not_ready_since_timestamp_seconds", "When an object that is not ready last was.");
  const clusters = gauge("clusters", "The object's downstream clusters, by their health.", "health");

  return (objects) => {
    for (const series of [healths, since, notReadySince, clusters]) series.reset();
    for (const object of objects) {
      const { group, kind, namespace = "", name, notReadySinceMs } = object;
      const labels = { kind, namespace, name, group, object_namespace: namespace };
      healths.set({ ...labels, health: object.health }, 1);
      since.set(labels, object.sinceMs / 1000);
      if (notReadySinceMs !== undefined) notReadySince.set(labels, notReadySinceMs / 1000);
      for (const [health, key] of CLUSTER_COUNTS) {
        const count = object.clusters[key];
        if (count !== undefined) clusters.set({ ...labels, health }, count);
      }
    }
  };
}

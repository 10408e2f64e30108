import { unlessForbidden } from "../../core/errors.ts";
import { isInView, judge } from "../../core/judge.ts";
import { type Product, unread } from "../../core/judged.ts";
import { type KubeObject, keyOf } from "../../core/objects.ts";
import type { Ruling } from "../../core/rules.ts";
import { parseObject } from "../../core/schema.ts";
import { declareKind } from "../../core/system.ts";
import type { Delivery } from "../../core/verdict.ts";
import { applicationVerdict, deliveryOf } from "./application.ts";
import { applicationSetVerdict } from "./application-set.ts";
import { APPLICATION, APPLICATION_SET, application, applicationSet } from "./kinds.ts";
import { BY_SET, checkpointOf, membersOf, UNPARSED } from "./members.ts";

export function argoCd(ruling: Ruling): Product {
  // An Application and its set are judged from the same object, which is parsed once.
  const deliveries = new WeakMap<KubeObject, Delivery>();
  function deliveryIn(raw: KubeObject): Delivery {
    const delivery = deliveries.get(raw) ?? deliveryOf(parseObject(application, raw), ruling);
    deliveries.set(raw, delivery);
    return delivery;
  }

  /** Argo CD rewrites every Application each few minutes, if only for `reconciledAt`. That is no news to its set. */
  function digest(raw: KubeObject): unknown {
    try {
      return JSON.stringify(deliveryOf(parseObject(application, raw), ruling));
    } catch {
      return raw.metadata.resourceVersion;
    }
  }

  const applications = declareKind({
    kind: APPLICATION,
    auxiliary: true,
    judge: judge({
      schema: UNPARSED,
      gather: async ({ raw }) => raw,
      verdict(raw, viewpoint) {
        const delivery = deliveryIn(raw);
        if (!isInView(viewpoint, delivery.cluster)) return undefined;
        const sets = BY_SET.childKeys(raw).map((path) => keyOf({ kind: APPLICATION_SET.kind, name: path }));
        return applicationVerdict(raw, delivery, sets);
      },
    }),
  });
  const sets = declareKind({
    kind: APPLICATION_SET,
    auxiliary: true,
    children: [{ kind: APPLICATION, link: BY_SET, auxiliary: true, full: true, digest }],
    judge: judge({
      schema: applicationSet,
      gather: async (set, reader) => ({ set, members: await unlessForbidden(membersOf(set.raw, reader, deliveryIn)) }),
      verdict({ set, members }, viewpoint) {
        const isLacking = viewpoint.lacks?.(APPLICATION) && set.status.resources.length + set.status.resourcesCount > 0;
        const gap = !members || isLacking ? unread(APPLICATION, !members) : undefined;
        const verdict = applicationSetVerdict(set, members ?? [], gap, viewpoint);
        return verdict && (ruling(set.raw) ?? verdict);
      },
      remember: ({ members }) => ({ checkpoint: members && checkpointOf(members) }),
    }),
  });
  return { name: "argo-cd", kinds: [applications, sets] };
}

// Asks a hub what someone else's token may do. The requests carry that token, and none of Rollcall's own credentials.
import { randomUUID } from "node:crypto";
import * as z from "zod";
import { UserError } from "../../core/errors.ts";
import type { Kind } from "../../core/objects.ts";
import { ClusterError, failedWith } from "../../engine/ports.ts";
import { createCluster } from "./cluster.ts";
import type { Connection } from "./transport.ts";

const PATH = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
const TIMEOUT_MS = 15_000;
const reviewSchema = z.object({ status: z.object({ allowed: z.boolean() }) });

export interface Reviewer {
  readonly server: string;
  /** Whether the hub knows whose token this is. */
  accepts(token: string): Promise<boolean>;
  /** Without a namespace: in all of them. */
  mayList(token: string, kind: Pick<Kind, "group" | "plural">, namespace?: string): Promise<boolean>;
}

export function createReviewer(own: Connection): Reviewer {
  const { server, proxy } = own;
  const cluster = createCluster({
    server,
    proxy,
    async authorize() {
      // A client certificate or an impersonation would count for more than the token.
      const { cert, key, headers, ...trust } = await own.authorize(false);
      return trust;
    },
  });

  const mayList: Reviewer["mayList"] = async (token, { group, plural }, namespace) => {
    const spec = { resourceAttributes: { verb: "list", group, resource: plural, namespace } };
    const answer = await cluster
      .request("check what the token may list", {
        method: "POST",
        path: PATH,
        headers: { authorization: `Bearer ${token}` },
        body: { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectAccessReview", spec },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      })
      .catch((error) => {
        // A proxy may quote the request in its refusal.
        if (!(error instanceof ClusterError)) throw error;
        const reason = error.reason === "Forbidden" ? "Unauthorized" : error.reason;
        throw new ClusterError(reason, `The hub gave no answer on what the token may list (${error.reason}).`);
      });
    return reviewSchema.safeParse(answer).data?.status.allowed === true;
  };

  const isKnown = (token: string): Promise<boolean> =>
    mayList(token, { group: "", plural: "namespaces" }).then(
      () => true,
      (error) => (failedWith(error, "Unauthorized") ? false : Promise.reject(error)),
    );

  return {
    server,
    mayList,
    async accepts(token) {
      if (!(await isKnown(token))) return false;
      if (!(await isKnown(randomUUID()))) return true;
      throw new UserError("This hub is reached through a proxy that takes any token, so nobody can sign in.");
    },
  };
}

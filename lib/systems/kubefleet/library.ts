// Published as `kubefleet`. A run's verdict and a placement's status depend on a dozen kinds: use `status` and `compute`.
export { type Run, runSchema } from "./run/schema.ts";

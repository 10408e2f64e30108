// What single commands need of single systems. The engine uses none of it, so it is no part of the contract.
export { releasing } from "./kubefleet/release/index.ts";
export type * from "./kubefleet/release/procedure.ts";

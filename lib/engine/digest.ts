export { digestOf } from "../core/digest.ts";

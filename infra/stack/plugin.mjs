// The link between osls and this folder, which is TypeScript.
import { tsImport } from "tsx/esm/api";

export default class Rollcall {
  constructor(serverless, options) {
    const loading = tsImport("./hooks.ts", import.meta.url);
    const hook = (name) => async () => (await loading).run(name, serverless, options);
    this.hooks = {
      initialize: hook("describe"),
      "before:package:createDeploymentArtifacts": hook("bundle"),
      "before:deploy:function:packageFunction": hook("bundle"),
      "before:invoke:local:invoke": hook("bundle"),
    };
  }
}

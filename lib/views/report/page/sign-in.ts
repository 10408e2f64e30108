// What a live page shows to someone who may see nothing yet.
import type { Challenge } from "../data.ts";
import { el } from "./dom.ts";
import { signIn } from "./live.ts";

/** With several `hubs`, the reader chooses the one that the token is for. */
export function signInForm(hubs: readonly string[]): HTMLElement {
  const hub = el("select", "", ...hubs.map((name) => el("option", { value: name }, name)));
  const token = el("input", { type: "password", autocomplete: "off", required: "required" });
  const problem = el("p", { class: "problem", role: "alert" });
  const form = el(
    "form",
    "card door",
    el("h1", "", "Sign in"),
    el("p", "", "You will see what your Kubernetes token may list. The server keeps it only in memory."),
    !isSecureContext &&
      el("p", "warning", "This connection is not encrypted, so others may be able to read the token."),
    hubs.length > 0 && el("label", "", "Hub", hub),
    el("label", "", "Kubernetes token", token),
    el("p", "hint", "Your login's token, or that of a service account: ", el("code", "", "kubectl create token NAME")),
    el("button", { type: "submit" }, "Sign in"),
    problem,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const given = token.value;
    // Emptied at once, so that the browser has nothing to save.
    token.value = "";
    problem.textContent = (await signIn(hub.value || undefined, given)) ?? "";
  });
  return form;
}

export function challengeView({ needs, hubs }: Challenge): HTMLElement {
  if (needs === "sign-in") return signInForm(hubs);
  return el(
    "div",
    "card door",
    el("h1", "", "This page needs its link"),
    el("p", "", "Open the link that ", el("code", "", "rollcall serve"), " printed. Each start gives a new one."),
  );
}

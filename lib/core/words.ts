/** `Pods`, `Ingresses`, `NetworkPolicies`, by the rules that Kubernetes names its resources with. */
export function plural(noun: string): string {
  if (/^endpoints$/i.test(noun)) return noun;
  return /(?:s|x|ch|sh)$/.test(noun) ? `${noun}es` : /[^aeiou]y$/.test(noun) ? `${noun.slice(0, -1)}ies` : `${noun}s`;
}

/** `1 pod`, `2 pods` */
export function counted(count: number, noun: string): string {
  return `${count} ${count === 1 ? noun : plural(noun)}`;
}

/** `a, b, c and 409 more`. */
export function someOf(names: readonly string[], limit: number): string {
  if (names.length <= limit + 1) return names.join(", ");
  return `${names.slice(0, limit).join(", ")} and ${names.length - limit} more`;
}

/** A hash of Git's, whole or shortened. A short one without a letter is more likely a date or a build's number. */
function isCommit(revision: string): boolean {
  return /^(?:[\da-f]{40}|[\da-f]{64}|(?=\d*[a-f])[\da-f]{7,39})$/i.test(revision);
}

/** A commit's first seven digits. Any other revision, such as a chart's version, stays whole. */
export function shortRevision(revision: string): string {
  return isCommit(revision) ? revision.slice(0, 7) : revision;
}

/** `commit 4f2a9c1` or `revision 4.21.0`, of one or several. */
export function revisionWords(revisions: readonly string[], { whole = false } = {}): string {
  const shown = whole ? revisions : revisions.map(shortRevision);
  return `${revisions.every(isCommit) ? "commit" : "revision"} ${someOf(shown, whole ? Infinity : 3)}`;
}

/** At most `length` characters, with a mark where it was cut. */
export function cutText(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** `not ready` from `NotReady` or `notReady`. */
export function inWords(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
}

/** Quoted, if a shell would not take it as one word. */
export function shellWord(text: string): string {
  return /^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

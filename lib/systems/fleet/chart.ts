import satisfies from "semver/functions/satisfies.js";
import exactVersion from "semver/functions/valid.js";
import validRange from "semver/ranges/valid.js";
import { canonicalJson, digestOf } from "../../core/digest.ts";
import { isFields, sameValue } from "../../core/values.ts";
import { withoutZeros } from "./options.ts";
import type { Observed } from "./schemas.ts";

/** Helm settings as they are compared. Values may be passwords, so only their digest is kept. */
export interface Chart {
  /** Empty for a range, which Fleet resolves on the way to the Bundle. */
  readonly version: string;
  readonly settings: string;
  readonly values: string;
}

export function chartOf({ spec: { helm } }: Observed): Chart | null {
  if (!helm) return null;
  const { version, values, ...settings } = helm;
  // Unlike a setting, a value that is zero or false is kept.
  const set = withoutZeros(settings);
  const hasValues = isFields(values) ? Object.keys(values).length > 0 : !sameValue(values, undefined);
  return {
    version: exactVersion(version) ?? "",
    settings: digestOf(canonicalJson(set)),
    values: hasValues ? digestOf(canonicalJson(values)) : "",
  };
}

/** Helm's ranges are npm's, with commas, `!=` and a few other spellings. False where either cannot be read. */
export function isOutsideRange(version: string, range: string): boolean {
  if (!range || !exactVersion(version) || version === range) return false;
  return range.split("||").every((alternative) => {
    const excluded: string[] = [];
    const rest = alternative
      .replaceAll(",", " ")
      .replaceAll("=>", ">=")
      .replaceAll("=<", "<=")
      .replace(/!=\s*(\S+)/g, (_, one: string) => {
        excluded.push(one);
        return "";
      });
    if (validRange(rest) === null) return false;
    // Helm admits every prerelease in the range once the range names one.
    const options = { includePrerelease: /\d-/.test(alternative) };
    return !satisfies(version, rest, options) || excluded.some((one) => satisfies(version, one, options));
  });
}

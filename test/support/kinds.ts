// Objects of the kinds that Rollcall only judges.

/** From `Type=Status`, `Type=Status/Reason` or either with `: message`. */
export function conditions(...written: string[]) {
  return written.map((text) => {
    const [, type = "", status, reason, message] = /^(\w+)=(\w*)(?:\/(\w+))?(?:: (.*))?$/s.exec(text) ?? [];
    return { type, status, reason, message };
  });
}

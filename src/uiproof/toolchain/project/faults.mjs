// A build's errors, in the many shapes that Vite's versions and plugins give them, as one.
import { isAbsolute } from "node:path";
import { stripVTControlCharacters } from "node:util";

const MOST_FAULTS = 10;

export function faultsOf(error, nameOf) {
  return (error.errors?.length ? error.errors : [error]).slice(0, MOST_FAULTS).map((each) => {
    const message = stripVTControlCharacters(String(each.message ?? each.text ?? each));
    const [, marked, line, column] = /^uiproof: (.+):(\d+):(\d+)$/m.exec(message) ?? [];
    const at = each.location ?? each.loc?.start ?? each.loc ?? {};
    const id = String(marked ?? each.loc?.file ?? at.file ?? each.id ?? error.id ?? "").split("?")[0];
    // Only Vue's template compiler counts columns from 1. Babel, which it passes scripts to, repeats the place.
    const fromOne = each.plugin === "vite:vue" && !/\(\d+:\d+\)/.test(message);
    const place = marked ? [+line, +column] : [at.line ?? 0, (at.column ?? 0) + !fromOne];
    return { message, file: isAbsolute(id) ? nameOf(id) : id, line: place[0] || null, column: place[1] || 1 };
  });
}

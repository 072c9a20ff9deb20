// A fault of the source, as opposed to one of ours, with its place in the file where that is known.
import { stripVTControlCharacters } from "node:util";

export class Fault extends Error {
  // Lines and columns start at 1.
  constructor(message, place = {}) {
    super(headline(message));
    this.place = place;
  }
}

// The first paragraph, without the tool's name and the position, which was counted within one block.
function headline(message) {
  return stripVTControlCharacters(message)
    .split(/\n\s*\n|\n\s*[╭,]/)[0]
    .replace(/^(\[[\w@/:-]+\]:? *)+(Error: )?/, "")
    .replace(/ \(\d+:\d+\)$/m, "")
    .trim();
}

export function placeAt(source, offset) {
  const before = source.slice(0, offset);
  return { line: before.split("\n").length, column: [...before.slice(before.lastIndexOf("\n") + 1)].length + 1 };
}

// From a position counted within a block of a single-file component.
export function placeIn(block, line, column) {
  const start = block.loc.start;
  return { line: start.line + line - 1, column: line === 1 ? start.column + column - 1 : column };
}

// Vue's script compiler gives a position only as a drawing: numbered lines, one with carets beneath.
export function placeInFrame(message) {
  const [, line, text, gap] = /^(\d+) *\| {2}(.*)\n *\| {2}( *)\^/m.exec(message) ?? [];
  if (!line) return {};
  // The start of a line is drawn as the end of the one before it.
  return gap.length > text.length
    ? { line: Number(line) + 1, column: 1 }
    : { line: Number(line), column: gap.length + 1 };
}

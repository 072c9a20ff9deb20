// Vite builds no source map for CSS. So each selector and declaration gets a comment that says where it was written.
import { existsSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { dirname, normalize, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// Strings, comments, escapes and addresses are passed over. The group is the gap before a statement.
const STATEMENT =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\*.*?\*\/|\\.|url\([^"')]*\)|((?:^|[{};])(?:\s|\/\*(?:[^*]|\*(?!\/))*\*\/)*)(?=[^\s{};@/])/gs;
const linesIn = (text) => text.split("\n").length - 1;

export class Marks {
  // By a mark's number: the file, and from 1 the line and column, which are 0 where only the file is known.
  places = [];
  inputs = [];

  constructor(nameOf) {
    this.nameOf = nameOf;
  }

  // Only Vite's own CSS plugin ever holds the map through Sass's imports.
  follow(config) {
    const plugin = config.plugins.find(({ name }) => name === "vite:css");
    const [owner, key] = plugin?.transform.handler ? [plugin.transform, "handler"] : [plugin, "transform"];
    const [compile, marks] = [owner[key], this];
    owner[key] = async function (source, id, ...rest) {
      const file = normalize(id.split("?")[0]);
      if (/^[^?]*\/node_modules\//.test(id) || !/\.(?:p?css|s[ac]ss|less|styl)(?:$|\?)/.test(id))
        return compile.call(this, source, id, ...rest);
      // A component's block starts some lines down. What another plugin has rewritten is not in the file at all.
      const written = existsSync(file) ? readFileSync(file, "utf8").replaceAll("\r\n", "\n") : "";
      const start = written.indexOf(source.replaceAll("\r\n", "\n"));
      const above = start < 0 ? null : linesIn(written.slice(0, start));
      try {
        const compiled = await compile.call(this, source, id, ...rest);
        return compiled && { code: marks.mark(compiled, file, source, above), map: { mappings: "" } };
      } catch (error) {
        // Sass names a partial only in the trace beneath its message.
        const traced = /^ +(\S.*?) (\d+):(\d+) {2}/m.exec(error.message);
        const at = resolve(traced?.[1] ?? error.file ?? error.loc?.file ?? error.id ?? file).split("?")[0];
        const { line, column } = error.line ? error : (error.loc ?? {});
        const shift = at === file ? above : 0;
        throw new Error(
          `${error.message}\n\nuiproof: ${at}:${line && shift !== null ? `${line + shift}:${column}` : "0:0"}`,
        );
      }
    };
  }

  mark({ code, map }, file, source, above) {
    const parsed = typeof map === "string" ? JSON.parse(map) : map;
    const lookup = parsed?.mappings ? new SourceMap(parsed) : null;
    const pathOf = (name) =>
      name.startsWith("file:") ? fileURLToPath(name) : resolve(dirname(file), name.split("?")[0]);
    this.inputs.push(...(lookup ? parsed.sources.map(pathOf) : []));
    let [line, counted] = [0, 0];
    return code.replace(STATEMENT, (whole, gap, index) => {
      if (gap === undefined) return whole;
      const at = index + whole.length;
      line += linesIn(code.slice(counted, at));
      counted = at;
      const column = at - code.lastIndexOf("\n", at - 1) - 1;
      const same = code === source && { generatedLine: line, originalLine: line, originalColumn: column };
      const entry = same || lookup?.findEntry(line, column) || {};
      const origin = entry.originalSource ? pathOf(entry.originalSource) : file;
      const shift = origin === file ? above : 0;
      const exact = entry.generatedLine === line && shift !== null;
      const place = exact ? [entry.originalLine + shift + 1, entry.originalColumn + 1] : [0, 0];
      return `${whole}/*uiproof ${this.places.push([this.nameOf(origin), ...place]) - 1}*/`;
    });
  }

  minify(minifier, css) {
    try {
      minifier.transform({ filename: "", code: Buffer.from(css), minify: true });
    } catch (error) {
      const lines = css.split("\n").slice(0, error.loc?.line ?? 0);
      const [file, line, column] = this.places[[...lines.join("").matchAll(/uiproof (\d+)\*/g)].at(-1)?.[1]] ?? [];
      throw new Error(error.message + (file ? `\n\nuiproof: ${resolve(file)}:${line}:${column}` : ""));
    }
  }
}

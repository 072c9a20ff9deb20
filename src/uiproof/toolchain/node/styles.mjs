// Style blocks and Tailwind. No stylesheet is read but Tailwind's own, and no plugin is loaded.
import { readFileSync } from "node:fs";
import { Scanner } from "@tailwindcss/oxide";
import { transform } from "lightningcss";
import postcss from "postcss";
import { compile as compileTailwind } from "tailwindcss";
import { compileStyleAsync } from "vue/compiler-sfc";
import { Fault, placeAt, placeIn } from "./faults.mjs";

const USES_TAILWIND = /@(apply|reference|variant)\b|\btheme\(/;
const minified = (css) => transform({ filename: "style.css", code: Buffer.from(css), minify: true }).code.toString();
const ownSheet = (name) => readFileSync(new URL(import.meta.resolve(`tailwindcss/${name}.css`)), "utf8");
const [DEFAULT_THEME, PREFLIGHT] = ["theme", "preflight"].map(ownSheet);

const withTheme = (theme) => ({
  loadStylesheet: async (path) => {
    if (path !== "tailwindcss") throw new Error(`${path} cannot be referred to.`);
    return { path, base: "", content: `${DEFAULT_THEME}\n${theme}` };
  },
});

async function expandTailwind(css, block, source, theme) {
  try {
    return (await compileTailwind(css, withTheme(theme))).build([]);
  } catch (error) {
    // Tailwind names the class or the variant, but not its place.
    const named = /`([^`]+)`/.exec(error.message)?.[1];
    const at = named ? block.content.indexOf(named, Math.max(0, block.content.search(/@(apply|variant)/))) : -1;
    const lacksTheme = named && !/@reference/.test(css);
    const message = lacksTheme
      ? `Cannot use \`${named}\` here. Begin the block with @reference "tailwindcss";`
      : error.message;
    throw new Fault(message, at < 0 ? {} : placeAt(source, block.loc.start.offset + at));
  }
}

// `expanded` is the block as it can stand in an app that has no Tailwind.
export async function compileBlock(block, source, { id, scope, theme }) {
  const imports = block.src ? [block.src] : [];
  let root;
  try {
    root = postcss.parse(block.content, { map: false });
  } catch (error) {
    throw new Fault(error.reason ?? error.message, error.line ? placeIn(block, error.line, error.column) : {});
  }
  const importRules = [];
  root.walkAtRules(/^import$/i, (rule) => {
    imports.push(/^(?:url\(\s*)?["']?([^"')\s]*)/i.exec(rule.params)[1]);
    importRules.push(`${rule};\n`);
    rule.replaceWith(postcss.comment({ text: "", raws: rule.raws }));
  });
  // Printing leaves out a sourceMappingURL, which the next tool would try to read.
  const plain = root.toResult({ map: false }).css;
  const tailwind = USES_TAILWIND.test(plain);
  const css = tailwind ? await expandTailwind(plain, block, source, theme) : plain;
  const options = {
    filename: id,
    id: `data-v-${scope}`,
    scoped: block.scoped,
    modules: Boolean(block.module),
    trim: false,
  };
  const compiled = await compileStyleAsync({ ...options, source: css, postcssOptions: { map: false } });
  if (compiled.errors.length) {
    const [{ reason, message, line, column, postcssNode }] = compiled.errors;
    const start = line ? { line, column } : postcssNode?.source.start;
    throw new Fault(reason ?? message, start && !tailwind ? placeIn(block, start.line, start.column) : {});
  }
  try {
    const [start, end] = [block.loc.start.offset, block.loc.end.offset].map((at) => [...source.slice(0, at)].length);
    const expanded = tailwind ? { start, end, text: `\n${importRules.join("")}${css}` } : null;
    return { css: minified(compiled.code), modules: compiled.modules, imports, expanded };
  } catch (error) {
    // Scoping keeps the lines but moves the columns, and Tailwind moves both.
    const line = tailwind ? undefined : block.content.split("\n")[error.loc?.line - 1];
    throw new Fault(error.message, line === undefined ? {} : placeIn(block, error.loc.line, line.search(/\S|$/) + 1));
  }
}

const sheetFor = (theme) =>
  `@layer theme, base, components, utilities;\n@layer theme {${DEFAULT_THEME}}\n${theme}\n@layer utilities { @tailwind utilities; }`;
let spare = {};
let last = {};

// Tailwind remembers every class that it has built, so each set of classes gets a compiler of its own.
export async function utilitiesFor(texts, theme) {
  const found = new Scanner({}).scanFiles(texts.map((content) => ({ content, extension: "vue" })));
  const key = `${theme} ${found.sort().join(" ")}`;
  if (last.key !== key) {
    const compiler = await (spare.theme === theme ? spare.compiler : compileTailwind(sheetFor(theme)));
    spare = {};
    last = { key, css: compiler.build(found) };
    // The next one is made while the answer is on its way.
    setImmediate(() => (spare = { theme, compiler: compileTailwind(sheetFor(theme)) }));
  }
  return last.css;
}

const resets = new Map();

// Tailwind's reset, which asks the theme for the default fonts.
export async function resetFor(theme) {
  if (!resets.has(theme))
    resets.set(
      theme,
      minified((await compileTailwind(`@reference "tailwindcss";${PREFLIGHT}`, withTheme(theme))).build([])),
    );
  return resets.get(theme);
}

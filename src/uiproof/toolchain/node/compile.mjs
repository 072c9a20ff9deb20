// Bundles a module graph with Vite's bundler. Every module is handed in, but for packages that the owner allows.
import { SourceMap } from "node:module";
import { parse, posix, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";
import * as vue from "vue";
import { Fault } from "./faults.mjs";
import { compileComponent } from "./sfc.mjs";
import { resetFor, utilitiesFor } from "./styles.mjs";

const MOST_REMEMBERED = 500;
const ENTRY = "entry";
// Vue itself is loaded before the bundle. Its names are here so that importing a wrong one fails, as in a real build.
const VUE_NAMES = Object.keys(vue).filter((name) => /^\w+$/.test(name) && !["default", "__esModule"].includes(name));
const VUE = `export const { ${VUE_NAMES.join(", ")} } = globalThis.Vue;`;
const DEFINES = {
  "process.env.NODE_ENV": '"development"',
  "import.meta.env": '{ "MODE": "production", "BASE_URL": "/", "DEV": false, "PROD": true, "SSR": false }',
};
const remembered = new Map();

// A library's components do not change between checks, so they are compiled once.
async function compiledOnce(id, source, options) {
  const key = `${id} ${options.traced} ${options.theme} ${source}`;
  const compiled = remembered.get(key) ?? (await compileComponent(id, source, options));
  remembered.delete(key);
  remembered.set(key, compiled);
  if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
  return compiled;
}

function graphPlugin({ modules, aliases, packages, sheets }) {
  const inPackages = (id) => packages && id.startsWith(`${packages.folder}${sep}node_modules${sep}`);
  const allowed = (path) => packages?.names.some((name) => path === name || path.startsWith(`${name}/`));
  const plugin = {
    name: "uiproof",
    async resolveId(path, importer = "") {
      const own = !inPackages(importer);
      const beside = own && path.startsWith("./") && posix.join(posix.dirname(importer), path);
      const id = path === "vue" ? path : own && [aliases[path], path, beside].find((each) => modules.has(each));
      if (id) return id;
      const from = own ? `${packages?.folder}${sep}index.js` : importer;
      const found = (!own || allowed(path)) && (await this.resolve(path, from));
      // A package may switch a module off for browsers, and that is no file.
      if (found && !found.external && (inPackages(found.id) || found.id.startsWith("\0"))) return found;
      return this.error({ message: `Cannot resolve "${path}".`, path, id: importer });
    },
    load: (id) => modules.get(id),
  };
  const collectSheet = (css, id) => (sheets.set(id, css), { code: "", map: { mappings: "" } });
  return packages ? { ...plugin, transform: { filter: { id: /\.css$/ }, handler: collectSheet } } : plugin;
}

async function bundle(request, traced) {
  const { files, aliases, entries, theme, packages } = request;
  const exported = entries.map((path, index) => `import c${index} from ${JSON.stringify(path)};`).join("\n");
  const table = entries.map((path, index) => `${JSON.stringify(path)}: c${index}`).join();
  const modules = new Map([
    ["vue", { code: VUE, map: { mappings: "" } }],
    [ENTRY, { code: `${exported}\nexport default { ${table} };`, map: { mappings: "" } }],
  ]);
  const [sheets, expansions, warnings] = [new Map(), {}, []];
  for (const [id, source] of Object.entries(files)) {
    if (!id.endsWith(".vue")) {
      modules.set(id, { code: source, map: { mappings: "" } });
      continue;
    }
    const compiled = await compiledOnce(id, source, { theme, traced }).catch((error) => {
      const fault = error instanceof RangeError ? new Fault("The source is nested too deeply.") : error;
      throw Object.assign(fault, { file: id });
    });
    for (const [name, module] of compiled.modules) modules.set(name, module);
    warnings.push(...compiled.warnings.map((warning) => Object.assign(warning, { file: id })));
    sheets.set(id, compiled.styles.map((style) => style.css).join("\n"));
    expansions[id] = compiled.styles.map((style) => style.expanded).filter(Boolean);
  }
  const build = await rolldown({
    input: ENTRY,
    cwd: import.meta.dirname,
    tsconfig: false,
    platform: "browser",
    treeshake: false,
    moduleTypes: { ".css": "js" },
    transform: { define: DEFINES },
    plugins: [graphPlugin({ modules, aliases, packages, sheets })],
    onLog: (level, log) => level === "warn" && warnings.push(faultOf(log, modules)),
  });
  try {
    const options = {
      codeSplitting: false,
      sourcemap: traced && "hidden",
      sourcemapExcludeSources: true,
      minify: false,
    };
    const [chunk] = (await build.generate({ ...options, dir: import.meta.dirname })).output;
    const css = [...new Set([...chunk.moduleIds, ...sheets.keys()])].map((id) => sheets.get(id) ?? "").join("");
    return { code: chunk.code, map: chunk.map, css, warnings, expansions };
  } catch (error) {
    throw error.errors ? faultOf(error.errors[0], modules) : error;
  } finally {
    await build.close();
  }
}

function faultOf(log, modules) {
  const id = log.id ?? log.loc?.file ?? "";
  const map = modules.get(id)?.map;
  const entry = log.loc && map?.mappings ? new SourceMap(map).findEntry(log.loc.line - 1, log.loc.column) : {};
  const exact = entry.generatedLine === log.loc?.line - 1 && entry.originalLine !== undefined;
  const place = exact ? { line: entry.originalLine + 1, column: entry.originalColumn + 1 } : {};
  const message = log.message.replace(/\?(script|template)\b/g, "");
  return Object.assign(new Fault(message, place), { file: id.split("?")[0], path: log.path });
}

// Modules are named from a root that has no drive.
const idOf = (path) => `/${path.slice(parse(path).root.length).replaceAll(sep, "/")}`;

const plain = ({ message, file, place, path }) => ({ message, file, path, ...place });

export async function compile(request) {
  const { files, theme, classes, traced, whole } = request;
  try {
    // Only a fault needs the maps that say where it is.
    const first = await bundle(request, traced).catch((error) => (traced ? Promise.reject(error) : null));
    const { code, map, css, warnings, expansions } =
      first && (traced || !first.warnings.length) ? first : await bundle(request, true);
    const utilities = await utilitiesFor([...Object.values(files), classes], theme);
    const result = { warnings: warnings.filter((each) => each.file in files).map(plain) };
    if (!whole) return result;
    const sources = (map?.sources ?? []).map((path) => idOf(resolve(import.meta.dirname, path)).split("?")[0]);
    return {
      ...result,
      code,
      css,
      utilities,
      reset: await resetFor(theme),
      expansions,
      sources,
      mappings: map?.mappings ?? "",
    };
  } catch (error) {
    if (error instanceof Fault) return { error: plain(error) };
    throw error;
  }
}

// The development build, for its warnings. It is loaded for every scenario, so it is made small.
// Vue's own global build would not do: it lacks CSS modules.
export async function vueForBrowser() {
  const input = fileURLToPath(import.meta.resolve("vue/dist/vue.runtime.esm-browser.js"));
  const build = await rolldown({ input, tsconfig: false, treeshake: false, logLevel: "silent" });
  try {
    return (await build.generate({ format: "iife", name: "Vue", minify: true })).output[0].code;
  } finally {
    await build.close();
  }
}

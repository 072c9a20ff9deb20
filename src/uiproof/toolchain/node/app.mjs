// Builds a React app in memory with Vite's bundler, so that what a browser finds can be followed back to the source.
import { posix } from "node:path";
import { transform } from "lightningcss";
import { rolldown } from "rolldown";
import { Fault } from "./faults.mjs";

const JSX = "\0jsx";
// Production React, with each element marked with the place where it is written.
const TRACING_JSX = `
import { jsx, jsxs, Fragment } from "react/jsx-runtime";
export { Fragment };
export const jsxDEV = (type, props, key, isStatic, at) =>
  (isStatic ? jsxs : jsx)(type, typeof type === "string" && at ? { ...props, "data-uiproof-at": at.fileName + ":" + at.lineNumber + ":" + at.columnNumber } : props, key);`;
const ENDINGS = ["", ".js", ".jsx", ".json", "/index.js", "/index.jsx"];

function checkSheet(id, css) {
  try {
    transform({ filename: id, code: Buffer.from(css), minify: true });
  } catch (error) {
    throw Object.assign(
      new Fault(error.message, error.loc && { line: error.loc.line, column: Math.max(1, error.loc.column) }),
      { file: id },
    );
  }
}

export async function buildApp({ files, packages }) {
  // The app stands beside the packages, but none of it is on disk.
  const idOf = (name) => posix.join(packages, name);
  const nameOf = (id) => posix.relative(packages, id);
  const isOwn = (id) => Object.hasOwn(files, nameOf(id));
  const plugin = {
    name: "uiproof",
    resolveId(path, importer) {
      if (path === "react/jsx-dev-runtime") return JSX;
      if (importer === JSX) return this.resolve(path, idOf("index.js"));
      if (!importer) return path;
      if (!isOwn(importer) || !/^[./]/.test(path)) return null;
      const base = path.startsWith("/") ? idOf(path) : posix.join(posix.dirname(importer), path);
      const id = ENDINGS.map((ending) => base + ending).find(isOwn);
      return id
        ? { id, moduleSideEffects: "no-treeshake" }
        : this.error({ message: `Cannot find "${path}".`, path, id: importer });
    },
    load: {
      filter: { id: { exclude: /\/node_modules\// } },
      handler: (id) =>
        id === JSX ? TRACING_JSX : id.endsWith(".css") ? { code: "", moduleType: "js" } : files[nameOf(id)],
    },
  };
  const sheets = [];
  // The order in which the modules run is the order of their sheets.
  const visit = (context, id, seen) => {
    if (seen.has(id) || !isOwn(id)) return;
    seen.add(id);
    const { importedIds, dynamicallyImportedIds } = context.getModuleInfo(id);
    for (const each of [...importedIds, ...dynamicallyImportedIds]) visit(context, each, seen);
    if (id.endsWith(".css")) sheets.push(nameOf(id));
  };
  plugin.generateBundle = function () {
    visit(this, idOf("src/main.jsx"), new Set());
  };
  const build = await rolldown({
    input: { app: idOf("src/main.jsx") },
    cwd: packages,
    tsconfig: false,
    platform: "browser",
    logLevel: "silent",
    experimental: { lazyBarrel: true },
    transform: {
      jsx: { runtime: "automatic", development: true },
      define: {
        "process.env.NODE_ENV": '"production"',
        "import.meta.env": '{ "BASE_URL": "./", "MODE": "production", "DEV": false, "PROD": true }',
      },
    },
    plugins: [plugin],
  });
  try {
    const { output } = await build.generate({
      dir: packages,
      minify: true,
      sourcemap: "hidden",
      sourcemapExcludeSources: true,
      chunkFileNames: "[name].js",
      codeSplitting: { groups: [{ name: "packages.min", test: (id) => !isOwn(id) }] },
    });
    for (const name of sheets) checkSheet(name, files[name]);
    const wanted = output.filter(({ fileName }) => fileName !== "packages.min.js.map");
    return { files: Object.fromEntries(wanted.map((each) => [each.fileName, each.code ?? each.source])), sheets };
  } catch (error) {
    if (error instanceof Fault) return { errors: [{ message: error.message, file: error.file, ...error.place }] };
    if (!error.errors) throw error;
    const plain = ({ message, id, loc, path }) => ({
      message: new Fault(message.replaceAll(`${packages}/`, "")).message,
      file: nameOf(id ?? loc?.file ?? packages),
      path,
      ...(loc && { line: loc.line, column: loc.column + 1 }),
    });
    return { errors: error.errors.slice(0, 10).map(plain) };
  } finally {
    await build.close();
  }
}

// Builds the project in the working directory with its own Vite and configuration, and leaves its dist folder alone.
// The argument names the job's file. The result is printed behind the job's mark, since plugins print too.
import { readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire, findPackageJSON } from "node:module";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { faultsOf } from "./faults.mjs";
import { Marks } from "./marks.mjs";

const job = JSON.parse(readFileSync(process.argv[2], "utf8"));
const nameIn = (folder, file) => relative(folder, file).replaceAll(sep, "/");
const nameOf = (file) => nameIn(process.cwd(), file);
const result = { inputs: [], configuration: [], proxied: [] };
const marks = new Marks(nameOf);
let home, vite, minifier;

const plugin = {
  name: "uiproof",
  enforce: "pre",
  config: {
    order: "post",
    handler(config) {
      const build = (config.build ??= {});
      const wanted = build.cssMinify ?? build.minify !== false;
      const isDefault = wanted === true && parseInt(vite.version) >= 8;
      minifier = wanted === "lightningcss" || isDefault ? createRequire(home)("lightningcss") : null;
      Object.assign(build, {
        ...{ outDir: job.out, emptyOutDir: false, copyPublicDir: false, write: true, watch: null, lib: false },
        ...{ minify: false, cssMinify: false, reportCompressedSize: false, sourcemap: "hidden" },
      });
      for (const options of [build.rollupOptions, build.rolldownOptions])
        for (const output of [options?.output ?? []].flat()) delete output.dir;
      (config.css ??= {}).devSourcemap = true;
      if (/^(\w+:)?\/\//.test(config.base ?? "")) config.base = new URL(config.base, "http://host").pathname;
    },
  },
  configResolved(config) {
    Object.assign(result, {
      base: config.base.startsWith("/") ? config.base : "/",
      root: nameOf(config.root),
      public: config.publicDir ? nameOf(config.publicDir) : null,
      configuration: config.configFileDependencies.map((file) => nameOf(resolve(file))),
      proxied: Object.keys(config.preview.proxy ?? {}),
    });
    marks.follow(config);
  },
  load: {
    filter: { id: /\.(?:[jt]sx|js|vue|svelte)(?:\?|$)/ },
    handler(id) {
      const [file, query = ""] = id.split("?");
      // Such a query asks for something other than the module: its text, its address, or one of its blocks.
      if (!/\b(?:raw|url|inline|worker|sharedworker|type)\b/.test(query)) return job.traced[nameOf(file)];
    },
  },
  buildEnd() {
    result.inputs = [...this.getModuleIds()];
  },
  writeBundle(options, bundle) {
    // The marks would not survive the minifier, but what it refuses fails the user's own build.
    for (const { fileName, source } of minifier ? Object.values(bundle) : [])
      if (fileName.endsWith(".css")) marks.minify(minifier, String(source));
  },
};

try {
  home = realpathSync(findPackageJSON("vite", resolve("package.json")));
  vite = await import(pathToFileURL(join(home, "../dist/node/index.js")));
  await vite.build({ ...job.options, logLevel: "silent", plugins: [plugin] });
  const files = readdirSync(job.out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  result.outputs = Object.fromEntries(paths.map((path) => [nameIn(job.out, path), readFileSync(path, "base64")]));
} catch (error) {
  result.faults = faultsOf(error, nameOf);
  const configuration = job.options.configFile ?? readdirSync(".").find((name) => name.startsWith("vite.config."));
  if (!result.base) for (const fault of result.faults) fault.file ||= configuration ?? "";
}
const inputs = [...result.inputs.map((id) => id.split("?")[0]), ...marks.inputs];
result.inputs = [...new Set(inputs)]
  .filter((file) => isAbsolute(file) && !/[/\\]node_modules[/\\]/.test(file))
  .map(nameOf);
result.places = marks.places;
writeFileSync(1, `${job.mark}${JSON.stringify(result)}\n`);
// A plugin may have left a timer or a worker running.
process.exit();

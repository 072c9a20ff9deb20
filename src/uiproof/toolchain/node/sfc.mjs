// Turns a single-file component into modules and CSS, as Vite's Vue plugin does for a build.
import { hash } from "node:crypto";
import { compileScript, compileTemplate, parse } from "vue/compiler-sfc";
import { Fault, placeAt, placeInFrame } from "./faults.mjs";
import { compileBlock } from "./styles.mjs";

const ELEMENT = 1;
const PLAIN_ELEMENT = 0;
const ATTRIBUTE = 6;
const TEXT = 2;
// Types named in defineProps() are looked for in the file itself, and never on disk.
const NO_FILES = { fileExists: () => false, readFile: () => undefined };

export const parseComponent = (source, filename = "component.vue", sourceMap = false) =>
  parse(source, { filename, sourceMap, templateParseOptions: { comments: false } });

const templateFault = (source, error) =>
  new Fault(error.message ?? error, error.loc?.start ? placeAt(source, error.loc.start.offset) : {});

// Marks each element with its place in the source, for the layout rules to point at.
const tracer = (id) => (node) => {
  if (node.type !== ELEMENT || node.tagType !== PLAIN_ELEMENT) return;
  if (node.props.some((prop) => prop.name === "data-uiproof-at")) return;
  const { line, column } = node.loc.start;
  const value = { type: TEXT, content: `${id}:${line}:${column}`, loc: node.loc };
  node.props.push({ type: ATTRIBUTE, name: "data-uiproof-at", nameLoc: node.loc, value, loc: node.loc });
};

function refuseOtherLanguages({ template, styles, customBlocks }, source) {
  const place = (block) => placeAt(source, source.lastIndexOf(`<${block.type}`, block.loc.start.offset));
  for (const block of customBlocks)
    throw new Fault(`<${block.type}> stands outside <template>, <script> and <style>.`, place(block));
  for (const block of [template, ...styles])
    if (block?.lang && !["html", "css", "postcss", "pcss"].includes(block.lang))
      throw new Fault(
        `lang="${block.lang}" is not available. Write plain ${block.type === "style" ? "CSS" : "HTML"}.`,
        place(block),
      );
}

// Vue drops whatever stands between the blocks. A fence there shows that a chat reply was saved in place of the file.
function strayText({ template, script, scriptSetup, styles }, source) {
  const blank = (text) => " ".repeat(text.length);
  const blocks = [template, script, scriptSetup, ...styles].filter(Boolean).map(({ loc }) => loc);
  let outside = "";
  for (const { start, end } of blocks.sort((a, b) => a.start.offset - b.start.offset))
    outside += source.slice(outside.length, start.offset) + " ".repeat(end.offset - start.offset);
  outside += source.slice(outside.length);
  outside = outside.replace(/<!--[^]*?(?:-->|$)|<\/?[a-z](?:"[^"]*"|'[^']*'|[^"'>])*>?/gi, blank);
  const [fence, text] = [outside.search(/```|~~~/), outside.search(/\S/)];
  if (fence >= 0)
    throw new Fault("A Markdown code fence stands around the component. Give the file alone.", placeAt(source, fence));
  const message = "This text stands outside <template>, <script> and <style>, so it is dropped.";
  return text < 0 ? [] : [new Fault(message, placeAt(source, text))];
}

function scriptOf(descriptor, source, options) {
  try {
    return compileScript(descriptor, options);
  } catch (error) {
    if (error.loc?.start && !error.reasonCode) throw templateFault(source, error);
    const mixed = /same language/.test(error.message);
    throw new Fault(
      error.message,
      mixed ? placeAt(source, descriptor.scriptSetup.loc.start.offset) : placeInFrame(error.message),
    );
  }
}

// Vue looks a handler's name up only when the event comes, so rendering never shows that it is not there.
function deadHandlers({ template }, code, source) {
  const found = [];
  const visit = (node) => {
    for (const { name, exp } of node.props ?? []) {
      const called = name === "on" && /^\s*([A-Za-z_]\w*)\s*(\(|$)/.exec(exp?.loc.source ?? "")?.[1];
      if (called && new RegExp(`\\b_ctx\\.${called}\\b`).test(code))
        found.push(new Fault(`The handler ${called} is not defined.`, placeAt(source, exp.loc.start.offset)));
    }
    node.children?.forEach(visit);
  };
  // Compiling has rewritten the tree that it was given.
  if (template && code.includes("_ctx.")) visit(parseComponent(source).descriptor.template.ast);
  return found;
}

// Returns the modules by id, and each style block's CSS. With `traced`, code can be followed back to the source.
export async function compileComponent(id, source, { theme, traced }) {
  const { descriptor, errors } = parseComponent(source, id, traced);
  if (errors.length) throw templateFault(source, errors[0]);
  refuseOtherLanguages(descriptor, source);
  const warnings = strayText(descriptor, source);
  const scope = hash("sha256", id).slice(0, 8);
  const scoped = descriptor.styles.some((style) => style.scoped);
  const block = descriptor.scriptSetup ?? descriptor.script;
  const moduleType = ["ts", "tsx", "jsx"].includes(block?.lang) ? block.lang : "js";
  const compilerOptions = {
    scopeId: scoped ? `data-v-${scope}` : undefined,
    sourceMap: traced,
    nodeTransforms: traced ? [tracer(id)] : [],
    expressionPlugins: /^ts/.test(moduleType) ? ["typescript"] : [],
  };
  const templateOptions = {
    id: scope,
    scoped,
    slotted: descriptor.slotted,
    transformAssetUrls: false,
    compilerOptions,
  };
  const modules = new Map();
  const lines = [];
  let script;
  if (block) {
    // Not as for production, which drops the prop types that Vue's warnings rest on.
    script = scriptOf(descriptor, source, {
      id: scope,
      inlineTemplate: true,
      sourceMap: traced,
      fs: NO_FILES,
      templateOptions,
    });
    if (!descriptor.scriptSetup && !/\bexport\b/.test(block.content) && !block.src)
      throw new Fault(
        "This <script> exports no component. Write <script setup>.",
        placeAt(source, block.loc.start.offset),
      );
    if (descriptor.scriptSetup && !descriptor.script)
      warnings.push(...deadHandlers(descriptor, script.content, source));
    modules.set(`${id}?script`, { code: script.content, map: script.map, moduleType });
    lines.push(`import component from "${id}?script";`, `export * from "${id}?script";`);
  } else lines.push("const component = {};");
  if (descriptor.template && !descriptor.scriptSetup) {
    const { content, ast } = descriptor.template;
    compilerOptions.bindingMetadata = script?.bindings;
    const template = compileTemplate({ ...templateOptions, filename: id, source: content, ast });
    if (template.errors.length) throw templateFault(source, template.errors[0]);
    modules.set(`${id}?template`, { code: template.code, map: template.map, moduleType });
    lines.push(`import { render } from "${id}?template";`, "component.render = render;");
  }
  const styles = [];
  for (const style of descriptor.styles) {
    const compiled = await compileBlock(style, source, { id, scope, theme });
    styles.push(compiled);
    for (const path of compiled.imports) lines.push(`import ${JSON.stringify(path)};`);
    if (style.module) {
      const name = JSON.stringify(style.module === true ? "$style" : style.module);
      lines.push(`(component.__cssModules ??= {})[${name}] = ${JSON.stringify(compiled.modules)};`);
    }
  }
  if (scoped) lines.push(`component.__scopeId = "data-v-${scope}";`);
  modules.set(id, {
    code: [...lines, "export default component;"].join("\n"),
    map: { mappings: "" },
    moduleType: "js",
  });
  return { modules, styles, warnings };
}

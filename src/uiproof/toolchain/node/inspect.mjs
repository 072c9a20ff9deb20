// Everything that a source file refers to outside itself, found by the parsers that will compile it.
import postcss from "postcss";
import { babelParse, walk } from "vue/compiler-sfc";
import { placeAt } from "./faults.mjs";
import { parseComponent } from "./sfc.mjs";

const ELEMENT = 1;
const ATTRIBUTE = 6;
// The attributes that Vite turns into imports.
const FILE_ATTRIBUTES = {
  img: ["src", "srcset"],
  source: ["src", "srcset"],
  video: ["src", "poster"],
  image: ["href", "xlink:href"],
  use: ["href", "xlink:href"],
};
const isFile = (url) => url !== "" && !/^(#|data:|(https?:)?\/\/)/i.test(url);
const isImportMeta = (node) => node?.type === "MetaProperty" && node.meta.name === "import";
const literal = (node) =>
  node?.type === "StringLiteral"
    ? node.value
    : node?.type === "TemplateLiteral" && !node.expressions.length
      ? node.quasis[0].value.cooked
      : null;
const pascal = (tag) => tag.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());

// Each reference has a `kind`: import, stylesheet, tailwind, file, asset, or forbidden (with `text` saying what it is).
export function inspect({ source, language = "vue" }) {
  // A plain script or sheet is read as a component's only block.
  const whole = { content: source, lang: language, loc: { start: { offset: 0 } } };
  const alone = {
    script: language === "css" ? null : whole,
    styles: language === "css" ? [whole] : [],
    customBlocks: [],
  };
  const descriptor = language === "vue" ? parseComponent(source).descriptor : alone;
  const references = [];
  // Which specifier each imported name came from.
  const origins = new Map();
  const add = (kind, text, offset) =>
    references.push({ kind, text, ...placeAt(source, offset), offset: [...source.slice(0, offset)].length });
  // The offset of the text itself, so that an export can rewrite it.
  const addWithin = (kind, text, from) => add(kind, text, Math.max(from, source.indexOf(text, from)));

  function readScript(program, base) {
    const addModule = (node, argument) =>
      literal(argument) === null
        ? add("forbidden", "an import whose path is computed", base + node.start)
        : add("import", literal(argument), base + argument.start + 1);
    walk(program, {
      enter(node) {
        if (/^(Import|Export(Named|All))Declaration$|^ImportExpression$/.test(node.type) && node.source) {
          addModule(node, node.source);
          for (const { local } of node.specifiers ?? []) if (local) origins.set(local.name, literal(node.source));
        } else if (node.type === "TSImportType") addModule(node, node.argument.literal ?? node.argument);
        else if (node.type === "TSExternalModuleReference") addModule(node, node.expression);
        else if (node.type === "CallExpression" && (node.callee.type === "Import" || node.callee.name === "require"))
          addModule(node, node.arguments[0]);
        else if (node.type === "CallExpression" && /^@runtime-kit\/useAsset\./.test(origins.get(node.callee.name))) {
          if (literal(node.arguments[0])) add("asset", literal(node.arguments[0]), base + node.arguments[0].start + 1);
        } else if (isImportMeta(node.object) && node.property.name !== "env")
          add("forbidden", `import.meta.${node.property.name ?? "[…]"}`, base + node.start);
      },
    });
  }

  function readTemplate(node) {
    for (const prop of node.type === ELEMENT ? node.props : []) {
      if (prop.type !== ATTRIBUTE || !prop.value) continue;
      const [value, at] = [prop.value.content.trim(), prop.value.loc.start.offset];
      const urls = prop.name === "srcset" ? value.split(/,\s+/).map((each) => each.split(/\s/)[0]) : [value];
      if (Object.hasOwn(FILE_ATTRIBUTES, node.tag) && FILE_ATTRIBUTES[node.tag].includes(prop.name))
        for (const url of urls.filter(isFile)) addWithin("file", url, at);
      if (prop.name === "name" && /^@runtime-kit\/AssetImage\./.test(origins.get(pascal(node.tag))))
        addWithin("asset", value, at);
    }
    // Vue parses each expression with one character put in front.
    for (const expression of [
      node.content,
      ...(node.props ?? []).flatMap((prop) => [prop.exp, prop.forParseResult?.source]),
    ])
      if (expression?.ast) readScript(expression.ast, expression.loc.start.offset - 1);
    node.children?.forEach(readTemplate);
  }

  function readStyle(block) {
    postcss.parse(block.content, { map: false }).walk((node) => {
      const at = block.loc.start.offset + node.source.start.offset;
      const name = node.name?.toLowerCase();
      if (name === "import" || name === "reference") {
        const path = /^(?:url\(\s*)?["']?([^"')\s]*)/i.exec(node.params)[1];
        addWithin(path === "tailwindcss" && name === "reference" ? "tailwind" : "stylesheet", path, at);
      } else if (["plugin", "config", "source"].includes(name)) add("forbidden", `@${name}`, at);
      else if (
        (name === "value" || node.prop === "composes") &&
        /\bfrom\s+(?!global\b)/.test(node.params ?? node.value)
      )
        add("forbidden", `${name ? "@value" : "composes"} from a file`, at);
      else if (node.type === "decl")
        for (const [, , quoted, bare] of node.value.matchAll(/url\(\s*(?:(["'])(.*?)\1|([^)\s]*))|"[^"]*"|'[^']*'/gis))
          if (isFile(quoted ?? bare ?? "") && !bare?.startsWith("var(")) addWithin("file", quoted ?? bare, at);
    });
  }

  // What does not parse is the compile stage's to report, and that stage can read nothing that it is not handed.
  const tolerantly = (read) => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof RangeError) && error.name !== "CssSyntaxError")
        throw error;
    }
  };
  const { script, scriptSetup, template, styles, customBlocks } = descriptor;
  for (const block of [script, scriptSetup].filter(Boolean)) {
    const plugins = [
      /^tsx?$/.test(block.lang) && "typescript",
      /^[jt]sx$/.test(block.lang) && "jsx",
      "decorators-legacy",
    ];
    const options = { sourceType: "module", errorRecovery: true, plugins: plugins.filter(Boolean) };
    tolerantly(() => readScript(babelParse(block.content, options).program, block.loc.start.offset));
  }
  if (template?.ast) tolerantly(() => readTemplate(template.ast));
  for (const block of styles) tolerantly(() => readStyle(block));
  for (const block of [script, scriptSetup, template, ...styles, ...customBlocks].filter((each) => each?.src)) {
    const at = source.lastIndexOf(block.src, block.loc.start.offset);
    add(block.type === "style" ? "stylesheet" : "file", block.src, Math.max(0, at));
  }
  return references;
}

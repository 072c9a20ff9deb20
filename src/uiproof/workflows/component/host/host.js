// Mounts one state of a component. `data-uiproof` on <html> is the settle signal: mounting, then ready or error.
const { Suspense, createApp, createStaticVNode, h, nextTick, shallowRef, toRef } = globalThis.Vue;
const setup = JSON.parse(document.getElementById("uiproof-setup").textContent);
const signal = (state) => (document.documentElement.dataset.uiproof = state);
const state = shallowRef(setup.state);
let app;
let components;

globalThis.uiproofEnvironment = {
  theme: setup.theme,
  page: setup.page,
  mocks: toRef(() => state.value.mocks),
  assetUrl: (name) => `/${String(name).split("/").map(encodeURIComponent).join("/")}`,
};

function fail(error) {
  signal("error");
  reportError(error);
}

function nodeOf(node) {
  if (node.type === "text") return node.value;
  if (node.type === "component")
    return h(
      components[node.component],
      node.props,
      node.children?.length ? () => node.children.map(nodeOf) : undefined,
    );
  const parsed = Object.assign(document.createElement("template"), { innerHTML: node.value }).content;
  // Keyed, since Vue does not patch static content.
  return parsed.firstChild
    ? Object.assign(createStaticVNode(node.value, parsed.childNodes.length), { key: node.value })
    : "";
}

async function resolved() {
  await nextTick();
  if (document.documentElement.dataset.uiproof === "mounting") signal("ready");
}

function render() {
  const { props, slots } = state.value;
  const filled = Object.entries(slots).filter(([, nodes]) => nodes.length);
  const content = Object.fromEntries(filled.map(([name, nodes]) => [name, () => nodes.map(nodeOf)]));
  return h(Suspense, { onResolve: resolved }, () => h(components[setup.entry], props, content));
}

// Shows another state: on a new instance, or by changing the props of the one that is there.
async function show(next, afresh) {
  if (afresh) app?.unmount();
  state.value = next;
  if (!afresh) return nextTick();
  signal("mounting");
  app = createApp({ render });
  app.config.errorHandler = fail;
  app.config.warnHandler = (message) => console.error(`[Vue warn] ${message}`);
  app.mount("#uiproof-frame");
  return nextTick();
}

globalThis.uiproofHost = { show };
try {
  components = (await import("./bundle.js")).default;
  await show(setup.state, true);
} catch (error) {
  fail(error);
}

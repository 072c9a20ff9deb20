import { buildView } from "./build.js";
import { canvasView } from "./canvas.js";
import { componentsView } from "./components.js";
import { fill, h, notice } from "./dom.js";
import { editorView } from "./editor.js";
import { askForProvider, showProvider } from "./provider.js";
import { runView } from "./run.js";
import { runsView } from "./runs.js";

// A view fills its element, and stops whatever it follows when its signal is aborted.
const VIEWS = {
  runs: [runsView, runView],
  build: [buildView],
  components: [componentsView, componentsView],
  design: [canvasView, editorView],
};
const main = document.getElementById("view");
let leaving;

async function show() {
  const [name, ...rest] = location.hash.split("/").slice(1);
  const section = Object.hasOwn(VIEWS, name) ? name : "runs";
  const view = VIEWS[section][Number(Boolean(rest[0]))] ?? VIEWS[section][0];
  const arrived = !leaving;
  leaving?.abort();
  leaving = new AbortController();
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  document.title = `${document.querySelector("nav [aria-current]").textContent} · uiproof`;
  const element = h(".view");
  fill(main, element);
  if (!arrived) main.focus({ preventScroll: true });
  try {
    await view(element, leaving.signal, ...rest.map(decodeURIComponent));
  } catch (error) {
    fill(element, h("h1", "This cannot be shown"), notice(error.message), h("a", { href: `#/${section}` }, "Back"));
  }
}

function useTheme(theme) {
  document.documentElement.style.colorScheme = localStorage.theme = theme;
}

if (localStorage.theme) useTheme(localStorage.theme);
document.getElementById("theme").onclick = () => {
  const dark = localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  useTheme(dark ? "light" : "dark");
};
document.getElementById("provider").onclick = askForProvider;
addEventListener("hashchange", show);
show();
showProvider().catch(() => {});

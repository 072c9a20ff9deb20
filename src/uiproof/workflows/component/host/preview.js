// The controls around a previewed component. It asks for preview.json every second, and reloads when the source changed.
const byId = (id) => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const frame = byId("frame");
let preview = {};
let chosen = "default";
let state;

function report(text) {
  Object.assign(byId("problem"), { textContent: text ?? "", hidden: !text });
}

function show(afresh) {
  const inner = frame.contentWindow;
  const failed = inner.document.documentElement.dataset.uiproof === "error";
  report(preview.problem);
  inner.uiproofHost?.show(structuredClone(state), afresh || failed);
}

function inputFor({ type, options = [], placeholder = "" }, value, set) {
  if (type === "boolean")
    return make("input", { type: "checkbox", checked: Boolean(value), oninput: ({ target }) => set(target.checked) });
  if (type === "select") {
    const items = options.map((option) => make("option", {}, option.label ?? String(option.value)));
    const select = make("select", { oninput: ({ target }) => set(options[target.selectedIndex].value) }, ...items);
    select.selectedIndex = options.findIndex((option) => JSON.stringify(option.value) === JSON.stringify(value));
    return select;
  }
  if (type === "json") {
    const oninput = ({ target }) => {
      try {
        set(target.value.trim() ? JSON.parse(target.value) : undefined);
        target.setCustomValidity("");
      } catch (error) {
        target.setCustomValidity(error.message);
      }
    };
    return make("textarea", {
      className: "json",
      spellcheck: false,
      value: JSON.stringify(value, null, 2) ?? "",
      oninput,
    });
  }
  const read = ({ value: text }) => (type !== "number" ? text : text === "" ? undefined : Number(text));
  const kind = type === "textarea" ? {} : type === "number" ? { type, step: "any" } : { type: "text" };
  const properties = { ...kind, placeholder, value: value ?? "", oninput: ({ target }) => set(read(target)) };
  return make(type === "textarea" ? "textarea" : "input", properties);
}

function section(title, part, fields) {
  const controls = Object.entries(fields ?? {}).map(([name, field]) => {
    const input = inputFor({ type: "json", ...field }, state[part][name], (value) => {
      state[part][name] = value;
      show(part === "mocks");
    });
    const hint = field.description ? [make("small", {}, field.description)] : [];
    return make("label", {}, `${field.label ?? name}${field.required ? " *" : ""}`, input, ...hint);
  });
  return controls.length ? [make("h2", {}, title), ...controls] : [];
}

function choose(key) {
  const scenario = preview.scenarios.find((each) => each.key === key) ?? preview.scenarios[0];
  chosen = scenario.key;
  state = structuredClone(scenario.state);
  [...byId("presets").children].forEach(
    (button, index) => (button.ariaPressed = preview.scenarios[index] === scenario),
  );
  byId("controls").replaceChildren(
    ...section("Props", "props", preview.schema.props),
    ...section("Mocks", "mocks", preview.schema.mocks),
  );
}

function fit() {
  if (!preview.size) return;
  const [width, height] = preview.size;
  const scale = Math.min(1, (document.querySelector("main").clientWidth - 40) / width);
  Object.assign(frame.style, { width: `${width}px`, height: `${height}px`, scale });
  Object.assign(byId("stage").style, { width: `${width * scale}px`, height: `${height * scale}px` });
}

// The host mounts the default state by itself, some time after it has loaded.
frame.addEventListener("load", async () => {
  const inner = frame.contentWindow;
  inner.addEventListener("error", ({ message }) => report(message));
  inner.addEventListener("unhandledrejection", ({ reason }) => report(String(reason)));
  while (inner.uiproofHost && !inner.document.documentElement.dataset.uiproof) await new Promise(requestAnimationFrame);
  show(true);
});
byId("controls").addEventListener("submit", (event) => event.preventDefault());
addEventListener("resize", fit);

async function refresh() {
  const latest = await (await fetch("preview.json", { cache: "no-store" })).json();
  if (latest.revision === preview.revision) return report(byId("problem").textContent.replace(STOPPED, ""));
  preview = { ...preview, ...latest };
  report(preview.problem);
  if (latest.problem) return undefined;
  document.title = byId("name").textContent = preview.name;
  byId("about").textContent = preview.about;
  const button = ({ key, label }) =>
    make("button", { type: "button", onclick: () => (choose(key), show(true)) }, label);
  byId("presets").replaceChildren(...preview.scenarios.map(button));
  choose(chosen);
  fit();
  frame.src = `index.html?${preview.revision}`;
  return undefined;
}

const STOPPED = "The preview's server has stopped.";
const poll = () =>
  refresh()
    .catch(() => report(STOPPED))
    .finally(() => setTimeout(poll, 1000));
poll();

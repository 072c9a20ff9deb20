// From a brief to an app: the form, and the parts of a build's run.
import { follow, get, post, startRun, upload } from "./client.js";
import { attempt, button, count, empty, field, fill, h, notice, redrawn } from "./dom.js";
import { deviceFrame } from "./frame.js";
import { askForProvider } from "./provider.js";
import { runRows } from "./runs.js";

const MOST_REFERENCES = 4;
const LARGEST_REFERENCE = 6 * 2 ** 20;

export async function buildView(element, signal) {
  const kept = (name, control) =>
    Object.assign(control, {
      value: sessionStorage[name] ?? control.value,
      oninput: () => (sessionStorage[name] = control.value),
    });
  const brief = kept(
    "brief",
    h("textarea", {
      rows: 9,
      required: true,
      maxLength: 20000,
      placeholder: "An expense tracker with categories, a monthly total and a way to correct an entry.",
    }),
  );
  const out = kept("out", h("input", { value: "app", required: true, spellcheck: false }));
  const [slot, thumbnails, earlier] = [h(""), h(".row"), h("")];
  const references = new Map();
  const add = async ({ target }) => {
    const files = [...target.files];
    target.value = "";
    for (const file of files) {
      if (references.size === MOST_REFERENCES)
        throw new Error(`A build takes at most ${MOST_REFERENCES} reference images.`);
      if (file.size > LARGEST_REFERENCE) throw new Error(`${file.name} is larger than the limit of 6 MiB.`);
      const remove = () => (references.delete(thumbnail), thumbnail.remove());
      const thumbnail = h(
        ".thumbnail",
        h("img", { src: URL.createObjectURL(file), alt: file.name }),
        button("Remove", remove, "", { ariaLabel: `Remove ${file.name}` }),
      );
      references.set(thumbnail, { path: await upload(file), name: file.name });
      thumbnails.append(thumbnail);
    }
  };
  const start = ({ submitter }) => {
    const given = {
      brief: brief.value,
      out: out.value,
      references: [...references.values()].map(({ path }) => path),
      plan_only: submitter.name === "plan",
    };
    return startRun({ operation: "build", arguments: given }, slot).catch(({ message }) => {
      // A refusal names the stored copy, which the user has never seen.
      throw new Error(
        [...references.values()].reduce((text, { path, name }) => text.replaceAll(path, () => name), message),
      );
    });
  };
  const form = h(
    "form.card.stack",
    { onsubmit: attempt(slot, start) },
    field("Brief", brief, "What to build, in any language."),
    field(
      "Reference images",
      h("input", {
        type: "file",
        multiple: true,
        accept: "image/png,image/jpeg,image/webp",
        onchange: attempt(slot, add),
      }),
      "Up to 4, of 6 MiB each.",
    ),
    thumbnails,
    field("Folder", out, "New or empty. Nothing is written there until the app has passed."),
    h(
      ".row",
      h("button.primary", { name: "plan" }, "Plan first"),
      h("button", "Build at once"),
      button("Model settings", askForProvider),
    ),
    slot,
  );
  const draw = redrawn(earlier, (runs) =>
    runs.length
      ? runRows(runs)
      : empty(
          "No builds yet",
          "A model plans and writes the app. A browser then runs the plan's flows, and only a pass is delivered.",
        ),
  );
  fill(element, h("h1", "Build"), h(".halves", form, h("section.stack", h("h2", "Earlier builds"), earlier)));
  await follow(signal, async () => draw((await get("runs")).filter(({ command }) => command === "build").slice(0, 20)));
}

function timeline(stages, running, built) {
  const seconds = (index) =>
    stages[index + 1] &&
    `${Math.round((Date.parse(stages[index + 1].time) - Date.parse(stages[index].time)) / 1000)} s`;
  const stage = ({ text }, index) =>
    h(running && index === stages.length - 1 ? "li.now" : "li", h("span.grow", text), h("span.quiet", seconds(index)));
  const reviews = (built?.checks ?? []).filter(({ errors, note }) => errors || note);
  return [
    h("h2", "Stages"),
    h("ol.timeline", stages.map(stage)),
    reviews.map(({ name, errors, note }) => h("p.quiet", `The ${name}: ${count(errors, "error")}. ${note}`)),
    !built?.out?.endsWith(".plan.json") && (built?.notes ?? []).map((note) => h("p.quiet", note)),
  ];
}

function planCard(id, text, isEditable) {
  const plan = JSON.parse(text);
  const editor = h("textarea.code", {
    value: text,
    rows: 22,
    spellcheck: false,
    readOnly: !isEditable,
    ariaLabel: "The plan, as JSON",
  });
  const slot = h("");
  const build = async () =>
    startRun({ operation: "build", plan_of: id, arguments: { plan: await upload(editor.value) } }, slot);
  return [
    h("h2", `Plan: ${plan.title}`),
    h(
      "ul.plain",
      plan.pages.map(({ route, purpose }) => h("li", h("code", route), ` ${purpose}`)),
    ),
    h("p.quiet", `${count(plan.scenarios.length, "scenario")}: ${plan.scenarios.map(({ name }) => name).join(", ")}`),
    isEditable
      ? [
          editor,
          h(
            ".row",
            button("Build this plan", attempt(slot, build), ".primary"),
            h("span.quiet", "A pass proves this plan, so change what it should prove."),
          ),
          slot,
        ]
      : h("details", h("summary", "As JSON"), editor),
  ];
}

export function buildParts(id) {
  const [stages, plan, preview] = [h("section.card.stack"), h("section.card.stack"), h("section.card.stack")];
  const element = h(".split", { hidden: true }, stages, h(".stack", preview, plan));
  const drawStages = redrawn(stages, timeline);
  const drawPlan = redrawn(plan, (text, isEditable) => text && planCard(id, text, isEditable));
  const drawPreview = redrawn(preview, (hasApp) => {
    if (!hasApp) return null;
    const [device, slot] = [deviceFrame("The app"), h("", notice("Building the preview…", "info"))];
    attempt(slot, async () => (device.frame.src = (await post("preview", { run: id })).url))();
    return [h("h2", "Preview"), slot, device.element];
  });
  const show = (run, events, text, built) => {
    [element.hidden, plan.hidden, preview.hidden] = [false, !text, !run.has_app];
    drawStages(events, run.running, built);
    drawPlan(text, Boolean(built?.out?.endsWith(".plan.json")));
    drawPreview(run.has_app);
  };
  return { element, show };
}

import { follow, get, startRun } from "./client.js";
import { attempt, badge, button, choice, empty, field, fill, h, options, redrawn, statusLabel } from "./dom.js";

const AT_A_TIME = 100;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const summaryOf = ({ summary = "" }) => summary.replace(/manual_review_required|already_ok/g, statusLabel);
export const statusOf = (run) => (run.running ? "running" : run.status);
export const whenOf = (run) => (Date.parse(run.started) ? WHEN.format(new Date(run.started)) : "");

export const runRows = (runs) =>
  h(
    "ul.rows",
    runs.map((run) =>
      h(
        "li",
        h(
          "a.run",
          { href: `#/runs/${encodeURIComponent(run.id)}` },
          badge(statusOf(run)),
          h("b", run.command),
          h("span.grow", summaryOf(run) || run.id, run.undone && " (undone)"),
          h("time.quiet", whenOf(run)),
        ),
      ),
    ),
  );

function startForm() {
  const targets = h("textarea", { value: ".", rows: 2, required: true, spellcheck: false });
  const profile = h("select", options([["", "As in the settings"], ["default"], ["strict"], ["app"]]));
  const task = h("input", { placeholder: "Optional" });
  const taskField = field("Task for the model", task, "Without one, only errors are repaired.");
  const [slot, submit] = [h(""), h("button.primary")];
  let operation;
  const choose = (chosen) => {
    [operation, taskField.hidden, submit.textContent] = [chosen, chosen !== "fix", `Start ${chosen}`];
  };
  choose("check");
  const start = () => {
    const lines = targets.value.split("\n").map((line) => line.trim());
    const own = operation === "check" ? { record: true } : { task: task.value.trim() || null };
    return startRun(
      { operation, profile: profile.value || null, arguments: { targets: lines.filter(Boolean), ...own } },
      slot,
    );
  };
  return h(
    "form.card.stack",
    { onsubmit: attempt(slot, start) },
    h("h2", "New run"),
    choice(
      "What to do",
      [
        ["check", "Check"],
        ["fix", "Fix"],
      ],
      operation,
      choose,
    ),
    field("Targets", targets, "Files, folders, apps or URLs, one a line."),
    field("Profile", profile),
    taskField,
    h(".row", submit),
    slot,
  );
}

export async function runsView(element, signal) {
  let [runs, shown] = [[], AT_A_TIME];
  const list = h("");
  const search = h("input", {
    type: "search",
    ariaLabel: "Filter runs",
    placeholder: "Filter",
    oninput: () => update(),
  });
  const draw = redrawn(list, (some, more, total) => [
    !total &&
      empty(
        "No runs yet",
        "Start one here. Those from the command line show up too:",
        "uiproof check site --record",
        "uiproof fix site",
      ),
    total > 0 && (some.length ? runRows(some) : h("p.quiet", "No run matches.")),
    more > 0 && button(`Show more (${more} left)`, () => update((shown += AT_A_TIME)), ".more"),
  ]);
  const update = () => {
    const words = search.value.toLowerCase();
    const matching = runs.filter((run) =>
      `${run.id} ${run.command} ${statusOf(run)} ${summaryOf(run)}`.toLowerCase().includes(words),
    );
    draw(matching.slice(0, shown), matching.length - shown, runs.length);
  };
  fill(
    element,
    h("h1", "Runs"),
    h(".split", startForm(), h("section.stack", { ariaLabel: "Past runs" }, search, list)),
  );
  await follow(signal, async () => update((runs = await get("runs"))));
}

// One run: what can be done with it, its pages, and its events as they come.
import { buildParts } from "./build.js";
import { follow, get, post, startJob } from "./client.js";
import { attempt, badge, button, choice, count, empty, fill, h, notice, redrawn, statusLabel } from "./dom.js";
import { pageDetail } from "./page.js";
import { statusOf, summaryOf, whenOf } from "./runs.js";

const AT_A_TIME = 100;
const MOST_EVENTS = 200;
const URGENCY = ["needs review", "failed", "unavailable", "fixed", "passed", "already ok"];

function actions(run, slot, refresh) {
  const act = (label, action, kind) =>
    button(
      label,
      attempt(slot, async () => refresh(await action())),
      kind,
    );
  const again = (operation) => async () => {
    const job = await startJob({ operation, arguments: { run_id: run.id } });
    location.hash = `/runs/${job.run}`;
  };
  const isRetried =
    ["fix", "check"].includes(run.command) && ["failed", "unavailable"].includes(run.status) && !run.resumable;
  return [
    run.resumable &&
      !run.running &&
      !run.undone &&
      run.status !== "waiting" &&
      act("Resume", again("resume"), ".primary"),
    run.resumable && !run.undone && act("Cancel", () => post(`runs/${run.id}/cancel`)),
    isRetried && act("Retry failing pages", again("retry")),
    run.files > 0 &&
      !run.undone &&
      !run.running &&
      act(`Undo ${count(run.files, "file")}`, () => post(`runs/${run.id}/undo`)),
    run.has_report && h("a.button", { href: `runs/${run.id}/index.html`, target: "_blank" }, "Report"),
    run.has_app && h("a.button", { href: `runs/${run.id}/app.zip` }, "Download"),
  ];
}

function inWords(name, value) {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value === null) return `${name.replaceAll("_", " ")} ${value}`;
  return Object.entries(value)
    .map((entry) => inWords(...entry))
    .join(", ");
}

function eventLine({ time, event, ...details }) {
  const said = Object.entries(details).filter(([name]) => name !== "run");
  const text = said.map(([name, value]) => inWords(name, value)).join(" · ");
  return h("li", h("time.quiet", new Date(time).toLocaleTimeString()), h("b", event), h("span", text));
}

function pageBrowser(id) {
  const [filters, list, detail] = [h(""), h(".stack"), h("section.grow", { ariaLabel: "The chosen page" })];
  const side = h("section.stack", { ariaLabel: "Pages" }, filters, list);
  const element = h(".split", side, detail);
  let [pages, filter, shown, chosen, loaded] = [[], "", AT_A_TIME, null, null];
  const drawFilters = redrawn(filters, (tally, total) => {
    const kinds = tally.map(([label, number]) => [label, `${label} ${number}`]);
    return choice("Outcome", [["", `all ${total}`], ...kinds], filter, (label) =>
      update((filter = label), (chosen = null)),
    );
  });
  const row = (page, current) =>
    h(
      "li",
      button(
        [h("span.row", badge(page.status), h("b", page.name)), page.gist && h("small", page.gist)],
        () => update((chosen = page.name)),
        ".page",
        { ariaCurrent: page.name === current },
      ),
    );
  const drawList = redrawn(list, (some, more, current) => [
    h(
      "ul.rows.scrolls",
      some.map((page) => row(page, current)),
    ),
    more > 0 && button(`Show more (${more} left)`, () => update((shown += AT_A_TIME)), ".more"),
  ]);
  function update() {
    const byLabel = Map.groupBy(pages, ({ label }) => label);
    filter = byLabel.has(filter) ? filter : "";
    const matching = filter ? byLabel.get(filter) : pages;
    const current = matching.find(({ name }) => name === chosen) ?? matching[0];
    drawFilters(
      [...byLabel].map(([label, same]) => [label, same.length]),
      pages.length,
    );
    drawList(matching.slice(0, shown), matching.length - shown, current?.name);
    element.hidden = !pages.length;
    element.classList.toggle("single", (side.hidden = pages.length < 2));
    if (!current || loaded === (loaded = JSON.stringify(current))) return;
    const asked = loaded;
    pageDetail(id, current.number)
      .catch((error) => notice(error.message))
      .then((made) => asked === loaded && fill(detail, made));
  }
  const show = (given) => {
    const numbered = given.map((page, number) => ({ ...page, number, label: statusLabel(page.status) }));
    update((pages = numbered.sort((a, b) => URGENCY.indexOf(a.label) - URGENCY.indexOf(b.label))));
  };
  return { element, show };
}

export async function runView(element, signal, id) {
  const [head, slot, state, log] = [h(".head"), h(""), h(""), h("ol.events", { tabIndex: 0, ariaLabel: "Events" })];
  const [pages, build, events] = [pageBrowser(id), buildParts(id), []];
  const logBox = h("details.card", h("summary", "Events"), log);
  let offset = 0;
  const drawHead = redrawn(head, (run) => [
    h(
      ".grow",
      h("h1", summaryOf(run) || `${run.command} ${run.id}`),
      h(
        "p.row.quiet",
        badge(statusOf(run)),
        `${run.command} · ${whenOf(run)} · ${run.id}`,
        run.undone && badge("undone"),
      ),
    ),
    h(".row", actions(run, slot, refresh)),
  ]);
  const drawState = redrawn(state, (run, job, isBare) => [
    job?.error && run.status !== "cancelled" && notice(job.error),
    run.running && notice(`${job?.doing ?? "Running from another command"}…`, "info"),
    run.status === "waiting" &&
      notice(`It waits for the caller's answer. To see the request: uiproof resume ${run.id}`, "info"),
    isBare &&
      !run.running &&
      run.command !== "build" &&
      empty(
        "No page has a verdict",
        run.resumable ? "Resume the run to go on." : "The run ended before any was judged.",
      ),
  ]);
  async function refresh() {
    const from = offset;
    const [{ pages: rows, events: fresh, offset: next, plan, build: built, ...run }, { jobs }] = await Promise.all([
      get(`runs/${id}?after=${from}`),
      get("state"),
    ]);
    if (from !== offset || signal.aborted) return;
    offset = next;
    events.push(...fresh.filter(({ event }) => event === "stage"));
    log.append(...fresh.map(eventLine));
    while (log.children.length > MOST_EVENTS) log.firstChild.remove();
    logBox.open ||= run.running && !from;
    drawHead(run);
    drawState(
      run,
      jobs.findLast((job) => job.run === run.id),
      !rows.length,
    );
    if (run.command === "build") build.show(run, events, plan, built);
    pages.show(run.command === "build" ? rows.filter(({ gist }) => gist) : rows);
  }
  await follow(signal, refresh);
  fill(element, head, slot, state, build.element, pages.element, logBox);
}

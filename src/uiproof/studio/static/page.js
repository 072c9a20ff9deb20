// One page of a run: its findings, boxed on its screenshots, and what a repair did to it.
import { get } from "./client.js";
import { attempt, badge, button, choice, fill, h } from "./dom.js";

const percent = (part, whole) => `${(100 * part) / whole}%`;
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
const lineOf = (number, text, kind = "") => h(`span.line${kind}`, h("span.number", number), text);

function finding(found, index, address, point) {
  const { location: at, excerpt } = found;
  const source = h("");
  if (excerpt) {
    const [letters, end] = [[...excerpt.text], excerpt.start + excerpt.length];
    const [before, marked, after] = [[0, excerpt.start], [excerpt.start, end], [end]].map((range) =>
      letters.slice(...range).join(""),
    );
    fill(source, h("pre", lineOf(at.line, [before.trimStart(), h("mark", marked), after])));
  }
  const slot = h("");
  const widen = async () => {
    const { first, lines, changed } = await get(
      `${address}/source?${new URLSearchParams({ file: at.file, line: at.line })}`,
    );
    const drawn = lines.map((text, offset) =>
      lineOf(first + offset, text, first + offset === at.line && !changed ? ".here" : ""),
    );
    fill(slot, h("pre.source", drawn), changed && h("small", "The file has changed since. This is how it stands now."));
    source.hidden = !changed;
  };
  return h(
    `li.${found.severity}`,
    { onpointerenter: () => point(index), onpointerleave: () => point(null) },
    h(
      "p.row",
      h("span.pin", index + 1),
      h("b", found.code),
      at && button(`${at.file}:${at.line}`, attempt(slot, widen), ".link", { onfocus: () => point(index) }),
    ),
    h("p", found.message),
    source,
    slot,
    found.suggestion && h("p.quiet", withCode(found.suggestion)),
  );
}

function shot(run, picture, side, widest, listed) {
  const { width, height } = picture;
  const box = ({ finding: index, box: [x, y, wide, tall] }) => {
    const [left, top, right, bottom] = [
      Math.max(0, x),
      Math.max(0, y),
      Math.min(width, x + wide),
      Math.min(height, y + tall),
    ];
    const style = {
      left: percent(left, width),
      top: percent(top, height),
      width: percent(right - left, width),
      height: percent(bottom - top, height),
    };
    // The number is drawn by the sheet, since it is a mark on the picture and no text to read.
    const made = h(`.box.${listed[index].severity}`, { style });
    made.dataset.finding = index + 1;
    return right >= left && bottom >= top && made;
  };
  const image = h("img", { src: `runs/${run}/${picture.file}`, alt: `${side} at ${picture.viewport}`, width, height });
  const screen = parseInt(picture.viewport);
  // With no viewport tag, a phone shrinks the page to fit.
  const isScaled = listed.some(({ code }) => code === "VIEWPORT_META_MISSING");
  const beyond =
    width > screen &&
    !isScaled &&
    h(".beyond", { style: { left: percent(screen, width) }, title: "Past the screen's edge" });
  return h(".shot", { style: { width: percent(width, widest) } }, image, beyond, picture.boxes.map(box));
}

function pictures(run, { before = [], after = [] }, listed, remaining) {
  const stage = h(".stack");
  const show = (viewport) => {
    const [old, now] = [before, after].map((side) => side.find((picture) => picture.viewport === viewport));
    const widest = Math.max(old.width, now?.width ?? 0);
    const layers = h(
      ".layers",
      { style: { maxWidth: `${widest}px` } },
      h(".layer", shot(run, old, now ? "Before" : "The page", widest, listed)),
    );
    const frame = h(".window", { tabIndex: 0, role: "group", ariaLabel: "Screenshot" }, layers);
    if (!now) return fill(stage, frame);
    layers.append(h(".layer.after", shot(run, now, "After", widest, remaining)));
    // A page that has shrunk this far would lie wholly under the cut, so it stands at the far side.
    const isBeside = 2 * now.width <= old.width;
    const cut = Math.round(
      isBeside ? 100 - (100 * now.width) / widest : (50 * Math.min(old.width, now.width)) / widest,
    );
    layers.classList.toggle("apart", isBeside);
    layers.style.setProperty("--cut", `${cut}%`);
    const move = ({ target }) => layers.style.setProperty("--cut", `${target.value}%`);
    const slider = h("input.grow", {
      type: "range",
      value: cut,
      ariaLabel: "How much of the page before the repair to show",
      oninput: move,
    });
    return fill(stage, h(".row.quiet", "Before", slider, "After"), frame);
  };
  if (!before.length) return null;
  show(before[0].viewport);
  return h(
    ".stack",
    choice(
      "Screen",
      before.map(({ viewport }) => [viewport, viewport]),
      before[0].viewport,
      show,
    ),
    stage,
  );
}

function patchOf(patch) {
  const lines = patch.split(/\r?\n/).filter((line) => line && !/^(@@|--- |\\)/.test(line));
  const kind = (line) => (line.startsWith("+++ ") ? ".file" : ({ "+": ".added", "-": ".removed" }[line[0]] ?? ""));
  return h(
    "pre",
    lines.map((line) => h(`span.line${kind(line)}`, line.replace("+++ b/", "").slice(0, 400))),
  );
}

export async function pageDetail(run, number) {
  const address = `runs/${run}/${number}`;
  const { verdict, before, patch, transcript, pictures: taken } = await get(address);
  const listed = (before ?? verdict).diagnostics;
  const shots = pictures(run, taken, listed, verdict.diagnostics);
  const point = (index) =>
    shots
      ?.querySelectorAll(".box")
      .forEach((box) => box.classList.toggle("pointed", Number(box.dataset.finding) === index + 1 && index !== null));
  const findings = (title, diagnostics, pointer) =>
    diagnostics.length > 0 && [
      h("h3", title),
      h(
        "ol.findings",
        diagnostics.map((found, index) => finding(found, index, address, pointer)),
      ),
    ];
  const words = h(
    ".stack",
    verdict.note && h("p", verdict.note),
    before && findings("What remains", verdict.diagnostics, () => {}),
    before && [
      h("h3", "The change"),
      patch ? patchOf(patch) : h("p.quiet", "It was made for another page, in a file that this one shares."),
    ],
    findings(before ? "What was found" : "Findings", listed, point) || h("p.quiet", "Nothing to report."),
    transcript && h("details", h("summary", "Transcript"), h("pre", transcript)),
  );
  return h(
    "article.card.stack",
    h(".row", badge(verdict.outcome ?? verdict.status), h("h2", verdict.target.name)),
    h(shots ? ".beside" : "", words, shots),
  );
}

// The editor of one UI resource, in three steps.
import { assetUrl } from "./canvas.js";
import { follow, post, startJob } from "./client.js";
import { attempt, badge, button, choice, count, empty, fill, h, notice, redrawn } from "./dom.js";
import { Draft } from "./draft.js";
import { deviceFrame } from "./frame.js";
import { inspect } from "./inspector.js";
import { overlay, treeList } from "./overlay.js";

const STEPS = [
  ["reference-analysis", "1 Reference analysis"],
  ["structure", "2 Structure"],
  ["visual-binding", "3 Visual binding"],
];
const LIVE_DELAY_MS = 250;
// Unsaved edits outlive a visit to another view.
const drafts = new Map();

addEventListener(
  "beforeunload",
  (event) => [...drafts.values()].some((draft) => draft.isChanged) && event.preventDefault(),
);

class Editor {
  constructor(id, step, assets, stored) {
    Object.assign(this, {
      id,
      assets,
      stored,
      image: 0,
      step: STEPS.some(([name]) => name === step) ? step : STEPS[0][0],
    });
    this.draft = drafts.get(id)?.isChanged ? drafts.get(id) : new Draft(stored.state);
    drafts.set(id, this.draft);
    const changed = () => this.draw();
    const [head, images, fields, blockers] = [
      h(".head"),
      h(""),
      h("section.card.stack.inspector", { ariaLabel: "The chosen node" }),
      h(".stack"),
    ];
    [this.slot, this.liveSlot, this.unread] = [h(""), h(""), h("")];
    [this.board, this.tree] = [overlay(this.draft, changed), treeList(this.draft, changed)];
    this.live = deviceFrame("The live result", stored.state.ui_design_images[0].width < 500 ? "phone" : "desktop");
    this.liveCard = h("section.card.stack", h("h2", "Live result"), this.liveSlot, this.live.element);
    this.drawHead = redrawn(head, (...facts) => this.head(...facts));
    this.drawFields = redrawn(fields, () => inspect(this.step, this.draft, changed, this.allowed()));
    this.drawImages = redrawn(
      images,
      (names) =>
        names.length > 1 &&
        choice(
          "Image",
          names.map((name, index) => [index, name]),
          this.image,
          (index) => this.draw((this.image = index)),
        ),
    );
    this.drawBlockers = redrawn(blockers, (some) =>
      some.map(({ message, next }) => notice(`${message} ${next}`, "warn")),
    );
    this.columns = h(".editor", this.tree.element, h(".stack", images, this.board.element, this.liveCard), fields);
    const steps = choice("Step", STEPS, this.step, (name) => {
      history.replaceState(null, "", `#/design/${id}/${(this.step = name)}`);
      this.draw();
    });
    this.parts = [head, steps, this.slot, blockers, this.unread, this.columns];
  }

  allowed() {
    const { spriteAssetIds, fontAssetIds } = this.stored.state;
    const among = (ids) => this.assets.filter(({ id }) => ids.includes(id));
    return { sprites: among(spriteAssetIds), fonts: among(fontAssetIds) };
  }

  head({ title, stage, stateRevision }, isChanged, canUndo, canRedo, flagged, hasTree) {
    const { draft, slot } = this;
    const act = (label, action, enabled, kind) =>
      button(
        label,
        attempt(slot, async () => this.draw(await action())),
        kind,
        { disabled: !enabled },
      );
    const nextFlagged = () => (draft.selectedId = flagged[(flagged.indexOf(draft.selectedId) + 1) % flagged.length]);
    return [
      h(
        ".grow",
        h("h1", title),
        h(
          "p.row.quiet",
          badge(stage),
          `revision ${stateRevision} · ${count(draft.nodes.length, "node")}`,
          isChanged && badge("unsaved"),
        ),
      ),
      h(
        ".row",
        act("Undo", () => draft.undo(), canUndo),
        act("Redo", () => draft.redo(), canRedo),
        act("Save", () => this.save(), isChanged, ".primary"),
        act("Generate code", () => this.generate(), hasTree),
        flagged.length > 0 && act(`${flagged.length} to review`, nextFlagged, true),
        !/^(binding|application|completed)/.test(stage) &&
          !flagged.length &&
          act("Recognize", () => this.recognize(), !isChanged),
      ),
    ];
  }

  draw() {
    const { draft, step } = this;
    const { state, page } = this.stored;
    const design = state.ui_design_images[(this.image = Math.min(this.image, state.ui_design_images.length - 1))];
    const editable = step !== STEPS[0][0];
    const flagged = draft.nodes.filter((node) => node.review).map(({ id }) => id);
    this.drawHead(
      page,
      draft.isChanged,
      draft.past.length > 0,
      draft.future.length > 0,
      flagged,
      draft.nodes.length > 0,
      draft.nodes.length,
    );
    this.drawBlockers((page.blockers ?? []).filter(({ nodeId }) => !nodeId));
    this.drawImages(state.ui_design_images.map(({ path }) => path.split("/").at(-1)));
    this.drawFields(step, draft.selected, draft.nodes.length, this.assets.length);
    fill(
      this.unread,
      !draft.nodes.length &&
        empty(
          "This design has not been read yet",
          "Set a model, and press Recognize. It reads the image into a tree, and binds sprites and fonts.",
        ),
    );
    this.columns.classList.toggle("unread", !draft.nodes.length);
    this.tree.show(draft.nodes, editable);
    this.board.show(
      design,
      assetUrl({ id: design.assetId, hash: design.hash }),
      this.nodesOn(state, design),
      editable && !state.readings[this.image]?.scrolledBy,
    );
    this.liveCard.hidden = step !== STEPS[2][0] || !draft.nodes.length;
    if (!this.liveCard.hidden && this.rendered !== (this.rendered = draft.nodes)) this.renderSoon();
  }

  // An image of a scrolled page has boxes of its own, which the merged tree has moved down.
  nodesOn(state, design) {
    const reading = state.readings[this.image];
    if (this.image && reading?.scrolledBy) return reading.nodes;
    const name = (this.image && reading?.state) || "default";
    return this.draft.nodes.filter(
      ({ states = [], box }) => (!states.length || states.includes(name)) && box[1] < design.height,
    );
  }

  renderSoon() {
    clearTimeout(this.timer);
    const render = async () => {
      const tree = this.draft.nodes;
      const { url } = await post("preview", { asset_id: this.id, tree });
      if (tree === this.draft.nodes) this.live.frame.src = url;
    };
    this.timer = setTimeout(attempt(this.liveSlot, render), LIVE_DELAY_MS);
  }

  async save() {
    const tree = this.draft.nodes;
    try {
      this.stored = await post("do/save_ui_tree", { asset_id: this.id, tree, state_revision: this.draft.revision });
    } catch (error) {
      if (!error.isConflict) throw error;
      return this.offerChoice(error.message);
    }
    this.draft.rebase(this.stored.state, tree);
    this.draft.gesture = null;
    return true;
  }

  offerChoice(reason) {
    const settle = (then) =>
      attempt(this.slot, async () => {
        this.stored = await post("do/get_ui_state", { asset_id: this.id });
        this.draft.rebase(this.stored.state);
        this.draw(await then());
      });
    const choices = [
      button(
        "Save mine over it",
        settle(() => this.save()),
      ),
      button(
        "Load theirs",
        settle(() => this.draft.replace(this.draft.saved)),
      ),
    ];
    fill(
      this.slot,
      h(
        ".notice.error.stack",
        { role: "alert" },
        `Not saved: someone else has changed this page. ${reason} Your edits are still here, and Undo brings them back if you load theirs.`,
        h(".row", choices),
      ),
    );
    return false;
  }

  async generate() {
    if (this.draft.isChanged && !(await this.save())) return;
    const { sourceAssetId, pageId } = this.stored.state;
    const { generated, pages } = await post("do/design_generate", { sourceAssetId });
    const file = generated.find((name) => name.endsWith(`/generated-${pageId}.js`));
    const why = pages.find((page) => page.pageId === pageId).blockers.map(({ message }) => message);
    fill(this.slot, file ? notice(`Wrote ${file}.`, "info") : notice(`No code was written. ${why.join(" ")}`));
  }

  async recognize() {
    const order = { operation: "design_recognize", arguments: { sourceAssetId: this.stored.state.sourceAssetId } };
    const job = await startJob(order, {
      toItsEnd: true,
      progress: (text) => fill(this.slot, notice(`${text}…`, "info")),
    });
    fill(this.slot, notice(job.summary, "info"));
    await this.refresh();
  }

  // Another's change is taken in only while there is no edit of ours for it to replace.
  async refresh() {
    const { assets, revision } = await post("do/list_design_assets");
    if (revision === this.projectRevision && this.stored.state.tree.length) return;
    [this.assets, this.stored, this.projectRevision] = [
      assets,
      await post("do/get_ui_state", { asset_id: this.id }),
      revision,
    ];
    if (!this.draft.isChanged && this.stored.state.revision > this.draft.revision) {
      this.draft.rebase(this.stored.state);
      Object.assign(this.draft, { nodes: this.draft.saved, past: [], future: [] });
    }
    this.draw();
  }

  shortcut(event) {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (key === "s")
      return attempt(this.slot, async () => this.draw(this.draft.isChanged && (await this.save())))(event);
    if (key !== "z" || event.target.matches("input, textarea")) return undefined;
    event.preventDefault();
    return this.draw(event.shiftKey ? this.draft.redo() : this.draft.undo());
  }
}

export async function editorView(element, signal, id, step) {
  const editor = new Editor(id, step, [], await post("do/get_ui_state", { asset_id: id }));
  addEventListener("keydown", (event) => editor.shortcut(event), { signal });
  signal.addEventListener("abort", () => clearTimeout(editor.timer));
  fill(element, editor.parts);
  await follow(signal, () => editor.refresh());
}

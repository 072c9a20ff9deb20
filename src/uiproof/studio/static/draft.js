// A tree as it is being edited. Nodes are never changed in place, so each step of the history is only a list.
const MOST_STEPS = 200;

export class Draft {
  constructor(state) {
    this.past = [];
    this.future = [];
    this.nodes = state.tree;
    this.rebase(state);
  }

  get isChanged() {
    return this.nodes !== this.saved;
  }

  get selected() {
    return this.find(this.selectedId);
  }

  find(id) {
    return this.nodes.find((node) => node.id === id);
  }

  // Takes a stored State as the one that the next save replaces.
  rebase(state, saved = state.tree) {
    [this.revision, this.saved] = [state.revision, saved];
  }

  // The node and all that it holds.
  family(id) {
    const children = Map.groupBy(this.nodes, (node) => node.parent);
    const ids = new Set([id]);
    for (const each of ids) for (const child of children.get(each) ?? []) ids.add(child.id);
    return ids;
  }

  // Changes with the same `gesture` in a row, as of one drag, are undone together.
  replace(nodes, gesture) {
    if (!gesture || gesture !== this.gesture) this.past = [...this.past.slice(-MOST_STEPS), this.nodes];
    [this.nodes, this.gesture, this.future] = [nodes, gesture, []];
  }

  change(fits, changed, gesture) {
    this.replace(
      this.nodes.map((node) => (fits(node) ? { ...node, ...changed(node) } : node)),
      gesture,
    );
  }

  edit(id, changes, gesture) {
    this.change(
      (node) => node.id === id,
      () => changes,
      gesture,
    );
  }

  // What a node holds moves with it, and nothing leaves by the top or the left.
  move(id, across, down, gesture) {
    const family = this.family(id);
    const least = (axis) => Math.min(...this.nodes.filter((node) => family.has(node.id)).map(({ box }) => box[axis]));
    const [dx, dy] = [Math.max(across, -least(0)), Math.max(down, -least(1))];
    this.change(
      (node) => family.has(node.id),
      ({ box: [x, y, ...size] }) => ({ box: [x + dx, y + dy, ...size] }),
      gesture,
    );
  }

  resize(id, width, height, gesture) {
    this.edit(id, { box: [...this.find(id).box.slice(0, 2), Math.max(1, width), Math.max(1, height)] }, gesture);
  }

  remove(id) {
    const family = this.family(id);
    this.selectedId = this.find(id).parent;
    this.replace(this.nodes.filter((node) => !family.has(node.id)));
  }

  add(parent) {
    let number = 1;
    while (this.find(`text${number}`)) number++;
    const [x, y, width, height] = parent.box;
    this.selectedId = `text${number}`;
    this.replace([
      ...this.nodes,
      {
        id: this.selectedId,
        kind: "text",
        parent: parent.id,
        text: "Text",
        box: [x, y, Math.min(width, 120), Math.min(height, 24)],
      },
    ]);
  }

  undo() {
    this.step(this.past, this.future);
  }

  redo() {
    this.step(this.future, this.past);
  }

  step(from, to) {
    if (!from.length) return;
    to.push(this.nodes);
    [this.nodes, this.gesture] = [from.pop(), null];
  }
}

export const canHold = ({ kind, text }) => !text && kind !== "text" && kind !== "input";

// In the order of a tree that is read from the top, each with its depth.
export function outline(nodes) {
  const children = Map.groupBy(nodes, (node) => node.parent ?? null);
  const below = (id, depth) =>
    (children.get(id) ?? []).flatMap((node) => [[node, depth], ...below(node.id, depth + 1)]);
  return below(null, 0);
}

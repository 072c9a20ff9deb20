// The tree over its image, and as a list. Both keep their elements from one drawing to the next.
import { h } from "./dom.js";
import { canHold, outline } from "./draft.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_DRAG_PX = 3;

// Makes `container` hold one element for each item, and paints only those that have changed.
function reconciler(container, make, paint) {
  let known = new Map();
  return (items) => {
    const next = new Map();
    items.forEach(([node, ...facts], index) => {
      const old = known.get(node.id);
      const element = old?.element ?? make(node.id);
      if (old?.node !== node || facts.some((fact, at) => fact !== old.facts[at])) paint(element, node, ...facts);
      if (container.children[index] !== element) container.insertBefore(element, container.children[index] ?? null);
      next.set(node.id, { element, node, facts });
    });
    for (const [id, { element }] of known) if (!next.has(id)) element.remove();
    known = next;
  };
}

export function overlay(draft, changed) {
  const [image, layer] = [h("img", { draggable: false }), h(".nodes")];
  const board = h(
    ".board",
    {
      tabIndex: 0,
      role: "group",
      ariaLabel: "The tree over its image. Arrows move the chosen node, and with Alt resize it.",
    },
    image,
    layer,
  );
  let [size, isEditable] = [{ width: 1, height: 1 }, false];
  const share = (length, axis) => `${(100 * length) / (axis % 2 ? size.height : size.width)}%`;
  const draw = reconciler(
    layer,
    (id) => Object.assign(h(""), { nodeId: id, title: id }),
    (element, { kind, box, review }, selected, _, editable) => {
      element.className = `node ${kind}${review ? " flagged" : ""}${selected ? " selected" : ""}`;
      element.dataset.node = element.nodeId;
      [element.style.left, element.style.top, element.style.width, element.style.height] = box.map(share);
      element.replaceChildren(...(selected && editable ? [h(".handle")] : []));
    },
  );
  board.onpointerdown = (down) => {
    const id = down.target.closest(".node")?.nodeId;
    if (!id || down.button) return;
    changed((draft.selectedId = id));
    if (!isEditable || !draft.selected.parent) return;
    const [from, scale, resizes] = [draft.selected.box, size.width / board.clientWidth, down.target.matches(".handle")];
    board.setPointerCapture(down.pointerId);
    board.onpointermove = ({ clientX, clientY }) => {
      if (draft.gesture !== down && Math.hypot(clientX - down.clientX, clientY - down.clientY) < LEAST_DRAG_PX) return;
      const [across, downwards] = [clientX - down.clientX, clientY - down.clientY].map((pixels) =>
        Math.round(pixels * scale),
      );
      const [x, y] = draft.selected.box;
      if (resizes) draft.resize(id, from[2] + across, from[3] + downwards, down);
      else draft.move(id, from[0] + across - x, from[1] + downwards - y, down);
      changed();
    };
  };
  board.onlostpointercapture = () => (board.onpointermove = null);
  board.onkeydown = (event) => {
    const node = draft.selected;
    if (!ARROWS[event.key] || !isEditable || !node?.parent) return;
    event.preventDefault();
    const [across, down] = ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
    if (event.altKey) draft.resize(node.id, node.box[2] + across, node.box[3] + down, `resize ${node.id}`);
    else draft.move(node.id, across, down, `move ${node.id}`);
    changed();
  };
  const show = (design, url, nodes, editable) => {
    [size, isEditable] = [design, editable];
    if (image.getAttribute("src") !== url)
      Object.assign(image, { src: url, alt: `The design ${design.path}`, width: design.width, height: design.height });
    board.style.maxWidth = `min(${design.width}px, ${(74 * design.width) / design.height}vh)`;
    board.classList.toggle("editable", editable);
    draw(outline(nodes).map(([node]) => [node, node.id === draft.selectedId, design, editable]));
  };
  return { element: h(".desk", board), show };
}

export function treeList(draft, changed) {
  const list = h("ul.tree", { role: "tree", ariaLabel: "Nodes", tabIndex: 0 });
  let [isEditable, dragged, seen] = [false, null, null];
  const mayDrop = (id) => isEditable && dragged && canHold(draft.find(id)) && !draft.family(dragged).has(id);
  const draw = reconciler(
    list,
    (id) =>
      h("li", {
        id: `node-${id}`,
        role: "treeitem",
        onclick: () => changed((draft.selectedId = id)),
        ondragstart: () => (dragged = id),
        ondragend: () => (dragged = null),
        ondragover: (event) => mayDrop(id) && event.preventDefault(),
        ondrop: () => mayDrop(id) && changed(draft.edit((draft.selectedId = dragged), { parent: id })),
      }),
    (element, node, depth, selected, editable) => {
      Object.assign(element, {
        ariaSelected: selected,
        ariaLevel: depth + 1,
        draggable: editable && depth > 0,
        className: node.kind,
      });
      element.style.paddingLeft = `${8 + 12 * depth}px`;
      element.replaceChildren(h("span.name", node.id), ...(node.review ? [h("span.badge.bad", "review")] : []));
    },
  );
  list.onkeydown = (event) => {
    const ids = [...list.children].map(({ id }) => id.slice("node-".length));
    const at = ids.indexOf(draft.selectedId);
    const next = {
      ArrowDown: ids[at + 1],
      ArrowUp: ids[at - 1],
      Home: ids[0],
      End: ids.at(-1),
      ArrowLeft: draft.selected?.parent,
    }[event.key];
    if (next) changed((draft.selectedId = next), event.preventDefault());
  };
  const show = (nodes, editable) => {
    isEditable = editable;
    draw(outline(nodes).map(([node, depth]) => [node, depth, node.id === draft.selectedId, editable]));
    const current = (list.ariaActiveDescendantElement = list.querySelector("[aria-selected=true]"));
    const top = current ? current.offsetTop - list.scrollTop : 0;
    if (seen !== (seen = current) && (top < 0 || top > list.clientHeight - 28))
      list.scrollTop += top - list.clientHeight / 2;
  };
  return { element: list, show };
}

// The fields of the chosen node, for each step of the editor.
import { assetUrl, fileName } from "./canvas.js";
import { button, field, h, notice, options } from "./dom.js";
import { canHold } from "./draft.js";

const KINDS = ["container", "list", "text", "image", "button", "input"];
const LAYOUTS = ["column", "row", "grid", "free"];
const COLOUR = "#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?";

function review(node, edit) {
  const accept = button("Accept as it is", () => edit({ review: undefined, note: undefined }));
  return node.review && [notice(`${node.review}: ${node.note || "no reason was given."}`, "warn"), h(".row", accept)];
}

function structure(draft, node, edit, changed) {
  const family = draft.family(node.id);
  const parents = draft.nodes.filter((each) => canHold(each) && !family.has(each.id));
  const select = (name, pairs) =>
    h(
      "select",
      { value: node[name] ?? "", onchange: ({ target }) => edit({ [name]: target.value || undefined }) },
      options(pairs),
    );
  const number = (label, axis) => {
    const onchange = ({ target }) => {
      const box = node.box.with(axis, target.valueAsNumber || 0);
      changed(
        axis < 2
          ? draft.move(node.id, box[0] - node.box[0], box[1] - node.box[1])
          : draft.resize(node.id, box[2], box[3]),
      );
    };
    return field(label, h("input", { type: "number", step: "any", min: 0, value: node.box[axis], onchange }));
  };
  return [
    node.parent && [
      field(
        "Parent",
        select(
          "parent",
          parents.map(({ id }) => [id]),
        ),
      ),
      field(
        "Kind",
        select(
          "kind",
          KINDS.map((kind) => [kind]),
        ),
      ),
    ],
    h(".pairs", ["X", "Y", "Width", "Height"].map(number)),
    family.size > 1
      ? field("Layout", select("layout", [["", "Automatic"], ...LAYOUTS.map((each) => [each])]))
      : field(
          "Text",
          h("textarea", {
            rows: 2,
            maxLength: 2000,
            value: node.text ?? "",
            onchange: ({ target }) => edit({ text: target.value }),
          }),
        ),
    field(
      "Label",
      h("input", { value: node.label ?? "", onchange: ({ target }) => edit({ label: target.value }) }),
      "Its name for a screen reader.",
    ),
    h(
      ".row",
      canHold(node) && button("Add text", () => changed(draft.add(node))),
      node.parent && button("Remove", () => changed(draft.remove(node.id))),
    ),
  ];
}

function binding(draft, node, edit, changed, { sprites, fonts }) {
  const typeface = node.typeface ?? "body";
  const bind = (sprite) => () =>
    edit({
      sprite,
      textured: Boolean(sprite) && node.kind !== "image",
      ...(sprite && { review: undefined, note: undefined }),
    });
  const sprite = (asset) =>
    button(h("img", { src: assetUrl(asset), alt: fileName(asset) }), bind(asset.id), ".sprite", {
      ariaPressed: node.sprite === asset.id,
      title: fileName(asset),
    });
  const setFont = ({ target }) =>
    changed(
      draft.change(
        (each) => (each.typeface ?? "body") === typeface,
        () => ({ font: target.value || undefined }),
      ),
    );
  const faces = fonts.map(({ id, font }) => [id, `${font.family} ${font.face}`]);
  const colour = (label, name) =>
    field(
      label,
      h("input", {
        value: node[name] ?? "",
        pattern: COLOUR,
        placeholder: "#rrggbb",
        onchange: ({ target }) => target.reportValidity() && edit({ [name]: target.value || undefined }),
      }),
    );
  const size = h("input", {
    type: "number",
    min: 1,
    value: node.fontSize ?? 16,
    onchange: ({ target }) => edit({ fontSize: target.valueAsNumber || 16 }),
  });
  return [
    h("h3", "Sprite"),
    h(
      ".row",
      { role: "group", ariaLabel: "Sprite" },
      button("None", bind(undefined), "", { ariaPressed: !node.sprite }),
      sprites.map(sprite),
    ),
    node.text && [
      field(
        "Font",
        h("select", { value: node.font ?? "", onchange: setFont }, options([["", "The system's"], ...faces])),
        `For all text in the typeface “${typeface}”.`,
      ),
      field("Font size", size),
    ],
    h(".pairs", colour("Colour", "color"), colour("Background", "background")),
  ];
}

export function inspect(step, draft, changed, allowed) {
  const node = draft.selected;
  if (!node) return h("p.quiet", "Choose a node in the tree or on the image.");
  const edit = (changes) => changed(draft.edit(node.id, changes));
  const facts = h(
    "p.quiet",
    `${node.kind}, ${node.box[2]}×${node.box[3]} at ${node.box[0]}, ${node.box[1]}`,
    node.text && `: “${node.text}”`,
  );
  const fields = { structure, "visual-binding": binding }[step]?.(draft, node, edit, changed, allowed) ?? facts;
  return [h("h2", node.id), review(node, edit), fields];
}

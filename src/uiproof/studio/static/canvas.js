// The manifest's assets. It is read again every second, so whatever an agent registers shows up.
import { follow, get, post } from "./client.js";
import { attempt, badge, button, empty, fill, h, redrawn } from "./dom.js";

const KINDS = { "ui-prototype": "Designs", UI: "UI resources", sprite: "Sprites", font: "Fonts" };

export const assetUrl = ({ id, hash }) => `assets/${id}?${hash.slice(-12)}`;
export const fileName = ({ path }) => path.split("/").at(-1);
const stageOf = (asset) => asset.source?.generationKind?.replace("ui-workflow.", "");

function card(asset, assets, slot) {
  const { id, kind, font, source } = asset;
  const design = kind === "UI" ? assets.find((each) => each.id === source.resourceId) : asset;
  const image = !font && design && h("img", { src: assetUrl(design), alt: "", loading: "lazy" });
  const name = h("b", kind === "UI" ? source.pageId : fileName(asset));
  if (kind === "UI") {
    const step = stageOf(asset) === "completed" ? "visual-binding" : "reference-analysis";
    return h("a.asset", { href: `#/design/${id}/${step}` }, image, h("span.row", name, badge(stageOf(asset))));
  }
  if (font) {
    const face = new FontFace(id, `url("${assetUrl(asset)}")`);
    document.fonts.add(face);
    return h(
      ".asset",
      h("span.specimen", { style: { fontFamily: `"${id}"` } }, "Aa Gg 123"),
      h("b", `${font.family} ${font.face}`),
    );
  }
  const caption = h("span.row", name, h("span.quiet", `${asset.width}×${asset.height}`));
  const bridge = async () => {
    const resource = await post("do/ensure_ui_design_resource_for_prototype", { asset_id: id });
    location.hash = `/design/${resource.id}/${resource.route}`;
  };
  return kind === "sprite" ? h(".asset", image, caption) : button([image, caption], attempt(slot, bridge), ".asset");
}

export async function canvasView(element, signal) {
  const [slot, canvas] = [h(""), h(".stack")];
  const draw = redrawn(canvas, (manifest) => {
    if (!manifest)
      return empty(
        "No design project here",
        "Make one, and add a design image for each page.",
        "uiproof design init",
        "uiproof design add home.png --kind ui-prototype --page home",
      );
    const { assets } = manifest;
    if (!assets.length)
      return empty(
        "The canvas is empty",
        "Images show up here as they are registered.",
        "uiproof design add home.png --kind ui-prototype --page home",
      );
    return Object.entries(KINDS).map(([kind, title]) => {
      const same = assets.filter((asset) => asset.kind === kind);
      return (
        same.length > 0 &&
        h(
          "section.stack",
          h("h2", title),
          h(
            `.assets.${kind}`,
            same.map((asset) => card(asset, assets, slot)),
          ),
        )
      );
    });
  });
  fill(element, h("h1", "Design"), slot, canvas);
  await follow(signal, async () => draw((await get("state")).has_design && (await post("do/list_design_assets"))));
}

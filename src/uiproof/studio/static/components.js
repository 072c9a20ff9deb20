// The library, to look at. Writing and checking are the agent's, through the gate.
import { get, post } from "./client.js";
import { attempt, choice, empty, fill, h, notice } from "./dom.js";
import { sandboxed } from "./frame.js";

const MOST_LISTED = 200;

function linked(text) {
  const name = /components\/(\w+)\/v\/\d+$|^(\w+) v\d+$/.exec(text)?.slice(1).find(Boolean);
  return h("li", name ? h("a", { href: `#/components/${name}` }, text) : h("code", text));
}

async function detail(name) {
  const show = async (version) => (await post("do/get_component", { component: name, version })).component;
  const draft = await show(null);
  const [frame, slot, source] = [sandboxed(`A preview of ${name}`), h(""), h("pre", draft.source)];
  attempt(slot, async () => (frame.src = (await post("preview", { component: name })).url))();
  frame.className = "component";
  const versions = draft.versions.toReversed();
  const version = ({ number, dependencies, assets, fingerprint }) =>
    h(
      "li",
      h("b", `v${number}`),
      fingerprint === draft.hash && h("span.quiet", " is the draft as it stands"),
      h("ul.plain", [...dependencies, ...Object.keys(assets)].map(linked)),
    );
  const pick = (number) => attempt(slot, async () => (source.textContent = (await show(number)).source))();
  return h(
    ".stack",
    h(
      "section.card.stack",
      h(".row", h("h2", draft.name), h("span.badge.plain", draft.type)),
      draft.description && h("p.quiet", draft.description),
      slot,
      frame,
    ),
    h(
      ".halves",
      h(
        "section.card.stack",
        h("h2", "Source"),
        choice("Version", [[null, "Draft"], ...versions.map(({ number }) => [number, `v${number}`])], null, pick),
        source,
      ),
      h(
        "section.card.stack",
        h("h2", "Versions and dependencies"),
        versions.length ? h("ul.plain", versions.map(version)) : h("p.quiet", "Not published yet."),
        h("h3", "Used by"),
        draft.used_by.length ? h("ul.plain", draft.used_by.map(linked)) : h("p.quiet", "No published component."),
      ),
    ),
  );
}

export async function componentsView(element, signal, name) {
  const title = h("h1", "Components");
  if (!(await get("state")).has_components)
    return fill(
      element,
      title,
      empty(
        "No component workspace here",
        "Make one, and let your agent write components through the gate.",
        "uiproof component init",
      ),
    );
  const { components } = await post("do/list_components");
  if (!components.length)
    return fill(
      element,
      title,
      empty(
        "The library is empty",
        "Components that an agent writes through the gate show up here.",
        "uiproof component create --help",
      ),
    );
  const chosen = name || components[0].id;
  const list = h("ul.rows.scrolls");
  const row = ({ id, type, version }) =>
    h(
      "li",
      h(
        "a.run",
        { href: `#/components/${id}`, ariaCurrent: id === chosen },
        h("b.grow", id),
        h("span.quiet", `${type} · ${version ? `v${version}` : "draft"}`),
      ),
    );
  const filter = (words) =>
    fill(
      list,
      components
        .filter((each) => `${each.id} ${each.name} ${each.description}`.toLowerCase().includes(words))
        .slice(0, MOST_LISTED)
        .map(row),
    );
  filter("");
  const search = h("input", {
    type: "search",
    ariaLabel: "Filter components",
    placeholder: "Filter",
    oninput: () => filter(search.value.toLowerCase()),
  });
  const shown = await detail(chosen).catch((error) => notice(error.message));
  return fill(element, title, h(".split", h("section.stack", { ariaLabel: "Library" }, search, list), shown));
}

// Names elements for people and for Python, which refers to them by number.
{
  const { closest, parentOf } = uiproof;
  const elements = [];
  const numbers = new Map();
  let ignoredSelectors = [];
  let changeable = "";
  const parses = (selector) => CSS.supports(`selector(:is(${selector}))`);

  function numberOf(element) {
    if (!numbers.has(element)) numbers.set(element, elements.push(element) - 1);
    return numbers.get(element);
  }

  const classesOf = (element) => (element.getAttribute("class") ?? "").split(/\s+/).filter(Boolean);

  function shortName(element) {
    const id = element.getAttribute("id");
    if (id && id.length <= 40) return `${element.localName}#${CSS.escape(id)}`;
    const plain = classesOf(element).filter((name) => /^[\p{L}_][\p{L}\p{N}_-]{0,30}$/u.test(name));
    return [CSS.escape(element.localName), ...plain.slice(0, 2)].join(".");
  }

  // Short, and long enough that its first match is this element. ` >>> ` steps into a shadow root.
  function selectorOf(element) {
    const root = element.getRootNode();
    const steps = [];
    const found = () => root.querySelector(steps.join(" > ")) === element;
    for (let node = element; node && steps.length < 4; node = node.parentElement) {
      const name = shortName(node);
      steps.unshift(name);
      if (found()) break;
      const siblings = [...node.parentNode.querySelectorAll(node.parentElement ? ":scope > *" : ":not(* > *)")];
      const place = siblings.indexOf(node);
      if (siblings.slice(0, place).some((other) => other.fitsSelector(name))) steps[0] += `:nth-child(${place + 1})`;
      if (found()) break;
    }
    return (root.host ? `${selectorOf(root.host)} >>> ` : "") + steps.join(" > ");
  }

  const ignoredBy = (element) => ignoredSelectors.filter((selector) => closest(element, selector));

  // Elements of one kind are styled by the same rules, so one of them can stand for all.
  function kindOf(element) {
    const name = (node) => (node ? [node.localName, ...classesOf(node)].join(".") : "");
    const id = classesOf(element).length || ignoredSelectors.length ? "" : (element.getAttribute("id") ?? "");
    const style = element.getAttribute("style") ?? "";
    return [
      name(parentOf(element)),
      name(element),
      id.replace(/\d+/g, ""),
      style.replace(/[\d.]+/g, ""),
      ...ignoredBy(element),
    ].join("|");
  }

  function groupBy(items, key) {
    return [...Map.groupBy(items, key).values()];
  }

  const labelOf = (element) =>
    (element.getAttribute("aria-label") || element.textContent.trim() || element.value || element.placeholder || "")
      .toString()
      .slice(0, 200);

  Object.assign(uiproof, {
    numberOf,
    classesOf,
    shortName,
    kindOf,
    ignoredBy,
    groupBy,
    labelOf,
    element: (number) => elements[number],
    ancestor: (number, depth) => numberOf([...uiproof.lineage(elements[number])].at(depth) ?? elements[number]),
    describe: (element) => ({
      id: numberOf(element),
      name: shortName(element),
      selector: selectorOf(element),
      ignoredBy: ignoredBy(element),
    }),

    // Returns the selectors that do not parse.
    setIgnoredSelectors(selectors) {
      ignoredSelectors = selectors.filter(parses);
      return selectors.filter((selector) => !parses(selector));
    },

    // What a task may change is left out of inventories and replays. Returns the selectors that do not parse.
    setChangeable(selectors) {
      changeable = selectors.filter(parses).join();
      return selectors.filter((selector) => !parses(selector));
    },

    isChangeable: (node) => Boolean(changeable && uiproof.closest(node, changeable)),

    // What is needed to find an element's tag in the source: its attributes, and its place among its likes.
    identity(number) {
      const element = elements[number];
      const value = (node, name) => node.getAttribute(name) ?? "";
      const sameTag = [...element.getRootNode().querySelectorAll(CSS.escape(element.localName))];
      const alike = sameTag.filter((other) =>
        ["id", "class"].every((name) => value(other, name) === value(element, name)),
      );
      return {
        tag: element.localName.toLowerCase(),
        attributes: Object.fromEntries(
          element.getAttributeNames().map((name) => [name.toLowerCase(), value(element, name)]),
        ),
        amongTag: [sameTag.indexOf(element), sameTag.length],
        amongAlike: [alike.indexOf(element), alike.length],
      };
    },
  });
}

// axe-core gives the judgement. It is slow to load and to run, so it is shown only elements that might fail:
// these filters may let too much through, but drop only what is plainly sound.
{
  const { Bands, layout, describe, kindOf, groupBy, rgba, centre, backing, contrastRatio, contrastSuspects } = uiproof;
  // Elements of one kind in the same colours fail alike; a few are shown in case axe cannot tell for the first.
  const SAMPLES_PER_KIND = 3;
  const TARGET_SIZE = 24;
  const WIDGETS = `${uiproof.CONTROLS}, [role][tabindex], [role=textbox], [role=combobox], [role=slider], [role=option], area[href]`;
  const FIELDS = "[role=searchbox], [role=spinbutton], [role=listbox], [role=menuitemcheckbox], [role=menuitemradio]";
  const FIGURES = "object[data]:not([role]), [role=graphics-symbol], [role=graphics-document]";

  function targetSuspects(page) {
    const widgets = page.content.boxes.filter(
      (box) => box.element.fitsSelector(WIDGETS) && area(box) && box.element.checkVisibility(),
    );
    const bands = new Bands();
    for (const box of widgets) bands.add(box.rect, box);
    // A link within a sentence is exempt. Only the plainest case is settled here.
    const inSentence = ({ element, display }) => {
      if (display !== "inline" || element.localName !== "a" || element.parentElement?.localName !== "p") return false;
      const own = [...element.parentElement.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
      const length = (nodes) =>
        nodes
          .map((node) => node.textContent)
          .join("")
          .replace(/\s+/g, "").length;
      return length(own) * 2 > length([element.parentElement]) && !element.parentElement.querySelector("br");
    };
    return widgets.filter((box) => {
      const { rect } = box;
      const { x, y } = centre(rect);
      const small = Math.min(rect.width, rect.height) < TARGET_SIZE;
      const room = small
        ? { left: x - TARGET_SIZE, right: x + TARGET_SIZE, top: y - TARGET_SIZE, bottom: y + TARGET_SIZE }
        : rect;
      const crowds = (other) => {
        if (other === box) return false;
        if (!small) return true;
        const gap = Math.hypot(
          Math.max(other.rect.left - x, x - other.rect.right, 0),
          Math.max(other.rect.top - y, y - other.rect.bottom, 0),
        );
        const middle = centre(other.rect);
        return (
          gap < TARGET_SIZE / 2 + 0.5 ||
          Math.hypot(middle.x - x, middle.y - y) < TARGET_SIZE + 0.5 ||
          other.element.getClientRects().length > 1
        );
      };
      return [...bands.touching(room)].some(crowds) && !inSentence(box);
    });
  }
  const area = (box) => box.rect.width * box.rect.height;

  const filled = (element, name) => /\S/.test(element.getAttribute(name) ?? "");

  // Named by the means that any element has, or kept from screen readers.
  function needsNoName(element) {
    if (filled(element, "aria-label") || filled(element, "title")) return true;
    const labels = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/);
    return (
      labels.some((id) => /\S/.test(element.getRootNode().getElementById(id)?.textContent ?? "")) ||
      Boolean(uiproof.closest(element, "[aria-hidden=true], [inert]")) ||
      getComputedStyle(element).visibility !== "visible"
    );
  }

  function nameSuspects(page) {
    const speaking = new Set();
    const { boxes, visibleTexts } = page.content;
    const speaks = ({ element }) => element.fitsSelector("img:not([role])") && filled(element, "alt");
    for (const { element } of [...visibleTexts, ...boxes.filter((box) => speaks(box) && box.visible)]) {
      for (const node of uiproof.lineage(element)) {
        if (speaking.has(node) || node.getAttribute("aria-hidden") === "true") break;
        speaking.add(node);
      }
    }
    const named = (element) => {
      if (element.hasAttribute("aria-labelledby")) return false;
      if (filled(element, "aria-label") || filled(element, "title")) return true;
      if (element.fitsSelector("input[type=submit], input[type=button], input[type=reset]"))
        return filled(element, "value");
      if (element.fitsSelector("input, select, textarea"))
        return (
          (filled(element, "placeholder") && element.localName !== "select") ||
          [...(element.labels ?? [])].some((label) => speaking.has(label) && !label.querySelector("select, textarea"))
        );
      return element.fitsSelector("a, button, summary, [role=button], [role=link]") && speaking.has(element);
    };
    const unnamed = (element) => {
      if (element.fitsSelector(WIDGETS)) return !named(element);
      const namedByText = element.fitsSelector("[role^=menuitem]") && /\S/.test(element.textContent);
      return element.fitsSelector(FIELDS) && !namedByText && !needsNoName(element);
    };
    // The links of an image map have no boxes, and are shown when their image is.
    const areasOf = ({ element, visible }) => {
      if (element.localName !== "img" || !element.useMap || !visible) return [];
      const name = CSS.escape(element.useMap.slice(1));
      return [...element.getRootNode().querySelectorAll(`map:is([name="${name}"], [id="${name}"]) area[href]`)];
    };
    const areas = boxes.flatMap(areasOf).filter((link) => !filled(link, "alt") && !needsNoName(link));
    return [...boxes.filter((box) => unnamed(box.element)), ...areas.map((link) => page.box(link))];
  }

  function imageSuspects(page) {
    const hasTitle = (element) => /\S/.test(element.querySelector(":scope > title")?.textContent ?? "");
    const described = (element) =>
      filled(element, "aria-label") ||
      (element.localName === "img" && element.getAttribute("alt") === "") ||
      (element.fitsSelector("img, input") && filled(element, "alt"));
    const bare = (element) => {
      if (element.fitsSelector("img, [role=img], input[type=image]")) return !described(element);
      if (!element.fitsSelector(FIGURES) || needsNoName(element)) return false;
      // An <object> that shows a page is a frame, not a picture.
      if (element.localName === "object")
        return !/html|plain/.test(element.contentDocument?.contentType ?? element.type);
      return !hasTitle(element);
    };
    const { boxes } = page.content;
    const drawings = boxes.filter(({ element }) => element.localName === "svg");
    const parts = drawings.flatMap(({ element }) => [...element.querySelectorAll("[role]")]);
    const shownParts = parts.filter((part) => part.checkVisibility() && !needsNoName(part) && !hasTitle(part));
    return [...boxes, ...shownParts.map((part) => page.box(part))].filter(({ element }) => bare(element));
  }

  const FILTERS = { contrast: contrastSuspects, target: targetSuspects, name: nameSuspects, image: imageSuspects };
  // Names and alternative texts are each element's own, so a sound one cannot stand for another.
  const SAMPLED = new Set(["contrast", "target"]);
  const suspects = {};

  // How many elements need axe's attention for one topic.
  uiproof.accessibilitySuspects = (topic) => {
    const looks = (box) =>
      topic === "contrast"
        ? `${box.style.color} ${box.faint?.bgColor ?? backing(box).colour} ${box.opacity}`
        : topic === "target"
          ? Math.round(Math.min(box.rect.width, box.rect.height))
          : "";
    const groups = groupBy(new Set(FILTERS[topic](layout())), (box) => kindOf(box.element) + looks(box));
    const spread = (group) =>
      group.length <= SAMPLES_PER_KIND ? group : [group[0], group[group.length >> 1], group.at(-1)];
    suspects[topic] = (SAMPLED.has(topic) ? groups.map(spread) : groups).flat().map((box) => box.element);
    return suspects[topic].length;
  };

  function violationOf(rule, node) {
    try {
      return axe.runVirtualRule(rule, node, { elementRef: false, selectors: false }).violations[0];
    } catch {
      return null; // A full axe run also counts a check that throws as "cannot tell".
    }
  }

  let prepared;
  // axe's violations among the suspects, one for each kind of element and reason.
  uiproof.accessibilityViolations = (topic, rules) => {
    const page = layout();
    if (prepared !== page) {
      axe.teardown();
      // Run on one element, a rule cannot see the ancestors that its selector names.
      axe.utils.getRule("area-alt").selector = "area[href]";
      axe.setup(document);
      prepared = page;
    }
    const found = [];
    // One unnamed element is reported for its whole kind, so the rest need not be asked about.
    const settled = new Set();
    for (const id of rules) {
      const rule = axe.utils.getRule(id);
      for (const element of suspects[topic]) {
        if (settled.has(kindOf(element))) continue;
        const node = axe.utils.getNodeFromTree(element);
        if (!node || !element.fitsSelector(rule.selector) || !rule.matches(element, node)) continue;
        if (rule.excludeHidden && !axe.commons.dom.isVisibleToScreenReaders(node)) continue;
        const violation = violationOf(id, node);
        const checks = violation && [...violation.nodes[0].any, ...violation.nodes[0].all, ...violation.nodes[0].none];
        const faint = topic === "contrast" && page.box(element).faint;
        const data = faint || (checks && (checks.find((check) => check.data)?.data ?? {}));
        if (data) found.push({ element, rule: id, data });
        if (data && !SAMPLED.has(topic)) settled.add(kindOf(element));
      }
    }
    return groupBy(found, ({ element, data }) => `${kindOf(element)} ${data.fgColor} ${data.bgColor}`).map(
      ([{ element, rule, data }]) => {
        const faded = uiproof.lineage(element).find((node) => Number(getComputedStyle(node).opacity) < 1);
        const { colour } = backing(page.box(element));
        const fadingIsCause =
          faded &&
          contrastRatio(rgba(getComputedStyle(element).color), colour) >= parseFloat(data.expectedContrastRatio);
        return {
          element: describe(element),
          rule,
          data,
          label: uiproof.labelOf(element),
          faded: fadingIsCause ? uiproof.numberOf(faded) : null,
        };
      },
    );
  };
}

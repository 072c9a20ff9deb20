// axe-core gives the judgement. It is slow to load and to run, so it is shown only elements that might fail:
// these filters may let too much through, but drop only what is plainly sound.
{
  const { Bands, layout, describe, kindOf, groupBy, rgba, holds, shareInside, centre } = uiproof;
  // Elements of one kind in the same colours fail alike; a few are shown in case axe cannot tell for the first.
  const SAMPLES_PER_KIND = 3;
  const TARGET_SIZE = 24;
  const WIDGETS = `${uiproof.CONTROLS}, [role][tabindex], [role=textbox], [role=combobox], [role=slider], [role=option], area[href]`;

  const over = ([r, g, b, a], under) => [...[r, g, b].map((value, index) => value * a + under[index] * (1 - a)), 1];
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
      const value = colour[index] / 255;
      return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    }, 0);
  function ratio(ink, paper) {
    const [dark, light] = [luminance(over(ink, paper)), luminance(paper)].sort((a, b) => a - b);
    return (light + 0.05) / (dark + 0.05);
  }

  // The colour that a box's ancestors put behind it, the nearest that is opaque, and whether that is the whole story.
  function backing(box) {
    if (!box) return { colour: [255, 255, 255, 1], owner: null, plain: true, pictured: false };
    if (box.backing) return box.backing;
    const own = rgba(box.style.backgroundColor);
    const behind = backing(box.parent);
    const opaque = own[3] === 1;
    return (box.backing = {
      colour: own[3] ? over(own, behind.colour) : behind.colour,
      owner: opaque ? box : behind.owner,
      plain: behind.plain && box.opacity === 1 && box.style.mixBlendMode === "normal",
      pictured: box.style.backgroundImage !== "none" || (!opaque && behind.pictured),
    });
  }

  function paintedBoxes(page) {
    if (page.painted) return page.painted;
    page.painted = new Bands();
    for (const box of page.content.boxes) if (box.paints && box.visible) page.painted.add(box.rect, box);
    return page.painted;
  }

  // A rough figure, for telling whether text has faded away: the best that any background under it could give.
  uiproof.contrastOf = (page, text) => {
    const { colour, pictured } = backing(text.box);
    const ink = [...rgba(text.box.style.webkitTextFillColor).slice(0, 3), text.ink];
    const unknown = 1 + 20 * text.ink ** 3;
    if (pictured || text.box.style.textShadow !== "none" || !rgba(text.box.style.webkitTextFillColor)[3])
      return unknown;
    const plain = ratio(ink, colour);
    const stranger = (other) => !holds(other.element, text.element);
    return plain < 3 && [...paintedBoxes(page).touching(text.lines[0])].some(stranger)
      ? Math.max(plain, unknown)
      : plain;
  };

  uiproof.standsOut = (box) => ratio(rgba(box.style.backgroundColor), backing(box.parent).colour) > 1.05;

  function contrastSuspects(page) {
    const painted = paintedBoxes(page);
    const doubtful = (box, lines) => {
      const { colour, owner, plain, pictured } = backing(box);
      const { style } = box;
      const size = parseFloat(style.fontSize);
      const needed = (size >= 24 || (size >= 18.7 && style.fontWeight >= 700) ? 3 : 4.5) + 0.02;
      const ink = rgba(style.webkitTextFillColor);
      // Over a picture axe cannot tell, unless some other box lies in between.
      if (!pictured && (!plain || style.textShadow !== "none" || ratio(ink, colour) < needed)) return true;
      return lines.some((line) => {
        if (owner?.parent?.parent && shareInside(line, owner.rect) < 0.99 && !box.inner.scroller) return true;
        const strangers = [...painted.touching(line)].filter((other) => !holds(other.element, box.element));
        return strangers.some((other) => ratio(ink, over(rgba(other.style.backgroundColor), colour)) < needed);
      });
    };
    const fields = page.controls.filter((box) => box.element.fitsSelector("input, select, textarea") && box.visible);
    const pieces = [...page.content.visibleTexts, ...fields.map((box) => ({ box, lines: [box.rect] }))];
    return pieces.filter(({ box, lines }) => doubtful(box, lines)).map(({ box }) => box);
  }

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

  function nameSuspects(page) {
    const speaking = new Set();
    for (const text of page.content.visibleTexts) {
      for (const node of uiproof.lineage(text.element)) {
        if (speaking.has(node) || node.getAttribute("aria-hidden") === "true") break;
        speaking.add(node);
      }
    }
    const named = (element) => {
      if (element.hasAttribute("aria-labelledby")) return false;
      if (filled(element, "aria-label")) return true;
      if (element.fitsSelector("input[type=submit], input[type=button], input[type=reset]"))
        return filled(element, "value");
      if (element.fitsSelector("input, select, textarea"))
        return (
          (filled(element, "placeholder") && element.localName !== "select") ||
          [...(element.labels ?? [])].some((label) => speaking.has(label) && !label.querySelector("select, textarea"))
        );
      return element.fitsSelector("a, button, summary, [role=button], [role=link]") && speaking.has(element);
    };
    return page.content.boxes.filter((box) => box.element.fitsSelector(WIDGETS) && !named(box.element));
  }

  function imageSuspects(page) {
    const described = (element) =>
      filled(element, "aria-label") ||
      (element.localName === "img" && element.getAttribute("alt") === "") ||
      (element.fitsSelector("img, input") && filled(element, "alt"));
    return page.content.boxes.filter(
      ({ element }) => element.fitsSelector("img, [role=img], input[type=image]") && !described(element),
    );
  }

  const FILTERS = { contrast: contrastSuspects, target: targetSuspects, name: nameSuspects, image: imageSuspects };
  const suspects = {};

  // How many elements need axe's attention for one topic.
  uiproof.accessibilitySuspects = (topic) => {
    const looks = (box) =>
      topic === "contrast"
        ? `${box.style.color} ${backing(box).colour} ${box.opacity}`
        : topic === "target"
          ? Math.round(Math.min(box.rect.width, box.rect.height))
          : "";
    const groups = groupBy(new Set(FILTERS[topic](layout())), (box) => kindOf(box.element) + looks(box));
    // Names and alternative texts are each element's own, so none can stand for another.
    const sampled = topic === "contrast" || topic === "target";
    const spread = (group) =>
      group.length <= SAMPLES_PER_KIND ? group : [group[0], group[group.length >> 1], group.at(-1)];
    suspects[topic] = groups
      .flatMap((group) => (sampled ? spread(group) : group.slice(0, 50)))
      .map((box) => box.element);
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
      axe.setup(document);
      prepared = page;
    }
    const found = [];
    for (const id of rules) {
      const rule = axe.utils.getRule(id);
      for (const element of suspects[topic]) {
        const node = axe.utils.getNodeFromTree(element);
        if (!node || !element.fitsSelector(rule.selector) || !rule.matches(element, node)) continue;
        if (rule.excludeHidden && !axe.commons.dom.isVisibleToScreenReaders(node)) continue;
        const violation = violationOf(id, node);
        const checks = violation && [...violation.nodes[0].any, ...violation.nodes[0].all, ...violation.nodes[0].none];
        if (checks) found.push({ element, rule: id, data: checks.find((check) => check.data)?.data ?? {} });
      }
    }
    return groupBy(found, ({ element, data }) => `${kindOf(element)} ${data.fgColor} ${data.bgColor}`).map(
      ([{ element, rule, data }]) => {
        const faded = uiproof.lineage(element).find((node) => Number(getComputedStyle(node).opacity) < 1);
        const { colour } = backing(page.box(element));
        const fadingIsCause =
          faded && ratio(rgba(getComputedStyle(element).color), colour) >= parseFloat(data.expectedContrastRatio);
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

// axe-core gives the judgement. It is slow to load and to run, so it is shown only elements that might fail:
// these filters may let too much through, but drop only what is plainly sound.
{
  const { Bands, layout, describe, kindOf, groupBy, rgba, holds, shareInside, centre } = uiproof;
  // Elements of one kind in the same colours fail alike; a few are shown in case axe cannot tell for the first.
  const SAMPLES_PER_KIND = 3;
  const TARGET_SIZE = 24;
  const WIDGETS = `${uiproof.CONTROLS}, [role][tabindex], [role=textbox], [role=combobox], [role=slider], [role=option], area[href]`;
  const FIELDS = "[role=searchbox], [role=spinbutton], [role=listbox], [role=menuitemcheckbox], [role=menuitemradio]";
  const FIGURES = "object[data]:not([role]), [role=graphics-symbol], [role=graphics-document]";
  const COLOUR = /\b(rgba?|color|(ok)?l(ab|ch))\([^()]*\)/g;
  const STEPS_BETWEEN_STOPS = 8;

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

  const neededRatio = ({ fontSize, fontWeight }) => (parseFloat(fontSize) >= (fontWeight >= 700 ? 18.7 : 24) ? 3 : 4.5);

  // Colours all along a gradient, since its middle may be darker than either end.
  const ramps = new Map();
  function rampOf(image) {
    if (ramps.has(image)) return ramps.get(image);
    const stops = image.match(COLOUR) ?? [];
    const usual = stops.every((stop) => stop.startsWith("rgb")) ? "srgb" : "oklab";
    const space = /\bin ([\w-]+( \w+ hue)?)/.exec(image)?.[1] ?? usual;
    const between = (from, to) =>
      Array.from({ length: STEPS_BETWEEN_STOPS + 1 }, (_, step) =>
        rgba(`color-mix(in ${space}, ${from}, ${to} ${(100 * step) / STEPS_BETWEEN_STOPS}%)`),
      );
    const ramp = stops.slice(1).flatMap((stop, index) => between(stops[index], stop));
    ramps.set(image, ramp);
    return ramp;
  }

  // Every colour that may lie behind these lines, if one gradient and plain colours are all that is there.
  function gradientBehind(start, lines) {
    const veils = [];
    for (let box = start; box; box = box.parent) {
      const { style, rect } = box;
      if (style.backdropFilter !== "none" || /inset/.test(style.boxShadow)) return [];
      const own = rgba(style.backgroundColor);
      const [image, ...others] = style.backgroundImage.match(/[\w-]*(gradient|url|paint)\(/g) ?? [];
      if ((image || own[3]) && lines.some((line) => shareInside(line, rect) < 0.99)) return [];
      if (!image) {
        veils.push(own);
        continue;
      }
      if (others.length || !/gradient/.test(image) || style.backgroundClip !== "border-box") return [];
      if (style.backgroundBlendMode !== "normal") return [];
      const ramp = [...rampOf(style.backgroundImage), ...(style.backgroundRepeat === "repeat" ? [] : [[0, 0, 0, 0]])];
      const showsThrough = own[3] < 1 && ramp.some((colour) => colour[3] < 1);
      if (showsThrough && (backing(box.parent).pictured || escapesBacking(box.parent, lines))) return [];
      const { colour: base } = backing(box);
      return ramp.map((colour) => veils.reduceRight((under, veil) => over(veil, under), over(colour, base)));
    }
    return [];
  }

  function escapesBacking(box, lines) {
    const { owner } = backing(box);
    return owner?.parent?.parent && lines.some((line) => shareInside(line, owner.rect) < 0.99);
  }

  // axe cannot tell over a gradient. Text that is too faint against even the kindest of its colours surely fails.
  function faintOnGradient(page, text) {
    const { box, lines, element } = text;
    const { style } = box;
    const { pictured, plain } = backing(box);
    if (!pictured || !plain || style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth)) return null;
    const ink = rgba(style.webkitTextFillColor);
    const [best] = gradientBehind(box, lines).sort((a, b) => ratio(ink, b) - ratio(ink, a));
    if (!best || !ink[3] || ratio(ink, best) >= neededRatio(style) - 0.05) return null;
    if (text.decorative || uiproof.closest(element, ":disabled, [aria-disabled=true]")) return null;
    const strangers = lines.flatMap((line) => [...paintedBoxes(page).touching(line)]);
    if (strangers.some((other) => !holds(other.element, element))) return null;
    const repaints = (node) =>
      page.box(node).style.filter !== "none" ||
      ["::before", "::after"].some((part) => {
        const { content, position } = getComputedStyle(node, part);
        return content !== "none" && position !== "static";
      });
    if ([...uiproof.lineage(element)].some(repaints)) return null;
    const hex = (colour) =>
      `#${colour
        .slice(0, 3)
        .map((value) => Math.round(value).toString(16).padStart(2, "0"))
        .join("")}`;
    return {
      contrastRatio: Math.floor(ratio(ink, best) * 100) / 100,
      expectedContrastRatio: `${neededRatio(style)}:1`,
      fgColor: hex(over(ink, best)),
      bgColor: hex(best),
      gradient: true,
    };
  }

  function contrastSuspects(page) {
    const painted = paintedBoxes(page);
    const doubtful = (box, lines) => {
      const { colour, plain, pictured } = backing(box);
      const { style } = box;
      const needed = neededRatio(style) + 0.02;
      const ink = rgba(style.webkitTextFillColor);
      // Over a picture axe cannot tell, unless some other box lies in between.
      if (!pictured && (!plain || style.textShadow !== "none" || ratio(ink, colour) < needed)) return true;
      if (escapesBacking(box, lines) && !box.inner.scroller) return true;
      return lines.some((line) => {
        const strangers = [...painted.touching(line)].filter((other) => !holds(other.element, box.element));
        return strangers.some((other) => ratio(ink, over(rgba(other.style.backgroundColor), colour)) < needed);
      });
    };
    const fields = page.controls.filter((box) => box.element.fitsSelector("input, select, textarea") && box.visible);
    const pieces = [...page.content.visibleTexts, ...fields.map((box) => ({ box, lines: [box.rect] }))];
    for (const text of page.content.visibleTexts) text.box.faint ??= faintOnGradient(page, text);
    return pieces.filter(({ box, lines }) => box.faint || doubtful(box, lines)).map(({ box }) => box);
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

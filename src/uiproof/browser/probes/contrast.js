// The colours behind text, and which texts may be too faint against them.
{
  const { Bands, rgba, holds, shareInside } = uiproof;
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

  Object.assign(uiproof, { backing, contrastRatio: ratio, contrastSuspects });
}

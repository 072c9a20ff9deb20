// What a mounted component shows, beside the frame that the host gave it.
{
  const { layout, describe, area, intersection, AXES } = uiproof;
  const SIDES = ["left", "top", "right", "bottom"];
  // A shadow, a glyph's overhang or a pulled-in avatar stays within this.
  const SLIGHT = 8;

  const frameElement = () => document.getElementById("uiproof-frame");
  const rounded = (rect) => Object.fromEntries(SIDES.map((side) => [side, Math.round(rect[side])]));
  const beyond = (rect, bounds, side) => (rect[side] - bounds[side]) * (/right|bottom/.test(side) ? 1 : -1);
  const union = (rects) =>
    Object.fromEntries(
      SIDES.map((side, index) => [
        side,
        rects.reduce((most, rect) => (index < 2 ? Math.min : Math.max)(most, rect[side]), rects[0]?.[side] ?? 0),
      ]),
    );

  // The frame's children, and whatever was teleported to the body.
  const roots = () =>
    [...frameElement().children, ...document.body.children].filter(
      (element) => element !== frameElement() && !element.fitsSelector("script, style"),
    );

  const outlined = ({ style }) => /[1-9]/.test(style.borderWidth) || style.boxShadow !== "none";

  // What is left of a rectangle within the component's own clipping boxes.
  function clipped(rect, container) {
    const left = { left: rect.left, top: rect.top, right: rect.right, bottom: rect.bottom };
    for (let box = container; box; box = box.container)
      for (const { start, end } of AXES.filter((axis) => box.overflow(axis) !== "visible")) {
        left[start] = Math.max(left[start], box.rect[start]);
        left[end] = Math.min(left[end], box.rect[end]);
      }
    return left;
  }

  // Every piece of text and every painted box.
  function ink(page) {
    const host = [document.documentElement, document.body, frameElement()];
    const boxes = page.content.boxes
      .filter((box) => !host.includes(box.element) && box.visible)
      .filter((box) => box.paints || outlined(box) || box.element.fitsSelector("input, select, textarea"))
      .map((box) => ({ box, rect: clipped(box.rect, box.container), slight: SLIGHT }));
    const texts = page.content.visibleTexts.map((text) => ({
      box: text.box,
      rect: clipped(union(text.lines), text.box),
      slight: Math.max(SLIGHT, text.em / 2),
      text,
    }));
    return [...boxes, ...texts].filter(({ rect }) => area(rect) > 1);
  }

  // The furthest that anything sticks out on each side.
  function protrusions(marks, boundsOf) {
    return SIDES.flatMap((side) => {
      const amounts = marks.map((mark) => ({
        mark,
        pixels: boundsOf(mark) ? beyond(mark.rect, boundsOf(mark), side) : 0,
      }));
      const worst = amounts
        .filter(({ mark, pixels }) => pixels > mark.slight)
        .reduce((most, each) => (!most || each.pixels > most.pixels ? each : most), null);
      return worst ? [{ side, pixels: Math.round(worst.pixels), element: describe(worst.mark.box.element) }] : [];
    });
  }

  // The box at which a mark leaves the flow, or else its root. A badge, a menu or a tooltip leaves it on purpose.
  function anchorOf({ box }, rootElements) {
    const inFlow = (step) => !/absolute|fixed/.test(step.position) && !uiproof.transformed(step.style);
    while (box && !rootElements.has(box.element) && inFlow(box)) box = box.parent;
    return box;
  }

  const isLifted = (mark, rootElements) => {
    const anchor = anchorOf(mark, rootElements);
    return Boolean(anchor) && !rootElements.has(anchor.element);
  };

  function holderOf(mark, rootElements) {
    const anchor = anchorOf(mark, rootElements);
    return rootElements.has(anchor?.element) && !/^(inline|contents)$/.test(anchor.display) ? anchor.rect : null;
  }

  const visibleWords = (page) => page.content.visibleTexts.map((text) => text.node.data.trim().slice(0, 200));

  uiproof.componentSignal = () => document.documentElement.dataset.uiproof ?? null;

  // Endless animations rest at their start, where a marquee has not come in yet. True if there are any.
  uiproof.showMidAnimation = () => {
    const endless = document.getAnimations().filter((each) => each.effect?.getComputedTiming().endTime === Infinity);
    for (const each of endless) each.currentTime = each.effect.getComputedTiming().duration / 2;
    uiproof.forgetLayout();
    return endless.length > 0;
  };

  // A skip link shows only to the keyboard. True if there was something to focus.
  uiproof.showFocused = () => {
    const control = frameElement().querySelector("a[href], button");
    control?.focus({ preventScroll: true, focusVisible: true });
    uiproof.stopAnimations();
    uiproof.forgetLayout();
    return document.activeElement === control;
  };

  // A shape whose coordinates were computed from nothing is not drawn.
  uiproof.brokenShapes = () =>
    [...document.querySelectorAll("svg *")]
      .flatMap((element) => [...element.attributes].map(({ name, value }) => ({ element, name, value })))
      .filter(
        ({ name, value }) =>
          /^(d|points|[cr]?[xy][12]?|r|width|height|transform)$/.test(name) && /NaN|undefined/.test(value),
      )
      .slice(0, 1)
      .map(({ element, name, value }) => ({ text: `${name}=${value.slice(0, 60)}`, element: describe(element) }));

  uiproof.componentFacts = () => {
    const page = layout();
    const frame = frameElement().getBoundingClientRect();
    const marks = ink(page);
    const elements = roots();
    const rootElements = new Set(elements);
    const placed = marks.filter(({ box }) => !box.fixed);
    const shown = (mark) => area(intersection(mark.rect, mark.box.fixed ? page.screen.shown : frame));
    const rects = elements.map((element) => page.box(element).rect).filter((rect) => rect.width || rect.height);
    return {
      roots: elements.length,
      root: elements[0] ? describe(elements[0]) : null,
      rect: rounded(union(rects)),
      frame: rounded(frame),
      marks: marks.length,
      inkRect: rounded(union(marks.map(({ rect }) => rect))),
      shownArea: Math.round(marks.reduce((most, mark) => Math.max(most, shown(mark)), 0)),
      beyondFrame: protrusions(placed, () => frame),
      flowBeyondFrame: protrusions(placed, (mark) => (isLifted(mark, rootElements) ? null : frame)),
      camouflaged: marks.every(({ text }) => text && uiproof.contrastOf(page, text) < 1.1),
      beyondRoot: protrusions(placed, (mark) => holderOf(mark, rootElements)),
    };
  };

  // Enough to tell two renderings apart: the texts, the root's size, and every box's size on each axis.
  uiproof.componentShape = () => {
    uiproof.forgetLayout();
    const page = layout();
    const rect = union(roots().map((element) => page.box(element).rect));
    const inner = page.content.boxes.filter(({ element }) => !element.contains(frameElement()));
    const sizes = (name) => uiproof.hash(inner.map((box) => `${Math.round(box.rect[name])},`));
    return {
      texts: visibleWords(page).slice(0, 2000),
      width: Math.round(uiproof.width(rect)),
      height: Math.round(uiproof.height(rect)),
      widths: sizes("width"),
      heights: sizes("height"),
    };
  };

  // Where the compiler says that an element, and each of its ancestors, is written.
  uiproof.tracesOf = (number) =>
    [...uiproof.lineage(uiproof.element(number))].map((each) => each.getAttribute?.("data-uiproof-at")).filter(Boolean);
}

// Controls that no tap can reach, wherever the page is scrolled.
{
  const { layout, describe, kindOf, groupBy, defect, holds, closest, topAt, whileScrolling, reasonToCover } = uiproof;
  const { area, centre, intersection, CONTROLS } = uiproof;
  const SPOTS = [0.5, 0.2, 0.8].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y]));
  // Where on the screen to try the control: a bar may cover the top, the bottom, or the middle.
  const HEIGHTS = [0.5, 0.85, 0.15];

  // Whether a tap on `hit` works the control.
  function activates(hit, control) {
    if (holds(control, hit) || closest(hit, "label")?.control === control) return true;
    const other = closest(hit, CONTROLS);
    if (!other) return false;
    if (control.fitsSelector("a[href]") && other.href === control.href) return true;
    // An unseen field laid over a painted button is how file pickers and switches are styled.
    return other.fitsSelector("input, select") && Number(getComputedStyle(other).opacity) < 0.1;
  }

  // The element that takes the taps meant for `control`, or null if some part of it can be pressed.
  function coverOf(control, bring) {
    const rects = () => [...control.getClientRects()].filter((rect) => area(rect) > 4).slice(0, 3);
    const reaches = (x, y) => {
      const hit = topAt(x, y);
      return { hit, free: hit && activates(hit, control) };
    };
    if (!rects().length) return null;
    const { x, y } = centre(rects()[0]);
    if (y > 0 && y < innerHeight && reaches(x, y).free) return null;
    let cover = null;
    for (const share of HEIGHTS) {
      bring(control, () => centre(rects()[0]), share);
      for (const rect of rects()) {
        for (const [across, down] of SPOTS) {
          const [x, y] = [rect.left + rect.width * across, rect.top + rect.height * down];
          const { hit, free } = reaches(x, y);
          if (free) return null;
          // Where the control is not in the stack, it is clipped or turned away rather than covered.
          if (hit && !cover && uiproof.stackAt(x, y).includes(control)) cover = hit;
        }
      }
    }
    return cover;
  }

  function usable(box) {
    const { element, rect } = box;
    if (rect.width < 5 || rect.height < 5 || !box.visible || box.style.pointerEvents === "none") return false;
    if (area(intersection(rect, box.outer.reach)) < area(rect) / 2) return false;
    if (element.fitsSelector(":disabled, [aria-disabled=true]") || closest(element, "[inert], [aria-hidden=true]"))
      return false;
    // A container with a click handler hands its area to what is on it.
    return !element.fitsSelector("[onclick]:not(a, button, input)") || area(rect) < 20000;
  }

  uiproof.obscured = () => {
    const page = layout();
    const controls = page.controls.filter(usable);
    const covered = whileScrolling((bring) => controls.map((box) => ({ box, cover: coverOf(box.element, bring) })));
    const found = covered.filter(({ box, cover }) => {
      if (!cover || reasonToCover(page, page.box(cover), box)) return false;
      // A field whose label can be pressed still works.
      return ![...(box.element.labels ?? [])].some(
        (label) =>
          box.element.fitsSelector("[type=checkbox], [type=radio], [type=file]") &&
          page.box(label).reachable &&
          !holds(cover, label),
      );
    });
    const layerOf = ({ box, cover }) => uiproof.layerOver(page, cover, box.element);
    return groupBy(found, (item) => kindOf(layerOf(item)) + uiproof.ignoredBy(item.box.element)).map((group) => {
      const [{ box, cover }] = group;
      const layer = layerOf(group[0]);
      const measure = () => Number(Boolean(whileScrolling((bring) => coverOf(box.element, bring))));
      const seen = [cover, layer].some(
        (element) =>
          page.box(element).visible &&
          (page.box(element).opaque || (element.textContent.trim() && !holds(element, box.element))),
      );
      const ceiling = uiproof.commonAncestor(cover, box.element);
      return {
        element: describe(box.element),
        cover: describe(layer),
        label: uiproof.labelOf(box.element),
        coverIsSeen: seen && !holds(cover, box.element),
        count: group.length,
        defect: defect({ measure, subjects: [...new Set([layer, cover, box.element])], ceiling }),
      };
    });
  };
}

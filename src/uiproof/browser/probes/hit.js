// Hit testing, which works only on what is scrolled into view.
{
  const { lineage, height, area, intersection } = uiproof;

  // Elements at a point, topmost first, through open shadow roots.
  function stackAt(x, y, root = document) {
    return root.elementsFromPoint(x, y).flatMap((element) => {
      if (element.getRootNode() !== root) return [];
      return element.shadowRoot ? [...stackAt(x, y, element.shadowRoot), element] : [element];
    });
  }

  function topAt(x, y) {
    let top = document.elementFromPoint(x, y);
    for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner !== top;) top = inner;
    return top;
  }

  // Runs `look` with a function that scrolls, then puts every scroller back. The page sees no scroll in between.
  function whileScrolling(look) {
    const saved = new Map();
    // Moves the point that `locate` returns to `share` of each scroller's height, as far as a person could.
    const bring = (element, locate, share = 0.5) => {
      const page = document.scrollingElement;
      for (const node of lineage(element)) {
        const style = getComputedStyle(node);
        const isPage = node === document.documentElement;
        const pane = isPage ? page : node;
        const [canX, canY] = [style.overflowX, style.overflowY].map(
          (value) => isPage || (node !== page && /auto|scroll/.test(value)),
        );
        if (pane && (canX || canY)) {
          const frame = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : node.getBoundingClientRect();
          const { x, y } = locate();
          if (!saved.has(pane)) saved.set(pane, { left: pane.scrollLeft, top: pane.scrollTop, behavior: "instant" });
          const left = canX ? x - frame.left - frame.width / 2 : 0;
          pane.scrollBy({ left, top: canY ? y - frame.top - frame.height * share : 0, behavior: "instant" });
        }
      }
    };
    try {
      return look(bring);
    } finally {
      for (const [pane, position] of saved) pane.scrollTo(position);
    }
  }

  // Whether scrolling can show a flowing line somewhere other than behind a fixed rectangle.
  function scrollsClear(page, text, line, bar) {
    if (text.box.inner.scroller) {
      const { reach, shown } = text.box.inner;
      const above =
        Math.max(0, shown.top) + height(line) <= bar.top && line.bottom - (reach.bottom - shown.bottom) <= bar.top;
      const below =
        bar.bottom + height(line) <= Math.min(innerHeight, shown.bottom) &&
        line.top + (shown.top - reach.top) >= bar.bottom;
      if (above || below) return true;
    }
    const { reach } = page.page;
    const above = bar.top >= height(line) && line.bottom - height(line) / 2 - (reach.bottom - innerHeight) <= bar.top;
    const below = bar.bottom + height(line) <= innerHeight && line.top + height(line) / 2 - reach.top >= bar.bottom;
    return above || below;
  }

  // What is stacked at a point of some texts, topmost first, even where they take no pointer events.
  function stackOver(texts, point) {
    const undos = texts
      .filter((text) => text.box.style.pointerEvents === "none")
      .map((text) => uiproof.override(text.element, { "pointer-events": "auto" }));
    const anchor = texts.find((text) => !text.box.fixed) ?? texts[0];
    const range = new Range();
    range.selectNodeContents(anchor.node);
    const before = range.getBoundingClientRect();
    const locate = () => {
      const now = range.getBoundingClientRect();
      return { x: point.x + now.left - before.left, y: point.y + now.top - before.top };
    };
    const stack = whileScrolling((bring) => {
      const inView =
        point.y > 0 &&
        point.y < innerHeight &&
        area(
          intersection(
            { left: point.x, right: point.x + 1, top: point.y, bottom: point.y + 1 },
            anchor.box.inner.shown,
          ),
        );
      if (!inView) bring(anchor.element, locate);
      const { x, y } = locate();
      return stackAt(x, y);
    });
    for (const undo of undos) undo();
    return stack;
  }

  Object.assign(uiproof, { stackAt, topAt, whileScrolling, scrollsClear, stackOver });
}

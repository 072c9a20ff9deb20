// Hit testing, which works only on what is scrolled into view.
{
  const { lineage } = uiproof;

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

  Object.assign(uiproof, { stackAt, topAt, whileScrolling });
}

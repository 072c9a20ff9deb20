// What makes the page wider than the screen.
{
  const { Layout, layout, describe, kindOf, groupBy, defect, parentOf, AXES } = uiproof;
  const TOLERANCE = 1;

  // How far past the screen's edge a box reaches: by itself, and with what spills out of it.
  function protrusion(box) {
    const { layout: page, rect, element } = box;
    if (box.display === "none" || box.outer.cutsX || element === document.documentElement) return { own: 0, spill: 0 };
    const beyond = (left, right) => (page.backwards ? page.left - left : right - page.right);
    const own = rect.width || rect.height ? beyond(rect.left, rect.right) : 0;
    const extra = element.scrollWidth - element.clientWidth;
    const spills = extra > 0 && element.clientWidth + element.clientHeight > 0 && box.overflow(AXES[0]) === "visible";
    const isScroller = element === document.scrollingElement;
    const border = parseFloat(box.style[page.backwards ? "borderLeftWidth" : "borderRightWidth"]);
    return {
      own,
      spill: spills && !isScroller ? beyond(rect.left - extra + border, rect.right + extra - border) : own,
    };
  }

  // The outermost boxes that stick out, each with the innermost ones that it holds.
  function offenders(page) {
    const found = new Map();
    const explained = new Map();
    for (const box of page.content.boxes.toReversed()) {
      const { own, spill } = protrusion(box);
      const inside = explained.get(box) ?? 0;
      // Text and pseudo-elements have no box here, so they show as spill that no descendant accounts for.
      const amount =
        own > TOLERANCE ? Math.max(own, spill) : spill > inside + TOLERANCE && spill > TOLERANCE ? spill : 0;
      if (amount && box.element.checkVisibility())
        found.set(box, { box, amount, sticksOut: own > TOLERANCE, leaf: !inside || spill > inside + TOLERANCE });
      if (box.parent) explained.set(box.parent, Math.max(explained.get(box.parent) ?? 0, inside, amount));
    }
    const rootOf = (box) => {
      while (found.get(box.parent)?.sticksOut) box = box.parent;
      return box;
    };
    return [...Map.groupBy(found.values(), ({ box }) => rootOf(box))]
      .map(([root, members]) => {
        const leaves = members.filter(({ leaf }) => leaf).sort((a, b) => b.amount - a.amount);
        return {
          root,
          amount: members.reduce((most, { amount }) => Math.max(most, amount), 0),
          leaves: leaves.slice(0, 12),
        };
      })
      .reverse()
      .sort((a, b) => b.amount - a.amount);
  }

  function report(group, page) {
    const [{ root, amount, leaves }] = group;
    const members = [root.element, ...leaves.map(({ box }) => box.element)];
    const parent = parentOf(root.element);
    // In a row, the neighbours push; in a column, they have nothing to do with it.
    const inRow =
      /inline|table-cell/.test(root.display) || /flex|grid/.test(root.parent?.display) || root.style.float !== "none";
    const measure = (now) =>
      Math.min(now.overflow, Math.max(...members.map((element) => protrusion(now.box(element)).spill))) - TOLERANCE;
    return {
      element: describe(root.element),
      pixels: Math.round(Math.min(amount, page.overflow)),
      count: group.length,
      defect: defect({ measure, subjects: members.slice(0, 4), scope: inRow ? parent : root.element }),
    };
  }

  uiproof.overflowAmount = () => new Layout().overflow;

  uiproof.overflowExcess = () => new Layout().overflow - TOLERANCE;
  uiproof.overflowingNames = () => offenders(new Layout()).map(({ root }) => uiproof.shortName(root.element));

  uiproof.overflow = () => {
    const page = layout();
    if (page.overflow <= TOLERANCE) return { pixels: page.overflow, culprits: [] };
    const culprits = groupBy(offenders(page), ({ root }) => kindOf(root.element)).map((group) => report(group, page));
    if (!culprits.length) {
      // Nothing that can be named sticks out: a closed shadow root, say, or a pseudo-element of the page itself.
      const subjects = [document.body, document.documentElement].filter(Boolean);
      const whole = defect({ measure: (now) => now.overflow - TOLERANCE, subjects, scope: subjects[0] });
      culprits.push({ element: describe(subjects[0]), pixels: page.overflow, count: 1, defect: whole });
    }
    return { pixels: page.overflow, culprits };
  };

  // The conditions of the page's media queries, and whether some sheet could not be read from here.
  uiproof.mediaConditions = () => {
    const conditions = new Set();
    let opaque = false;
    const read = (owner) => {
      if (owner.media?.mediaText) conditions.add(owner.media.mediaText);
      if (owner instanceof CSSContainerRule) conditions.add("container");
      try {
        if (owner.styleSheet) read(owner.styleSheet);
        for (const rule of owner.cssRules ?? []) read(rule);
      } catch {
        opaque = true;
      }
    };
    for (const root of [document, ...uiproof.shadowRoots()])
      [...root.styleSheets, ...root.adoptedStyleSheets].forEach(read);
    return { conditions: [...conditions], opaque };
  };
}

// Text printed over other text.
{
  const { Text, Bands, layout, describe, kindOf, groupBy, defect, commonAncestor, holds } = uiproof;
  const { width, height, area, centre, intersection, stackOver, scrollsClear, reasonToCover } = uiproof;
  const MOST_PAIRS = 400;
  // Only pairs that cross count against this, since only they take a hit test.
  const LOOKS_PER_KIND = 20;

  // Within one scroller, texts keep their distance wherever it is scrolled; across two, only what shows now can meet.
  const regionOf = (text, other) =>
    text.box.inner.scroller === other.box.inner.scroller ? text.box.inner.reach : text.box.inner.shown;

  // Where the words of two texts (or two lines of one) cross by enough to spoil a letter.
  function collisions(a, b) {
    const em = Math.min(a.em, b.em);
    const region = intersection(regionOf(a, b), regionOf(b, a));
    const bands = new Bands();
    for (const word of b.words) bands.add(word.rect, word);
    const found = [];
    for (const word of a.words) {
      for (const other of bands.touching(word.rect)) {
        if (a.node === b.node && other.rect.top <= word.rect.top + 0.5) continue;
        const rect = intersection(intersection(word.rect, other.rect), region);
        const thinnest = Math.min(height(word.rect), height(other.rect));
        if (width(rect) >= Math.max(3, em * 0.4) && height(rect) >= Math.max(2, thinnest * 0.15))
          found.push({ rect, word, other });
      }
    }
    // Lines that slot in between another block's lines may touch no letter, and still garble both.
    for (const [host, guest] of found.length || a.block === b.block
      ? []
      : [
          [a, b],
          [b, a],
        ]) {
      for (const gap of host.gaps) {
        for (const word of guest.words) {
          const rect = intersection(intersection(word.rect, gap), region);
          if (width(rect) >= em * 2 && height(rect) >= height(word.rect) * 0.7)
            found.push({
              rect,
              word: guest === a ? word : { rect, index: 0 },
              other: guest === b ? word : { rect, index: 0 },
            });
        }
      }
    }
    return found.sort((x, y) => area(y.rect) - area(x.rect));
  }

  // How the two texts meet: "printed" over each other, "covered" by the upper one's background, or null.
  function meeting(page, a, b, rect) {
    const stack = stackOver([a, b], centre(rect));
    const depth = (text) => {
      const holder = uiproof.between(text.box, null).find((box) => box.display !== "contents");
      const spills = uiproof.shareInside(rect, holder.rect) < 0.99 && holder.display !== "inline";
      if (stack.includes(holder.element) || !spills) return stack.indexOf(holder.element);
      // The stack leaves out text that has spilled from its box. Such text lies over any box that is not positioned.
      const lifted = (element) =>
        uiproof
          .between(page.box(element), page.box(commonAncestor(element, text.element)))
          .some((box) => box.position !== "static");
      return stack.findIndex((element) => !lifted(element));
    };
    if (depth(a) < 0 || depth(b) < 0) return null; // The back of a flipped card, or outside a clip path.
    const [upper, lower] = depth(a) <= depth(b) ? [a, b] : [b, a];
    const solid = (element) => page.box(element).opaque && !holds(element, lower.element);
    if (stack.slice(0, depth(upper)).some((element) => solid(element) && !holds(element, upper.element))) return null;
    if (
      a.node !== b.node &&
      reasonToCover(page, upper.box, lower.box) &&
      (upper.box.fixed || stack.slice(0, depth(lower)).some(solid))
    )
      return null;
    const shield = stack.slice(0, depth(lower)).findLast(solid);
    if (!shield) return { how: "printed", upper, lower };
    // Text that is wholly behind a panel is put away. Text that runs in under one and is lost there is a fault.
    const hidden = lower.lines.reduce((sum, line) => sum + area(intersection(line, page.box(shield).rect)), 0);
    const whole = lower.lines.reduce((sum, line) => sum + area(line), 0);
    return hidden < whole * 0.95 && !upper.box.fixed ? { how: "covered", upper, lower } : null;
  }

  function* candidatePairs(page) {
    const bands = new Bands();
    for (const text of page.content.visibleTexts) {
      const met = new Set();
      for (const line of [...text.lines, ...text.gaps]) {
        const rect = intersection(line, text.box.inner.reach);
        if (!area(rect)) continue;
        // Neighbours on a line touch at their edges, and so do the pieces of one line of mixed direction.
        for (const other of bands.touching({ ...rect, left: rect.left + 1.5, right: rect.right - 1.5 })) met.add(other);
        bands.add(rect, text);
      }
      if (met.size && isForReading(text)) for (const other of met) if (isForReading(other)) yield [other, text];
    }
  }

  const isForReading = (text) => (text.isForReading ??= !text.decorative && !text.slanted);

  // The same words twice in one place are a shadow or an outline effect.
  const isEcho = (a, b) => a !== b && a.from() === b.from() && Math.abs(a.lines[0].left - b.lines[0].left) < a.em / 2;

  function* overlapping(page) {
    const looks = new Map();
    for (const [a, b] of candidatePairs(page)) {
      const kind = (a.kind ??= kindOf(a.element)) + (b.kind ??= kindOf(b.element));
      const [hit] = looks.get(kind) === LOOKS_PER_KIND || isEcho(a, b) ? [] : collisions(a, b);
      if (!hit) continue;
      looks.set(kind, (looks.get(kind) ?? 0) + 1);
      const overlap = judgePair(page, a, b, hit);
      if (overlap) yield overlap;
    }
  }

  function judgePair(page, a, b, hit) {
    if (Boolean(a.box.fixed) !== Boolean(b.box.fixed)) {
      const [flowing, line, bar] = a.box.fixed
        ? [b, hit.other.rect, hit.word.rect]
        : [a, hit.word.rect, hit.other.rect];
      if (scrollsClear(page, flowing, line, bar)) return null;
    }
    const shared = page.box(commonAncestor(a.element, b.element));
    page.moving ??= uiproof.movingElements();
    const apart = [a, b].flatMap((text) => uiproof.between(text.box, shared));
    if (
      apart.some(
        (box) =>
          page.moving.has(box.element) || (box.position === "sticky" && a.box.inner.scroller !== b.box.inner.scroller),
      )
    )
      return null;
    const met = meeting(page, a, b, hit.rect);
    return (
      met && {
        ...met,
        words: new Map([
          [b, hit.other.index],
          [a, hit.word.index],
        ]),
      }
    );
  }

  const overlapsIn = (page) => (page.overlaps ??= [...overlapping(page).take(MOST_PAIRS)]);

  uiproof.overlappedTexts = () => new Set(overlapsIn(layout()).map(({ lower }) => lower));

  uiproof.overlaps = () => {
    return groupBy(overlapsIn(layout()), ({ upper, lower }) => kindOf(upper.element) + kindOf(lower.element)).map(
      (group) => {
        const [{ how, upper, lower, words }] = group;
        const ceiling = commonAncestor(upper.element, lower.element);
        const measure = (now) => collisions(new Text(now, upper.node), new Text(now, lower.node)).length;
        return {
          how,
          element: describe(upper.element),
          other: describe(lower.element),
          text: upper.from(words.get(upper)),
          otherText: lower.from(words.get(lower)),
          sameText: upper === lower,
          count: group.length,
          defect: defect({
            measure,
            subjects: [upper.element, lower.element],
            ceiling: upper === lower ? null : ceiling,
            scope: null,
          }),
        };
      },
    );
  };
}

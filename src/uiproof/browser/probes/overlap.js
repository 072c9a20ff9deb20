// Text printed over other text, and text that a fixed bar never uncovers.
{
  const { Text, Bands, layout, describe, kindOf, groupBy, defect, override, commonAncestor, holds } = uiproof;
  const { width, height, area, centre, intersection, stackAt, whileScrolling, reasonToCover } = uiproof;
  const MOST_PAIRS = 400;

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
        if (width(rect) >= Math.max(3, em * 0.4) && height(rect) >= Math.max(2, thinnest * 0.25))
          found.push({ rect, word, other });
      }
    }
    return found.sort((x, y) => area(y.rect) - area(x.rect));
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
      .map((text) => override(text.element, { "pointer-events": "auto" }));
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

  function candidatePairs(page) {
    const bands = new Bands();
    const pairs = [];
    const perKind = new Map();
    for (const text of page.content.visibleTexts) {
      const met = new Set();
      for (const line of text.lines) {
        const rect = intersection(line, text.box.inner.reach);
        if (!area(rect)) continue;
        // Neighbours on a line touch at their edges, and so do the pieces of one line of mixed direction.
        for (const other of bands.touching({ ...rect, left: rect.left + 1.5, right: rect.right - 1.5 })) met.add(other);
        bands.add(rect, text);
      }
      for (const other of met) {
        const kind = kindOf(text.element) + kindOf(other.element);
        perKind.set(kind, (perKind.get(kind) ?? 0) + 1);
        if (perKind.get(kind) <= 20) pairs.push([other, text]);
      }
      if (pairs.length > MOST_PAIRS * 10) break;
    }
    return pairs;
  }

  function judgePair(page, a, b) {
    if ([a, b].some((text) => text.decorative || text.slanted)) return null;
    // The same words twice in one place are a shadow or an outline effect.
    if (a !== b && a.from() === b.from() && Math.abs(a.lines[0].left - b.lines[0].left) < a.em / 2) return null;
    const [hit] = collisions(a, b);
    if (!hit) return null;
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

  uiproof.overlaps = () => {
    const page = layout();
    const found = candidatePairs(page)
      .map(([a, b]) => judgePair(page, a, b))
      .filter(Boolean)
      .slice(0, MOST_PAIRS);
    return groupBy(found, ({ upper, lower }) => kindOf(upper.element) + kindOf(lower.element)).map((group) => {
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
    });
  };

  // The line of a text that stays behind `bar` at every scroll position, if there is one.
  function trappedLine(page, text, bar) {
    return text.lines.find((line) => {
      const across = Math.min(line.right, bar.right) - Math.max(line.left, bar.left);
      const enough = across >= width(line) / 2 || (height(bar) > innerHeight * 0.8 && across >= text.em * 2);
      const middle = centre(line).y;
      return (
        enough &&
        middle > bar.top &&
        middle - (page.page.reach.bottom - innerHeight) < bar.bottom &&
        !scrollsClear(page, text, line, bar)
      );
    });
  }

  uiproof.textUnderBars = () => {
    const page = layout();
    const bars = page.content.boxes.filter((box) => box.fixed && area(box.rect) > 2000 && box.reachable && box.opaque);
    bars.sort((a, b) => area(b.rect) - area(a.rect));
    return bars.slice(0, 12).flatMap((bar) => {
      let looks = 0;
      for (const text of page.content.visibleTexts) {
        const line = !text.box.fixed && trappedLine(page, text, bar.rect);
        // A covered control is another rule's finding.
        if (!line || text.decorative || !text.reachable || uiproof.closest(text.element, uiproof.CONTROLS)) continue;
        if (++looks > 10) break;
        const x = (Math.max(line.left, bar.rect.left) + Math.min(line.right, bar.rect.right)) / 2;
        const stack = stackOver([text], { x, y: centre(line).y });
        const onTop = stack.includes(bar.element) && stack.indexOf(bar.element) < stack.indexOf(text.element);
        if (!onTop || reasonToCover(page, bar, text.box)) continue;
        const measure = (now) =>
          Number(
            Boolean(
              now.box(bar.element).fixed && trappedLine(now, new Text(now, text.node), now.box(bar.element).rect),
            ),
          );
        const subjects = [bar.fixed.element];
        return [
          {
            element: describe(text.element),
            cover: describe(bar.fixed.element),
            text: text.from(),
            defect: defect({ measure, subjects, ceiling: subjects[0] }),
          },
        ];
      }
      return [];
    });
  };
}

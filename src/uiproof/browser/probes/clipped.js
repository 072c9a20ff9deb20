// Text and fields that lie where no scrolling can bring them into view.
{
  const { Text, layout, describe, kindOf, groupBy, defect, reasonToClip, closest, AXES } = uiproof;

  // A field is treated as one word, of which half may go before it counts.
  function fieldPiece(box) {
    const em = box.rect.width;
    const words = [{ rect: box.rect, index: 0 }];
    return {
      element: box.element,
      box,
      reach: box.outer.reach,
      em,
      lines: [box.rect],
      words,
      from: () => uiproof.labelOf(box.element),
    };
  }

  const reachOf = (piece) => piece.reach ?? piece.box.inner.reach;

  // The sides on which enough of a rectangle is lost to spoil a letter.
  function cutsOf(rect, reach, em) {
    const cuts = [];
    for (const axis of AXES) {
      const size = rect[axis.end] - rect[axis.start];
      const least = axis.name === "x" ? Math.min(size * 0.6, Math.max(3, em * 0.45)) : size * 0.4;
      for (const [side, pixels] of [
        [axis.start, reach[axis.start] - rect[axis.start]],
        [axis.end, rect[axis.end] - reach[axis.end]],
      ]) {
        if (pixels > least) cuts.push({ axis, side, pixels, frame: reach.by[side] ?? null });
      }
    }
    return cuts;
  }

  // Each word that is cut, on each side that cuts it.
  uiproof.cutsIn = (piece) => {
    const reach = reachOf(piece);
    if (!piece.lines.some((line) => cutsOf(line, reach, piece.em).length)) return [];
    return piece.words.flatMap(({ rect, index }) =>
      cutsOf(rect, reach, piece.em).map((cut) => ({ ...cut, index, piece })),
    );
  };

  function losses(piece) {
    return groupBy(uiproof.cutsIn(piece), ({ side }) => side).map((same) => ({
      ...same[0],
      pixels: same.reduce((most, cut) => Math.max(most, cut.pixels), 0),
    }));
  }

  function report(group, count) {
    const [first] = group;
    const deepest = group.reduce((a, b) => (b.pixels > a.pixels ? b : a));
    const watched = [...new Set([first, deepest, ...group.slice(0, 12)].map(({ piece }) => piece))];
    const again = (now, piece) => (piece.node ? new Text(now, piece.node) : fieldPiece(now.box(piece.element)));
    const measure = (now) => watched.flatMap((piece) => losses(again(now, piece))).length;
    const frame = first.frame?.element ?? first.piece.box.fixed?.element ?? layout().overflowOwner;
    // The outermost box that sticks out of the frame says more than a cell or a word within it.
    const { side, axis } = deepest;
    const sticksOut = (box) => (box.rect[side] - reachOf(deepest.piece)[side]) * (side === axis.end ? 1 : -1) > 2;
    const outermost = uiproof.between(deepest.piece.box, first.frame).findLast(sticksOut) ?? deepest.piece.box;
    const subjects = [...new Set([outermost.element, deepest.piece.element, first.piece.element, frame])];
    return {
      element: describe(axis.name === "y" && first.frame ? frame : outermost.element),
      frame: first.frame && describe(frame),
      axis: axis.name,
      side,
      pixels: Math.round(deepest.pixels),
      text: first.piece.from(first.index),
      count,
      defect: defect({ measure, subjects, scope: outermost.parent?.element }),
    };
  }

  uiproof.clipped = () => {
    const page = layout();
    const isField = (box) =>
      box.element.fitsSelector("input, select, textarea, button") &&
      !box.element.textContent.trim() !== box.element.fitsSelector("select, textarea") &&
      box.visible;
    const fields = page.controls.filter(
      (box) => isField(box) && box.rect.width > 8 && !closest(box.element, "[aria-hidden=true], [inert]"),
    );
    const found = [];
    for (const piece of [...page.content.visibleTexts, ...fields.map(fieldPiece)]) {
      const cuts = losses(piece);
      if (!cuts.length || piece.decorative || piece.slanted) continue;
      // One good reason covers every side: a parked drawer's long menu is not cut off at the bottom.
      if (!cuts.some(({ frame, axis }) => reasonToClip(page, piece.box, frame, axis))) found.push(...cuts);
    }
    const byFrame = groupBy(
      found,
      ({ frame, axis, piece }) =>
        `${frame && uiproof.numberOf(frame.element)} ${axis.name} ${uiproof.ignoredBy(piece.element)} ${frame ? "" : uiproof.numberOf((piece.box.fixed ?? page.box(page.overflowOwner)).element)}`,
    );
    const byKind = groupBy(
      byFrame,
      ([{ frame, axis, piece }]) =>
        `${kindOf((frame ?? piece.box).element)} ${axis.name} ${uiproof.ignoredBy(piece.element)}`,
    );
    return byKind.map((groups) => report(groups[0], groups.length));
  };
}

// Text that stays behind an opaque box: under a fixed bar at every scroll position, or under a neighbour.
{
  const { Text, Bands, layout, describe, defect, kindOf, groupBy, holds, closest, CONTROLS } = uiproof;
  const { width, height, area, centre, intersection, stackOver, scrollsClear, reasonToCover } = uiproof;
  const LOOKS_PER_KIND = 6;
  const MOST_BURIED = 1000;

  // Whether a line stays behind a box that rides on the screen, wherever the page is scrolled.
  function trapped(page, text, line, bar) {
    const across = Math.min(line.right, bar.right) - Math.max(line.left, bar.left);
    const enough = across >= width(line) / 2 || (height(bar) > innerHeight * 0.8 && across >= text.em * 2);
    const middle = centre(line).y;
    const passes = middle > bar.top && middle - (page.page.reach.bottom - innerHeight) < bar.bottom;
    return enough && passes && !scrollsClear(page, text, line, bar);
  }

  // Whether a box that scrolls with a line hides a few of its letters.
  function underlaps(text, line, cover) {
    const part = intersection(intersection(line, text.box.inner.reach), intersection(cover.rect, cover.outer.reach));
    return width(part) >= text.em * 2 && height(part) >= height(line) * 0.6;
  }

  function hiddenLine(page, text, cover) {
    if (cover.fixed && !text.box.fixed) return text.lines.find((line) => trapped(page, text, line, cover.rect));
    const together = cover.fixed === text.box.fixed && cover.outer.scroller === text.box.inner.scroller;
    return together && text.lines.find((line) => underlaps(text, line, cover));
  }

  // Text whose whole block is behind something was put there: a fallback under a picture, the back of a card.
  function putAway(page, text, cover) {
    const shared = page.box(uiproof.commonAncestor(cover.element, text.element));
    const layers = uiproof.between(cover, shared);
    const overlay = layers.some((layer) => layer.position === "absolute") || /grid/.test(shared.display);
    return (
      (overlay && uiproof.shareInside(text.block.rect, cover.rect) > 0.95) ||
      layers.some((layer) => layer.pose.turned || layer.position === "sticky")
    );
  }

  function* candidates(page) {
    const { boxes, visibleTexts } = page.content;
    // Backgrounds of boxes in the flow are painted under all text, so only lifted boxes and pictures can hide any.
    const lifted = new Set();
    const covers = new Bands();
    const bars = [];
    for (const box of boxes) {
      if (box.position !== "static" || lifted.has(box.parent) || box.style.transform !== "none") lifted.add(box);
      if (
        !(lifted.has(box) || box.element.localName === "img") ||
        area(box.rect) < 600 ||
        !box.opaque ||
        !box.reachable
      )
        continue;
      covers.add(box.rect, box);
      if (box.fixed) bars.push(box);
    }
    bars.sort((a, b) => area(b.rect) - area(a.rect)).splice(12);
    for (const text of visibleTexts) {
      const near = new Set([
        ...(text.box.fixed ? [] : bars),
        ...text.lines.flatMap((line) => [...covers.touching(line)]),
      ]);
      for (const cover of near) {
        const line = hiddenLine(page, text, cover);
        if (line && !holds(cover.element, text.element)) yield { text, cover, line };
      }
    }
  }

  function mayBeLost(page, { text, cover }) {
    // A covered control is another rule's finding.
    if (text.decorative || text.slanted || !text.reachable || closest(text.element, CONTROLS)) return false;
    const underBar = cover.fixed && !text.box.fixed;
    return underBar || !putAway(page, text, cover);
  }

  function isLost(page, { text, cover, line }) {
    // So is text under other text.
    if (!(cover.fixed && !text.box.fixed) && uiproof.overlappedTexts().has(text)) return false;
    return isOnTop({ text, cover, line }) && !reasonToCover(page, cover, text.box);
  }

  // Pairs that agree in this are stacked alike, so a few hit tests stand for them all.
  function stackingOf(page, { text, cover }) {
    const shared = page.box(uiproof.commonAncestor(cover.element, text.element));
    const layers = (box) => uiproof.between(box, shared).map(({ position, style }) => position + style.zIndex);
    const order = cover.element.compareDocumentPosition(text.element);
    return [kindOf(cover.element), layers(cover), order, kindOf(text.element), layers(text.box)].join(" ");
  }

  function isOnTop({ text, cover, line }) {
    const x = (Math.max(line.left, cover.rect.left) + Math.min(line.right, cover.rect.right)) / 2;
    const stack = stackOver([text], { x, y: centre(line).y });
    return stack.includes(cover.element) && stack.indexOf(cover.element) < stack.indexOf(text.element);
  }

  // Texts under an opaque ::before or ::after, which has no rectangle of its own to ask for.
  function* paintedOver(page) {
    for (const host of page.content.boxes.filter((box) => box.position !== "static" && box.visible)) {
      for (const pseudo of ["::before", "::after"]) {
        const style = getComputedStyle(host.element, pseudo);
        if (
          style.content === "none" ||
          style.position !== "absolute" ||
          style.display === "none" ||
          style.transform !== "none"
        )
          continue;
        if (uiproof.rgba(style.backgroundColor)[3] * style.opacity < 0.85 || style.zIndex < 0) continue;
        const [left, top] = [host.rect.left + parseFloat(style.left), host.rect.top + parseFloat(style.top)];
        const rect = { left, top, right: left + parseFloat(style.width), bottom: top + parseFloat(style.height) };
        const cover = { rect, outer: host.inner };
        const inFlow = (text) =>
          uiproof.between(text.box, host).every((box) => box.position === "static" && box.style.zIndex === "auto");
        yield* page.content.visibleTexts.filter(
          (text) =>
            text.lines.some((line) => underlaps(text, line, cover)) &&
            holds(host.element, text.element) &&
            inFlow(text),
        );
      }
    }
  }

  // Texts that a negative z-index has sunk behind the background of a box around them.
  function sunken(page) {
    const sunk = new Set();
    for (const box of page.content.boxes) if (sunk.has(box.parent) || box.style.zIndex < 0) sunk.add(box);
    return page.content.visibleTexts.filter((text) => {
      const stack = sunk.has(text.box) ? stackOver([text], centre(text.lines[0])) : [];
      const above = stack.slice(0, Math.max(0, stack.indexOf(text.element)));
      return above.some(
        (element) => !page.givesViewportOverflow(element) && element !== document.body && page.box(element).opaque,
      );
    });
  }

  // Texts behind a box that scrolls with them, each with whether it seems to have been put there on purpose.
  uiproof.buriedTexts = () => {
    const page = layout();
    const buried = [...candidates(page).take(MOST_BURIED)].filter(
      (item) => item.cover.fixed === item.text.box.fixed && isOnTop(item),
    );
    const meant = ({ text, cover }) => Boolean(putAway(page, text, cover) || reasonToCover(page, cover, text.box));
    return new Map([
      ...buried.map((item) => [item.text, meant(item)]),
      ...[...paintedOver(page), ...sunken(page)].map((text) => [text, true]),
    ]);
  };

  uiproof.coveredText = () => {
    const page = layout();
    const suspects = candidates(page).filter((item) => mayBeLost(page, item));
    const lost = groupBy(suspects, (item) => stackingOf(page, item))
      .map((group) => group.slice(0, LOOKS_PER_KIND).find((item) => isLost(page, item)))
      .filter(Boolean);
    const layerOf = ({ cover, text }) => uiproof.layerOver(page, cover.element, text.element);
    return groupBy(lost, (item) => kindOf(layerOf(item)) + uiproof.ignoredBy(item.text.element)).map(([item]) => {
      const { text, cover } = item;
      const measure = (now) => Number(Boolean(hiddenLine(now, new Text(now, text.node), now.box(cover.element))));
      const ceiling = uiproof.commonAncestor(cover.element, text.element);
      return {
        element: describe(text.element),
        cover: describe(layerOf(item)),
        text: text.from(),
        defect: defect({ measure, subjects: [...new Set([layerOf(item), cover.element, text.element])], ceiling }),
      };
    });
  };
}

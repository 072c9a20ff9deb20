// Everything that a person can read, see or press on the page as it stands.
{
  const {
    layout,
    numberOf,
    closest,
    area,
    width,
    height,
    intersection,
    PICTURES,
    hash,
    readText,
    otherWords,
    placeless,
    readPicture,
    readControl,
    readOptions,
    readBar,
    isBar,
  } = uiproof;

  // Where all the text and pictures are: equal for two layouts that look the same.
  uiproof.fingerprint = (page = new uiproof.Layout()) => {
    const { visibleTexts, boxes } = page.content;
    const outlined = ({ style }) => /[1-9]/.test(style.borderWidth) || style.boxShadow !== "none";
    const shapes = boxes
      .filter((box) => box.parent?.parent && (box.paints || outlined(box)) && box.visible)
      .map((box) => box.rect);
    const rects = [...visibleTexts.flatMap((text) => text.lines), ...shapes];
    return hash(rects.map((rect) => [rect.left, rect.top, width(rect), height(rect)].map(Math.round).join()));
  };

  // Differs when something changed its looks without moving or changing a word.
  function paint(page) {
    const looks = ({ style, element }) =>
      [
        style.color,
        style.backgroundColor,
        style.backgroundImage,
        style.borderTopColor,
        style.textDecorationLine,
        style.opacity,
        style.transform,
        element.getAttribute("src"),
        element.getAttribute("type"),
      ].join();
    const drawn = ({ element }) => {
      try {
        return element.localName === "canvas"
          ? element.toDataURL()
          : element.localName === "svg"
            ? element.innerHTML
            : "";
      } catch {
        return ""; // A canvas that holds another site's picture cannot be read.
      }
    };
    return hash(page.content.boxes.filter((box) => box.visible).map((box) => looks(box) + drawn(box)));
  }

  // Running text in a column of a word or two. A table's cells are narrow by nature.
  const isCramped = (text) =>
    text.lines.length >= 4 && text.block.rect.width < text.em * 9.5 && !closest(text.element, "td, th");

  // The first cramped text, as a defect that stacking might cure.
  uiproof.crampedText = () => {
    const text = layout().content.visibleTexts.find(isCramped);
    const measure = (now) => Number(isCramped(new uiproof.Text(now, text.node)));
    return text ? uiproof.defect({ measure, subjects: [text.element] }) : null;
  };

  uiproof.inventory = (withPaint = false) => {
    uiproof.forgetLayout();
    const page = layout();
    // A phone shrinks a page that is laid out wider than its screen.
    page.zoom = Math.min(1, screen.width / page.width);
    const { boxes, texts, visibleTexts } = page.content;
    const buried = uiproof.buriedTexts();
    const pieces = [
      ...visibleTexts.map((text) => readText(page, text, buried)),
      ...boxes.flatMap((box) => [...otherWords(page, box)]),
    ];
    // On a page that shows nothing, the hidden text is what a repair must bring out.
    if (!visibleTexts.length)
      pieces.push(
        ...texts.map(({ node }) => ({
          id: numberOf(node),
          seen: "",
          trapped: node.data,
          size: 0,
          contrast: 0,
          owed: true,
        })),
      );
    const things = [
      ...boxes.filter((box) => box.element.fitsSelector(PICTURES)).map((box) => readPicture(page, box)),
      ...boxes.filter(isBar).slice(0, 200).map(readBar),
      ...page.controls.map((box) => readControl(page, box)),
      ...page.controls.filter((box) => box.element.localName === "select").flatMap((box) => readOptions(page, box)),
    ];
    const lines = visibleTexts
      .flatMap((text) => text.lines)
      .map((line) => intersection(line, page.page.reach))
      .filter(area);
    const extent = (side, pick) => lines.reduce((most, line) => pick(most, line[side]), lines[0]?.[side] ?? 0);
    const counts = ({ id }) => !uiproof.isChangeable(uiproof.element(id));
    return {
      pieces: pieces
        .filter(counts)
        .map((piece) => ({ ...piece, seen: placeless(piece.seen), trapped: placeless(piece.trapped) })),
      things: things.filter((thing) => thing.usable && counts(thing)),
      fingerprint: uiproof.fingerprint(page),
      paint: withPaint ? paint(page) : 0,
      cramped: visibleTexts.filter(isCramped).length,
      textWidth: extent("right", Math.max) - extent("left", Math.min),
      textHeight: extent("bottom", Math.max) - extent("top", Math.min),
      elements: boxes.length,
    };
  };
}

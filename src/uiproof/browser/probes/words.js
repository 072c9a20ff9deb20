// The words that a person can read, and how well.
{
  const { numberOf, width, shareInside, effects, banished } = uiproof;

  // Short words broken over lines, or letters pressed into each other.
  function squashed(text) {
    if (parseFloat(text.box.style.letterSpacing) < -0.13 * text.em) return true;
    if (text.lines.length < 2 || text.block.rect.width > text.em * 6) return false;
    const broken = uiproof.groupBy(text.words, ({ index }) => index).filter((parts) => parts.length > 1);
    const latin = (parts) =>
      /^[!-\u052f]{3,}/.test(text.from(parts[0].index)) && !/^\S*[-/]/.test(text.from(parts[0].index));
    return broken.some((parts) => latin(parts) && Math.max(...parts.map(({ rect }) => width(rect))) < text.em * 2.4);
  }

  function readText(page, text, buried) {
    const { box, node } = text;
    const { veiled, shaped, slit } = effects(box);
    const piece = {
      id: numberOf(node),
      seen: node.data,
      trapped: "",
      size: text.em * page.zoom,
      contrast: uiproof.contrastOf(page, text),
      owed: !text.decorative,
    };
    if (veiled || slit || banished(box)) return { ...piece, seen: "" };
    if (buried.has(text)) return { ...piece, seen: "", trapped: buried.get(text) ? "" : node.data };
    if (squashed(text)) return { ...piece, seen: "", trapped: node.data };
    const cuts = text.slanted ? [] : uiproof.cutsIn(text);
    const reasons = uiproof
      .groupBy(cuts, ({ side }) => side)
      .map(([{ frame, axis }]) => uiproof.reasonToClip(page, box, frame, axis));
    if (text.slanted && !text.reachable) return { ...piece, seen: "" };
    const lost = new Set(reasons.includes("moving") ? [] : cuts.map(({ index }) => index));
    if (shaped)
      for (const { rect, index } of text.words.slice(0, 200))
        if (!uiproof.stackOver([text], uiproof.centre(rect)).includes(text.element)) lost.add(index);
    if (lost.size) {
      const words = [...node.data.matchAll(/\S+/g)];
      const part = (isLost) =>
        words
          .filter(({ index }) => lost.has(index) === isLost)
          .map(([word]) => word)
          .join(" ");
      piece.seen = part(false);
      if (cuts.length && !reasons.some(Boolean)) piece.trapped = part(true);
    }
    // Text that its author already allowed to end in an ellipsis may be cut shorter.
    const truncates = (step) =>
      (step.truncates ??=
        step.style.webkitLineClamp !== "none" ||
        (step.style.textOverflow !== "clip" && step.style.overflowX !== "visible"));
    return { ...piece, truncates: [box, text.block, text.block.parent].some((step) => step && truncates(step)) };
  }

  // Words that are shown without a text node: generated content, a field's value, a list's options, labels in a drawing.
  function* otherWords(page, box) {
    const { element, style } = box;
    const piece = (part, text, size) => ({
      id: numberOf(element),
      part,
      seen: text,
      trapped: "",
      size: size * box.pose.scale * page.zoom,
      contrast: 21 * box.opacity,
      owed: true,
    });
    for (const pseudo of ["::before", "::after"]) {
      const generated = getComputedStyle(element, pseudo);
      const text = /^"(.*[\p{L}\p{N}].*)"$/su.exec(generated.content)?.[1];
      const shows =
        text && generated.display !== "none" && generated.visibility === "visible" && generated.opacity > 0.25;
      if (shows && box.reachable) yield piece(pseudo, text, parseFloat(generated.fontSize));
    }
    let text = "";
    if (element.localName === "select") text = [...element.options].map((option) => option.label).join(" ");
    else if (element.localName === "svg")
      text = [...element.querySelectorAll("text")]
        .filter(
          (label) =>
            label.checkVisibility() &&
            shareInside(label.getBoundingClientRect(), style.overflow === "visible" ? box.outer.reach : box.rect) > 0.5,
        )
        .map((label) => label.textContent)
        .join(" ");
    else if (
      element.fitsSelector(
        "textarea, input:not([type=checkbox], [type=radio], [type=hidden], [type=password], [type=file])",
      )
    )
      text = element.value;
    if (text && box.reachable) yield piece("value", text, parseFloat(style.fontSize));
  }

  // Each visit has a host of its own, each version may lie in another folder, and a blob's address is random.
  function placeless(text) {
    if (!location.hostname || !text.includes(location.hostname)) return text;
    const { host, hostname, pathname } = location;
    const places = [
      [host + pathname, "localhost/"],
      [host + pathname.replace(/[^/]*$/, ""), "localhost/"],
      [host, "localhost"],
      [hostname, "localhost"],
    ];
    for (const [place, name] of places)
      for (const written of [String, encodeURIComponent]) text = text.replaceAll(written(place), written(name));
    return text.replace(/blob:[\w:/.-]+/g, "blob:");
  }

  Object.assign(uiproof, { readText, otherWords, placeless });
}

// Everything that a person can read, see or press on the page as it stands, and how well.
{
  const { layout, numberOf, closest, area, width, height, intersection, shareInside, AXES } = uiproof;
  const PICTURES = "img, svg, canvas, video, audio[controls], iframe, object, embed, progress, meter";

  function hash(values) {
    let sum = 0x811c9dc5;
    for (const value of values) {
      for (let index = 0; index < value.length; index++) sum = Math.imul(sum ^ value.charCodeAt(index), 0x01000193);
    }
    return sum >>> 0;
  }

  // What a box's ancestors do to it that rectangles do not show.
  function effects(box) {
    if (!box) return { veiled: false, shaped: false, slit: false };
    if (box.effects) return box.effects;
    const above = effects(box.parent);
    const { style, element } = box;
    const blur = /blur\(([\d.]+)px/.exec(style.filter)?.[1] >= 1.5;
    const wiped = /opacity\(0(\.[01]\d*)?\)|brightness\((0|\d{2,})\)|contrast\(0\)/.test(style.filter);
    const masked = /^linear-gradient\((\w+ \w+, )?(rgba\([^)]*, 0\),? ?)+\)$/.test(style.maskImage);
    // A scroller with a window too small to read through.
    const scrolls = (axis) => element[`scroll${axis.size}`] > element[`client${axis.size}`] * 2;
    const slit = box.inner.scroller === box && AXES.some((axis) => scrolls(axis) && element[`client${axis.size}`] < 48);
    return (box.effects = {
      veiled: above.veiled || blur || wiped || masked,
      shaped: above.shaped || style.clipPath !== "none" || (style.clip !== "auto" && box.position === "absolute"),
      slit: above.slit || slit,
    });
  }

  // Set far outside the page, as a skip link is. In a right-to-left page that is room one can scroll to.
  const banished = (box) =>
    box.rect.right < -3000 && uiproof.between(box, null).some((step) => step.position === "absolute");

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
      step.style.webkitLineClamp !== "none" ||
      (step.style.textOverflow !== "clip" && step.style.overflowX !== "visible");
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
      element.matches("textarea, input:not([type=checkbox], [type=radio], [type=hidden], [type=password], [type=file])")
    )
      text = element.value;
    if (text && box.reachable) yield piece("value", text, parseFloat(style.fontSize));
  }

  const present = (box) =>
    box.reachable && !effects(box).veiled && !effects(box).slit && !banished(box) && box.opacity > 0.25;
  const fileOf = (url) => (url.startsWith("data:") ? `data:${hash([url])}` : url.split(/[?#]/)[0].split("/").at(-1));

  // An <svg> with no viewBox crops its drawing when it is made smaller.
  function drawingShare({ element, rect, style }) {
    if (element.localName !== "svg" || style.overflow === "visible") return 1;
    const parts = [...element.querySelectorAll("rect, circle, path, line, polyline, polygon, text")].slice(0, 500);
    const inside = parts.filter((part) => {
      const { x, y } = uiproof.centre(part.getBoundingClientRect());
      return x >= rect.left && x <= rect.right && y >= rect.top && y <= rect.bottom;
    });
    return parts.length ? (inside.length / parts.length) ** 2 : 1;
  }

  // An empty box that is sized one by one is a bar in a chart or a gauge: data, though it has no words.
  const isBar = ({ element }) =>
    !element.firstChild &&
    /(width|height|--[\w-]+)\s*:\s*[\d.]/.test(element.getAttribute("style") ?? "") &&
    !element.matches(`${PICTURES}, input`);

  function readBar(box) {
    const shows = box.style.backgroundImage !== "none" || uiproof.standsOut(box);
    const owed =
      !closest(box.element, "[aria-hidden=true]") &&
      box.position !== "fixed" &&
      !uiproof.movingElements().has(box.element);
    return {
      id: numberOf(box.element),
      kind: "image",
      label: uiproof.shortName(box.element),
      names: ["bar"],
      usable: present(box) && shows,
      owed,
      size: 1,
      share: 1,
    };
  }

  function readPicture(page, box) {
    const { element, rect, style } = box;
    const attribute = (name) => element.getAttribute(name)?.trim() ?? "";
    const label =
      attribute("alt") ||
      attribute("aria-label") ||
      attribute("title") ||
      element.querySelector("title")?.textContent ||
      "";
    const source = attribute("src") || attribute("data") || attribute("srcdoc");
    const natural = [
      element.naturalWidth || element.videoWidth || (element.localName === "canvas" && element.width) || 0,
      element.naturalHeight || element.videoHeight || element.height,
    ];
    const ratio = natural[0] ? rect.width / rect.height / (natural[0] / natural[1]) : 1;
    const off = Math.max(ratio, 1 / ratio) || 1;
    const cropping =
      { cover: 1 / off, none: Math.min(1, area(rect) / (natural[0] * natural[1] || 1)) }[style.objectFit] ?? 1;
    const decorative =
      closest(element, "[aria-hidden=true], [role=presentation]") ||
      element.getAttribute("alt") === "" ||
      (element.localName === "svg" && !label && (area(rect) < 10000 || /absolute|fixed/.test(box.position)));
    const placeholder = element.localName === "img" && natural[0] > 0 && natural[0] * natural[1] <= 4;
    const names = [source && fileOf(source), label, attribute("id") && `#${attribute("id")}`].filter(Boolean);
    return {
      id: numberOf(element),
      kind: "image",
      label: label || (source && !source.startsWith("data:") ? fileOf(source) : uiproof.shortName(element)),
      names: names.length ? names : [element.localName],
      source: source && fileOf(source),
      usable: present(box) && !placeholder,
      owed: !decorative,
      size: Math.min(rect.width, rect.height) * page.zoom,
      share: shareInside(rect, box.outer.reach) * cropping * drawingShare(box),
      stretch: style.objectFit === "fill" && !/\.svg|image\/svg/.test(source) ? off : 1,
    };
  }

  // A label stands in for a checkbox or file field that is hidden for styling.
  function faceOf(page, box) {
    if (present(box) || !box.element.matches("[type=checkbox], [type=radio], [type=file]")) return box;
    return [...box.element.labels].map((label) => page.box(label)).find(present) ?? box;
  }

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().toLowerCase().slice(0, 80);

  function namesOf(element) {
    const field = element.matches("input, select, textarea");
    const value = element.matches("[type=submit], [type=button], [type=radio], [type=checkbox]")
      ? element.getAttribute("value")
      : "";
    const texts = [
      field ? element.labels?.[0]?.textContent : element.textContent,
      ...["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name)),
      element.querySelector("img")?.alt,
      value,
    ];
    const marks = [
      element.getAttribute("id") && `#${element.getAttribute("id")}`,
      !value && element.getAttribute("name") && `@${element.getAttribute("name")}`,
    ];
    return [...texts.map(tidy), ...marks].filter(Boolean);
  }

  function readControl(page, box) {
    const { element } = box;
    const face = faceOf(page, box);
    const href = element.getAttribute("href") ?? "";
    const names = namesOf(element);
    const disabled = element.matches(":disabled") || closest(element, "[inert]") || face.style.pointerEvents === "none";
    return {
      id: numberOf(element),
      kind:
        element.matches("input, select, textarea") && !element.matches("[type=submit], [type=button]")
          ? "field"
          : "control",
      label: uiproof.labelOf(element).replace(/\s+/g, " ") || uiproof.shortName(element),
      names: names.length ? names : [element.localName],
      href: /^(#?$|javascript:)/.test(href) ? "" : href.replace(/^\.\//, ""),
      usable: present(face) && !disabled,
      owed: !closest(element, "[aria-hidden=true]"),
      size: Math.min(face.rect.width, face.rect.height) * page.zoom,
      share: shareInside(face.rect, face.outer.reach),
      locked: element.hasAttribute("readonly"),
      checked: element.matches("input[type=checkbox], input[type=radio]")
        ? element.checked
        : ({ true: true, false: false }[element.getAttribute("aria-checked")] ?? null),
    };
  }

  // A drop-down list may take the place of a row of links or tabs.
  const readOptions = (page, box) =>
    [...box.element.options].map((option) => ({
      ...readControl(page, box),
      id: numberOf(option),
      kind: "control",
      names: [tidy(option.label)],
      href: option.value,
      owed: false,
      option: true,
    }));

  // Where all the text and pictures are: equal for two layouts that look the same.
  uiproof.fingerprint = (page = new uiproof.Layout()) => {
    const { visibleTexts, boxes } = page.content;
    const shapes = boxes.filter((box) => box.parent?.parent && box.paints && box.visible).map((box) => box.rect);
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

  uiproof.namesOf = namesOf;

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
      ...boxes.filter((box) => box.element.matches(PICTURES)).map((box) => readPicture(page, box)),
      ...boxes.filter(isBar).slice(0, 200).map(readBar),
      ...page.controls.map((box) => readControl(page, box)),
      ...page.controls.filter((box) => box.element.localName === "select").flatMap((box) => readOptions(page, box)),
    ];
    const lines = visibleTexts
      .flatMap((text) => text.lines)
      .map((line) => intersection(line, page.page.reach))
      .filter(area);
    const extent = (side, pick) => lines.reduce((most, line) => pick(most, line[side]), lines[0]?.[side] ?? 0);
    return {
      pieces,
      things: things.filter((thing) => thing.usable),
      fingerprint: uiproof.fingerprint(page),
      paint: withPaint ? paint(page) : 0,
      cramped: visibleTexts.filter(isCramped).length,
      textWidth: extent("right", Math.max) - extent("left", Math.min),
      textHeight: extent("bottom", Math.max) - extent("top", Math.min),
      elements: boxes.length,
    };
  };

  // Every text node, shown or not, and every control and picture.
  function* everything() {
    const nodes = [];
    uiproof.walk(document.body ?? document.documentElement, (node) => {
      if (node.nodeType === Node.TEXT_NODE ? /\S/.test(node.data) : node.matches?.(`${PICTURES}, ${uiproof.CONTROLS}`))
        nodes.push(node);
      return !node.matches?.("script, style, noscript, svg, select, textarea");
    });
    yield* nodes;
  }

  // What the document holds now but does not show, by number: text with its data, and null for other things.
  uiproof.dormant = () => {
    const page = layout();
    const shown = (node) => {
      if (node.nodeType !== Node.TEXT_NODE) return page.box(node).reachable;
      const text = new uiproof.Text(page, node);
      return text.visible && text.reachable && !uiproof.cutsIn(text).length;
    };
    return [...everything()].filter((node) => !shown(node)).map((node) => [numberOf(node), node.data ?? null]);
  };

  // Text that is in the document but that nobody can read, as a defect whose cause can be sought.
  uiproof.findUnread = (words, leastSize) => {
    const unread = (page, node) => {
      const text = new uiproof.Text(page, node);
      return (
        !text.visible || !text.reachable || text.em < leastSize || text.ink <= 0.25 || uiproof.cutsIn(text).length > 0
      );
    };
    const holders = [...everything()].filter((node) => node.data?.replace(/\s+/g, " ").includes(words));
    const node = holders.find((node) => unread(layout(), node)) ?? holders[0];
    if (!node) return null;
    const text = new uiproof.Text(layout(), node);
    const how = !text.visible
      ? "hidden"
      : text.em < leastSize
        ? "shrunk"
        : !text.reachable || uiproof.cutsIn(text).length
          ? "cropped"
          : "illegible";
    const defect = unread(layout(), node)
      ? uiproof.defect({ measure: (now) => Number(unread(now, node)), subjects: [text.element] })
      : null;
    return { element: uiproof.describe(text.element), how, defect };
  };
}

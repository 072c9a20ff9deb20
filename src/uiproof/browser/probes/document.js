// Facts about the document as a whole: its viewport tag, its broken media, and whether it shows anything.
{
  const { Text, layout, describe, defect, area, MEDIA } = uiproof;

  uiproof.basics = () => {
    const meta = [...document.querySelectorAll("meta[name=viewport i]")].at(-1);
    return {
      encoding: document.characterSet,
      contentType: document.contentType,
      layoutWidth: (document.scrollingElement ?? document.documentElement).clientWidth,
      viewportTag: meta ? { element: describe(meta), content: meta.content } : null,
      head: document.head && describe(document.head),
    };
  };

  // Elements that name a file, with whether they have come to nothing.
  uiproof.loaders = () =>
    [document, ...uiproof.shadowRoots()]
      .flatMap((root) => [...root.querySelectorAll("img, video, audio, source, script[src], link[href], iframe[src]")])
      .map((element) => {
        const player = element.closest("video, audio");
        const image = element.localName === "img";
        return {
          id: uiproof.numberOf(element),
          tag: element.localName,
          url: (element.currentSrc || element.src || element.href || "").toString().slice(0, 2000).split("#")[0],
          broken: image
            ? element.complete && !element.naturalWidth
            : player?.networkState === HTMLMediaElement.NETWORK_NO_SOURCE,
          // An empty src is a place kept for a script to fill.
          shown: image && element.getAttribute("src") !== "" && layout().box(element).visible,
          optional:
            element.localName === "link"
              ? (!element.relList.contains("stylesheet") && !element.relList.contains("modulepreload")) ||
                (!matchMedia(element.media).matches && !element.hasAttribute("onload"))
              : false,
          async: element.localName === "script" && element.async,
        };
      });

  // A script may try an image before it shows it, as an avatar with a fallback does.
  uiproof.paintsWith = (url) =>
    [...document.querySelectorAll("svg image, video[poster], input[type=image]")].some(
      (element) => URL.parse(element.href?.baseVal ?? element.poster ?? element.src, document.baseURI)?.href === url,
    ) ||
    layout().content.boxes.some(({ element }) =>
      ["", "::before", "::after"].some((pseudo) => {
        const { backgroundImage, maskImage, content, listStyleImage } = getComputedStyle(element, pseudo);
        return (backgroundImage + maskImage + content + listStyleImage).includes(url);
      }),
    );

  // For a page that was loaded before we came.
  uiproof.history = () => {
    const mobile = "orientation" in window;
    const entries = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    return {
      mobile,
      width: mobile ? screen.width : innerWidth,
      height: mobile ? screen.height : innerHeight,
      requests: entries.map(({ name, initiatorType, responseStatus }) => [name, initiatorType, responseStatus]),
    };
  };

  // The words of an element, and the names of the pictures and fields in it.
  uiproof.contentOf = (number) => {
    const element = uiproof.element(number);
    const things = [element, ...element.querySelectorAll("img, svg, input, select, textarea, button, [style]")];
    const names = things.flatMap((each) => [
      each.alt,
      each.getAttribute("src"),
      uiproof.labelOf(each),
      uiproof.shortName(each),
    ]);
    return [element.textContent, ...names].join(" ").slice(0, 100_000);
  };

  uiproof.describeNumber = (number) => describe(uiproof.element(number));

  function drawn(box) {
    const { element, style } = box;
    if (element.fitsSelector(`${MEDIA}, input, select, textarea, button`) || /url\(/.test(style.backgroundImage))
      return true;
    const generates = (pseudo) => {
      const { content, backgroundColor, backgroundImage, borderBottomWidth } = getComputedStyle(element, pseudo);
      if (content !== '""') return !/^(none|normal)$/.test(content);
      const painted =
        uiproof.rgba(backgroundColor)[3] > 0 || backgroundImage !== "none" || parseFloat(borderBottomWidth) > 0;
      return painted && !box.fillsScreen && element !== document.body;
    };
    if (generates("::before") || generates("::after")) return true;
    // A closed shadow root cannot be read, so a custom element with a size is taken to show something.
    return (
      element.localName.includes("-") && !element.shadowRoot && !element.firstChild && element.fitsSelector(":defined")
    );
  }

  // A painted box is a shape in a drawing, unless it is just the empty page's background or frame.
  const shape = (box) =>
    box.element !== document.body &&
    box.element !== document.documentElement &&
    !box.fillsScreen &&
    (box.paints || parseFloat(box.style.borderTopWidth) > 0 || box.style.boxShadow !== "none");

  uiproof.blank = () => {
    const page = layout();
    const { boxes, texts, visibleTexts } = page.content;
    if (visibleTexts.some((text) => text.reachable && text.em >= 2) || boxes.some((box) => box.reachable && drawn(box)))
      return null;
    const shapes = boxes.filter((box) => box.reachable && shape(box));
    const hidden = [];
    uiproof.walk(document.body ?? document.documentElement, (node) => {
      if (node.nodeType === Node.TEXT_NODE && /\S/.test(node.data)) hidden.push(node);
      return !node.fitsSelector?.("script, style, noscript, template, head");
    });
    const [node] = texts.length ? texts.map((text) => text.node) : hidden;
    const mount = boxes.find((box) =>
      box.element.fitsSelector("body > [id]:empty, body > main:empty, body > * > [id]:empty"),
    );
    const facts = {
      emptyMount: Boolean(mount),
      shapes: shapes.length,
      largestShape: Math.max(0, ...shapes.slice(0, 99).map((box) => area(box.rect))),
      moving: uiproof.movingElements().size,
    };
    if (!node)
      return {
        ...facts,
        element: describe(mount?.element ?? document.body ?? document.documentElement),
        text: null,
        defect: null,
      };
    const measure = (now) => {
      const text = new Text(now, node);
      return Number(!(text.visible && text.reachable));
    };
    const holder = uiproof.parentOf(node);
    return {
      ...facts,
      element: describe(holder),
      text: node.data.trim().slice(0, 200),
      defect: defect({ measure, subjects: [holder] }),
    };
  };

  // The texts painted smaller than `least` pixels, one for each kind of element.
  uiproof.smallText = (least) => {
    const small = layout().content.visibleTexts.filter(
      (text) =>
        text.em < least - 0.05 && text.reachable && !text.decorative && !uiproof.closest(text.element, "sub, sup, rt"),
    );
    return uiproof
      .groupBy(small, (text) => uiproof.kindOf(text.element))
      .map(([text, ...rest]) => ({
        element: describe(text.element),
        text: text.from(),
        size: text.em,
        fontSize: parseFloat(text.box.style.fontSize),
        count: rest.length + 1,
      }));
  };
}

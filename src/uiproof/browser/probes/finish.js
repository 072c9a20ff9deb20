// What tells a finished app from a draft: its landmarks, its headings, and text that was never meant to be read.
{
  const { layout, describe, closest } = uiproof;
  const rendered = (selector) =>
    layout()
      .content.boxes.map((box) => box.element)
      .filter((element) => element.fitsSelector(selector) && element.checkVisibility({ visibilityProperty: true }));

  uiproof.mainLandmarks = () => rendered("main, [role=main]").map(describe);

  uiproof.deadControls = () =>
    uiproof
      .groupBy(rendered("[data-uiproof-dead]"), uiproof.kindOf)
      .map(([element]) => ({ label: uiproof.labelOf(element), element: describe(element) }));

  // The address of each picture that a person can see, as an element or as a background.
  uiproof.shownImages = () =>
    layout()
      .content.boxes.filter((box) => box.reachable)
      .flatMap(({ element, style }) => [
        ...(element.naturalWidth ? [element.currentSrc] : []),
        ...[...`${style.backgroundImage} ${style.borderImageSource}`.matchAll(/url\("(http[^"]*)"\)/g)].map(
          ([, url]) => url,
        ),
      ]);

  uiproof.headings = () =>
    rendered("h1, h2, h3, h4, h5, h6, [role=heading]").map((element) => ({
      level: Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2,
      text: element.textContent.trim().slice(0, 80),
      element: describe(element),
    }));

  // The first few texts that match a regular expression, one for each kind of element.
  uiproof.textsMatching = (source, flags, inSamples) => {
    const pattern = new RegExp(source, flags);
    const texts = layout().content.visibleTexts.filter(
      (text) => text.reachable && pattern.test(text.node.data) && (inSamples || !closest(text.element, "code, pre")),
    );
    return uiproof
      .groupBy(texts, (text) => uiproof.kindOf(text.element))
      .slice(0, 5)
      .map(([text]) => ({ text: pattern.exec(text.node.data)[0].trim(), element: describe(text.element) }));
  };
}

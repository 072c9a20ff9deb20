// Finds what a page shows: elements by selector, controls with no handler, pictures, and text by pattern.
{
  const { layout, describe, closest } = uiproof;
  const rendered = (selector) =>
    layout()
      .content.boxes.map((box) => box.element)
      .filter((element) => element.fitsSelector(selector) && element.checkVisibility({ visibilityProperty: true }));

  // All that a simple rule needs, so that it can do without a probe of its own.
  uiproof.elementsMatching = (selector, properties) =>
    rendered(selector).map((element) => ({
      element: describe(element),
      tag: element.localName,
      text: element.textContent.trim().slice(0, 80),
      attributes: Object.fromEntries(element.getAttributeNames().map((name) => [name, element.getAttribute(name)])),
      style: Object.fromEntries(properties.map((name) => [name, getComputedStyle(element).getPropertyValue(name)])),
      box: element.getBoundingClientRect().toJSON(),
    }));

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

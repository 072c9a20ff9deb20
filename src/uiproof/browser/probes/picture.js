// Where to point the camera, and where an element's box falls in the picture.
{
  const boxOf = (number, x = 0, y = 0) => {
    const { left, top, width, height } = uiproof.element(number).getBoundingClientRect();
    return [left + x, top + y, width, height];
  };

  Object.assign(uiproof, {
    // The whole document, and the boxes of these elements within it.
    pageFrame(numbers) {
      const page = new uiproof.Layout();
      const { left, right, top, bottom } = page.page.reach;
      // A phone lengthens an overflowing page to keep its shape; that blank tail is left out.
      const contentBottom = page.content.boxes.reduce((most, box) => Math.max(most, box.rect.bottom), 0);
      return {
        width: right - left,
        height: page.locked ? page.height : Math.min(bottom - top, contentBottom - top),
        screenLeft: page.left - left,
        screenWidth: page.width,
        boxes: numbers.map((number) => boxOf(number, -left, -top)),
      };
    },

    // Scrolls an element into view as a person could, and returns its box on the screen.
    showElement(number) {
      const element = uiproof.element(number);
      const { top, height } = element.getBoundingClientRect();
      if (!new uiproof.Layout().locked)
        scrollBy({ top: top + Math.min(height, innerHeight / 2) / 2 - innerHeight / 2, behavior: "instant" });
      const { offsetLeft, offsetTop, width, height: seenHeight } = visualViewport;
      return { box: boxOf(number, -offsetLeft, -offsetTop), width, height: seenHeight };
    },

    showTop: () => scrollTo({ top: 0, behavior: "instant" }),
  });
}

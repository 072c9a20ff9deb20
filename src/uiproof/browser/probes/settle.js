// Brings a page to rest, and scrolls through it for content that waits to be seen.
{
  const { layout, forgetLayout } = uiproof;
  const MOST_STOPS = 60;
  // An observer's first notice comes once a frame is laid out and the page's own observers have been told.
  const frame = () =>
    new Promise((resolve) => {
      const observer = new IntersectionObserver(() => resolve(observer.disconnect()));
      observer.observe(document.documentElement ?? document.createElement("p"));
    });
  const stopped = new WeakSet();
  let shadowRoots = [];
  let stops = [];
  let changed = false;

  new MutationObserver(() => (changed = true)).observe(document, { subtree: true, childList: true, attributes: true });

  const animations = () => [document, ...shadowRoots].flatMap((root) => root.getAnimations());
  const endless = (animation) => animation.effect?.getComputedTiming().endTime === Infinity;

  // Finite animations jump to their end, and endless ones to their start, so that every visit sees the same.
  function stopAnimations() {
    let count = 0;
    for (const animation of animations()) {
      if (animation.playState !== "running" || animation.timeline !== document.timeline || stopped.has(animation))
        continue;
      if (endless(animation) || !animation.playbackRate) {
        stopped.add(animation);
        animation.pause();
        animation.currentTime = 0;
      } else {
        animation.finish();
        count++;
      }
    }
    return count;
  }

  Object.assign(uiproof, {
    stopAnimations,
    shadowRoots: () => shadowRoots,

    // Elements that never stand still, or whose state follows the scroll position.
    movingElements: () =>
      new Set(
        animations()
          .filter((animation) => endless(animation) || animation.timeline !== document.timeline)
          .map((animation) => animation.effect.target),
      ),

    // True if the page changed in a way that may have consequences.
    async nextFrame() {
      shadowRoots = [];
      const collect = (root) => {
        for (const element of root.querySelectorAll("*"))
          if (element.shadowRoot) collect(shadowRoots[shadowRoots.push(element.shadowRoot) - 1]);
      };
      collect(document);
      let finished = stopAnimations();
      await frame();
      finished += stopAnimations();
      forgetLayout();
      const moved = finished > 0 || changed || document.fonts.status === "loading";
      changed = false;
      return moved;
    },

    // The number of scroll stops to make, or null if nothing on the page waits for scrolling.
    prepareReveal(pageListens) {
      const { boxes } = layout().content;
      // Skipped content has no true size. It is given the containment that it would have once seen.
      const skipped = boxes.filter((box) => box.style.contentVisibility === "auto");
      for (const { element, style } of skipped) {
        const contain = /size|strict/.test(style.contain) ? "strict" : "layout style paint";
        uiproof.override(element, { "content-visibility": "visible", contain });
      }
      stops = [];
      if (pageListens) {
        const panes = boxes.filter((box) => box.inner.scroller === box && box.rect.height > innerHeight / 2);
        for (const pane of [document.scrollingElement, ...panes.slice(0, 3).map((box) => box.element)]) {
          const range = pane ? pane.scrollHeight - pane.clientHeight : 0;
          if (range < 2) continue;
          const count = Math.min(MOST_STOPS, Math.ceil(range / (pane.clientHeight * 0.8)));
          for (let step = 1; step <= count; step++) stops.push([pane, (range * step) / count]);
          stops.push([pane, pane.scrollTop]);
        }
      }
      return skipped.length || stops.length ? stops.length : null;
    },

    async scrollToStop(index) {
      const [pane, top] = stops[index];
      pane.scrollTo({ top, behavior: "instant" });
      await frame();
    },
  });
}

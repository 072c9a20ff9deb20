// One text node as it is painted.
{
  const { parentOf, closest, rgba, area, intersection } = uiproof;
  const MOST_WORDS = 600;
  const range = new Range();

  function rectsOf(node, from, to) {
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()].filter((rect) => rect.width > 0.5 && rect.height > 0.5);
  }

  uiproof.Text = class {
    constructor(layout, node) {
      this.node = node;
      this.element = parentOf(node);
      this.box = layout.box(this.element);
    }

    get visible() {
      const { element } = this;
      if (element.localName === "details" && !element.open) return false;
      return this.box.visible && this.ink > 0.05;
    }

    // How strongly the letters are painted, from 0 to 1.
    get ink() {
      return (this.box.ink ??= this.#readInk());
    }

    #readInk() {
      const { style, opacity } = this.box;
      const fill = rgba(style.webkitTextFillColor)[3];
      if (fill > 0.05) return fill * opacity;
      if (parseFloat(style.webkitTextStrokeWidth) > 0 || style.textShadow !== "none") return opacity;
      for (let box = this.box; box; box = box.parent) if (/text/.test(box.style.backgroundClip)) return opacity;
      return 0;
    }

    get em() {
      return (this.box.em ??= parseFloat(this.box.style.fontSize) * this.box.pose.scale * this.element.currentCSSZoom);
    }

    // A line's rectangle includes room for accents and descenders. This is the band that every letter fills.
    #core(rect) {
      const middle = rect.top + rect.height * 0.53;
      const half = Math.min(rect.height / 2, this.em * 0.33);
      return { left: rect.left, right: rect.right, top: middle - half, bottom: middle + half };
    }

    get lines() {
      const { data } = this.node;
      return (this.cachedLines ??= rectsOf(this.node, data.search(/\S/), data.trimEnd().length).map((rect) =>
        this.#core(rect),
      ));
    }

    // Exact, since kept white space has a rectangle too; slower, so only for text that is already suspect.
    get words() {
      if (this.cachedWords) return this.cachedWords;
      const matches = [...this.node.data.matchAll(/\S+/g)];
      if (matches.length > MOST_WORDS) return this.lines.map((rect) => ({ rect, index: 0 }));
      return (this.cachedWords = matches.flatMap(({ index, 0: word }) =>
        rectsOf(this.node, index, index + word.length).map((rect) => ({ rect: this.#core(rect), index })),
      ));
    }

    // The space between each line and the next, where it is too narrow to be meant for other text.
    get gaps() {
      return this.lines.slice(1).flatMap((line, index) => {
        const above = this.lines[index];
        const gap = {
          left: Math.max(above.left, line.left),
          right: Math.min(above.right, line.right),
          top: above.bottom,
          bottom: line.top,
        };
        return area(gap) > 0 && gap.bottom - gap.top < this.em * 1.2 ? [gap] : [];
      });
    }

    // The box that holds the text's lines.
    get block() {
      let box = this.box;
      while (/^(inline|contents|ruby)/.test(box.display) && box.parent) box = box.parent;
      return box;
    }

    get reachable() {
      const { reach } = this.box.inner;
      return this.lines.some((line) => {
        const part = intersection(line, reach);
        return area(part) > 0 && part.right - part.left > 2;
      });
    }

    get slanted() {
      return this.box.pose.turned || this.box.style.writingMode !== "horizontal-tb";
    }

    // Ornament, not something to read: no letters or digits, an icon font, a watermark, or marked as such.
    get decorative() {
      if (!/[\p{L}\p{N}]/u.test(this.node.data) || this.ink <= 0.25 || this.em < 2) return true;
      return (
        /icon|material symbols/i.test(this.box.style.fontFamily) ||
        Boolean(closest(this.element, "[aria-hidden=true], [inert]"))
      );
    }

    from(index = 0) {
      return this.node.data.slice(index, index + 200).trim();
    }
  };
}

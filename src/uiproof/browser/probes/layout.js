// A lazy reading of the layout: each element's box, what clips it, and how far scrolling can reach.
// It is valid until the page changes; an experiment makes a new one.
{
  const { parentOf, walk, rgba, shareInside, area, intersection } = uiproof;

  const AXES = [
    { name: "x", start: "left", end: "right", overflow: "overflowX", size: "Width", offset: "Left" },
    { name: "y", start: "top", end: "bottom", overflow: "overflowY", size: "Height", offset: "Top" },
  ];
  const NEVER_CLIPS = /^(inline|contents|table-row|table-(row|header|footer)-group|ruby)$/;
  const NO_TEXT_INSIDE = new Set(["svg", "select", "textarea", "canvas", "video", "audio", "iframe", "object", "math"]);
  const MEDIA = "img, svg, canvas, video, audio[controls], iframe, object, embed, frame, math, progress, meter";
  const CONTROLS =
    "a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable=true], [onclick], " +
    "[role=button], [role=link], [role=tab], [role=checkbox], [role=radio], [role=switch], [role=menuitem]";

  const containsPaint = (style) => /paint|strict|content/.test(style.contain) || style.contentVisibility === "auto";
  const transformed = (style) =>
    style.transform !== "none" || style.translate !== "none" || style.rotate !== "none" || style.scale !== "none";
  const anchorsFixed = (style) =>
    transformed(style) ||
    style.filter !== "none" ||
    style.backdropFilter !== "none" ||
    style.perspective !== "none" ||
    containsPaint(style) ||
    /layout/.test(style.contain) ||
    /transform|filter|perspective/.test(style.willChange);

  // How far a scroller can still move backwards and forwards on one axis.
  function slack(element, axis, reversed) {
    const range = element[`scroll${axis.size}`] - element[`client${axis.size}`];
    const position = element[`scroll${axis.offset}`];
    return reversed || position < 0 ? [range + position, -position] : [position, range - position];
  }

  function scrollsBackwards(style, axis) {
    const flex = /flex/.test(style.display) ? style.flexDirection : "";
    if (axis.name === "y") return flex === "column-reverse";
    return (style.direction === "rtl" || style.writingMode === "vertical-rl") !== (flex === "row-reverse");
  }

  class Box {
    constructor(layout, element) {
      this.layout = layout;
      this.element = element;
      this.style = getComputedStyle(element);
      this.display = this.style.display;
      if (this.display === "none") return void (this.rect = new DOMRect());
      this.rect = element.getBoundingClientRect();
      this.position = this.display === "contents" ? "static" : this.style.position;
      const parent = parentOf(element);
      this.parent = parent && layout.box(parent);
      this.opacity = Number(this.style.opacity) * (this.parent?.opacity ?? 1);
      this.erased = Boolean(this.parent?.erased) || this.#clippedToNothing();
      this.container = this.#containingBlock();
      // The outermost box that is fixed to the screen, if this one rides on one.
      this.fixed = this.container ? this.container.fixed : this.position === "fixed" ? this : null;
      // `reach` is what scrolling can bring into view, and who cuts each side; `shown` is what is painted now.
      this.outer = this.container?.inner ?? (this.fixed ? layout.screen : layout.page);
      this.inner = this.#regionsForContent();
    }

    get visible() {
      return (this.cachedVisible ??= this.#isVisible());
    }

    #isVisible() {
      if (this.display === "none" || this.erased || !(this.opacity > 0.05)) return false;
      if (this.style.visibility !== "visible") return false;
      return this.display === "contents" ? this.parent.visible : this.element.checkVisibility();
    }

    // Whether a person can see any of the box, now or by scrolling.
    get reachable() {
      return this.visible && area(intersection(this.rect, this.outer.reach)) > 4;
    }

    get paints() {
      const { style } = this;
      return (this.cachedPaints ??=
        rgba(style.backgroundColor)[3] > 0.02 || style.backgroundImage !== "none" || this.element.fitsSelector(MEDIA));
    }

    get opaque() {
      const { style } = this;
      const filled = rgba(style.backgroundColor)[3] >= 0.85 || style.backdropFilter !== "none";
      const pictured = style.backgroundImage !== "none" || this.element.fitsSelector("img, video, iframe");
      return this.opacity >= 0.85 && style.backgroundClip !== "text" && (filled || pictured);
    }

    get fillsScreen() {
      return shareInside(this.layout.screen.shown, this.rect) >= 0.9;
    }

    // The scale that the box is painted at, and whether it is turned.
    get pose() {
      if (this.cachedPose) return this.cachedPose;
      let { scale, turned } = this.parent?.pose ?? { scale: 1, turned: false };
      const { transform, rotate, scale: factor } = this.style;
      if (transform !== "none" && this.display !== "inline") {
        const { a, b, c, d, is2D, m33 } = new DOMMatrix(transform);
        scale *= Math.min(Math.hypot(a, b), Math.hypot(c, d));
        turned ||= Math.abs(b) > 0.02 || Math.abs(c) > 0.02 || (!is2D && m33 < 0.98);
      }
      if (factor !== "none") scale *= Math.min(...factor.split(" ").map((part) => Math.abs(part)));
      turned ||= rotate !== "none" && parseFloat(rotate) !== 0;
      return (this.cachedPose = { scale, turned });
    }

    overflow(axis) {
      if (NEVER_CLIPS.test(this.display) || this.layout.givesViewportOverflow(this.element)) return "visible";
      const value = this.style[axis.overflow];
      return value === "visible" && containsPaint(this.style) ? "clip" : value;
    }

    // The usual ways to leave text to screen readers alone.
    #clippedToNothing() {
      const { clipPath } = this.style;
      if (clipPath !== "none") {
        const sides = /^inset\(([^)]*?)( round.*)?\)/.exec(clipPath)?.[1].split(" ") ?? [];
        const [top, right = top, bottom = top, left = right] = sides.map((side) =>
          /%/.test(side) ? parseFloat(side) : 0,
        );
        if (top + bottom >= 99 || left + right >= 99 || /^(circle|ellipse)\(0(px|%)/.test(clipPath)) return true;
      }
      const edges = /absolute|fixed/.test(this.position) && this.style.clip.match(/-?[\d.]+/g);
      return edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1);
    }

    #containingBlock() {
      if (this.position !== "absolute" && this.position !== "fixed") return this.parent;
      if (this.element.fitsSelector(":modal, :popover-open")) return null;
      let box = this.parent;
      const anchors = () => (this.position === "absolute" && box.position !== "static") || anchorsFixed(box.style);
      while (box && (box.display === "none" || !anchors())) box = box.parent;
      return box;
    }

    #regionsForContent() {
      if (this.style.overflow === "visible" && !containsPaint(this.style)) return this.outer;
      const { element, rect, style } = this;
      const reach = { ...this.outer.reach, by: { ...this.outer.reach.by } };
      const shown = { ...this.outer.shown };
      let { scroller, cutsX } = this.outer;
      for (const axis of AXES) {
        const overflow = this.overflow(axis);
        if (overflow === "visible") continue;
        cutsX ||= axis.name === "x";
        const { start, end } = axis;
        const scale = (rect[end] - rect[start]) / element[`offset${axis.size}`] || 1;
        const from = rect[start] + element[`client${axis.offset}`] * scale;
        const to = from + element[`client${axis.size}`] * scale;
        shown[start] = Math.max(shown[start], from);
        shown[end] = Math.min(shown[end], to);
        if (from >= reach[start]) [reach[start], reach.by[start]] = [from, this];
        if (to <= reach[end]) [reach[end], reach.by[end]] = [to, this];
        if (/auto|scroll/.test(overflow) && reach[end] - reach[start] > 2) {
          const [back, forward] = slack(element, axis, scrollsBackwards(style, axis));
          reach[start] -= back * scale;
          reach[end] += forward * scale;
          if (back + forward > 1) scroller = this;
        }
      }
      return { reach, shown, scroller, cutsX };
    }
  }

  class Layout {
    #boxes = new Map();
    #content;

    constructor() {
      const root = document.documentElement;
      const scroller = document.scrollingElement ?? root;
      const rootStyle = getComputedStyle(root);
      const bodyStyle = document.body ? getComputedStyle(document.body) : rootStyle;
      // The viewport takes its overflow from <html>, or from <body> when <html> has none.
      this.overflowOwner = rootStyle.overflow === "visible" && document.body ? document.body : root;
      const ownerStyle = getComputedStyle(this.overflowOwner);
      this.width = scroller.clientWidth;
      this.height = scroller.clientHeight;
      this.backwards = scrollsBackwards(
        { direction: bodyStyle.direction, writingMode: bodyStyle.writingMode },
        AXES[0],
      );
      // A phone widens its layout viewport to fit overflow, and pans over it even under `overflow: hidden`.
      const pans = innerWidth > screen.width + 1;
      const scrolls = (axis) => !/hidden|clip/.test(ownerStyle[axis.overflow]);
      this.overflow = scrolls(AXES[0]) || pans ? scroller.scrollWidth - this.width : 0;
      // Where the document's own edges are, in the coordinates of getBoundingClientRect().
      this.left = -scrollX;
      this.right = this.left + this.width;
      const reach = { left: this.left, right: this.right, top: 0, bottom: Math.max(innerHeight, this.height), by: {} };
      if (this.backwards) reach.left -= this.overflow;
      else reach.right += this.overflow;
      if (scrolls(AXES[1]))
        [reach.top, reach.bottom] = [-scrollY, Math.max(reach.bottom, scroller.scrollHeight - scrollY)];
      this.locked = !scrolls(AXES[1]);
      this.page = { reach, shown: { ...reach }, scroller: null, cutsX: false };
      const glass = {
        left: 0,
        top: 0,
        right: Math.max(this.width, pans ? innerWidth : 0),
        bottom: Math.max(innerHeight, this.height),
      };
      this.screen = { reach: { ...glass, by: {} }, shown: glass, scroller: null, cutsX: true };
    }

    givesViewportOverflow(element) {
      return element === this.overflowOwner || element === document.documentElement;
    }

    box(element) {
      let box = this.#boxes.get(element);
      if (!box) this.#boxes.set(element, (box = new Box(this, element)));
      return box;
    }

    // Every rendered box and every piece of text that is not blank.
    get content() {
      if (this.#content) return this.#content;
      const boxes = [];
      const texts = [];
      walk(document.documentElement, (node) => {
        if (node.nodeType === Node.TEXT_NODE && /\S/.test(node.data)) texts.push(new uiproof.Text(this, node));
        if (node.nodeType !== Node.ELEMENT_NODE) return false;
        const box = this.box(node);
        if (box.display === "none") return false;
        boxes.push(box);
        return !NO_TEXT_INSIDE.has(node.localName) && box.style.contentVisibility !== "hidden";
      });
      const visibleTexts = texts.filter((text) => text.visible && text.lines.length);
      return (this.#content = { boxes, texts, visibleTexts });
    }

    get controls() {
      return (this.cachedControls ??= this.content.boxes.filter((box) => box.element.fitsSelector(CONTROLS)));
    }
  }

  let current;
  Object.assign(uiproof, {
    AXES,
    MEDIA,
    CONTROLS,
    Layout,
    transformed,
    // The reading that all rules share while the page stands still.
    layout: () => (current ??= new Layout()),
    forgetLayout: () => void (current = undefined),
  });
}

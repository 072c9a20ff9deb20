// Signs that an author hid or covered something on purpose: slides, drawers, popups, modals, dismissible bars.
{
  const { lineage, descendants, classesOf, labelOf, shareInside, transformed, holds, CONTROLS } = uiproof;

  const SLIDER =
    /carousel|slider|slides?\b|slideshow|swiper|splide|slick|glide|flickity|embla|marquee|ticker|odometer/i;
  const POPUP = /tooltip|popover|popup|dropdown|toast|snackbar|flyout|modal|dialog|drawer|offcanvas|lightbox/i;
  const POPUP_ROLES =
    "dialog, [popover], [role=dialog], [role=alertdialog], [role=tooltip], [role=menu], [role=listbox]";
  const DISMISS =
    /^[×✕✖✗⨯x]$|\b(close|dismiss|accept|agree|allow|got it|ok|okay|understand|understood|reject|decline|no,? thanks|not now|later|skip|hide)\b|关闭|關閉|同意|接受|知道了|閉じる|닫기|schließen|akzeptieren|fermer|accepter|cerrar|aceptar|закрыть|принять|إغلاق|موافق/i;
  const EXPAND =
    /\b(more|expand|(show|see|view|read) (all|full)|continue reading)\b|展开|展開|更多|全文|もっと|더보기|mehr|plus|más|المزيد/i;
  const OPEN = /\b(open|opened|active|expanded|show)\b/i;
  const STEP = /\b(next|prev|previous)\b|^[<>‹›«»←→❮❯◀▶]$|上一|下一/i;

  const namesOf = (element) =>
    [
      element.localName,
      element.getAttribute("id"),
      element.getAttribute("aria-roledescription"),
      ...classesOf(element),
    ].join(" ");
  const wordsOf = (control) => [
    labelOf(control).trim(),
    control.getAttribute("title") ?? "",
    namesOf(control).replace(/[-_]/g, " "),
  ];
  const says = (control, pattern) => wordsOf(control).some((words) => words.length < 80 && pattern.test(words));

  function controlsIn(page, element) {
    const clickable = (box) => box.element.fitsSelector(`${CONTROLS}, label[for]`) || box.style.cursor === "pointer";
    const usable = (node) => clickable(page.box(node)) && page.box(node).reachable;
    return (page.box(element).controls ??= descendants(element, 1500).filter(usable));
  }

  // The boxes from `box` up to, but without, `end`.
  function between(box, end) {
    const path = [];
    for (let step = box; step && step !== end; step = step.parent) path.push(step);
    return path;
  }

  const transitions = (box, pattern) =>
    pattern.test(box.style.transitionProperty) && /[1-9]/.test(box.style.transitionDuration);

  // Waiting outside the visible area to be moved in: a drawer, a skip link, a caption that slides up.
  function parked(box, reach) {
    const { style } = box;
    const pulled = ["marginLeft", "marginRight", "marginTop"].some(
      (side) => parseFloat(style[side]) <= -box.rect.width / 2,
    );
    const shifted = box.position === "relative" && (parseFloat(style.left) || parseFloat(style.top));
    const displaced = /absolute|fixed/.test(box.position) || transformed(style) || pulled || shifted;
    if (!displaced) return Math.abs(parseFloat(style.textIndent)) >= box.rect.width;
    const inside = shareInside(box.rect, reach);
    const most = box.position === "static" ? 0.5 : 0.9;
    return inside < 0.12 || (inside < most && transitions(box, /transform|translate|top|bottom|left|right/));
  }

  // One of a row of slides, of which the frame shows a few at a time.
  function slide(page, path, frame, axis) {
    const size = axis.size.toLowerCase();
    const frameSize = frame ? frame.rect[size] : page[size];
    return path.some((box) => {
      const track = box.parent;
      if (!track || /^table/.test(box.display) || box.display === "inline") return false;
      const twin = [box.element.previousElementSibling, box.element.nextElementSibling]
        .map((element) => element && page.box(element).rect)
        .some(
          (rect) =>
            rect && Math.abs(rect[size] - box.rect[size]) < 2 && Math.abs(rect[axis.start] - box.rect[axis.start]) > 2,
        );
      if (!twin) return false;
      const movable =
        path.includes(track) && (transformed(track.style) || transitions(track, /transform|translate|left|top|margin/));
      if (movable || Math.abs(box.rect[size] - frameSize) < frameSize * 0.1) return true;
      const around = frame?.parent?.parent ?? frame?.parent;
      if (!around || axis.name !== "x") return false;
      return (around.hasArrows ??= controlsIn(page, around.element).some((control) => says(control, STEP)));
    });
  }

  function expandable(page, frame) {
    if (frame.style.maskImage !== "none" || frame.style.resize !== "none") return true;
    const { element } = frame;
    const neighbours = [element, element.previousElementSibling, element.nextElementSibling].filter(Boolean);
    const isOpen =
      neighbours.some((node) => node.fitsSelector("[aria-expanded=true], :has(> [aria-expanded=true])")) ||
      [frame, frame.parent].some((box) => box && OPEN.test(namesOf(box.element)));
    if (!isOpen && transitions(frame, /height|width|flex|grid-template/)) return true;
    const opens = (control) =>
      control.getAttribute("aria-expanded") === "false" ||
      (!control.fitsSelector("a[href]:not([href^='#'])") && says(control, EXPAND));
    return (
      !page.givesViewportOverflow(element) &&
      element !== document.body &&
      neighbours.some((node) => controlsIn(page, node).some(opens))
    );
  }

  const hasOpenToggle = (page, element) =>
    element.parentElement?.fitsSelector("details[open]") ||
    page.controls.some(({ element: toggle }) => {
      const controlled = toggle.getAttribute("aria-controls")?.split(/\s+/).includes(element.getAttribute("id"));
      return toggle.getAttribute("aria-expanded") === "true" && (controlled || toggle.nextElementSibling === element);
    });

  // A layer over the whole screen that a person can see, with something to press in it or on top of it.
  function isModalLayer(page, layer) {
    if (!layer.fillsScreen || !layer.visible || !(layer.paints || controlsIn(page, layer.element).length)) return false;
    if (controlsIn(page, layer.element).length) return true;
    return page.controls.some((box) => {
      if (!box.reachable || !box.fixed) return false;
      const { x, y } = uiproof.centre(box.rect);
      const stack = uiproof.stackAt(x, y);
      return (
        stack.includes(layer.element) &&
        holds(box.element, stack[0]) &&
        shareInside(box.fixed.rect, layer.rect) > 0.9 &&
        box.fixed.rect.height > 100
      );
    });
  }

  Object.assign(uiproof, {
    between,
    controlsIn,

    // The layer that was laid over `element`, rather than whichever part of it was hit.
    layerOver(page, cover, element) {
      const layers = between(page.box(cover), page.box(uiproof.commonAncestor(cover, element)));
      return (
        (layers.findLast((layer) => /absolute|fixed|sticky/.test(layer.position)) ?? layers.at(-1))?.element ?? cover
      );
    },

    modalIsOpen(page) {
      return (page.modalIsOpen ??= page.content.boxes.some(
        (box) =>
          box.position !== "static" &&
          box.reachable &&
          (box.element.fitsSelector(":modal, [aria-modal=true]") || (box.fixed === box && isModalLayer(page, box))),
      ));
    },

    // Why `frame` (null for the screen) may cut this box off, or null if nothing says that it is meant to.
    reasonToClip(page, box, frame, axis) {
      const path = between(box, frame);
      const all = frame ? [...path, frame] : path;
      if (frame && Math.min(frame.element.clientWidth, frame.element.clientHeight) <= 4) return "collapsed";
      // A clamp excuses what it hides itself, and not a smaller box that cuts through the lines it leaves.
      const cutShort = (step) => frame && step !== frame && step.rect.bottom - frame.inner.reach.bottom > 8;
      if (all.some((step) => step.style.webkitLineClamp !== "none" && !cutShort(step))) return "line clamp";
      if (axis.name === "x" && all.some((step) => step.style.textOverflow !== "clip" && step.inner.cutsX))
        return "ellipsis";
      page.moving ??= uiproof.movingElements();
      if (path.some((step) => page.moving.has(step.element))) return "moving";
      const named = frame ? [...all, frame.parent] : path;
      if (named.some((step) => step && step.element !== document.body && SLIDER.test(namesOf(step.element))))
        return "slider";
      if (path.some((step) => parked(step, (frame ? frame.inner : step.outer).reach))) return "parked";
      if (frame && Math.abs(parseFloat(frame.style.textIndent)) >= frame.rect.width) return "replaced by an image";
      if (slide(page, path, frame, axis)) return "slide";
      if (frame && (frame.expandable ??= expandable(page, frame))) return "expandable";
      const holdsPage = !frame || frame.element === document.body;
      if (holdsPage && axis.name === "y" && !box.fixed && uiproof.modalIsOpen(page)) return "behind a modal";
      return null;
    },

    // Why `cover` may lie over `box`, or null.
    reasonToCover(page, cover, box) {
      const shared = page.box(uiproof.commonAncestor(cover.element, box.element));
      const layers = between(cover, shared);
      const seen = (layer) =>
        layer.visible &&
        (layer.paints ||
          descendants(layer.element, 200).some((node) => page.box(node).reachable && page.box(node).paints));
      for (const layer of layers.filter((step) => step.position !== "static")) {
        if (!seen(layer)) continue;
        const controls = controlsIn(page, layer.element);
        if (
          layer.element.fitsSelector(POPUP_ROLES) ||
          (POPUP.test(namesOf(layer.element)) && layer.element.textContent.trim())
        )
          return "popup";
        if (layer.position === "absolute" && hasOpenToggle(page, layer.element)) return "popup";
        if (isModalLayer(page, layer)) return "modal";
        if (controls.some((control) => says(control, DISMISS))) return "dismissible";
        if (
          controls.length &&
          /cookie|consent|gdpr/i.test(namesOf(layer.element) + layer.element.textContent.slice(0, 500))
        )
          return "dismissible";
      }
      if (cover.fixed && cover.fillsScreen && cover.visible && uiproof.modalIsOpen(page)) return "modal";
      // A whole panel behind another, as in a stack of cards or a pair of forms that take turns.
      const panel = between(box, shared).at(-1);
      const front = layers.at(-1);
      // A field folded away behind the button that opens it.
      if (panel === box && front?.element.fitsSelector(CONTROLS) && transitions(box, /width|transform/))
        return "folded";
      if (
        panel &&
        front &&
        panel !== box &&
        !front.fixed &&
        shareInside(panel.rect, front.rect) > 0.75 &&
        seen(front)
      ) {
        const stacked = /absolute/.test(panel.position) || /grid/.test(shared.display) || transformed(panel.style);
        const alike = uiproof.area(panel.rect) >= uiproof.area(front.rect) / 2;
        if (alike && (stacked || controlsIn(page, front.element).length)) return "stacked";
      }
      page.moving ??= uiproof.movingElements();
      return lineage(cover.element).some(
        (node) =>
          node !== shared.element &&
          !holds(node, shared.element) &&
          page.moving.has(node) &&
          !page.box(node).fillsScreen,
      )
        ? "moving"
        : null;
    },
  });
}

// Rectangles, colours and tree walking, shared by every probe.
globalThis.uiproof = {};
{
  // A form's fields hide its methods by name, and "matches" is a name that fields do have. This world's copy is safe.
  Element.prototype.fitsSelector = Element.prototype.matches;

  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

  function* lineage(element) {
    for (let node = element; node; node = parentOf(node)) yield node;
  }

  const holds = (ancestor, node) => lineage(node).some((step) => step === ancestor);
  const closest = (element, selector) => lineage(element).find((step) => step.fitsSelector?.(selector)) ?? null;
  const commonAncestor = (a, b) => {
    const above = new Set(lineage(a));
    return lineage(b).find((step) => above.has(step));
  };

  // Visits elements and text in the order they are rendered, through open shadow roots and slots.
  // `visit` returns false to skip an element's content.
  function walk(root, visit) {
    const stack = [root];
    while (stack.length) {
      const node = stack.pop();
      if (visit(node) === false || node.nodeType !== Node.ELEMENT_NODE) continue;
      const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
      if (assigned.length) stack.push(...assigned.reverse());
      else
        for (let child = (node.shadowRoot ?? node).lastChild; child; child = child.previousSibling) stack.push(child);
    }
  }

  function descendants(root, most = Infinity) {
    const found = [];
    walk(root, (node) => {
      if (found.length >= most) return false;
      if (node.nodeType === Node.ELEMENT_NODE) found.push(node);
      return !(node instanceof SVGSVGElement);
    });
    return found;
  }

  const width = (rect) => Math.max(0, rect.right - rect.left);
  const height = (rect) => Math.max(0, rect.bottom - rect.top);
  const area = (rect) => width(rect) * height(rect);
  const centre = (rect) => ({ x: (rect.left + rect.right) / 2, y: (rect.top + rect.bottom) / 2 });
  const intersection = (a, b) => ({
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  });
  const shareInside = (rect, region) => (area(rect) ? area(intersection(rect, region)) / area(rect) : 0);

  // Finds rectangles that may touch, without comparing every pair.
  class Bands {
    #rows = new Map();
    *#keys(rect) {
      const last = Math.min(Math.floor(rect.bottom / 48), Math.floor(rect.top / 48) + 2000);
      for (let key = Math.floor(rect.top / 48); key <= last; key++) yield key;
    }
    add(rect, value) {
      for (const key of this.#keys(rect)) {
        if (!this.#rows.has(key)) this.#rows.set(key, []);
        this.#rows.get(key).push({ rect, value });
      }
    }
    touching(rect) {
      const found = new Set();
      for (const key of this.#keys(rect)) {
        for (const { rect: other, value } of this.#rows.get(key) ?? []) {
          const apart = other.left >= rect.right || other.right <= rect.left;
          if (!apart && other.top < rect.bottom && other.bottom > rect.top) found.add(value);
        }
      }
      return found;
    }
  }

  const colours = new Map();
  let pen;
  // [red, green, blue, alpha]. The canvas converts oklch() and the other newer notations.
  function rgba(colour) {
    if (!colours.has(colour)) {
      let parts = /^rgba?\(/.test(colour) && colour.match(/[\d.]+/g).map(Number);
      if (!parts) {
        pen ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
        pen.clearRect(0, 0, 1, 1);
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        parts = [...pen.getImageData(0, 0, 1, 1).data].map((value, index) => (index === 3 ? value / 255 : value));
      }
      colours.set(colour, [...parts, 1].slice(0, 4));
    }
    return colours.get(colour);
  }

  Object.assign(uiproof, { parentOf, lineage, holds, closest, commonAncestor, walk, descendants });
  Object.assign(uiproof, { width, height, area, centre, intersection, shareInside, Bands, rgba });
}

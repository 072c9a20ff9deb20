// Puts a repair into the live page as it would be written, so that its whole effect can be seen.
{
  const undos = [];
  const changed = () => (uiproof.stopAnimations(), uiproof.forgetLayout());

  Object.assign(uiproof, {
    // `css` joins the cascade of the tree that holds element `number`; `wrapper`, if given, is a style to wrap it in.
    applyTrial(number, css, wrapper) {
      const element = uiproof.element(number);
      const root = element.getRootNode();
      const before = [...root.adoptedStyleSheets];
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      root.adoptedStyleSheets = [...before, sheet];
      const frame = wrapper && document.createElement("div");
      if (frame) {
        frame.style.cssText = wrapper;
        element.replaceWith(frame);
        frame.append(element);
      }
      undos.push(() => {
        root.adoptedStyleSheets = before;
        if (frame) frame.replaceWith(element);
      });
      changed();
    },

    undoTrials(count) {
      for (const undo of undos.splice(undos.length - count).reverse()) undo();
      changed();
    },

    // The address of the sheet that has the last word, unless that is a <style> element or holds only for some media.
    lastSheet() {
      const sheet = [...document.styleSheets].at(-1);
      return sheet && !sheet.media.length ? sheet.href : null;
    },

    // The one selector under which a transparent layer becomes visible, if the page's sheets have exactly one.
    selectorThatShows(number) {
      const element = uiproof.element(number);
      const marks = [...uiproof.classesOf(element).map((name) => `.${name}`), `#${element.id}`];
      const found = new Set();
      const read = (owner, outer) => {
        const own = owner.selectorText;
        const selector = own ? own.replaceAll("&", outer) : outer;
        const subject =
          selector
            .split(/[\s>+~]+/)
            .at(-1)
            .match(/[.#][\w-]+/g) ?? [];
        if (own && owner.style.opacity > 0 && !selector.includes(",") && subject.some((name) => marks.includes(name)))
          found.add(selector);
        try {
          for (const rule of (owner.styleSheet ?? owner).cssRules ?? []) read(rule, selector);
        } catch {
          // Another site's sheet cannot be read.
        }
      };
      for (const sheet of element.getRootNode().styleSheets) read(sheet, "");
      return found.size === 1 ? [...found][0] : null;
    },

    // A selector for an element that has no class or id: its tag, under the nearest ancestor that has one.
    selectorWithin(number) {
      const element = uiproof.element(number);
      const name = uiproof.shortName(element);
      const named = uiproof
        .lineage(element)
        .find((node) => uiproof.shortName(node) !== node.localName && node.getRootNode() === element.getRootNode());
      if (named === element) return name;
      if (!named) return /^(div|span)$/.test(name) ? `${element.parentElement?.localName ?? ""} > ${name}` : name;
      return `${uiproof.shortName(named).replace(/^(div|span|section)(?=[.#])/, "")}${named === element.parentElement ? " > " : " "}${name}`;
    },

    // How many different kinds of element a selector reaches. Many means a utility class or a base rule.
    kindsMatched(number, selector) {
      const matched = uiproof.element(number).getRootNode().querySelectorAll(selector);
      return new Set([...matched].map((element) => `${element.localName} ${uiproof.classesOf(element).slice(0, 1)}`))
        .size;
    },
  });
}

// Changes styles in the live page, measures a defect again, and puts everything back.
{
  const { Layout, lineage, parentOf, descendants, numberOf, kindOf, shortName, MEDIA } = uiproof;
  const MOST_NEARBY = 40;
  const MOST_RANKED = 3000;
  const defects = [];

  // A form's `style` may be one of its fields.
  const inlineStyle = (element) =>
    element instanceof HTMLFormElement ? Reflect.get(HTMLElement.prototype, "style", element) : element.style;

  // Forces declarations on an element or its pseudo-element. Returns the undo.
  function override(element, declarations, pseudo = "") {
    const entries = Object.entries(declarations);
    if (pseudo) {
      const mark = `data-uiproof-${numberOf(element)}`;
      const sheet = new CSSStyleSheet();
      const body = entries.map(([name, value]) => `${name}:${value}!important`).join(";");
      sheet.replaceSync(`@layer uiproof{[${mark}]${pseudo}{${body}}}`);
      const root = element.getRootNode();
      const before = [...root.adoptedStyleSheets];
      const marked = element.hasAttribute(mark);
      element.setAttribute(mark, "");
      root.adoptedStyleSheets = [...before, sheet];
      return () => {
        root.adoptedStyleSheets = before;
        element.toggleAttribute(mark, marked);
      };
    }
    const style = inlineStyle(element);
    const attribute = element.getAttribute("style");
    const before = style.cssText;
    for (const [name, value] of entries) style.setProperty(name, value, "important");
    return () => {
      style.cssText = before;
      // Reading the attribute first makes Chromium write it, or it would come back empty after the removal.
      if (element.getAttribute("style") !== null && attribute === null) element.removeAttribute("style");
    };
  }

  // Computed values, where getComputedStyle would give the used ones: `auto` and `50%` stay as they are.
  function valuesOf(element, pseudo, names) {
    if (!pseudo) {
      const map = element.computedStyleMap();
      return Object.fromEntries(names.map((name) => [name, String(map.get(name) ?? "")]));
    }
    const undo = override(element, { display: "none" }, pseudo);
    const style = getComputedStyle(element, pseudo);
    const values = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
    undo();
    return { ...values, display: getComputedStyle(element, pseudo).display };
  }

  const ownText = (element) =>
    [...element.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join(" ");
  const longestWord = (text) =>
    (text.match(/[^\s\-\u2e80-\ud7ff]+/g) ?? []).reduce((most, word) => Math.max(most, word.length), 0);

  // How likely an element is to be holding its surroundings open; 0 for one that just flows.
  function stiffness(element) {
    const { width } = element.getBoundingClientRect();
    if (!width) return 0;
    const style = getComputedStyle(element);
    const map = element.computedStyleMap();
    const sized = ["width", "min-width", "flex-basis"].some((name) =>
      /^(?!0px)[\d.]+px|max-content/.test(map.get(name)),
    );
    const rigid =
      sized ||
      style.textWrapMode === "nowrap" ||
      element.fitsSelector(`${MEDIA}, table, input, select, textarea, fieldset`);
    if (rigid || longestWord(ownText(element)) >= 16) return width * 2;
    if (/flex|grid/.test(style.display)) return width;
    return ownText(element).trim() ? Math.min(width, longestWord(ownText(element)) * parseFloat(style.fontSize)) : 0;
  }

  function factsOf(element, pseudo, role, names) {
    const parent = pseudo ? element : parentOf(element);
    const rect = element.getBoundingClientRect();
    const parentStyle = parent && getComputedStyle(parent);
    const alike = parent ? [...parent.childNodes].filter((node) => node.localName === element.localName) : [];
    return {
      id: numberOf(element),
      pseudo,
      role,
      name: shortName(element) + pseudo,
      tag: pseudo ? "" : element.localName,
      parent: parent && numberOf(parent),
      values: valuesOf(element, pseudo, names),
      parentDisplay: parentStyle?.display ?? "",
      parentScrolls: /auto|scroll/.test(parentStyle?.overflowX),
      parentHidden: parentStyle?.visibility === "hidden",
      parentWhiteSpace: parentStyle?.whiteSpace ?? "",
      parentWordBreak: parentStyle?.wordBreak ?? "",
      parentFontSize: parentStyle?.fontSize ?? "",
      width: rect.width,
      height: rect.height,
      children: element.childElementCount,
      siblings: alike.length,
      spillsDown: !pseudo && element.scrollHeight > element.clientHeight + 2,
      hasText: !pseudo && /\S/.test(element.textContent),
      hasControls: !pseudo && Boolean(element.querySelector(uiproof.CONTROLS)),
      transitions: /[1-9]/.test(getComputedStyle(element, pseudo).transitionDuration),
      longestWord: pseudo ? 0 : longestWord(ownText(element)),
    };
  }

  // A declaration styles every element of its kind, so they change together.
  function peersOf(defect, { element: number, pseudo, like }) {
    const element = uiproof.element(number);
    if (pseudo || !like) return [element];
    const value = (node) => String(node.computedStyleMap().get(like));
    const wanted = value(element);
    const tag = (node) => node.localName.replace(/^th$/, "td");
    const nested = (node) => uiproof.holds(node, element) || uiproof.holds(element, node);
    const related = (node) => tag(node) === tag(element) && (!nested(node) || kindOf(node) === kindOf(element));
    return [element, ...defect.nearby.filter((node) => node !== element && related(node) && value(node) === wanted)];
  }

  Object.assign(uiproof, {
    override,

    // Registers a defect. `measure(layout)` says how much of it is left; the rest says where to look for its cause:
    // `subjects` and their ancestors up to `ceiling`, and whatever is stiff within `scope`.
    defect: (defect) => defects.push(defect) - 1,

    suspects(number, names) {
      const defect = defects[number];
      const roles = new Map(defect.subjects.map((element) => [element, "subject"]));
      for (const subject of defect.subjects) {
        for (const element of lineage(subject)) {
          if (!roles.has(element)) roles.set(element, "ancestor");
          if (element === defect.ceiling) break;
        }
      }
      defect.nearby = defect.scope ? descendants(defect.scope) : [];
      const ranked = defect.nearby
        .slice(0, MOST_RANKED)
        .filter((element) => !roles.has(element))
        .map((element) => ({ element, score: stiffness(element) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score);
      for (const [{ element }] of uiproof.groupBy(ranked, ({ element }) => kindOf(element)).slice(0, MOST_NEARBY)) {
        roles.set(element, "nearby");
      }
      const hasPseudo = (element, pseudo) => !/^(none|normal)$/.test(getComputedStyle(element, pseudo).content);
      return [...roles].flatMap(([element, role]) => {
        const pseudos =
          role === "subject" ? ["::before", "::after"].filter((pseudo) => hasPseudo(element, pseudo)) : [];
        return ["", ...pseudos].map((pseudo) => factsOf(element, pseudo, role, names));
      });
    },

    measureDefect: (number) => defects[number].measure(new Layout()),

    // Tries each set of changes in turn, and returns the index of the first that removes the defect, or -1.
    firstCure(number, trials) {
      const defect = defects[number];
      const position = { left: scrollX, top: scrollY, behavior: "instant" };
      const cures = (changes) => {
        const targets = changes.flatMap((change) => peersOf(defect, change).map((element) => [element, change]));
        const undos = targets.map(([element, change]) => override(element, change.set, change.pseudo));
        try {
          uiproof.stopAnimations();
          return defect.measure(new Layout()) <= 0;
        } finally {
          for (const undo of undos.reverse()) undo();
          uiproof.stopAnimations();
          scrollTo(position);
        }
      };
      return trials.findIndex(cures);
    },
  });
}

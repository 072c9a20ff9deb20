// Finds what a scenario's step names, as a person would: by role, label or text.
{
  const { layout, closest, lineage } = uiproof;
  const ROLES = {
    button: "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image])",
    link: "a[href]",
    checkbox: "input[type=checkbox]",
    radio: "input[type=radio]",
    textbox:
      "textarea, [contenteditable=true], input:not([type]), input:is([type=text], [type=email], [type=tel], [type=url], [type=password], [type=search])",
    searchbox: "input[type=search]",
    spinbutton: "input[type=number]",
    slider: "input[type=range]",
    combobox: "select, input[list]",
    heading: "h1, h2, h3, h4, h5, h6",
    img: "img",
    listitem: "li",
    row: "tr",
    cell: "td",
    columnheader: "th",
  };
  const FIELDS = "input, select, textarea, [contenteditable=true]";
  const GROUPS =
    "li, tr, article, section, fieldset, form, dialog, header, footer, aside, nav, .card, " +
    "[role=row], [role=listitem], [role=group], [role=region], [role=dialog], [role=status], [role=alert]";

  const pressedPlaces = new Set();

  const tidy = (text) =>
    (text ?? "").normalize("NFKC").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim();

  // White space and letter case do not count, but a match is never part of a longer word or number.
  function patternFor(wanted) {
    const letters = [...tidy(wanted).replaceAll(" ", "")];
    const body = letters.map((letter) => letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("\\s*");
    const edge = (letter, digits, words) => (/\d/.test(letter) ? digits : /[a-zà-ɏа-я]/i.test(letter) ? words : "");
    const before = edge(letters[0], "(?<!\\d|\\d[.,])", "(?<![a-zà-ɏа-я])");
    // A sign belongs to its number.
    const unsigned = /^[\d$€£¥]/.test(letters[0]) ? "(?<!(?:^|\\s)[-−][$€£¥]?)" : "";
    return new RegExp(`${unsigned}${before}${body}${edge(letters.at(-1), "(?!\\d|[.,]\\d)", "(?![a-zà-ɏа-я])")}`, "iu");
  }

  // What can be read within an element. What is typed in a field is no result, so it does not count.
  function shownIn(root) {
    const { boxes, visibleTexts } = layout().content;
    const inside = (element) => root === document.documentElement || uiproof.holds(root, element);
    let [text, last] = ["", null];
    for (const piece of visibleTexts.filter((each) => each.reachable && inside(each.element))) {
      text += (piece.node.previousSibling === last ? "" : " ") + piece.node.data;
      last = piece.node;
    }
    for (const box of boxes.filter(({ element }) => /^(svg|input)$/.test(element.localName) && inside(element))) {
      const { element } = box;
      if (!box.reachable) continue;
      if (element.fitsSelector("[type=submit], [type=button], [readonly]")) text += ` ${element.value}`;
      for (const label of element.querySelectorAll("text")) text += ` ${label.textContent}`;
    }
    return tidy(text);
  }

  function contentOf(node, skipped) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node === skipped) return "";
    if (node.fitsSelector("[aria-hidden=true], [hidden], select, textarea, style, script")) return "";
    return ` ${node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? childrenOf(node, skipped)} `;
  }
  const childrenOf = (node, skipped) => [...node.childNodes].map((child) => contentOf(child, skipped)).join("");

  function namesOf(element) {
    const ids = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/).filter(Boolean);
    const names = [
      ids.map((id) => element.getRootNode().getElementById(id)?.textContent ?? "").join(" "),
      ...["aria-label", "alt", "title", "placeholder"].map((name) => element.getAttribute(name)),
      ...[...(element.labels ?? [])].map((label) => childrenOf(label, element)),
      element.fitsSelector("input:is([type=button], [type=submit], [type=reset])") ? element.value : "",
      element.fitsSelector(FIELDS) ? "" : childrenOf(element),
    ];
    return names.map(tidy).filter(Boolean);
  }

  // The innermost elements that show a text.
  function showing(wanted) {
    const pattern = patternFor(wanted);
    const holders = new Set();
    for (const text of layout().content.visibleTexts.filter((each) => each.reachable)) {
      const near = [...lineage(text.element).take(3)];
      holders.add(near.find((element) => element.textContent.length < 2000 && pattern.test(tidy(childrenOf(element)))));
    }
    holders.delete(undefined);
    return [...holders].filter(
      (element) => ![...holders].some((other) => other !== element && element.contains(other)),
    );
  }

  const groupsShowing = (wanted) =>
    showing(wanted).map((element) => closest(element, GROUPS) ?? element.parentElement ?? element);

  // A checkbox that is hidden for styling is pressed by its label.
  function faceOf(element) {
    const seen = (each) => layout().box(each).reachable;
    return seen(element)
      ? element
      : element.fitsSelector("[type=checkbox], [type=radio]")
        ? [...element.labels].find(seen)
        : null;
  }

  function candidates({ role, name, label, text, within }) {
    const wanted = name ?? label ?? text;
    const everything = layout().content.boxes.map((box) => box.element);
    const hidden = [...document.querySelectorAll("input:is([type=checkbox], [type=radio])")];
    const kind = role
      ? `[role=${CSS.escape(role)}], :is(${ROLES[role] ?? ":not(*)"})`
      : label
        ? `${FIELDS}, [aria-label], [aria-labelledby]`
        : uiproof.CONTROLS;
    let found =
      text && !role
        ? showing(text)
        : [...new Set([...everything, ...hidden])].filter((each) => each.fitsSelector(kind) && faceOf(each));
    if (wanted) {
      const [pattern, plain] = [patternFor(wanted), (each) => each.toLowerCase().replace(/[\s*:]/g, "")];
      const rank = (element) => {
        const names = text && !role ? [tidy(childrenOf(element))] : namesOf(element);
        return names.some((each) => plain(each) === plain(tidy(wanted)))
          ? 2
          : Number(names.some((each) => pattern.test(each)));
      };
      const ranks = new Map(
        found.map((element) => [element, rank(element) * 2 + Boolean(closest(element, uiproof.CONTROLS))]),
      );
      found = found.filter((element) => ranks.get(element) > 1).sort((a, b) => ranks.get(b) - ranks.get(a));
    }
    if (!within) return found;
    const groups = groupsShowing(within);
    // Of groups within groups, the smallest that holds one.
    const size = (element) =>
      Math.min(...groups.filter((group) => uiproof.holds(group, element)).map((group) => group.textContent.length));
    return found.filter((element) => size(element) < Infinity).sort((a, b) => size(a) - size(b));
  }

  function aimAt(element) {
    const face = faceOf(element);
    for (const block of ["nearest", "center"]) {
      face.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      const { x, y } = uiproof.centre(face.getClientRects()[0] ?? face.getBoundingClientRect());
      const top = uiproof.topAt(x, y);
      const reaches = top && (uiproof.holds(face, top) || closest(top, "label")?.control === element);
      if (reaches) return { x: x - visualViewport.offsetLeft, y: y - visualViewport.offsetTop };
      if (block === "center") return { problem: `is covered by ${top ? uiproof.shortName(top) : "the screen's edge"}` };
    }
    return {};
  }

  const isChecked = (element) =>
    element.checked ?? ["aria-checked", "aria-pressed"].some((name) => element.getAttribute(name) === "true");

  Object.assign(uiproof, {
    // For each { text, within }, whether it can be read now.
    showsTexts(expectations) {
      uiproof.forgetLayout();
      const whole = shownIn(document.documentElement);
      return expectations.map(({ text, within }) => {
        const pattern = patternFor(text);
        return within ? groupsShowing(within).some((group) => pattern.test(shownIn(group))) : pattern.test(whole);
      });
    },

    contentCount: () =>
      (shownIn(document.documentElement).match(/\p{Lo}|[\p{L}]+/gu)?.length ?? 0) +
      layout().controls.filter((box) => box.reachable).length,

    // What a failed step had before it.
    screenFacts(within) {
      uiproof.forgetLayout();
      const [group] = within ? groupsShowing(within) : [];
      const controls = layout().controls.filter((box) => box.reachable);
      const roleOf = (element) =>
        element.getAttribute("role") ?? Object.keys(ROLES).find((role) => element.fitsSelector(ROLES[role])) ?? "field";
      return {
        text: shownIn(group ?? document.querySelector("main") ?? document.documentElement).slice(0, 1500),
        inGroup: Boolean(group),
        element: group ? uiproof.describe(group) : null,
        controls: [
          ...new Set(
            controls.map(
              ({ element }) => `${roleOf(element)} ${JSON.stringify((namesOf(element)[0] ?? "").slice(0, 30))}`,
            ),
          ),
        ].slice(0, 25),
      };
    },

    // The first match that a person could press, scrolled into view; else why the first one cannot be.
    findTarget(target) {
      uiproof.forgetLayout();
      let refused = null;
      for (const element of candidates(target).slice(0, 8)) {
        const disabled = closest(
          element,
          ":is(button, input, select, textarea):disabled, [inert], [aria-disabled=true]",
        );
        const found = {
          element: uiproof.describe(element),
          checked: isChecked(element),
          ...(disabled ? { problem: "is disabled" } : aimAt(element)),
        };
        if (!found.problem) return found;
        refused ??= found;
      }
      return refused;
    },

    // Presses a button that is none of those named, and returns its name. Of buttons written in one place, one is enough.
    pressAnother(named) {
      uiproof.forgetLayout();
      for (const box of layout().controls) {
        const { element } = box;
        if (!box.reachable || !element.fitsSelector("button:enabled, [role=button], [type=checkbox], [type=radio]"))
          continue;
        const [name, place] = [namesOf(element)[0], element.getAttribute("data-uiproof-at") ?? element];
        if (!name || named.includes(name) || pressedPlaces.has(place)) continue;
        pressedPlaces.add(place);
        element.click();
        return name;
      }
      return null;
    },

    focusOn: (number) => (closest(uiproof.element(number), `${uiproof.CONTROLS}, [tabindex]`) ?? document.body).focus(),

    // Returns why not, or "type" if the text is now to be typed over the selection.
    prepareField(number, value, isChoice) {
      const field = uiproof.element(number);
      if (
        !field.fitsSelector(isChoice ? "select" : FIELDS) ||
        field.fitsSelector("[readonly], [type=checkbox], [type=radio]")
      )
        return isChoice ? "is no <select>" : "takes no text";
      field.focus();
      if (field.localName === "select") {
        const options = [...field.options].filter((option) => !option.disabled);
        const same = (text) => tidy(text).toLowerCase() === tidy(value).toLowerCase();
        const option =
          options.find((each) => same(each.label)) ??
          options.find((each) => same(each.value)) ??
          options.find((each) => patternFor(value).test(tidy(each.label)));
        if (!option)
          return `has no such option, only ${options
            .slice(0, 12)
            .map((each) => JSON.stringify(each.label.slice(0, 30)))
            .join(", ")}`;
        option.selected = true;
      } else if (/^(date|time|datetime-local|month|week|color|range)$/.test(field.type)) {
        field.value = value;
        if (field.value !== value) return "does not take that value";
      } else {
        document.execCommand("selectAll");
        return "type";
      }
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
      return null;
    },
  });
}

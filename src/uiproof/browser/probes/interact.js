// Uses the page as a person would, in a way that can be repeated on another version of it.
{
  const { layout, kindOf, closest, CONTROLS } = uiproof;
  const MOST_OF_A_KIND = 4;
  const FIELDS =
    "select, textarea, [contenteditable=true], input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=image], [type=file], [type=hidden])";
  const SAMPLES = {
    email: "ada@example.com",
    url: "https://example.com/",
    tel: "0123456789",
    password: "Correct-horse-7",
    color: "#336699",
    date: "2030-06-15",
    time: "14:30",
    month: "2030-06",
    "datetime-local": "2030-06-15T14:30",
  };
  // For each element that listens for a press, a digest of its handlers.
  const listening = new WeakMap();
  const firstSeen = new Map();
  let notices = [];
  let turn = 0;

  const everyElement = () => [document, ...uiproof.shadowRoots()].flatMap((root) => [...root.querySelectorAll("*")]);
  // The row or card that a control belongs to tells it from its twins.
  const contextOf = (element) =>
    (closest(element, "li, tr, article, fieldset, form, section") ?? element.parentElement)?.textContent
      .replace(/\s+/g, "")
      .slice(0, 40) ?? "";
  const roleOf = (element) => (element.fitsSelector(FIELDS) ? "field" : "press");

  function actionable(element, style) {
    if (element.fitsSelector("a[href]"))
      return listening.has(element) || /^(#|javascript:)/.test(element.getAttribute("href"));
    if (element.fitsSelector("[type=file]")) return false;
    if (element.fitsSelector(CONTROLS) || listening.has(element))
      return element !== document.body && element !== document.documentElement;
    if (element.localName === "label")
      return (
        Boolean(element.control?.fitsSelector("[type=checkbox], [type=radio]")) &&
        !element.control.checkVisibility({ opacityProperty: true })
      );
    return style.cursor === "pointer" && getComputedStyle(uiproof.parentOf(element) ?? element).cursor !== "pointer";
  }

  // Only the browser answers: it jumps to an anchor, or points at a field that is not filled in. How that looks
  // depends on where the page happens to be scrolled to.
  const isNative = (element) =>
    !listening.has(element) &&
    (element.fitsSelector("a[href^='#']") ||
      (element.type === "submit" && Boolean(element.form?.fitsSelector(":invalid:not([novalidate])"))));

  function signatures(elements) {
    const tags = new Set(elements.map((element) => element.localName));
    const [twins, places] = [new Map(), new Map()];
    for (const element of everyElement().filter((each) => tags.has(each.localName))) {
      const key = `${element.localName} ${uiproof.namesOf(element)[0]}`;
      places.set(element, twins.get(key) ?? 0);
      twins.set(key, places.get(element) + 1);
    }
    return elements.map((element) => ({
      role: roleOf(element),
      tag: element.localName,
      names: uiproof.namesOf(element),
      context: contextOf(element),
      place: places.get(element),
      native: isNative(element),
      label: uiproof.labelOf(element).replace(/\s+/g, " ").slice(0, 60) || uiproof.shortName(element),
    }));
  }

  const wiringOf = (element) => ({
    handlers: listening.get(element) ?? 0,
    attributes: element
      .getAttributeNames()
      .filter((name) => name !== "style")
      .map((name) => `${name}=${element.getAttribute(name)}`)
      .join(" "),
  });

  function find(wanted) {
    let [best, bestScore] = [null, 0];
    const places = new Map();
    for (const element of everyElement()) {
      const sameTag = element.localName === wanted.tag;
      if (roleOf(element) !== wanted.role || !(sameTag || element.fitsSelector(CONTROLS) || listening.has(element)))
        continue;
      const names = uiproof.namesOf(element);
      const key = `${element.localName} ${names[0]}`;
      places.set(key, (places.get(key) ?? -1) + 1);
      const shared = wanted.names.filter((name) => names.includes(name)).length;
      if (wanted.names.length ? !shared : names.length || !sameTag) continue;
      const acts = actionable(element, getComputedStyle(element));
      const score =
        1 +
        shared * 4 +
        3 * acts +
        2 * (contextOf(element) === wanted.context) +
        sameTag +
        (places.get(key) === wanted.place) +
        1.5 * element.checkVisibility();
      if (score > bestScore) [best, bestScore] = [element, score];
    }
    return best;
  }

  function sampleFor(field, uses) {
    if (field.localName === "select")
      return field.options[(field.selectedIndex + 1) % field.options.length]?.label ?? "";
    if (SAMPLES[field.type]) return SAMPLES[field.type];
    const numeric =
      /number|range/.test(field.type) ||
      /numeric|decimal/.test(field.inputMode) ||
      /^[\d.,]+$/.test(field.value || field.placeholder);
    if (numeric) {
      // A field that starts small, such as a count of copies, is not meant for hundreds.
      const usual = Math.min(1000, Math.max(20, 10 * parseFloat(field.defaultValue)) || 1000);
      const [low, high] = [parseFloat(field.min) || 0, parseFloat(field.max) || (field.type === "range" ? 100 : usual)];
      const step = parseFloat(field.step) || 1;
      return String(+(low + Math.round(((high - low) * (uses % 2 ? 0.137 : 0.71)) / step) * step).toFixed(6));
    }
    // A word from the page gives a search or a filter something to find.
    const words = (layout().searchWords ??= layout().content.visibleTexts.flatMap(
      (text) => text.node.data.match(/\p{Lu}\p{L}{3,}|\p{Lo}{2}/gu) ?? [],
    ));
    return words[Math.floor(words.length * 0.75)]?.toLowerCase() ?? "Sample";
  }

  function pressKey(target, key) {
    const keyCode = { Enter: 13, Escape: 27, " ": 32, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 }[key];
    const options = {
      key,
      code: key === " " ? "Space" : key,
      keyCode,
      which: keyCode,
      bubbles: true,
      cancelable: true,
      composed: true,
    };
    const proceeds = ["keydown", "keypress", "keyup"].map((type) =>
      target.dispatchEvent(new KeyboardEvent(type, options)),
    );
    // A made-up key has no default action, so the form's is supplied.
    if (key !== "Enter" || !proceeds.every(Boolean) || target.localName !== "input" || !target.form) return;
    const submit = target.form.querySelector("[type=submit], button:not([type])");
    if (submit) submit.click();
    else if (target.form.querySelectorAll("input").length === 1) target.form.requestSubmit();
  }

  function perform(element, { action, value }) {
    element.focus?.({ preventScroll: true });
    if (action === "enter") return pressKey(element, "Enter");
    if (action === "fill") {
      if (element.localName === "select")
        element.selectedIndex = [...element.options].findIndex((option) => option.label === value);
      else element[element.isContentEditable ? "textContent" : "value"] = value;
      for (const type of ["input", "keyup", "change"])
        element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
      return undefined;
    }
    const { x, y } = uiproof.centre(element.getBoundingClientRect());
    const options = {
      bubbles: true,
      cancelable: true,
      composed: true,
      clientX: x,
      clientY: y,
      isPrimary: true,
      view: window,
    };
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
      element.dispatchEvent(new PointerEvent(type, options));
    return undefined;
  }

  // What can be done now, with how often it has been: [element, action].
  function choices() {
    const page = layout();
    const open = page.content.boxes
      .filter(({ element, style }) => actionable(element, style) && !uiproof.isChangeable(element))
      .filter(
        (box) =>
          box.reachable &&
          box.style.pointerEvents !== "none" &&
          !box.element.fitsSelector(":disabled, [readonly]") &&
          !closest(box.element, "[inert]"),
      );
    for (const { element } of open) if (!firstSeen.has(element)) firstSeen.set(element, turn);
    return open.map(({ element }) => element);
  }

  // Counted by name and not by element, since a page may build its controls anew after every change.
  const uses = new Map();
  const identityOf = (element) =>
    `${kindOf(element).replace(/\.(is-)?(active|open|selected|on|done)\b/g, "")} ${element.getAttribute("id") || uiproof.namesOf(element)[0] + contextOf(element).replace(/\d/g, "")}`;
  const usesOf = (key) => uses.get(key) ?? 0;
  let previous = null;

  Object.assign(uiproof, {
    markListening: (digests, ...elements) =>
      elements.forEach((element, index) => listening.set(element, digests[index])),

    // Leaving the page would end the replay, so it is noted and stopped.
    stayOnPage() {
      globalThis.navigation?.addEventListener("navigate", (event) => {
        if (event.destination.sameDocument) return;
        const [from, to] = [location.href, event.destination.url].map((url) => new URL(url));
        const file = to.protocol === "blob:" ? event.downloadRequest || "a new file" : to.pathname.split("/").at(-1);
        notices.push(`goes to ${to.pathname === from.pathname ? "this page" : file}${to.search}`);
        event.preventDefault();
      });
    },

    takeNotices(dialogs) {
      const taken = [...dialogs.map((text) => `says ${text}`), ...notices].map(uiproof.placeless);
      notices = [];
      return taken;
    },

    hasInteractions: () => choices().length > 0,

    // For each control that a script may answer: a step that uses it, and what ties it to the scripts.
    listControls() {
      const controls = choices().filter((element) => !isNative(element));
      return signatures(controls).map((target, index) => {
        const [element, field] = [controls[index], target.role === "field"];
        const step = { target, action: field ? "fill" : "press", value: field ? sampleFor(element, 1) : "" };
        return { step, wiring: wiringOf(element) };
      });
    },

    // Picks a step and takes it: in round 1 presses alone, in round 2 fields first and then presses again.
    // What has just appeared goes first, so that a menu or dialog is used while it is open. Null when nothing is left.
    takeNextStep(round, everyTwin, again) {
      turn++;
      const options = choices().map((element, order) => ({
        element,
        order,
        field: element.fitsSelector(FIELDS),
        key: `${round} ${identityOf(element)}`,
        kind: `${round} ${kindOf(element)}`,
      }));
      const left = options.filter(({ element, field, key, kind }) => {
        if (field && round === 1) return false;
        const allowed =
          element.localName === "select"
            ? Math.min(element.options.length - 1, everyTwin ? 12 : 2)
            : field && element.localName === "input" && /text|search/.test(element.type)
              ? 2
              : 1;
        return (
          usesOf(key) < allowed &&
          (everyTwin || field || usesOf(kind) < MOST_OF_A_KIND * (element.fitsSelector("a") ? 1 : 3))
        );
      });
      const opens = ({ element }) =>
        element.fitsSelector("summary, [aria-expanded=false], [aria-controls], [role=tab]");
      const closes = ({ element }) =>
        /close|cancel|clear|reset|delete|remove|^[×✕x]$/.test(uiproof.namesOf(element)[0] ?? "");
      const fresh = ({ element }) => (firstSeen.get(element) > 1 ? firstSeen.get(element) : 0);
      left.sort(
        (a, b) =>
          b.field - a.field ||
          closes(a) - closes(b) ||
          fresh(b) - fresh(a) ||
          (everyTwin ? opens(b) - opens(a) : 0) ||
          a.order - b.order,
      );
      const repeated = again && options.find(({ key }) => key === previous);
      const chosen = repeated || left[0];
      if (!chosen) return null;
      const { element, field, key, kind } = chosen;
      const typed = field && element.localName === "input" && usesOf(key) === 1;
      const step = {
        target: signatures([element])[0],
        action: typed ? "enter" : field ? "fill" : "press",
        value: field && !typed ? sampleFor(element, turn) : "",
      };
      for (const name of [key, kind]) uses.set(name, usesOf(name) + 1);
      previous = key;
      perform(element, step);
      return step;
    },

    // Takes a step that was recorded on another version. False if its control is not there.
    takeStep(step) {
      if (step.action === "wait") return true;
      if (step.action === "key") return pressKey(document.activeElement ?? document.body, step.value) ?? true;
      const element = find(step.target);
      if (element) perform(element, step);
      return Boolean(element);
    },
  });
}

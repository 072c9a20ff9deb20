// The pictures and controls that a person can see and use, and how well.
{
  const { numberOf, closest, area, shareInside, effects, banished, placeless } = uiproof;

  const PICTURES = "img, svg, canvas, video, audio[controls], iframe, object, embed, progress, meter";

  function hash(values) {
    let sum = 0x811c9dc5;
    for (const value of values) {
      for (let index = 0; index < value.length; index++) sum = Math.imul(sum ^ value.charCodeAt(index), 0x01000193);
    }
    return sum >>> 0;
  }

  const present = (box) =>
    box.reachable && !effects(box).veiled && !effects(box).slit && !banished(box) && box.opacity > 0.25;
  const fileOf = (url) =>
    url.startsWith("data:") ? `data:${hash([url])}` : placeless(url).split(/[?#]/)[0].split("/").at(-1);

  // An <svg> with no viewBox crops its drawing when it is made smaller.
  function drawingShare({ element, rect, style }) {
    if (element.localName !== "svg" || style.overflow === "visible") return 1;
    const parts = [...element.querySelectorAll("rect, circle, path, line, polyline, polygon, text")].slice(0, 500);
    const inside = parts.filter((part) => {
      const { x, y } = uiproof.centre(part.getBoundingClientRect());
      return x >= rect.left && x <= rect.right && y >= rect.top && y <= rect.bottom;
    });
    return parts.length ? (inside.length / parts.length) ** 2 : 1;
  }

  // An empty box that is sized one by one is a bar in a chart or a gauge: data, though it has no words.
  const isBar = ({ element }) =>
    !element.firstChild &&
    /(width|height|--[\w-]+)\s*:\s*[\d.]/.test(element.getAttribute("style") ?? "") &&
    !element.fitsSelector(`${PICTURES}, input`);

  function readBar(box) {
    const shows = box.style.backgroundImage !== "none" || uiproof.standsOut(box);
    const owed =
      !closest(box.element, "[aria-hidden=true]") &&
      box.position !== "fixed" &&
      !uiproof.movingElements().has(box.element);
    return {
      id: numberOf(box.element),
      kind: "image",
      label: uiproof.shortName(box.element),
      names: ["bar"],
      usable: present(box) && shows,
      owed,
      size: 1,
      share: 1,
    };
  }

  function readPicture(page, box) {
    const { element, rect, style } = box;
    const attribute = (name) => element.getAttribute(name)?.trim() ?? "";
    const label =
      attribute("alt") ||
      attribute("aria-label") ||
      attribute("title") ||
      element.querySelector("title")?.textContent ||
      "";
    const source = attribute("src") || attribute("data") || attribute("srcdoc");
    const natural = [
      element.naturalWidth || element.videoWidth || (element.localName === "canvas" && element.width) || 0,
      element.naturalHeight || element.videoHeight || element.height,
    ];
    const ratio = natural[0] ? rect.width / rect.height / (natural[0] / natural[1]) : 1;
    const off = Math.max(ratio, 1 / ratio) || 1;
    const cropping =
      { cover: 1 / off, none: Math.min(1, area(rect) / (natural[0] * natural[1] || 1)) }[style.objectFit] ?? 1;
    const decorative =
      closest(element, "[aria-hidden=true], [role=presentation]") ||
      element.getAttribute("alt") === "" ||
      (element.localName === "svg" && !label && (area(rect) < 10000 || /absolute|fixed/.test(box.position)));
    const placeholder = element.localName === "img" && natural[0] > 0 && natural[0] * natural[1] <= 4;
    const names = [source && fileOf(source), label, attribute("id") && `#${attribute("id")}`].filter(Boolean);
    return {
      id: numberOf(element),
      kind: "image",
      label: label || (source && !source.startsWith("data:") ? fileOf(source) : uiproof.shortName(element)),
      names: names.length ? names : [element.localName],
      source: source && fileOf(source),
      usable: present(box) && !placeholder,
      owed: !decorative,
      size: Math.min(rect.width, rect.height) * page.zoom,
      share: shareInside(rect, box.outer.reach) * cropping * drawingShare(box),
      stretch: style.objectFit === "fill" && !/\.svg|image\/svg/.test(source) ? off : 1,
    };
  }

  // A label stands in for a checkbox or file field that is hidden for styling.
  function faceOf(page, box) {
    if (present(box) || !box.element.fitsSelector("[type=checkbox], [type=radio], [type=file]")) return box;
    return [...box.element.labels].map((label) => page.box(label)).find(present) ?? box;
  }

  const tidy = (text) =>
    placeless(text ?? "")
      .replace(/\s+/g, " ")
      .trim()
      .toLowerCase()
      .slice(0, 80);

  function namesOf(element) {
    const field = element.fitsSelector("input, select, textarea");
    const value = element.fitsSelector("[type=submit], [type=button], [type=radio], [type=checkbox]")
      ? element.getAttribute("value")
      : "";
    const texts = [
      field ? element.labels?.[0]?.textContent : element.textContent,
      ...["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name)),
      element.querySelector("img")?.alt,
      value,
    ];
    const marks = [
      element.getAttribute("id") && `#${element.getAttribute("id")}`,
      !value && element.getAttribute("name") && `@${element.getAttribute("name")}`,
    ];
    return [...texts.map(tidy), ...marks].filter(Boolean);
  }

  function readControl(page, box) {
    const { element } = box;
    const face = faceOf(page, box);
    const href = placeless(element.getAttribute("href") ?? "");
    const names = namesOf(element);
    const disabled =
      element.fitsSelector(":disabled") || closest(element, "[inert]") || face.style.pointerEvents === "none";
    return {
      id: numberOf(element),
      kind:
        element.fitsSelector("input, select, textarea") && !element.fitsSelector("[type=submit], [type=button]")
          ? "field"
          : "control",
      label: uiproof.labelOf(element).replace(/\s+/g, " ") || uiproof.shortName(element),
      names: names.length ? names : [element.localName],
      href: /^(#?$|javascript:)/.test(href) ? "" : href.replace(/^\.\//, ""),
      usable: present(face) && !disabled,
      owed: !closest(element, "[aria-hidden=true]"),
      size: Math.min(face.rect.width, face.rect.height) * page.zoom,
      share: shareInside(face.rect, face.outer.reach),
      locked: element.hasAttribute("readonly"),
      checked: element.fitsSelector("input[type=checkbox], input[type=radio]")
        ? element.checked
        : ({ true: true, false: false }[element.getAttribute("aria-checked")] ?? null),
    };
  }

  // A drop-down list may take the place of a row of links or tabs.
  const readOptions = (page, box) =>
    [...box.element.options].map((option) => ({
      ...readControl(page, box),
      id: numberOf(option),
      kind: "control",
      names: [tidy(option.label)],
      href: option.value,
      owed: false,
      option: true,
    }));

  Object.assign(uiproof, { PICTURES, hash, namesOf, readPicture, readControl, readOptions, readBar, isBar });
}

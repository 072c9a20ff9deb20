// Every element is made here, and strings only ever become text nodes.
export function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  const { style, value, ...others } = properties;
  Object.assign(element, others);
  Object.assign(element.style, style);
  fill(element, ...rest);
  // A select knows its value only once it has its options.
  if (value !== undefined) element.value = value;
  return element;
}

export const fill = (element, ...children) =>
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));

export const button = (label, onclick, kind = "", properties = {}) =>
  h(`button${kind}`, { type: "button", onclick, ...properties }, label);

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

export const options = (pairs) => pairs.map(([value, label = value]) => h("option", { value }, label));

export const notice = (text, kind = "error") =>
  h(`p.notice.${kind}`, { role: kind === "error" ? "alert" : "status" }, text);

export const empty = (title, text, ...commands) =>
  h(".empty", h("h2", title), h("p", text), commands.length > 0 && h("pre", commands.join("\n")));

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

const STATUSES = {
  passed: ["good", "passed"],
  passed_with_warnings: ["good", "passed"],
  fixed: ["good", "fixed"],
  already_ok: ["plain", "already ok"],
  completed: ["good", "completed"],
  failed: ["bad", "failed"],
  manual_review_required: ["bad", "needs review"],
  unavailable: ["absent", "unavailable"],
  running: ["busy", "running"],
  waiting: ["warn", "waiting"],
  unfinished: ["warn", "broken off"],
};
export const statusLabel = (status) => STATUSES[status]?.[1] ?? status;
export const badge = (status) => h(`span.badge.${STATUSES[status]?.[0] ?? "plain"}`, statusLabel(status));

// One of a few choices, as a row of buttons.
export function choice(label, pairs, chosen, choose) {
  const group = h(".choice", { role: "group", ariaLabel: label });
  const pick = (value, pressed) => {
    for (const each of group.children) each.ariaPressed = each === pressed;
    choose(value);
  };
  const one = ([value, text]) =>
    button(text, ({ currentTarget }) => pick(value, currentTarget), "", { ariaPressed: value === chosen });
  fill(group, pairs.map(one));
  return group;
}

// Draws again only when the data has changed, and gives the focus back to what stands in its place.
export function redrawn(element, draw) {
  let drawn;
  return (...data) => {
    if (drawn === (drawn = JSON.stringify(data))) return;
    const focusable = () => [...element.querySelectorAll("a, button, input, select, summary, textarea")];
    const focused = focusable().indexOf(document.activeElement);
    fill(element, draw(...data));
    focusable()[focused]?.focus();
  };
}

// Runs an action, and shows in `slot` why it failed.
export const attempt = (slot, action) => async (event) => {
  event?.preventDefault();
  fill(slot);
  try {
    await action(event);
  } catch (error) {
    fill(slot, notice(error.message));
  }
};

// Marks the React controls that nothing listens to. It runs in the page's own world, where React's props can be read.
{
  const propsOf = (element) => element[Object.keys(element).find((key) => key.startsWith("__reactProps$"))];
  const handles = (element, events) =>
    Boolean(element) &&
    (Object.entries(propsOf(element) ?? {}).some(([name, value]) => events.test(name) && value) ||
      handles(element.parentElement, events));

  function isDead(element) {
    const props = propsOf(element);
    if (!props || element.matches(":disabled, [readonly], [type=hidden], [aria-disabled=true]")) return false;
    if (element.matches("input:not([type=button]), select, textarea")) {
      const held = element.matches("[type=checkbox], [type=radio]") ? props.checked : props.value;
      return (
        (held ?? null) !== null && !element.matches("[type=submit]") && !handles(element, /^on(Change|Input|Click)/)
      );
    }
    const acts =
      (element.form && element.type !== "button") ||
      element.matches("[popovertarget], [commandfor], a[href]:not([href='#']), a[href] *, summary *");
    return !acts && !handles(element, /^on(Click|DoubleClick|Pointer|Mouse(Down|Up)|Touch|Drag)/);
  }

  for (const element of document.querySelectorAll("button, [role=button], a[href='#'], input, select, textarea"))
    element.toggleAttribute("data-uiproof-dead", isDead(element));
}

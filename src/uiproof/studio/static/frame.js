// A preview, which comes from another origin and so can do nothing in Studio's name.
import { choice, h } from "./dom.js";

const SCREENS = { phone: [375, 700], desktop: [1280, 800] };

export const sandboxed = (title) =>
  h("iframe", { title, sandbox: "allow-scripts allow-same-origin allow-forms allow-modals" });

export function deviceFrame(title, first = "desktop") {
  const frame = sandboxed(title);
  const holder = h(".device", frame);
  const room = h(".room", holder);
  let size = SCREENS[first];
  const fit = () => {
    const scale = Math.min(1, room.clientWidth / size[0]);
    Object.assign(frame.style, { width: `${size[0]}px`, height: `${size[1]}px`, transform: `scale(${scale})` });
    Object.assign(holder.style, { width: `${size[0] * scale}px`, height: `${size[1] * scale}px` });
  };
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(room);
  const screens = choice(
    "Screen",
    [
      ["phone", "Phone"],
      ["desktop", "Desktop"],
    ],
    first,
    (name) => fit((size = SCREENS[name])),
  );
  return { element: h(".stack", screens, room), frame };
}

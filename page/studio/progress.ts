// A bar with a button to stop, for work that takes a while.
import { button, element } from "../src/dom";
import type { Compiler } from "./compiler";

/** Shorter work shows no bar. */
const UNNOTICED_MS = 400;

export function progressBar(compiler: Compiler): HTMLElement {
  const bar = element("progress", { "aria-label": "Progress" });
  const place = element(
    "div",
    { class: "progress", hidden: "" },
    bar,
    button("Stop", () => compiler.stop()),
  );
  let timer: number | undefined;
  compiler.onProgress = (busy, share) => {
    if (share !== undefined) {
      bar.value = share;
      return;
    }
    clearTimeout(timer);
    place.hidden = true;
    bar.removeAttribute("value");
    if (busy) timer = setTimeout(() => (place.hidden = false), UNNOTICED_MS);
  };
  return place;
}

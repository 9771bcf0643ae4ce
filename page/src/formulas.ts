// Typeset formulas. A long derivation is typeset as it comes into view, or when it is printed.
import katex from "katex";
import type { Working } from "./data";
import { element } from "./dom";

/** So many characters of LaTeX are typeset at once. */
const EAGER_LATEX = 4000;
/** A section of more lines starts folded. */
const MOST_OPEN_LINES = 24;

export class Formulas {
  readonly place = element("div");
  private readonly waiting = new Map<Element, () => void>();
  private readonly watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) this.waiting.get(target)?.();
  });

  constructor() {
    addEventListener("beforeprint", () => {
      for (const typeset of this.waiting.values()) typeset();
      for (const fold of this.place.querySelectorAll("details")) fold.open = true;
    });
  }

  show(sections: Working["sections"]): void {
    this.watcher.disconnect();
    this.waiting.clear();
    let budget = EAGER_LATEX;
    const parts = sections.map(({ title, lines }) => {
      const folded = lines.length > MOST_OPEN_LINES;
      const items = lines.map((latex) => this.line(latex, !folded && (budget -= latex.length) > 0));
      const body = element("div", { class: "scroll", tabindex: "0" }, ...items);
      return folded
        ? element("details", {}, element("summary", {}, `${title || "Quantities"} (${lines.length})`), body)
        : element("div", {}, title && element("h3", {}, title), body);
    });
    this.place.replaceChildren(...parts);
    // Printing does not wait for a font.
    if (this.waiting.size > 0) document.fonts.forEach((font) => void font.load());
  }

  private line(latex: string, now: boolean): HTMLElement {
    // It holds about its own height open, so that those below it stay out of view.
    const style = `min-height: ${0.9 + 1.5 * latex.split("\\\\").length}em`;
    const line = element("div", { class: "formula", style });
    const typeset = (): void => {
      this.waiting.delete(line);
      this.watcher.unobserve(line);
      line.removeAttribute("style");
      katex.render(`\\begin{aligned}${latex}\\end{aligned}`, line, {
        displayMode: true,
        fleqn: true,
        throwOnError: false,
        strict: false,
        maxExpand: 1e5,
      });
    };
    if (now) typeset();
    else {
      this.waiting.set(line, typeset);
      this.watcher.observe(line);
    }
    return line;
  }
}

// A row of tabs, by mouse or by the arrow keys.
import { button, element } from "../src/dom";

export class Tabs {
  readonly list = element("div", { role: "tablist" });
  readonly panel = element("div", { role: "tabpanel" });
  chosen = 0;

  constructor(
    private readonly tabs: [title: string, place: HTMLElement][],
    private readonly onChoice: (before: number) => void,
  ) {
    tabs.forEach(([title, place], i) => {
      const tab = button(title, () => this.choose(i));
      tab.setAttribute("role", "tab");
      this.list.append(tab);
      this.panel.append(place);
    });
    this.list.addEventListener("keydown", ({ key }) => {
      const step = key === "ArrowRight" ? 1 : key === "ArrowLeft" ? tabs.length - 1 : 0;
      if (step === 0) return;
      this.choose((this.chosen + step) % tabs.length);
      this.list.querySelectorAll("button")[this.chosen].focus();
    });
    this.mark();
  }

  choose(index: number): void {
    const before = this.chosen;
    this.chosen = index;
    this.mark();
    if (index !== before) this.onChoice(before);
  }

  private mark(): void {
    this.list.querySelectorAll("button").forEach((tab, i) => {
      tab.setAttribute("aria-selected", String(i === this.chosen));
      tab.tabIndex = i === this.chosen ? 0 : -1;
      this.tabs[i][1].hidden = i !== this.chosen;
    });
  }
}

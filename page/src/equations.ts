// The card of the equations of motion: the choice of a method, and the ways to take its LaTeX.
import type { Page, Working } from "./data";
import { arrange, button, card, download, element, hint, select, stem, toggle } from "./dom";
import { Formulas } from "./formulas";

/** Derives on demand. */
export interface Deriver {
  /** As the command names them; "" is the most readable. */
  methods: string[];
  /** The equations, or the text of an error. */
  get(method: string, steps: boolean): Promise<Working | string>;
}

const COPIED_MS = 1500;

/** The clipboard is closed to a page in a frame, where the older way still works. */
async function copy(text: string): Promise<boolean> {
  const area = element("textarea", { style: "position: fixed; opacity: 0" }, text);
  document.body.append(area);
  area.select();
  const done = document.execCommand("copy");
  area.remove();
  return (
    done ||
    navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    )
  );
}

export class EquationsCard {
  readonly card: HTMLElement;
  private readonly formulas = new Formulas();
  private readonly menu = element("span", { class: "field" });
  private readonly body = element("div");
  private readonly takers: HTMLButtonElement[];
  private page: Pick<Page, "title" | "derivations" | "omissions"> = { title: "", derivations: [] };
  private deriver?: Deriver;
  private titles: string[] = [];
  /** The title that the reader chose, which is kept while a result lacks it. */
  private chosen?: string;
  private worked = false;
  private latex = "";
  /** Counts the changes, so that an answer to an earlier question is dropped. */
  private question = 0;

  constructor() {
    const copier = button("Copy LaTeX", async () => {
      copier.textContent = (await copy(this.latex)) ? "Copied" : "The browser refuses";
      copier.focus();
      setTimeout(() => (copier.textContent = "Copy LaTeX"), COPIED_MS);
    });
    const saver = button("Save LaTeX", () =>
      download(`${stem(this.page.title)}.tex`, new Blob([this.latex], { type: "application/x-tex" })),
    );
    const steps = toggle("Worked steps", false, (on) => {
      this.worked = on;
      void this.redraw();
    });
    this.takers = [copier, saver];
    this.card = card("Equations", [this.menu, steps, ...this.takers], this.body);
    this.card.classList.add("wide");
  }

  get empty(): boolean {
    return this.titles.length === 0 && !this.page.omissions?.length;
  }

  show({ title, derivations, omissions }: Page, deriver?: Deriver): void {
    const same = deriver === this.deriver && (deriver !== undefined || derivations === this.page.derivations);
    this.page = { title, derivations, omissions: deriver ? [] : omissions };
    this.deriver = deriver;
    if (same) return;
    const titles = deriver?.methods.map((name) => name || "most readable") ?? derivations.map((each) => each.title);
    if (titles.join("\n") !== this.titles.join("\n")) {
      this.titles = titles;
      this.menu.replaceChildren(
        select("Method", titles, this.index(), (index) => {
          this.chosen = titles[index];
          void this.redraw();
        }),
      );
    }
    this.menu.hidden = titles.length === 0;
    void this.redraw();
  }

  private index(): number {
    return Math.max(0, this.titles.indexOf(this.chosen ?? ""));
  }

  private async redraw(): Promise<void> {
    const question = ++this.question;
    if (this.deriver) {
      this.body.ariaBusy = "true";
      const answer = await this.deriver.get(this.deriver.methods[this.index()], this.worked).catch(String);
      if (question !== this.question) return;
      if (typeof answer === "string") this.put(undefined, element("p", { class: "failure" }, answer));
      else this.put(answer);
      return;
    }
    const { result, steps } = this.page.derivations.at(this.index()) ?? {};
    const lacking = this.worked && result && !steps;
    this.put(
      (this.worked && steps) || result,
      lacking ? hint("The steps are too long for a page: appell derive --steps prints them.") : undefined,
    );
  }

  private put(working?: Working, remark?: HTMLElement): void {
    const { omissions = [] } = this.page;
    this.latex = working?.latex ?? "";
    for (const taker of this.takers) taker.disabled = !working;
    this.formulas.show(working?.sections ?? []);
    this.body.ariaBusy = "false";
    arrange(this.body, [
      remark,
      this.formulas.place,
      omissions.length > 0 &&
        element(
          "details",
          { class: "omissions", ...(working ? {} : { open: "" }) },
          element("summary", {}, "Methods that are left out, and why"),
          ...omissions.map(hint),
        ),
    ]);
  }
}

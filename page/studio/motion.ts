// The tab that follows each edit: the motion, the plots and the equations.
import type { Page } from "../src/data";
import { button, element, hint, stem } from "../src/dom";
import type { Deriver } from "../src/equations";
import { Results } from "../src/results";
import { commandLine, saveFiles, withSettings } from "./commands";
import { Compiler } from "./compiler";
import { progressBar } from "./progress";
import type { Answer, Requests } from "./protocol";
import type { Work } from "./shelf";

export interface MotionListener {
  /** The text was read, and was run as it stands. */
  read(answer: Answer<"run">, work: Work): void;
  untilChanged(until: number): void;
}

export class MotionTab {
  readonly place = element("div");
  private readonly shown = element("div", { class: "result" });
  readonly results = new Results(this.shown);
  private readonly runner = new Compiler();
  private readonly deriver = new Compiler();
  private readonly saver = new Compiler();
  private readonly until = element("input", { type: "number", step: "any", "aria-label": "Until" });
  private readonly command = element("div");
  private readonly summary = hint("");
  private readonly failure = element("p", { class: "failure", role: "alert", hidden: "" });
  private words: string[] = [];
  private work?: Work;
  private derive?: Deriver;
  /** The model whose motion is shown. */
  private shownId?: string;

  constructor(private readonly listener: MotionListener) {
    this.until.addEventListener("change", () => {
      if (Number.isFinite(this.until.valueAsNumber)) listener.untilChanged(this.until.valueAsNumber);
    });
    const field = element("label", { class: "field" }, element("span", {}, "Until t ="), this.until);
    const tools = element(
      "div",
      { class: "tools" },
      field,
      button("Save the page", () => void this.savePage()),
    );
    const bars = [this.runner, this.deriver, this.saver].map(progressBar);
    this.place.append(tools, this.command, ...bars, this.failure, this.summary, this.shown);
  }

  /** `settings` are all that the sliders say; `request` may hold one of them apart, as moving. */
  async run(
    work: Work,
    settings: string[],
    request: Omit<Requests["run"], "until"> = { set: settings },
  ): Promise<void> {
    const isNew = work.text !== this.work?.text || work.files !== this.work.files;
    this.work = work;
    if (isNew) this.derive = undefined;
    if (document.activeElement !== this.until) this.until.valueAsNumber = work.until;
    this.words = withSettings(["simulate", work.name, "--until", String(work.until)], settings);
    this.command.replaceChildren(commandLine(this.words));
    const answer = await this.runner.ask("run", { ...request, until: work.until }, work);
    if (!answer || work.text !== this.work.text || work.files !== this.work.files) return;
    if (settings.length === 0) this.listener.read(answer, work);
    this.show(answer, work);
  }

  /** Whether what is shown answers the last request. */
  isSettled(): boolean {
    return this.runner.isIdle() && this.deriver.isIdle();
  }

  private show({ page, error, methods, notes = [] }: Answer<"run">, work: Work): void {
    this.failure.textContent = error ?? "";
    this.failure.hidden = error === undefined;
    const keepsLast = !page && (this.shownId === work.id || (!methods && this.shownId === `equations of ${work.id}`));
    this.shown.classList.toggle("stale", keepsLast);
    this.summary.textContent = page?.summary ?? "";
    if (keepsLast) return;
    this.shownId = page ? work.id : `equations of ${work.id}`;
    if (methods) this.derive ??= this.deriverOf(work, methods);
    const bare: Page = {
      title: work.name,
      summary: "",
      version: "",
      notes,
      source: "",
      parameters: [],
      derivations: [],
    };
    this.results.show(page ?? bare, { source: false, derive: this.derive });
  }

  private deriverOf(work: Work, methods: string[]): Deriver {
    return {
      methods: ["", ...methods],
      get: async (method, steps) => {
        const answer = await this.deriver.ask("derive", { method, steps }, work);
        return answer?.working ?? answer?.error ?? "";
      },
    };
  }

  private async savePage(): Promise<void> {
    if (!this.work) return;
    const answer = await this.saver.ask(
      "command",
      { words: [...this.words, "-o", `${stem(this.work.name)}.html`] },
      this.work,
    );
    if (!answer) return;
    saveFiles(answer);
    if (answer.status === 0) return;
    this.failure.textContent = answer.error ?? answer.err ?? "";
    this.failure.hidden = false;
  }
}

// The studio: one model in the editor, and the tabs that follow it.
import { examples } from "appell:content";
import { button, download, element } from "../src/dom";
import { themeButton } from "../src/theme";
import { Compiler } from "./compiler";
import { Editor } from "./editor";
import { linkTo, linkedModel, received, robotModel, robotsAmong, safeName } from "./files";
import { MotionTab } from "./motion";
import { progressBar } from "./progress";
import type { Answer } from "./protocol";
import { QuestionTab } from "./question_tab";
import { questions } from "./questions";
import { type Model, USUAL_UNTIL, aboutTab, exampleModel, galleryTab, tutorialTab } from "./reading";
import { Shelf, type Work } from "./shelf";
import { Sliders } from "./sliders";
import { Tabs } from "./tabs";

const FIRST_EXAMPLE = "cart_pendulum.mech";
const BLANK =
  "# A mass on a spring\nparam m = 1, k = 4\ncoord x = 1\n\nparticle P(mass = m, at = [x, 0])\npotential k*x^2/2\n";

export class Studio {
  readonly editor = new Editor((text) => this.change({ text }));
  readonly motion = new MotionTab({
    read: ({ knobs, error, notes = [] }, work) => {
      this.editor.mark([error ?? [], notes].flat(), work.name);
      if (knobs && this.sliders.settings().length === 0) this.sliders.show(knobs, work.text);
      this.sliders.place.inert = !knobs;
    },
    untilChanged: (until) => this.change({ until }),
  });
  private readonly sliders = new Sliders({
    moved: (name, value) => this.follow({ name, value }),
    rewritten: (text) => (text === this.work.text ? this.follow() : this.editor.replace(text)),
  });
  private readonly message = element("p", { class: "notes", role: "status", hidden: "" });
  private readonly shelf = new Shelf(
    () => this.tell("This browser does not keep your work. Save it as a file before you leave."),
    ({ id, text }) => {
      if (id === this.work.id && text !== this.work.text)
        this.editor.replace((this.work = { ...this.work, text }).text);
      this.listModels();
    },
  );
  private readonly asker = new Compiler();
  private readonly reader = new Compiler();
  private readonly questionTabs = questions.map((question) => new QuestionTab(question, this.asker));
  private readonly tabs = new Tabs(
    [
      ["Motion", this.motion.place],
      ...questions.map(({ title }, i): [string, HTMLElement] => [title, this.questionTabs[i].place]),
      ["Examples", galleryTab((model) => void this.add(model))],
      ["Tutorial", tutorialTab((model) => void this.add(model))],
      ["About", aboutTab()],
    ],
    (before) => {
      (before === 0 ? undefined : this.questionTabs[before - 1])?.leave();
      if (this.tabs.chosen === 0) this.motion.results.clock.start();
      else this.motion.results.clock.play(false);
      this.asker.stop();
      this.questionTabs[this.tabs.chosen - 1]?.follow(this.work, this.sliders.settings());
    },
  );
  private readonly menu = element("select", { "aria-label": "Your models" });
  private readonly fileList = element("div", { class: "chips", role: "group", "aria-label": "Data files" });
  private work: Work = { id: "", name: "", text: "", until: USUAL_UNTIL, files: new Map() };

  constructor(place: HTMLElement) {
    const source = element("section", { class: "card source" }, this.editor.view.dom, this.fileList);
    place.append(
      element("header", {}, element("h1", {}, "Appell"), this.tools()),
      this.message,
      element(
        "main",
        {},
        element("div", { class: "writing" }, source, this.sliders.place),
        element("div", { class: "answers" }, this.tabs.list, progressBar(this.asker), this.tabs.panel),
      ),
    );
    addEventListener("hashchange", () => void this.followLink());
    addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      void this.take([...event.dataTransfer.files]);
    });
  }

  async start(): Promise<void> {
    if (!(await this.followLink())) await this.openLast();
  }

  /** Runs a command line beside the open model. */
  command(words: string[]): Promise<Answer<"command"> | undefined> {
    return this.reader.ask("command", { words }, this.work);
  }

  private async openLast(): Promise<void> {
    const last = this.shelf.list().find(({ id }) => id === this.shelf.last) ?? this.shelf.list().at(-1);
    if (last) await this.open(last);
    else await this.add(exampleModel(examples.find(({ name }) => name === FIRST_EXAMPLE) ?? examples[0]));
  }

  private tools(): HTMLElement {
    const picker = element("input", { type: "file", multiple: "", hidden: "" });
    picker.addEventListener("change", () => void this.take([...(picker.files ?? [])]).then(() => (picker.value = "")));
    this.menu.addEventListener("change", () => void this.open(this.shelf.list()[this.menu.selectedIndex]));
    return element(
      "div",
      { class: "tools" },
      this.menu,
      button("New", () => void this.add({ name: "model.mech", text: BLANK, until: USUAL_UNTIL, files: new Map() })),
      button("Open…", () => picker.click()),
      picker,
      button("Save", () => download(this.work.name, new Blob([this.work.text], { type: "application/octet-stream" }))),
      button("Rename…", () => {
        const name = safeName(prompt("The model's name", this.work.name) ?? "").replace(/\.mech$/, "");
        if (name) this.change({ name: `${name}.mech` });
      }),
      button("Link", () => this.offerLink()),
      button("Delete…", () => {
        if (!confirm(`Delete ${this.work.name} from this browser?`)) return;
        this.shelf.remove(this.work.id);
        void this.openLast();
      }),
      themeButton(),
    );
  }

  private tell(...content: (string | HTMLElement)[]): void {
    this.message.replaceChildren(...content);
    this.message.hidden = content.length === 0;
  }

  private offerLink(): void {
    const field = element("input", { type: "text", readonly: "", "aria-label": "Link", value: linkTo(this.work) });
    this.tell(
      `Copy this link. It carries the model's text${this.work.files.size > 0 ? ", but not the files that it reads" : ""}.`,
      field,
    );
    field.select();
  }

  private async followLink(): Promise<boolean> {
    const model = linkedModel();
    if (!model) return false;
    await this.add(model);
    history.replaceState(null, "", "#"); // so that a reload shows the edits
    return true;
  }

  private async take(files: File[]): Promise<void> {
    const arrival = await received(files, this.reader, this.work);
    const robot = robotsAmong(arrival.files).find((name) => !this.work.text.includes(name));
    if (arrival.models.length === 0 && robot) arrival.models.push(robotModel(robot, arrival.files));
    for (const model of arrival.models) await this.add(model);
    if (arrival.models.length === 0) this.change({ files: new Map([...this.work.files, ...arrival.files]) });
    if (arrival.errors.length > 0) this.tell(arrival.errors.join("\n"));
  }

  private async add(model: Model): Promise<void> {
    await this.open(this.shelf.add(model));
    if (this.tabs.chosen > questions.length) this.tabs.choose(0);
  }

  private async open(kept: Omit<Work, "files">): Promise<void> {
    const work = await this.shelf.open(kept);
    if (work.id !== this.shelf.last) return; // another was asked for meanwhile
    this.work = work;
    this.editor.open(work.text);
    this.sliders.show([], "");
    this.listModels();
    this.listFiles();
    this.follow();
  }

  private change(part: Partial<Work>): void {
    this.work = { ...this.work, ...part };
    this.shelf.save(this.work);
    if (part.text !== undefined) {
      this.sliders.forget();
      this.sliders.place.inert = true;
    }
    if (part.name) this.listModels();
    if (part.files) this.listFiles();
    this.follow();
  }

  private follow(moving?: { name: string; value: number }): void {
    const settings = this.sliders.settings();
    void this.motion.run(this.work, settings, { set: this.sliders.settings(moving?.name), moving });
    this.questionTabs[this.tabs.chosen - 1]?.follow(this.work, settings);
  }

  private listModels(): void {
    const works = this.shelf.list();
    const labels = works.map(({ name }, i) => {
      const earlier = works.slice(0, i).filter((other) => other.name === name).length;
      return element("option", {}, earlier > 0 ? `${name} (${earlier + 1})` : name);
    });
    this.menu.replaceChildren(...labels);
    this.menu.selectedIndex = works.findIndex(({ id }) => id === this.work.id);
    document.title = `${this.work.name} · Appell`;
  }

  private listFiles(): void {
    const remover = (name: string): HTMLElement => {
      const remove = button("×", () =>
        this.change({ files: new Map([...this.work.files].filter(([other]) => other !== name)) }),
      );
      remove.setAttribute("aria-label", `Remove ${name}`);
      return element("span", { class: "field" }, name, remove);
    };
    this.fileList.replaceChildren(...[...this.work.files.keys()].map(remover));
  }
}

// A slider and a field for each parameter and initial value.
import { button, element, hint } from "../src/dom";
import { headed } from "../src/units";
import type { Knob } from "./protocol";
import { valueText, written } from "./stated";

const MOST_SLIDERS = 120;
const DIGITS = 4;

/** To twice the value; and to both sides for what may change its sign, as an initial value may. */
function rangeAbout(value: number, inDegrees: boolean, isSigned: boolean): [number, number] {
  const reach = inDegrees ? Math.max(180, Math.abs(value)) : 2 * Math.abs(value) || 1;
  return isSigned || inDegrees || value <= 0 ? [-reach, reach] : [0, reach];
}

export interface SliderListener {
  moved(name: string, value: number): void;
  /** The values are those of this text again. */
  rewritten(text: string): void;
}

export class Sliders {
  readonly place = element("section", { class: "card sliders", "aria-label": "Values", hidden: "" });
  /** Those that were moved, each with its value in its unit. */
  private readonly moved = new Map<string, { knob: Knob; value: number }>();
  private readonly rows = element("div", { class: "rows" });
  private readonly remark = hint("");
  private readonly buttons = [
    button("Write into the text", () => this.writeBack()),
    button("Reset", () => this.reset()),
  ];
  private text = "";
  private knobs: Knob[] = [];

  constructor(private readonly listener: SliderListener) {
    const tools = element("div", { class: "tools" }, ...this.buttons);
    this.place.append(element("div", { class: "head" }, element("h2", {}, "Values"), tools), this.rows, this.remark);
  }

  /** As `--set` takes them. */
  settings(except?: string): string[] {
    return [...this.moved]
      .filter(([name]) => name !== except)
      .map(([name, { knob, value }]) => `${name}=${valueText(knob, value)}`);
  }

  /** An edit of the text takes the place of all that was moved. */
  forget(): void {
    this.moved.clear();
  }

  show(knobs: Knob[], text: string): void {
    [this.knobs, this.text] = [knobs, text];
    this.moved.clear();
    this.rows.replaceChildren(...knobs.slice(0, MOST_SLIDERS).map((knob) => this.row(knob)));
    this.remark.textContent =
      knobs.length > MOST_SLIDERS ? `These are the first ${MOST_SLIDERS} of ${knobs.length}.` : "";
    this.place.hidden = knobs.length === 0;
    for (const each of this.buttons) each.disabled = true;
  }

  private row(knob: Knob): HTMLElement {
    const inDegrees = knob.unit === "deg" || knob.unit === "°";
    const statement = this.text.split("\n")[knob.line - 1] ?? "";
    const isSigned = !/^\s*param\b/.test(statement) || /\.[xyz]$/.test(knob.name);
    const first = Number((knob.value / knob.factor).toPrecision(12));
    const slider = element("input", { type: "range", step: "any", "aria-label": knob.name });
    const field = element("input", { type: "number", step: "any", "aria-label": `Value of ${knob.name}` });
    const span = (value: number): void => {
      [slider.min, slider.max] = rangeAbout(value, inDegrees, isSigned).map(String);
      slider.valueAsNumber = value;
    };
    const move = (value: number): void => {
      this.moved.set(knob.name, { knob, value });
      for (const each of this.buttons) each.disabled = false;
      this.listener.moved(knob.name, value * knob.factor);
    };
    span(first);
    field.valueAsNumber = first;
    slider.addEventListener("input", () =>
      move((field.valueAsNumber = Number(slider.valueAsNumber.toPrecision(DIGITS)))),
    );
    field.addEventListener("change", () => {
      if (!Number.isFinite(field.valueAsNumber)) return;
      span(field.valueAsNumber);
      move(field.valueAsNumber);
    });
    return element("div", {}, element("span", {}, headed(knob.name, knob.unit)), slider, field);
  }

  private writeBack(): void {
    let text = this.text;
    for (const { knob, value } of this.moved.values()) {
      const changed = written(text, knob, value);
      if (changed === undefined) {
        this.remark.textContent = `The text does not state ${knob.name} on its own, so write that value by hand.`;
        return;
      }
      text = changed;
    }
    this.listener.rewritten(text);
  }

  private reset(): void {
    this.show(this.knobs, this.text);
    this.listener.rewritten(this.text);
  }
}

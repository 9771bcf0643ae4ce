// The model's text and its parameters.
import { createCssVariablesTheme, createHighlighterCoreSync } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import grammar from "../../editors/mech.tmLanguage.json";
import type { Page } from "./data";
import { card, element, figure, grid } from "./dom";
import { measured } from "./units";

const LONGEST_COLOURED = 20_000;

let highlighter: ReturnType<typeof createHighlighterCoreSync> | undefined;

function coloured(text: string): (HTMLElement | string)[] {
  if (text.length > LONGEST_COLOURED || text.trimStart().startsWith("<")) return [text];
  highlighter ??= createHighlighterCoreSync({
    themes: [createCssVariablesTheme({ name: "page", variablePrefix: "--code-" })],
    langs: [{ ...grammar, repository: {} }],
    engine: createJavaScriptRegexEngine(),
  });
  return highlighter
    .codeToTokensBase(text, { lang: "mech", theme: "page" })
    .flatMap((line) => [
      ...line.map(({ content, color }) => element("span", { style: `color: ${color}` }, content)),
      "\n",
    ]);
}

function listing(text: string): HTMLElement {
  return element("pre", { class: "scroll", tabindex: "0" }, ...coloured(text));
}

export function sourceCard({ source, included = [], parameters }: Page): HTMLElement {
  const values =
    parameters.length > 0 &&
    grid(
      ["parameter", "value"],
      parameters.map(([name, value, unit]) => [name, measured(figure(value, 8), unit)]),
    );
  const result = card(
    "Model",
    [],
    element("div", { class: "model" }, listing(source), values),
    ...included.flatMap(({ name, text }) => [
      element("h3", {}, `Included: ${name}`),
      element("div", { class: "model" }, listing(text)),
    ]),
  );
  result.classList.add("wide");
  return result;
}

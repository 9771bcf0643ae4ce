// The model's text and its parameters.
import { createCssVariablesTheme, createHighlighterCoreSync } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import grammar from "../../editors/mech.tmLanguage.json";
import type { Page } from "./data";
import { card, element, figure, grid } from "./dom";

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

export function sourceCard({ source, parameters }: Page): HTMLElement {
  const values =
    parameters.length > 0 &&
    grid(
      ["parameter", "value"],
      parameters.map(([name, value]) => [name, figure(value, 8)]),
    );
  const result = card(
    "Model",
    [],
    element("div", { class: "model" }, element("pre", { class: "scroll", tabindex: "0" }, ...coloured(source)), values),
  );
  result.classList.add("wide");
  return result;
}

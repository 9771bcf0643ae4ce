// The editor: colours, completion, the manual on hover, and the compiler's messages in their places.
import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  autocompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView, type Tooltip, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { element } from "../src/dom";
import { keysOf, keywords, manual } from "./vocabulary";

const NAME = /[\p{L}_][\p{L}\p{N}_]*/u;
/** A statement's opening bracket is sought so many characters back. */
const LONGEST_STATEMENT = 2000;

const mech = StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    const leads = stream.string.slice(0, stream.pos).trim() === "";
    if (stream.match(/#.*/)) return "comment";
    if (stream.match(/"[^"]*"/)) return "string";
    if (stream.match(/\d+(\.\d+)?([eE][-+]?\d+)?(\s*deg\b)?/)) return "number";
    if (!stream.match(NAME)) {
      stream.next();
      return null;
    }
    if (leads && keywords.has(stream.current()) && !stream.match(/\s*=/, false)) return "keyword";
    return stream.peek() === "(" ? "variableName.function" : null;
  },
});

const colours = HighlightStyle.define(
  (
    [
      [tags.comment, "comment"],
      [tags.string, "string"],
      [tags.number, "constant"],
      [tags.keyword, "keyword"],
      [tags.function(tags.variableName), "function"],
    ] as const
  ).map(([tag, token]) => ({ tag, color: `var(--code-token-${token})` })),
);

/** The keyword of the statement, if a key of it may stand after this text. */
function awaitingKey(before: string): string | undefined {
  if (!/[(,]\s*$/.test(before)) return undefined;
  for (let [at, depth] = [before.length - 1, 0]; at >= 0; --at) {
    depth += ")]".includes(before[at]) ? 1 : "([".includes(before[at]) ? -1 : 0;
    if (depth < 0) return /(?:^|\n)[ \t]*(\w+)(?: +[^\s(=]+)?\($/.exec(before.slice(0, at + 1))?.[1];
  }
  return undefined;
}

function complete(context: CompletionContext): CompletionResult | null {
  const from = context.matchBefore(NAME)?.from ?? context.pos;
  const { doc } = context.state;
  const start = doc.sliceString(doc.lineAt(from).from, from);
  if ((from === context.pos && !context.explicit) || start.includes("#")) return null;
  const entry = (label: string, type: string): Completion => ({ label, type, info: manual.get(label) });
  const keys = keysOf(awaitingKey(doc.sliceString(Math.max(0, from - LONGEST_STATEMENT), from)) ?? "-");
  if (keys.length > 0)
    return { from, options: keys.map((label) => ({ label, type: "property", apply: `${label} = ` })) };
  if (start.trim() === "") return { from, options: [...keywords].map((word) => entry(word, "keyword")) };
  const others = (doc.sliceString(0, from) + doc.sliceString(context.pos)).replace(/#.*|"[^"]*"|[(,]\s*\w+ = /g, " ");
  const names = new Set([...(others.match(new RegExp(NAME, "gu")) ?? []), ...manual.keys()]);
  const options = [...names].filter((name) => !keywords.has(name));
  return { from, options: options.map((name) => entry(name, manual.has(name) ? "function" : "variable")) };
}

function explain({ state }: EditorView, place: number): Tooltip | null {
  const word = state.wordAt(place);
  const line = word && manual.get(state.sliceDoc(word.from, word.to));
  if (!word || !line) return null;
  return { pos: word.from, end: word.to, create: () => ({ dom: element("div", { class: "manual" }, line) }) };
}

/** A message such as `name.mech:3:7: error: cause`, without the lines that quote the text. */
function diagnostic(message: string, name: string, doc: Text): Diagnostic[] {
  const parts =
    message.startsWith(name) && /^:(\d+):(\d+): (error|warning|note): ([^]*)/.exec(message.slice(name.length));
  if (!parts || Number(parts[1]) > doc.lines) return [];
  const line = doc.line(Number(parts[1]));
  const column = [...line.text].slice(0, Number(parts[2]) - 1).join("").length;
  const length = /^[\p{L}\p{N}_]+|^./u.exec(line.text.slice(column))?.[0].length ?? 0;
  const severity = parts[3] === "error" ? "error" : parts[3] === "warning" ? "warning" : "info";
  const text = parts[4].split("\n").filter((each) => !/^\s*\d* \|/.test(each));
  return [{ from: line.from + column, to: line.from + column + length, severity, message: text.join("\n") }];
}

export class Editor {
  readonly view = new EditorView();

  constructor(private readonly onEdit: (text: string) => void) {}

  /** Another model, with a history of its own. */
  open(text: string): void {
    const extensions = [
      mech,
      syntaxHighlighting(colours),
      lineNumbers(),
      lintGutter(),
      history(),
      bracketMatching(),
      autocompletion({ override: [complete] }),
      hoverTooltip(explain),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Model" }),
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => update.docChanged && this.onEdit(update.state.doc.toString())),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
  }

  /** As an edit, which can be undone. */
  replace(text: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  mark(messages: string[], name: string): void {
    const { state } = this.view;
    this.view.dispatch(
      setDiagnostics(
        state,
        messages.flatMap((message) => diagnostic(message, name, state.doc)),
      ),
    );
  }
}

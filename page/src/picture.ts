// Saves charts as a picture: SVG, or PNG made from it.
import type { Chart, KeyEntry, Sheet } from "./chart";
import { type Child, button, card, download, figure, stem } from "./dom";
import { DASHES, LINE_WIDTH, type Pen, type Placer, boxOf, trace } from "./pen";
import { colour, rampColour } from "./theme";

/** A PNG has this many pixels to each of the screen's. */
const PNG_SCALE = 3;
/** In pixels. */
const [MARGIN, KEY_LINE, LETTER, SWATCH, RAMP_STEPS, RAMP_STEP] = [8, 18, 6.6, 14, 30, 4];

function node(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const result = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    result.setAttribute(name, typeof value === "number" ? String(Number(value.toFixed(2))) : value);
  result.append(...children);
  return result;
}

function svgPen(group: SVGElement, at: Placer): Pen {
  const stroked = (stroke: string) => ({
    stroke,
    fill: "none",
    "stroke-width": LINE_WIDTH,
    "stroke-linejoin": "round",
  });
  const circle = (x: number, y: number, r: number) => ({ cx: at(x, y)[0], cy: at(x, y)[1], r });
  return {
    line(xs, ys, stroke, dashed) {
      let d = "";
      trace(xs, ys, at, (x, y, joined) => (d += `${joined ? "L" : "M"}${x.toFixed(2)} ${y.toFixed(2)}`));
      group.append(node("path", { d, ...stroked(stroke), ...(dashed && { "stroke-dasharray": DASHES.join(" ") }) }));
    },
    dot: (x, y, radius, fill) => group.append(node("circle", { ...circle(x, y, radius), fill })),
    ring: (x, y, radius, stroke) => group.append(node("circle", { ...circle(x, y, radius), ...stroked(stroke) })),
    cell(xs, ys, fill) {
      const [x, y, width, height] = boxOf(xs, ys, at);
      group.append(node("rect", { x, y, width, height, fill, "shape-rendering": "crispEdges" }));
    },
  };
}

function axes({ axes: [across, up], box, at }: Sheet): SVGElement[] {
  const [right, bottom, stroke] = [box.left + box.width, box.top + box.height, colour("line")];
  const text = (x: number, y: number, words: string, anchor = "middle"): SVGElement =>
    node("text", { x, y, "text-anchor": anchor }, words);
  return [
    ...across.ticks.flatMap(([value, words]) => {
      const x = at(value, 0)[0];
      return [node("line", { x1: x, x2: x, y1: box.top, y2: bottom + 4, stroke }), text(x, bottom + 18, words)];
    }),
    ...up.ticks.flatMap(([value, words]) => {
      const y = at(0, value)[1];
      return [
        node("line", { x1: box.left - 4, x2: right, y1: y, y2: y, stroke }),
        text(box.left - 8, y + 4, words, "end"),
      ];
    }),
    text(box.left + box.width / 2, bottom + 36, across.label),
    node("g", { transform: "rotate(-90)" }, text(-box.top - box.height / 2, 12, up.label)),
  ];
}

/** The entries in lines from `top` down, and where they end. */
function key(entries: KeyEntry[], { box, width }: Sheet, top: number): [SVGElement[], number] {
  const parts: SVGElement[] = [];
  let [x, y] = [box.left, top + KEY_LINE];
  const write = (words: string): void => {
    parts.push(node("text", { x: x + MARGIN / 2, y, fill: colour("ink") }, words));
    x += LETTER * words.length + MARGIN;
  };
  const patch = (size: number, fill: string): void => {
    parts.push(node("rect", { x, y: y - 7, width: size, height: 6, fill, "shape-rendering": "crispEdges" }));
    x += size;
  };
  for (const entry of entries) {
    if (x > box.left && x + SWATCH + LETTER * entry.label.length > width) [x, y] = [box.left, y + KEY_LINE];
    if ("colour" in entry) {
      patch(SWATCH, entry.colour());
      write(entry.label);
    } else {
      write(`${entry.label}: ${figure(entry.ramp[0])}`);
      for (let step = 0; step < RAMP_STEPS; ++step) patch(RAMP_STEP, rampColour(step / (RAMP_STEPS - 1)));
      write(figure(entry.ramp[1]));
    }
    x += MARGIN;
  }
  return [parts, entries.length > 0 ? y : top];
}

/** The charts above one another. */
function svgOf(charts: Chart[]): { text: string; width: number; height: number } {
  const sheets = charts.flatMap((chart) => chart.sheet() ?? []);
  const width = Math.max(...sheets.map((sheet) => sheet.width)) + 2 * MARGIN;
  let height = MARGIN;
  const groups = sheets.map((sheet, i) => {
    const { left: x, top: y, ...size } = sheet.box;
    const marks = node("g", { "clip-path": `url(#axes${i})` });
    sheet.paint(svgPen(marks, sheet.at));
    const [entries, bottom] = key(sheet.key, sheet, Math.max(sheet.height, y + size.height + 36));
    const clip = node("clipPath", { id: `axes${i}` }, node("rect", { x, y, ...size }));
    const group = node("g", { transform: `translate(${MARGIN} ${height})` }, clip, ...axes(sheet), marks, ...entries);
    height += Math.ceil(bottom) + MARGIN;
    return group;
  });
  const style = { "font-family": "sans-serif", "font-size": 11, fill: colour("soft") };
  const ground = node("rect", { width, height, fill: colour("card") });
  const svg = node("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...style }, ground, ...groups);
  return { text: new XMLSerializer().serializeToString(svg), width, height };
}

async function savePng(name: string, charts: Chart[]): Promise<void> {
  const { text, width, height } = svgOf(charts);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [PNG_SCALE * width, PNG_SCALE * height];
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => blob && download(name, blob));
}

/** What a card of plots saves: its charts as they stand, under the name of the model's file. */
export type Subject = () => { file: string; charts: Chart[] };

export function plotCard(title: string, subject: Subject, tools: Child[], ...content: Child[]): HTMLElement {
  const name = (ending: string): string =>
    `${stem(subject().file)}-${title.toLowerCase().replaceAll(" ", "-")}.${ending}`;
  const savers = [
    button("PNG", () => void savePng(name("png"), subject().charts)),
    button("SVG", () => download(name("svg"), new Blob([svgOf(subject().charts).text], { type: "image/svg+xml" }))),
  ];
  for (const saver of savers) saver.title = `Save the plot as ${saver.textContent}`;
  return card(title, [...tools, ...savers], ...content);
}

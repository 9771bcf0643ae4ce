// A linear model: its modes, its eigenvalues, its point and its matrices.
import type { Panel } from "./chart";
import type { Complex, Linear } from "./data";
import { button, card, element, figure, grid, hint } from "./dom";
import { GROWTH_KEY, PLOT_HEIGHT, complexPlane, eigenvalueText, growthColour } from "./eigenvalues";
import { plotCard } from "./picture";
import { PlaneChart } from "./plane_chart";
import { measured } from "./units";

/** As in the command's text: so many parts of a shape are shown, none below this share, and ties keep their order. */
const [MOST_PARTS, LEAST_PART, TIE] = [4, 0.005, 1e-9];
const MOST_ENTRIES = 10_000;
const DOT_RADIUS = 4;

/** The first `count` modes can be shown in motion. */
export interface Animation {
  count: number;
  chosen: number;
  show(mode: number): void;
}

/** The few states that move most: coordinates, unless none moves. */
function shapeText(shape: Complex[], { states, coordinates }: Linear): string {
  const size = (i: number): number => Math.hypot(...shape[i]);
  const moving = [...shape.keys()].filter((i) => size(i) >= LEAST_PART);
  const shown = moving[0] < coordinates ? moving.filter((i) => i < coordinates) : moving;
  shown.sort((a, b) => (Math.abs(size(a) - size(b)) > TIE ? size(b) - size(a) : 0));
  const parts = shown.slice(0, MOST_PARTS).map((i) => {
    const [re, im] = shape[i];
    const degrees = Math.round((Math.atan2(im, re) * 180) / Math.PI);
    return `${states[i]} ${Math.abs(im) < LEAST_PART * size(i) ? figure(re, 3) : `${figure(size(i), 3)} at ${figure(degrees)}°`}`;
  });
  return [...parts, ...(shown.length > MOST_PARTS ? ["…"] : [])].join(", ");
}

function modesCard(linear: Linear, { count, chosen, show }: Animation): HTMLElement {
  const press = (mode: number): void => buttons.forEach((each, i) => (each.ariaPressed = String(i === mode)));
  const buttons = linear.modes.slice(0, count).map((_, k) =>
    button(`Mode ${k + 1}`, () => {
      press(k);
      show(k);
    }),
  );
  press(chosen);
  const rows = linear.modes.map((mode, k) => [
    buttons[k] ?? `Mode ${k + 1}`,
    eigenvalueText(mode.eigenvalue),
    figure(mode.frequency, 6),
    figure(mode.frequency / (2 * Math.PI), 6),
    figure(mode.damping, 4),
    element("div", { class: "shape" }, shapeText(mode.shape, linear)),
  ]);
  const creeps = linear.modes.slice(0, count).some(({ eigenvalue }) => eigenvalue[1] === 0);
  return card(
    "Modes",
    [],
    ...linear.verdict.map((sentence) => element("p", { class: "verdict" }, sentence)),
    rows.length > 0 && grid(["", "eigenvalue", "rad/s", "Hz", "damping", "shape"], rows),
    creeps &&
      hint("A mode with a real eigenvalue does not swing. The view shows it grow or die away, again and again."),
  );
}

function pointCard({ point, units }: Linear): HTMLElement {
  const rows = Object.entries(point).map(([name, value]) => [
    name,
    measured(
      Array.isArray(value) ? `[${value.map((x) => figure(x, 8)).join(", ")}]` : figure(value, 8),
      Object.hasOwn(units, name) ? units[name] : "",
    ),
  ]);
  return card("Operating point", [], grid(["name", "value"], rows));
}

function matricesCard({ A, B, C, D, states, inputs, outputs }: Linear): HTMLElement {
  const parts: [string, number[][], string[], string[]][] = [
    ["A", A, states, states],
    ["B", B, states, inputs],
    ["C", C, outputs, states],
    ["D", D, outputs, inputs],
  ];
  const matrices = parts
    .filter(([, , down, across]) => down.length * across.length > 0)
    .map(([name, entries, down, across]) =>
      down.length * across.length > MOST_ENTRIES
        ? hint(`${name} is too large to show here: --format json has it.`)
        : grid(
            [name, ...across],
            entries.map((row, i) => [down[i], ...row.map((x) => figure(x, 6))]),
          ),
    );
  return card("Matrices", [], ...matrices);
}

export function linearPanel(linear: Linear, file: string, animation: Animation): Panel {
  const { eigenvalues } = linear;
  const chart = new PlaneChart(PLOT_HEIGHT);
  chart.show({
    ...complexPlane(eigenvalues, DOT_RADIUS, (i) => growthColour(eigenvalues[i])),
    describe: (i) => `eigenvalue ${eigenvalueText(eigenvalues[i])}`,
    key: GROWTH_KEY,
  });
  const plot = plotCard("Eigenvalues", () => ({ file, charts: [chart] }), [], chart.place);
  return {
    cards: [modesCard(linear, animation), plot, pointCard(linear), ...(linear.slowest ? [] : [matricesCard(linear)])],
    dispose: () => chart.dispose(),
  };
}

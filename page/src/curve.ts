// Equilibria along one name: a few plots, each of any column against any other.
import type { Panel } from "./chart";
import { saveTable } from "./csv";
import { type Curve, columnsOf } from "./data";
import { button, figure, hint, select } from "./dom";
import { plotCard } from "./picture";
import { PlaneChart } from "./plane_chart";
import { type Values, curve } from "./sweep_planes";
import { colour } from "./theme";
import { headed } from "./units";

const HEIGHT = 320;
const MOST_PLOTS = 4;
const UNSTABLE_RADIUS = 5;

export function curvePanel(table: Curve, file: string): Panel {
  const { names, status = [], results } = table;
  const columns = columnsOf(table);
  const labels = names.map((name, i) => headed(i === 0 ? name.replace(/^set\./, "") : name, table.units[i]));
  const values = (i: number): Values => ({ label: labels[i], values: [...columns[i]] });
  const unstable = [...status.keys()].filter((row) => status[row] === "unstable");
  const charts: PlaneChart[] = [];

  const plot = (first: number, count: number): HTMLElement => {
    const chart = new PlaneChart(HEIGHT);
    charts.push(chart);
    const axes = [0, first];
    const redraw = (): void => {
      const picture = curve(values(axes[0]), values(axes[1]));
      const said = [...new Set([0, ...axes])];
      chart.show({
        ...picture,
        describe: (row) =>
          `${said.map((i) => `${labels[i]} = ${figure(columns[i][row], 6)}`).join(", ")}: ${status[row]}`,
        paint(pen) {
          picture.paint(pen);
          for (const row of unstable) pen.ring(picture.xs[row], picture.ys[row], UNSTABLE_RADIUS, colour("alarm"));
        },
      });
    };
    const menu = (label: string, axis: number): HTMLElement =>
      select(label, labels, axes[axis], (column) => {
        axes[axis] = column;
        redraw();
      });
    redraw();
    return plotCard(
      `Curve ${count + 1}`,
      () => ({ file, charts: [chart] }),
      [
        menu("Show", 1),
        menu("Against", 0),
        count === 0 && button("Download CSV", () => saveTable(table, "system.stability", file)),
      ],
      chart.place,
      count === 0 && unstable.length > 0 && hint("A ring marks an equilibrium that is unstable."),
    );
  };

  const others = [...names.keys()].filter((i) => i > 0 && !results.includes(i));
  const shown = [...results, ...others].filter((i) => labels[i] !== labels[0]).slice(0, MOST_PLOTS);
  const cards = (shown.length > 0 ? shown : [0]).map(plot);
  return { cards, dispose: () => charts.forEach((chart) => chart.dispose()) };
}

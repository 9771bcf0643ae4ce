// A sweep: the choice of a column, of the names on the axes, and of a value for each other name.
import type { Panel } from "./chart";
import { saveTable } from "./csv";
import { type Table, columnsOf } from "./data";
import { button, element, figure, hint, select } from "./dom";
import { plotCard } from "./picture";
import { PlaneChart } from "./plane_chart";
import { type Values, colourMap, curve, levelsOf } from "./sweep_planes";
import { colour } from "./theme";
import { headed } from "./units";

const HEIGHT = 440;
const BEST_RADIUS = 8;
/** A name can be held if more than this share of its pairings with the other names' values were run. */
const LEAST_PAIRED = 0.5;
const AIMS = ["least", "greatest"];

export class SweepPanel implements Panel {
  readonly cards: HTMLElement[];
  private readonly columns: Float64Array[];
  private readonly varied: number[];
  /** The names that can be held, each with its value for when it is on no axis. */
  private readonly held = new Map<number, number>();
  private readonly axes: number[];
  private shown: number;
  private aim?: number;
  private readonly chart = new PlaneChart(HEIGHT);
  private readonly menus = element("div", { class: "tools" });
  private readonly best = element("p", { class: "verdict" });

  constructor(
    private readonly table: Table,
    file: string,
  ) {
    const { names, status = [] } = table;
    this.columns = columnsOf(table);
    this.varied = [...names.keys()].filter((i) => names[i].startsWith("set."));
    this.axes = this.varied.slice(0, 2);
    const extreme = names.findIndex((name) => /^(max|min|mean|rms)\./.test(name));
    this.shown = extreme >= 0 ? extreme : Math.min(this.varied.length + 1, names.length - 1);
    for (const i of this.varied.length > 2 ? this.varied : []) {
      const pairings = this.distinct([i]) * this.distinct(this.varied.filter((other) => other !== i));
      if (this.distinct(this.varied) > LEAST_PAIRED * pairings) this.held.set(i, levelsOf(this.columns[i])[0]);
    }
    const failures = status.filter((each) => each !== "ok");
    this.cards = [
      plotCard(
        "Sweep",
        () => ({ file, charts: [this.chart] }),
        [this.menus, button("Download CSV", () => saveTable(table, "status", file))],
        this.chart.place,
        this.best,
        hint(
          "Each value is the last of its run, but those of max. and min. are the greatest and the least along it, " +
            "and those of mean. and rms. its mean and its root mean square over time.",
        ),
        failures.length > 0 &&
          hint(`${failures.length} of ${table.rows} runs failed, and are left blank. The first: ${failures[0]}`),
      ),
    ];
    this.offer();
    this.redraw();
  }

  dispose(): void {
    this.chart.dispose();
  }

  /** How many different combinations of values these columns have. */
  private distinct(columns: number[]): number {
    return new Set(Array.from(this.columns[0], (_, row) => columns.map((i) => this.columns[i][row]).join())).size;
  }

  private label(i: number): string {
    return headed(this.table.names[i].replace(/^set\./, ""), this.table.units[i]);
  }

  /** Unless the reader says, a column of least values is best where it is greatest, and any other where it is least. */
  private get aimed(): number {
    return this.aim ?? Number(this.table.names[this.shown].startsWith("min."));
  }

  private get holds(): [number, number][] {
    return [...this.held].filter(([i]) => !this.axes.includes(i));
  }

  private offer(): void {
    const menus: HTMLElement[] = [];
    const add = (
      label: string,
      items: number[],
      text: (item: number) => string,
      now: number,
      take: (item: number) => void,
    ) => {
      const at = menus.length;
      const choose = (index: number): void => {
        take(items[index]);
        this.offer();
        this.menus.querySelectorAll("select")[at].focus();
        this.redraw();
      };
      menus.push(select(label, items.map(text), items.indexOf(now), choose));
    };
    const label = (i: number): string => this.label(i);
    const results = [...this.table.names.keys()].filter((i) => !this.varied.includes(i));
    add("Show", results, label, this.shown, (i) => (this.shown = i));
    add(
      "Best",
      [...AIMS.keys()],
      (aim) => AIMS[aim],
      this.aimed,
      (aim) => (this.aim = aim),
    );
    for (const [k, title] of this.varied.length > 2 ? ["Across", "Up"].entries() : [])
      add(title, this.varied, label, this.axes[k], (i) => {
        if (this.axes[1 - k] === i) this.axes.reverse();
        else this.axes[k] = i;
      });
    for (const [i, value] of this.holds)
      add(
        label(i),
        levelsOf(this.columns[i]),
        (x) => figure(x),
        value,
        (x) => this.held.set(i, x),
      );
    this.menus.replaceChildren(...menus);
  }

  private describe(row: number): string {
    const value = (i: number): string => `${this.label(i)} = ${figure(this.columns[i][row], 6)}`;
    const status = this.table.status?.[row] ?? "ok";
    return `${this.varied.map(value).join(", ")}: ${status === "ok" ? value(this.shown) : status}`;
  }

  private bestOf(rows: number[]): number | undefined {
    const cost = (row: number): number => (this.aimed === 0 ? 1 : -1) * this.columns[this.shown][row];
    const known = rows.filter((row) => !Number.isNaN(cost(row)));
    return known.length > 0 ? known.reduce((a, b) => (cost(b) < cost(a) ? b : a)) : undefined;
  }

  private redraw(): void {
    const { columns, holds } = this;
    const all = [...columns[0].keys()];
    const rows = all.filter((row) => holds.every(([i, value]) => columns[i][row] === value));
    const [across = 0, up] = this.axes;
    rows.sort((a, b) => columns[across][a] - columns[across][b]);
    const values = (i: number): Values => ({ label: this.label(i), values: rows.map((row) => columns[i][row]) });
    const picture =
      up === undefined
        ? curve(values(across), values(this.shown))
        : colourMap(values(across), values(up), values(this.shown));
    const [best, overall] = [this.bestOf(rows), this.bestOf(all)];
    const at = rows.indexOf(best ?? -1);
    this.chart.show({
      ...picture,
      describe: (point) => this.describe(rows[point]),
      paint(pen) {
        picture.paint(pen);
        if (at < 0) return;
        pen.ring(picture.xs[at], picture.ys[at], BEST_RADIUS, colour("card"));
        pen.ring(picture.xs[at], picture.ys[at], BEST_RADIUS - 2, colour("alarm"));
      },
    });
    this.best.textContent = [
      best === undefined ? "" : `The ring marks the best run here, at ${this.describe(best)}.`,
      overall === undefined || rows.includes(overall) ? "" : `The best of all is at ${this.describe(overall)}.`,
    ].join(" ");
  }
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { card, drag, file, look, plain, show, spot, written } from "./faults-support.js";

// At t = 2, z = (m - 11)^2 + (l - 21)^2 + M.
const bowl = file("param m = 1, l = 1, M = 0\nstate z = 0\node z' = ((m - 11)^2 + (l - 21)^2 + M)/2\n");
const sweep = (model, ...words) => written("sweep", model, "--until", "2", ...words);

test("a sweep's page", (t) =>
  look(
    sweep(bowl, "--vary", "m=1:30:30", "--vary", "l=1:30:30"),
    async (page) => {
      const map = card(page, "Sweep");
      const readout = async () => plain(await map.locator(".readout").textContent());
      const cell = (m, l) => [(m - 0.5) / 30, (l - 0.5) / 30];
      await t.test("says what was swept, until when, and that the values are the last", async () => {
        assert.match(await page.locator("header").textContent(), /900 runs until t = 2, over m from 1 to 30, l from 1/);
        assert.match(await map.textContent(), /the last of its run/);
      });
      await t.test("names and marks the best run", async () => {
        assert.match(await map.textContent(), /best run here, at m = 11, l = 21: z = 0\./);
        const reds = await map.locator("canvas").evaluate(
          (canvas, [across, up]) => {
            const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = canvas.parentElement.querySelector(".u-over");
            const [x, y] = [offsetLeft + across * offsetWidth, offsetTop + (1 - up) * offsetHeight];
            const { data } = canvas.getContext("2d").getImageData(x - 8, y - 8, 16, 16);
            return data.filter((red, i) => i % 4 === 0 && red > 2 * data[i + 1] && red > 2 * data[i + 2]).length;
          },
          cell(11, 21),
        );
        assert.ok(reds > 10);
      });
      await t.test("gives a cell's values to the mouse, a tap and the arrow keys", async () => {
        await page.mouse.move(...(await spot(map, ...cell(14, 25))));
        assert.equal(await readout(), "m = 14, l = 25: z = 25");
        await page.touchscreen.tap(...(await spot(map, ...cell(5, 13))));
        assert.equal(await readout(), "m = 5, l = 13: z = 100");
        for (const key of ["ArrowRight", "ArrowUp", "ArrowUp"]) await map.locator(".u-over").press(key);
        assert.equal(await readout(), "m = 6, l = 15: z = 61");
      });
      await t.test("zooms", async () => {
        await drag(map, cell(10, 20), cell(14, 24));
        await page.mouse.move(...(await spot(map, 0.75, 0.25)));
        assert.equal(await readout(), "m = 13, l = 21: z = 4");
      });
      await t.test("gives unevenly spaced runs a cell each", async () => {
        const levels = [0.1, 0.3, 1, 3, 10];
        const runs = levels.flatMap((m, i) =>
          levels.map((l, k) => ({ m, l, i, k, z: 5.5 * Math.log(m) + Math.log(l) })),
        );
        const model = file("param m = 1, l = 1\nstate z = 0\node z' = 5.5*log(m) + log(l)\n");
        await show(page, sweep(model, "--runs", file(`m,l\n${runs.map(({ m, l }) => `${m},${l}\n`).join("")}`, "csv")));
        await spot(map, 0);
        runs.sort((a, b) => a.z - b.z);
        // The ramp's green rises with the value. Each cell is looked at near two opposite corners.
        const greens = await map.locator("canvas").evaluate((canvas, cells) => {
          const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = canvas.parentElement.querySelector(".u-over");
          const green = (across, up) =>
            canvas
              .getContext("2d")
              .getImageData(offsetLeft + (across / 5) * offsetWidth, offsetTop + (1 - up / 5) * offsetHeight, 1, 1)
              .data[1];
          return cells.map(({ i, k }) => [green(i + 0.1, k + 0.1), green(i + 0.9, k + 0.9)]);
        }, runs);
        greens.forEach(([a, b], n) => assert.ok(a === b && (n === 0 || a > greens[n - 1][0]), JSON.stringify(runs[n])));
        await page.mouse.move(...(await spot(map, 0.3, 0.7)));
        assert.match(await readout(), /^m = 0.3, l = 3:/);
      });
      await t.test("has a menu for a name that is varied over listed runs", async () => {
        await show(page, sweep(bowl, "--runs", file("m,M\n11,1\n12,5\n14,3\n", "csv"), "--vary", "l=2:21:20"));
        await map.getByRole("combobox", { name: "l", exact: true }).selectOption("19");
        await page.mouse.move(...(await spot(map, 0.95, 0.5)));
        assert.equal(await readout(), "m = 14, M = 3, l = 19: z = 16");
        assert.match(await map.textContent(), /best of all is at m = 11, M = 1, l = 21: z = 1\./);
      });
    },
    { hasTouch: true },
  ));

test("the page of a curve of equilibria", (t) =>
  look(
    written(
      "equilibrium",
      file("param F\ncoord x = 0\nforce(on = x, value = F + x - x^3)\noutput twice = 2*x\n"),
      ...["--for", "F", "--vary", "x=-2:2:5"],
    ),
    async (page) => {
      const plot = card(page, "Curve 1");
      const readout = async () => plain(await plot.locator(".readout").textContent());
      await t.test("gives the load and the stability at each position", async () => {
        await page.mouse.move(...(await spot(plot, 0.5, 0.5)));
        assert.equal(await readout(), "x = 0, F = 0: unstable");
      });
      await t.test("plots any column against any other", async () => {
        await plot.getByLabel("Against", { exact: true }).selectOption({ label: "twice" });
        await page.mouse.move(...(await spot(plot, 0.95, 0.95)));
        assert.equal(await readout(), "x = 2, twice = 4, F = 6: stable");
      });
    },
  ));

// One result after another in the same place.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, dataOf, drag, file, look, near, show, written } from "./faults-support.js";

// x = a cos t
const model = file("param a = 1\ncoord x = a\nparticle P(mass = 1, at = [x, 0])\npotential x^2/2\n");
const [first, second] = [1, 2].map((a) => written("simulate", model, "--until", "10", "--set", `a=${a}`));

test("another result", (t) =>
  look(first, async (page) => {
    const [history, equations] = [card(page, "Time history"), card(page, "Equations")];
    const menu = equations.getByRole("combobox", { name: "Method" });
    await t.test("with the same columns keeps the charts, the ticks, the zoom, the time and the method", async () => {
      await page.getByRole("slider", { name: "Time" }).fill("6");
      await history.getByLabel("x'", { exact: true }).check();
      await drag(history, [0.4], [0.8]);
      await page.mouse.move(0, 0);
      const [title] = await menu.selectOption({ index: 2 });
      const canvases = await page.locator("canvas").elementHandles();
      await show(page, second);
      for (const canvas of canvases) assert.ok(await canvas.evaluate((each) => each.isConnected));
      const numbers = (await history.locator("output").allTextContents()).map(Number);
      [6, 2 * Math.cos(6), -2 * Math.sin(6)].forEach((expected, i) => near(numbers[i], expected, 1e-3));
      near((await page.evaluate(() => window.appell.origins())).P[0], 2 * Math.cos(6), 1e-3);
      assert.ok(await history.getByRole("button", { name: "Reset zoom" }).isVisible());
      assert.equal(await menu.inputValue(), title);
    });
    await t.test("with the same derivations leaves the equations alone", async () => {
      const stays = await page.evaluate((data) => {
        window.appell.results.show(data);
        const formula = document.querySelector(".formula");
        window.appell.results.show({ ...data }, { source: false });
        return formula.isConnected;
      }, dataOf(first));
      assert.ok(stays);
      assert.equal(await card(page, "Model").count(), 0);
    });
    await t.test("can derive on demand, and drops an answer that comes late", async () => {
      await page.evaluate((data) => {
        window.asked = [];
        const get = (...question) => new Promise((answer) => window.asked.push({ question, answer }));
        window.appell.results.show(data, { derive: { methods: ["", "kane"], get } });
      }, dataOf(first));
      assert.deepEqual(await menu.locator("option").allTextContents(), ["most readable", "kane"]);
      await menu.selectOption("kane");
      const questions = await page.evaluate(() => {
        window.asked[1].answer("no such luck");
        window.asked[0].answer({ latex: "x", sections: [{ title: "", lines: ["x"] }] });
        return window.asked.map(({ question }) => question.join());
      });
      assert.deepEqual(questions, [",false", "kane,false"]);
      assert.equal(await equations.locator(".failure").textContent(), "no such luck");
      assert.equal(await equations.locator(".formula").count(), 0);
    });
    await t.test("leaves no nodes or listeners behind", async () => {
      const others = [
        written("linearize", model),
        written("linearize", model, "--vary", "a=1:2:3"),
        written("sweep", model, "--until", "1", "--vary", "a=1:2:3"),
      ];
      const session = await page.context().newCDPSession(page);
      const after = async (rounds) => {
        await page.evaluate(
          async ([pages, count]) => {
            for (let round = 0; round < count; ++round)
              for (const data of pages) await window.appell.results.show(data);
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
          },
          [[...others, first, second].map(dataOf), rounds],
        );
        await session.send("HeapProfiler.collectGarbage");
        const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
        return nodes + jsEventListeners;
      };
      const before = await after(1);
      const growth = (await after(4)) - before;
      assert.ok(growth < 20, `${growth} more`);
    });
  }));

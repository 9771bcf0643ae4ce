import assert from "node:assert/strict";
import { test } from "node:test";
import { card, drag, file, look, near, plain, show, spot, written } from "./faults-support.js";
import { appell } from "./support.js";

/** The lines of the last paragraph of a command's text. */
const verdict = (text) => text.trim().split("\n\n").at(-1).split("\n");
const springs = (potential) =>
  file(`coord x, y, z\nparticle P(mass = 1, at = [1 + x, y, z])\npotential ${potential}\n`);

test("a linear model's page", (t) =>
  look(written("linearize", springs("x^2/2 + 2*y^2 + 8*z^2")), async (page) => {
    const at = (time) =>
      page.evaluate((now) => {
        window.appell.clock.seek(now);
        return window.appell.origins().P;
      }, time);
    await t.test("shows each mode from where it can be seen", async () => {
      // Seen end on, the particle would only change its size.
      const centre = async (time) => {
        await at(time);
        return page
          .locator(".view canvas")
          .first()
          .evaluate(async (canvas, now) => {
            window.appell.clock.seek(now);
            await Promise.resolve(); // the view paints at the end of the turn
            const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
            pen.drawImage(canvas, 0, 0);
            const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
            let [x, y, count] = [0, 0, 0];
            for (let i = 0; i < data.length / 4; ++i) {
              if (data[4 * i + 3] === 255 && data[4 * i + 2] > data[4 * i] + 40)
                [x, y, count] = [x + (i % canvas.width), y + i / canvas.width, count + 1];
            }
            return [x / count, y / count];
          }, time);
      };
      for (const mode of [2, 3]) {
        await page.getByRole("button", { name: `Mode ${mode}` }).click();
        const [a, b] = [await centre(0), await centre(1)];
        assert.ok(Math.hypot(a[0] - b[0], a[1] - b[1]) > 20, `mode ${mode}: ${a} and ${b}`);
      }
    });
    await t.test("leaves Ctrl+minus on the view to the browser", async () => {
      await page.evaluate(() => addEventListener("keydown", (event) => (window.kept = event.defaultPrevented)));
      for (const [keys, kept] of [
        ["-", true],
        ["Control+-", false],
      ]) {
        await page.locator(".view canvas").first().press(keys);
        assert.equal(await page.evaluate(() => window.kept), kept, keys);
      }
    });
    await t.test("does not swing a mode whose eigenvalue is real", async () => {
      await show(page, written("linearize", springs("-x^2/2 + 2*y^2 + 8*z^2")));
      for (const mode of [1, 2]) {
        const row = page.getByRole("row", { name: `Mode ${mode}` });
        const grows = !(await row.getByRole("cell").nth(1).textContent()).startsWith("−");
        await row.getByRole("button").click();
        const shifts = [];
        for (const time of [0, 0.5, 1, 1.5, 2]) shifts.push((await at(time))[0] - 1);
        shifts.slice(1).forEach((shift, i) => assert.ok(shift > 0 && shift > shifts[i] === grows, String(shifts)));
      }
    });
    await t.test("has the verdict and the shapes of the text, and a key", async () => {
      const words = [
        "linearize",
        file(`coord x, y\nkinetic x'^2 + y'^2\npotential x^2 + 3*(x - y)^2\ndissipation x'^2\n`),
      ];
      const text = appell(...words);
      await show(page, written(...words));
      assert.deepEqual(await card(page, "Modes").locator(".verdict").allTextContents(), verdict(text));
      const rows = text.split("Modes:\n")[1].split("\n\n")[0].split("\n").slice(1);
      const shapes = rows.map((row) => row.split("  ").at(-1));
      assert.deepEqual((await page.locator(".shape").allTextContents()).map(plain), shapes);
      assert.match(await card(page, "Eigenvalues").locator(".legend").textContent(), /grows/);
    });
    await t.test("names the equilibrium", async () => {
      const model = file("coord x ~ 1\nkinetic x'^2/2\npotential (x - 1.25)^2\n");
      await show(page, written("linearize", model, "--equilibrium"));
      assert.match(await card(page, "Operating point").textContent(), /x1\.25/);
    });
    await t.test("says so where nothing changes along a parameter", async () => {
      await show(page, written("linearize", "examples/bicycle.mech", "--vary", "v=7:10:11"));
      assert.deepEqual(await page.locator(".verdict").allTextContents(), ["A mode grows at each of these values."]);
      assert.match(await card(page, "Growth").locator(".legend").textContent(), /grows/);
    });
    await t.test("gives the points of Growth, Frequency and the root locus, and zooms them", async () => {
      // The eigenvalues are -a ± ai.
      const model = file("param a = 1\ncoord x\nkinetic x'^2/2\npotential a^2*x^2\ndissipation a*x'^2\n");
      await show(page, written("linearize", model, "--vary", "a=1:9:9"));
      for (const [title, far, close] of [
        ["Growth", [0.95, 0.05], [0.4, 0.6]],
        ["Frequency", [0.95, 0.95], [0.4, 0.4]],
        ["Root locus", [0.05, 0.95], [0.6, 0.6]],
      ]) {
        const chart = card(page, title);
        const value = async (place) => {
          await page.mouse.move(...(await spot(chart, ...place)));
          const [, a, re, im] = plain(await chart.locator(".readout").textContent()).match(
            /a = (.*): \w+ (.*) ± (.*)i/,
          );
          assert.deepEqual([re, im], [`-${a}`, a]);
          return Number(a);
        };
        assert.equal(await value(far), 9);
        await drag(chart, far, close);
        near(await value([0.5, 0.5]), 6.5, 0.5);
      }
    });
  }));

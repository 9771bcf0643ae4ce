import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { PHONE, card, drag, file, look, near, plain, saved, show, spot, written } from "./faults-support.js";
import { appell, folder } from "./support.js";

// x = cos t
const OSCILLATOR = "coord x = 1\nkinetic x'^2/2\npotential x^2/2\n";
const WAVES = Array.from({ length: 13 }, (_, k) => `y${k}`);
const oscillator = written("simulate", file(OSCILLATOR), "--until", "10");

const seek = (page, time) => page.getByRole("slider", { name: "Time" }).fill(String(time));
const clock = (page) => page.evaluate(() => [window.appell.clock.time, window.appell.clock.playing]);

/** Where the line of the present is, as a share of the width. */
function cursor(chart) {
  return chart.locator(".present").evaluate((mark) => {
    const [line, area] = [mark, mark.parentElement].map((each) => each.getBoundingClientRect());
    return (line.left - area.left) / area.width;
  });
}

async function legend(chart) {
  const entries = await chart.locator(".entry").evaluateAll((list) =>
    list.map((entry) => ({
      name: entry.querySelector("span").textContent,
      text: entry.querySelector("output").textContent,
      colour: entry.querySelector("b")?.style.background,
    })),
  );
  return Object.fromEntries(entries.map(({ name, text, colour }) => [name, { value: Number(plain(text)), colour }]));
}

test("the plots of time", (t) =>
  look(oscillator, async (page) => {
    const [history, energy] = [card(page, "Time history"), card(page, "Energy")];
    await t.test("a zoom moves the cursor with its time, in each plot", async () => {
      await seek(page, 5);
      await drag(history, [0.4], [0.8]);
      for (const chart of [history, energy]) near(await cursor(chart), 0.25, 0.01);
    });
    await t.test("a zoom stays when a column is ticked", async () => {
      await history.getByLabel("x'", { exact: true }).check();
      for (const chart of [history, energy]) near(await cursor(chart), 0.25, 0.01);
    });
    await t.test("a double click undoes the zoom, and keeps the time", async () => {
      await page.mouse.dblclick(...(await spot(history, 0.7)));
      assert.deepEqual(await clock(page), [5, false]);
      near(await cursor(energy), 0.5, 0.01);
    });
    await t.test("the numbers are those under the mouse, and else those of the present", async () => {
      await page.mouse.move(...(await spot(history, 0.2)));
      near((await legend(history)).x.value, Math.cos(2), 0.04);
      await page.mouse.move(0, 0);
      near((await legend(history)).x.value, Math.cos(5), 1e-4);
    });
    await t.test("a plot is saved as curves in SVG, and as PNG", async () => {
      await history.getByLabel("x'", { exact: true }).uncheck();
      const svg = String(await saved(history, "SVG"));
      const heights = [...svg.match(/<path d="([^"]*)"/)[1].matchAll(/ ([\d.]+)/g)].map((match) => Number(match[1]));
      const [top, bottom] = [Math.min(...heights), Math.max(...heights)];
      assert.equal(heights.length, 501);
      heights.forEach((y, row) => near((top + bottom - 2 * y) / (bottom - top), Math.cos(row / 50), 1e-3));
      assert.match(svg, />x<\/text>/);
      assert.equal((await saved(history, "PNG")).toString("latin1", 1, 4), "PNG");
    });
    await t.test("Space on the slider plays, and does not scroll", async () => {
      await page.getByRole("slider", { name: "Time" }).focus();
      await page.evaluate(() => addEventListener("keydown", (event) => (window.kept = event.defaultPrevented)));
      await page.keyboard.press("Space");
      assert.ok((await clock(page))[1] && (await page.evaluate(() => window.kept)));
    });
    await t.test("each of thirteen columns keeps a colour of its own", async () => {
      const outputs = WAVES.map((name, k) => `output ${name} = sin(t + ${k})\n`).join("");
      await show(page, written("simulate", file(OSCILLATOR + outputs), "--until", "10"));
      for (const name of WAVES.slice(6)) await history.getByLabel(name, { exact: true }).dispatchEvent("click");
      const before = await legend(history);
      assert.equal(new Set(WAVES.map((name) => before[name].colour)).size, 13);
      await history.getByLabel("y0").uncheck();
      delete before.y0;
      assert.deepEqual(await legend(history), before);
    });
    await t.test("the first plot has the outputs, with an axis for each size", async () => {
      const outputs = "output small = x, also = 2*x', large = 1e4*x, offset = 1000 + x\n";
      await show(page, written("simulate", file(OSCILLATOR + outputs), "--until", "10"));
      const charts = await history.locator(".chart").all();
      const names = await Promise.all(charts.map(async (chart) => Object.keys(await legend(chart)).join(" ")));
      assert.deepEqual(names, ["t small also", "t large", "t offset"]);
    });
    await t.test("with no outputs it has the coordinates, and never a quaternion", async () => {
      const body =
        "attitude e = rotz(0)\ninitial e.w1 = 1, e.w2 = 1\nbody B(rotate = e, mass = 1, inertia = [2, 3, 4])\n";
      for (const [text, expected] of [
        [body, "t e.w1 e.w2 e.w3"],
        [body + OSCILLATOR, "t x"],
      ]) {
        await show(page, written("simulate", file(text), "--until", "3"));
        assert.deepEqual(Object.keys(await legend(history)).sort(), expected.split(" ").sort());
      }
    });
  }));

test("the CSV is the command's own", () =>
  look(oscillator, async (page) => {
    const spelled =
      "output a = 1e-5*x, b = 1e15*(2 + x), c = 1e16*(2 + x), d = 1e22*x, e = 1e-4*(2 + x), f = -0.5*t*x'\n";
    for (const words of [
      ["simulate", file(OSCILLATOR + spelled), "--until", "3"],
      ["simulate", file(OSCILLATOR), "--until", "300"], // the page gains rows
      ["simulate", file(OSCILLATOR), "--until", "-300"],
      ["simulate", "examples/particle_leaves_sphere.mech", "--until", "100"], // an event ends it
      ["sweep", file("param a = 1\nstate z = 1\node z' = a*z^2"), "--until", "1", "--vary", "a=1e-7:3:4"], // some fail
    ]) {
      await show(page, written(...words));
      assert.equal(String(await saved(page.locator("main"), "Download CSV")), appell(...words));
    }
  }));

test("on a phone", (t) =>
  look(
    oscillator,
    async (page) => {
      const history = card(page, "Time history");
      await t.test("the numbers follow the slider after a tap", async () => {
        await page.touchscreen.tap(...(await spot(history, 0.2)));
        near((await clock(page))[0], 2, 0.1);
        await seek(page, 5);
        near((await legend(history)).x.value, Math.cos(5), 1e-4);
      });
      await t.test("a finger's drag zooms", async () => {
        const session = await page.context().newCDPSession(page);
        for (const [type, share] of [["touchStart", 0.4], ["touchMove", 0.6], ["touchMove", 0.8], ["touchEnd"]]) {
          const [x, y] = await spot(history, share ?? 0);
          await session.send("Input.dispatchTouchEvent", { type, touchPoints: share ? [{ x, y }] : [] });
        }
        near(await cursor(history), 0.25, 0.02);
      });
      await t.test("each kind of page fits 320 pixels", async () => {
        const long = "a_parameter_with_a_name_that_is_much_longer_than_the_screen";
        const text = `param ${long} = 1\n${OSCILLATOR}potential ${long}*x^2\noutput ${long}_too = x\n`;
        for (const words of [
          ["simulate", file(text), "--until", "1"],
          ["simulate", "examples/rolling_disk.mech", "--until", "1"],
          ["linearize", file(text)],
          ["linearize", file(text), "--vary", `${long}=1:2:3`],
          ["sweep", file(text), "--until", "1", "--vary", `${long}=1:2:3`, "--vary", "x=1:2:2", "--vary", "x'=0:1:2"],
        ]) {
          await show(page, written(...words));
          const spilt = await page.evaluate(() =>
            [...document.querySelectorAll("html, .card")].filter((each) => each.scrollWidth > each.clientWidth),
          );
          assert.equal(spilt.length, 0, words.join(" "));
        }
      });
    },
    PHONE,
  ));

test("a run's error stands apart from its notes", () => {
  const path = join(folder, "failed.html");
  assert.throws(() => appell("simulate", file("state z = 1\node z' = z^2"), "--until", "2", "-o", path), { status: 1 });
  return look(path, async (page) => {
    const alert = page.getByRole("alert");
    assert.match(await alert.textContent(), /blows up/);
    const [red, green, blue] = (await alert.evaluate((box) => getComputedStyle(box).color)).match(/\d+/g).map(Number);
    assert.ok(red > 2 * green && red > 2 * blue);
  });
});

// The view in space, as a user meets it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { appell, folder, launch, open } from "./support.js";

const browser = await launch();
after(() => browser.close());

async function look(words, check) {
  const html = join(folder, "picture.html");
  appell(...words, "-o", html);
  const { page, faults } = await open(browser, html, { viewport: { width: 420, height: 700 } });
  await check(page);
  assert.deepEqual(faults, []);
  await page.close();
}

function model(text) {
  const file = join(folder, "picture.mech");
  writeFileSync(file, text);
  return file;
}

const seek = (page, time) => page.evaluate((t) => window.appell.clock.seek(t), time);
const picture = async (page) => (await page.locator(".view").screenshot()).toString("base64");

test("the spin of a disk shows, and the browser keeps its own zoom keys", () =>
  look(
    [
      "simulate",
      model("body B(rotate = rotz(t), mass = 1, shape = disk(1))\ncoord x = 0\nkinetic x'^2"),
      "--until",
      "2",
    ],
    async (page) => {
      const before = await picture(page);
      await seek(page, Math.PI / 2);
      assert.notEqual(await picture(page), before);
      const swallowed = (ctrlKey) =>
        page
          .locator(".view canvas")
          .evaluate(
            (canvas, held) =>
              !canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "-", ctrlKey: held, cancelable: true })),
            ctrlKey,
          );
      assert.equal(await swallowed(true), false);
      assert.equal(await swallowed(false), true);
    },
  ));

test("a magnified beam takes its tip along", () =>
  look(
    [
      "simulate",
      model("beam B(length = 2, density = 1, EIz = 1000, modes = 2, damping = 1)\nforce(on = B.tip, value = [0, 3])"),
      "--until",
      "2",
    ],
    async (page) => {
      await seek(page, 2);
      const sag = (3 * 2 ** 3) / (3 * 1000); // F L³/3EI
      for (const factor of [1, 20]) {
        await page.getByLabel("Deformation").selectOption(`× ${factor}`);
        const origins = await page.evaluate(() => window.appell.origins());
        assert.ok(Math.abs(origins["B.tip"][1] / (factor * sag) - 1) < 1e-3);
      }
      assert.match(await page.locator(".view").textContent(), /deformation × 20/);
    },
  ));

test("a force is an arrow that can be hidden, with its greatest size", () =>
  look(
    [
      "simulate",
      model("coord x = 0\ninitial x' = 1\nparticle P(mass = 2, at = [x, 0])\ngravity [0, -10]\noutput N = P.reaction"),
      "--until",
      "1",
    ],
    async (page) => {
      assert.match(await page.locator(".view").textContent(), /N: up to 20/);
      const before = await picture(page);
      await page.getByLabel("Forces").uncheck();
      assert.notEqual(await picture(page), before);
    },
  ));

test("each mode of a beam is seen in the plane that it bends in", () =>
  look(["linearize", model("beam B(length = 2, density = 1, EIz = 100, EIy = 200, modes = 1)")], async (page) => {
    assert.match(await page.locator(".view").textContent(), /x–y grid/);
    await page.getByRole("button", { name: "Mode 2" }).click();
    assert.match(await page.locator(".view").textContent(), /x–z grid/);
  }));

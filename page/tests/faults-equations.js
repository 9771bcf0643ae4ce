import assert from "node:assert/strict";
import { test } from "node:test";
import { card, dataOf, look, saved, show, written } from "./faults-support.js";
import { appell } from "./support.js";

const METHODS = ["lagrange", "maggi", "pseudo-linear", "multipliers", "dalembert", "kane", "appell"];
const FURTHER = ["hamilton", "routh", "birkhoff", "free-body"];
const latex = (model, ...words) => appell("derive", `examples/${model}.mech`, "--format", "latex", ...words);

test("a page of derive has each method as the command prints it, or says why not", () => {
  const { derivations, omissions } = dataOf(written("derive", "examples/cart_pendulum.mech"));
  const left = omissions.map((sentence) => sentence.split(":")[0]);
  assert.ok(!left.includes("hamilton") && !left.includes("routh"));
  const kept = [...METHODS, ...FURTHER].filter((method) => !left.includes(method));
  assert.deepEqual(
    derivations.map(({ result }) => result.latex).sort(),
    kept.map((method) => latex("cart_pendulum", "--method", method)).sort(),
  );
});

test("the equations of a large model", (t) =>
  look(written("derive", "examples/bicycle.mech"), async (page) => {
    const equations = card(page, "Equations");
    const menu = equations.getByRole("combobox", { name: "Method" });
    await t.test("have every method, or why one is left out", async () => {
      const left = await equations.locator(".omissions p").allTextContents();
      assert.equal((await menu.locator("option").count()) + left.length, METHODS.length + FURTHER.length);
      for (const sentence of left) assert.match(sentence, /^[a-z-]+: .{20}/);
    });
    await t.test("do not depend on what was derived before", async () => {
      await menu.selectOption(await menu.locator("option", { hasText: /pseudo/i }).textContent());
      assert.ok(String(await saved(equations, "Save LaTeX")) === latex("bicycle", "--method", "pseudo-linear"));
    });
    await t.test("are all printed, though they were never in view", async () => {
      await show(page, written("derive", "examples/rolling_disk.mech"));
      await menu.selectOption("The general equation of dynamics");
      await equations.getByLabel("Worked steps").check();
      const blank = equations.locator(".formula:not(:has(.katex)), details:not([open]) .formula");
      assert.ok((await blank.count()) > 0);
      await page.pdf();
      assert.equal(await blank.count(), 0);
    });
  }));

// A model of joints, units and included files, as a user meets its page.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { appell, folder, launch, open } from "./support.js";

const browser = await launch();
after(() => browser.close());

const ARM = `component arm(top, l)
  hinge pin(at = top)
  body rod(parent = pin, mass = 2 kg, com = top + [l, 0], inertia = 0.1 kg*m^2)
end
`;

/** An arm that falls from the level, with its pin at this point of the drawing. */
async function look(top, check) {
  const [file, html] = [join(folder, "arm.mech"), join(folder, "arm.html")];
  writeFileSync(join(folder, "parts.mech"), ARM);
  writeFileSync(
    file,
    `include "parts.mech"\nparam l = 250 mm\narm a(top = ${top}, l = l)\ngravity [0, -9.81] m/s^2\n` +
      "output swing = a.pin.angle in deg, load = a.pin.force.y in N\n",
  );
  appell("simulate", file, "--until", "0.5", "-o", html);
  const { page, faults } = await open(browser, html, { viewport: { width: 420, height: 700 } });
  const result = await check(page);
  assert.deepEqual(faults, []);
  await page.close();
  return result;
}

test("a joint is drawn at its point, and the view does not reach for the drawing's origin", async () => {
  const drawn = (page) =>
    page.evaluate(() => {
      const { drawing } = window.appell.results.viewer;
      const sign = drawing.root.getObjectByName("a.pin");
      return { at: sign.getWorldPosition(sign.position.clone()).toArray(), size: drawing.layout.size };
    });
  const [near, far] = [await look("[0, 0]", drawn), await look("[30, -40]", drawn)];
  assert.ok(Math.hypot(far.at[0] - 30, far.at[1] + 40, far.at[2]) < 1e-4, `${far.at}`);
  assert.ok(Math.abs(far.size / near.size - 1) < 1e-2, `${far.size}, ${near.size}`);
});

test("axes and values have their units, and the included file is shown", () =>
  look("[0, 0]", async (page) => {
    const history = page.getByRole("region", { name: "Time history" });
    // At the start the pin bears m g J/(J + m l²).
    assert.match(await history.textContent(), /swing0 deg.*load8\.72 N/);
    const [saved] = await Promise.all([page.waitForEvent("download"), history.getByText("SVG").click()]);
    assert.match(readFileSync(await saved.path(), "utf8"), />t \(s\)<.*>deg<.*>N</);
    assert.match(
      await page.getByRole("region", { name: "Model" }).textContent(),
      /l250 mm.*parts\.mech.*component arm/s,
    );
  }));

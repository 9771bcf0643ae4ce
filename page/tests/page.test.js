import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { appell, folder, launch, open, root } from "./support.js";

const browser = await launch();
after(() => browser.close());
const html = join(folder, "page.html");
const example = (name) => readFileSync(join(root, "examples", name), "utf8");

function model(text, name = "model.mech") {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function table(csv) {
  const [header, ...lines] = csv.trim().split("\n");
  const rows = lines.map((line) => line.split(","));
  return Object.fromEntries(header.split(",").map((name, i) => [name, rows.map((row) => Number(row[i]))]));
}

/** Looks at the page that a command writes, which must give no error and ask for nothing. */
async function look(words, examine, options) {
  if (words) appell(...words, "-o", html);
  const { page, faults } = await open(browser, html, options);
  await examine(page);
  assert.equal(await page.locator(".katex-error").count(), 0);
  assert.deepEqual(faults, []);
  await page.close();
}

async function download(page) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: /Download/ }).click(),
  ]);
  return readFileSync(await file.path(), "utf8");
}

for (const file of ["arm.urdf", "connecting_rod.msh"]) copyFileSync(join(root, "examples", file), join(folder, file));
const robot = 'import robot(file = "arm.urdf")\ngravity [0, 0, -9.81]\n';
const lastLink = [...example("arm.urdf").matchAll(/<link name="(\w+)"/g)].at(-1)[1];
for (const [kind, text, name, until] of [
  ["rigid", example("cart_pendulum.mech"), "bob", 2],
  ["rolling", example("rolling_disk.mech"), "disk", 2],
  ["flexible", example("flexible_arm.mech"), "load", 1],
  ["robot", robot, `robot.${lastLink}`, 0.5],
]) {
  test(`a ${kind} model is drawn where its CSV says`, async () => {
    const words = ["simulate", model(`${text}\noutput probe = ${name}.origin\n`), "--until", String(until)];
    words.push("--every", String(until / 500)); // else a page gains rows where the motion is fast
    const rows = table(appell(...words));
    await look(words, async (page) => {
      const pictures = new Set();
      if (kind === "flexible") await page.getByRole("combobox", { name: "Deformation" }).selectOption("× 1");
      for (const row of [125, 500]) {
        await page.getByRole("slider", { name: "Time" }).fill(String(rows.t[row]));
        const drawn = (await page.evaluate(() => window.appell.origins()))[name];
        // The page keeps poses in single precision.
        ["x", "y", "z"].forEach((axis, i) =>
          assert.ok(Math.abs(drawn[i] - rows[`probe.${axis}`][row]) < 1e-5, `${axis} at row ${row}`),
        );
        pictures.add((await page.locator(".view").screenshot()).toString("base64"));
      }
      assert.equal(pictures.size, 2);
      assert.deepEqual(table(await download(page))["probe.x"], rows["probe.x"]);
    });
  });
}

test("a robot's mesh is drawn", async () => {
  const urdf = `<robot><link name="o"/><link name="a"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>
    <visual><geometry><mesh filename="fin.obj"/></geometry></visual></link>
    <joint name="j" type="spherical"><parent link="o"/><child link="a"/></joint></robot>`;
  const pictures = new Set();
  for (const width of [0.5, 1]) {
    model(`v 0 0 0\nv 1 0 0\nv 0 ${width} 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n`, "fin.obj");
    await look(["simulate", model(urdf, "fin.urdf"), "--until", "1"], async (page) => {
      await page.getByRole("slider", { name: "Time" }).fill("0");
      pictures.add((await page.locator(".view").screenshot()).toString("base64"));
    });
  }
  assert.equal(pictures.size, 2);
});

test("the keyboard plays and scrubs, on a phone's screen", () =>
  look(
    ["simulate", "examples/cart_pendulum.mech", "--until", "2"],
    async (page) => {
      await page.getByRole("slider", { name: "Time" }).press("End");
      assert.equal(await page.locator(".time").textContent(), "t = 2.000");
      await page.getByRole("button", { name: "Play" }).press("Enter");
      await page.waitForFunction(() => window.appell.clock.time > 0 && window.appell.clock.time < 2);
      await page.getByRole("button", { name: "Pause" }).press("Enter");
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    },
    { viewport: { width: 375, height: 700 }, colorScheme: "dark" },
  ));

test("every method is typeset, with its steps, and its LaTeX is copied", () =>
  look(["derive", "examples/chaplygin_sleigh.mech"], async (page) => {
    await page.getByLabel("Worked steps").check();
    for (let index = 0; index < 7; ++index) {
      await page.getByRole("combobox", { name: "Method" }).selectOption({ index });
      assert.ok((await page.locator(".katex").count()) > 3);
      assert.equal(await page.locator(".katex-error").count(), 0);
    }
    await page.evaluate(() => addEventListener("copy", () => (window.copied = document.activeElement.value)));
    await page.getByRole("button", { name: "Copy LaTeX" }).click();
    assert.equal(
      await page.evaluate(() => window.copied),
      appell("derive", "examples/chaplygin_sleigh.mech", "--method", "appell", "--steps", "--format", "latex"),
    );
  }));

test("a mode moves the bodies in its shape", () =>
  // Two equal masses between three equal springs: together, and then against each other.
  look(
    [
      "linearize",
      model(
        "coord a, b\nparticle A(mass = 1, at = [1 + a, 0])\nparticle B(mass = 1, at = [2 + b, 0])\npotential a^2 + b^2 + (a - b)^2",
      ),
    ],
    async (page) => {
      for (const [mode, ratio] of [
        ["Mode 1", 1],
        ["Mode 2", -1],
      ]) {
        await page.getByRole("button", { name: mode }).click();
        const { A, B } = await page.evaluate(() => window.appell.origins());
        assert.ok(Math.abs((B[0] - 2) / (A[0] - 1) - ratio) < 1e-4, mode);
      }
    },
  ));

test("a solid, a root locus and sweeps have pages", async () => {
  await look(["simulate", "examples/connecting_rod.mech", "--until", "0.002"], async (page) =>
    assert.match(await page.locator(".view").textContent(), /von Mises/),
  );
  await look(["linearize", "examples/bicycle.mech", "--vary", "v=0:10:11"], async (page) =>
    assert.match(await page.locator("main").textContent(), /v = 4\.2923825 it becomes stable/),
  );
  for (const more of [[], ["--vary", "m=-1:2:4"]]) {
    const words = ["sweep", "examples/cart_pendulum.mech", "--until", "1", "--vary", "l=0.5:1:5", ...more];
    await look(words, async (page) => assert.deepEqual(table(await download(page)).phi, table(appell(...words)).phi));
  }
});

test("what users write stays text", () => {
  const text =
    '# </script><script>window.broken = 1</script><!-- <img src="x">\ncoord x_滑块 = 1\nkinetic x_滑块\'^2\npotential x_滑块^2\n';
  return look(["simulate", model(text, "<b>&amp;.mech"), "--until", "1"], async (page) => {
    assert.equal((await page.locator("pre").textContent()).trim(), text.trim());
    assert.equal(await page.locator("h1").textContent(), "<b>&amp;.mech");
    assert.equal(await page.evaluate(() => window.broken), undefined);
  });
});

test("the page runs in a notebook's frame", () => {
  const code = "import appell; print(appell.load('examples/cart_pendulum.mech').simulate(1).page()._repr_html_())";
  writeFileSync(
    html,
    execFileSync(join(root, "build/venv/bin/python"), ["-c", code], { cwd: root, maxBuffer: 1 << 28 }),
  );
  return look(null, async (page) => {
    const frame = page.frames()[1];
    await frame.waitForFunction(() => window.appell);
    const { bob } = await frame.evaluate(() => window.appell.origins());
    assert.ok(Math.abs(bob[1] + 0.4) < 1e-6); // l cos 60°
  });
});

test("a million rows make a small page that keeps a peak of one row", async () => {
  const spike = model(example("cart_pendulum.mech") + "output spike = if(abs(t - 77.7777) < 1e-5, 5, sin(t))\n");
  await look(["simulate", spike, "--until", "100", "--every", "1e-4"], async (page) => {
    const rows = table(await download(page));
    assert.ok(rows.spike.includes(5) && rows.t.length < 100_000 && rows.t.at(-1) === 100);
  });
  assert.ok(statSync(html).size < 10e6);
});

test("a run that fails keeps its page, and says why", () => {
  rmSync(html); // an earlier result would stay
  assert.throws(() => appell("simulate", model("state z = 1\node z' = z^2"), "--until", "2", "-o", html), {
    status: 1,
  });
  return look(null, async (page) => assert.match(await page.getByRole("alert").textContent(), /blows up/));
});

// What the tests of the page's faults share.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { appell, folder, launch, open } from "./support.js";

const browser = await launch();
after(() => browser.close());
let count = 0;

export const PHONE = { viewport: { width: 320, height: 700 }, hasTouch: true, isMobile: true };

export function file(text, ending = "mech") {
  const path = join(folder, `file${++count}.${ending}`);
  writeFileSync(path, text);
  return path;
}

/** The path of the page that a command writes. */
export function written(...words) {
  const path = join(folder, `page${++count}.html`);
  appell(...words, "-o", path);
  return path;
}

export function dataOf(path) {
  return JSON.parse(readFileSync(path, "utf8").match(/id="data">(.*?)<\/script>/)[1]);
}

/** Looks at a page, which must give no error and ask for nothing. */
export async function look(path, examine, options) {
  const { page, faults } = await open(browser, path, options);
  try {
    await examine(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** Puts the data of another page in this one's place, which is quicker than opening it. */
export function show(page, path) {
  return page.evaluate((data) => window.appell.results.show(data), dataOf(path));
}

export function card(page, name) {
  return page.getByRole("region", { name, exact: true });
}

/** The place on the screen at shares of a chart's width and height, from its lower left. */
export async function spot(chart, across, up = 0.5) {
  const area = chart.locator(".u-over").first();
  await area.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await area.boundingBox();
  return [x + across * width, y + (1 - up) * height];
}

export async function drag(chart, from, to) {
  const { mouse } = chart.page();
  await mouse.move(...(await spot(chart, ...from)));
  await mouse.down();
  await mouse.move(...(await spot(chart, ...to)));
  await mouse.up();
}

export async function saved(place, name) {
  const [download] = await Promise.all([
    place.page().waitForEvent("download"),
    place.getByRole("button", { name, exact: true }).click(),
  ]);
  return readFileSync(await download.path());
}

export function near(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** With the hyphen that the command writes for a minus. */
export function plain(text) {
  return text.replaceAll("−", "-");
}

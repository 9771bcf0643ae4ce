// Times the studio in headless Chromium, for bench/studio.py. It prints JSON. Its arguments are Chromium's.
import { launch, open, shows, textOf } from "./tests/support.js";

const [EDITS, SLIDING_MS] = [21, 4000];
const { browser } = await launch("chromium", process.argv.slice(2));
const { page } = await open(browser);
await shows(page, ".formula", "\\ddot{\\phi}");
const ready = await page.evaluate(() => performance.now());

/** Runs in the page. */
async function measure(text, edits, slidingMs) {
  const { studio } = window;
  const turn = () => new Promise((done) => setTimeout(done));
  const until = async (holds) => {
    while (!holds()) await turn();
  };
  const times = [];
  for (let i = 0; i < edits; ++i) {
    const start = performance.now();
    studio.editor.replace(`${text}potential ${101 + i}*phi^2/2\n`);
    await until(
      () =>
        studio.motion.isSettled() &&
        document
          .querySelector(".formula:last-child")
          .closest(".card")
          .textContent.includes(`${101 + i}`),
    );
    times.push(performance.now() - start);
    await new Promise((done) => setTimeout(done, 200));
  }
  studio.editor.replace(text);
  await until(() => studio.motion.isSettled());
  const slider = document.querySelector('[aria-label="l"]');
  let results = 0;
  for (const end = performance.now() + slidingMs; performance.now() < end; ++results) {
    slider.value = 0.6 + (results % 50) / 100;
    slider.dispatchEvent(new Event("input"));
    await until(() => studio.motion.isSettled());
  }
  return { edit: times.sort((a, b) => a - b)[edits >> 1], slider: results / (slidingMs / 1000) };
}

const figures = await page.evaluate(measure, await textOf(page), EDITS, SLIDING_MS);
const stats = await page.evaluate(async () => {
  [...document.querySelectorAll("button")].find((each) => each.textContent === "chain").click();
  while (!window.studio.editor.view.state.doc.toString().includes("const n"))
    await new Promise((done) => setTimeout(done, 50));
  await new Promise((done) => setTimeout(done, 5000));
  return JSON.parse((await window.studio.command(["stats", "chain.mech", "--format", "json"])).out);
});
console.log(JSON.stringify({ ready, ...figures, chain: stats.ns_per_call }));
await browser.close();

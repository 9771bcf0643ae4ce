// For bench/page.py: prints the seconds that each page takes to open and draw, in a browser that is already running.
import { launch, open } from "./tests/support.js";

const ROUNDS = 3;
const browser = await launch();
for (const file of process.argv.slice(2)) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const { page, faults } = await open(browser, file);
    times.push((performance.now() - start) / 1000);
    if (faults.length > 0) throw new Error(faults.join("\n"));
    await page.close();
  }
  console.log(Math.min(...times));
}
await browser.close();

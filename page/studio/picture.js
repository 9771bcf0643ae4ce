// Takes the picture of docs/studio.md from the real studio: node studio/picture.js.
import { join } from "node:path";
import { root } from "../tests/support.js";
import { launch, open, shows } from "./tests/support.js";

const { browser } = await launch("chromium");
const { page } = await open(browser);
await page.setViewport({ width: 1400, height: 1020 });
await shows(page, ".formula", "\\ddot{\\phi}");
await page.evaluate(() => document.fonts.ready);
await page.screenshot({ path: join(root, "docs", "pictures", "studio.png") });
await browser.close();

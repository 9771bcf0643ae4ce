// What the studio's tests and its benchmark share: the two browsers, and a reader's actions.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { root } from "../../tests/support.js";

export const address = pathToFileURL(join(root, "dist", "studio.html")).href;

const path = (program) => execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

/** Chromium, or Firefox through WebDriver BiDi. What it saves goes to `folder`. */
export async function launch(name, flags = []) {
  const folder = mkdtempSync(join(tmpdir(), "appell-studio-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const options = {
    chromium: {
      executablePath: process.env.CHROMIUM ?? path("chromium"),
      args: [
        "--no-sandbox",
        "--use-angle=swiftshader",
        "--enable-unsafe-swiftshader",
        "--force-prefers-reduced-motion",
        ...flags,
      ],
      downloadBehavior: { policy: "allow", downloadPath: folder },
    },
    firefox: {
      browser: "firefox",
      executablePath: process.env.FIREFOX ?? (name === "firefox" ? path("firefox-esr") : ""),
      extraPrefsFirefox: {
        "ui.prefersReducedMotion": 1,
        "browser.download.folderList": 2,
        "browser.download.dir": folder,
      },
    },
  };
  return {
    browser: await puppeteer.launch({ defaultViewport: { width: 1400, height: 900 }, ...options[name] }),
    folder,
  };
}

/** `faults` gathers the page's errors, and whatever it asks for besides itself. */
export async function open(browser) {
  const page = await browser.newPage();
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error.stack ?? error)));
  page.on(
    "request",
    (request) => /^(data|blob):/.test(request.url()) || request.url().startsWith(address) || faults.push(request.url()),
  );
  await page.goto(address);
  return { page, faults };
}

/** Until the text of what the selector finds, on the open tab or beside it, holds this. */
export function shows(page, selector, text) {
  return page.waitForFunction(
    (selector, text) =>
      [...document.querySelectorAll(selector)].some(
        (each) => each.checkVisibility() && each.textContent.includes(text),
      ),
    { polling: 20, timeout: Number(process.env.PATIENCE_MS ?? 90_000) },
    selector,
    text,
  );
}

export async function press(page, text) {
  await shows(page, "button", text);
  await page.evaluate(
    (text) =>
      [...document.querySelectorAll("button")]
        .find((each) => each.checkVisibility() && each.textContent === text)
        .click(),
    text,
  );
}

/** Types into a field of the open tab, or of the sliders. */
export function fill(page, label, value, event = "change") {
  return page.evaluate(
    (label, value, event) => {
      const field = [...document.querySelectorAll(`[aria-label="${label}"]`)].find((each) => each.checkVisibility());
      field[field.type === "checkbox" ? "checked" : "value"] = value;
      field.dispatchEvent(new Event(event, { bubbles: true }));
    },
    label,
    value,
    event,
  );
}

export const textOf = (page) => page.evaluate(() => window.studio.editor.view.state.doc.toString());
export const write = (page, text) => page.evaluate((text) => window.studio.editor.replace(text), text);

/** Each file is a name and its bytes. */
export function drop(page, files) {
  return page.evaluate(
    (files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.querySelector(".cm-content").dispatchEvent(
        Object.defineProperty(new Event("drop", { bubbles: true, cancelable: true }), "dataTransfer", {
          value: dataTransfer,
        }),
      );
    },
    files.map(([name, bytes]) => [name, [...bytes]]),
  );
}

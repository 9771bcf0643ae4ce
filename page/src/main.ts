// Puts the page together from its data.
import type { Page } from "./data";
import { element } from "./dom";
import { Results } from "./results";
import { themeButton } from "./theme";

const page: Page = JSON.parse(document.getElementById("data")?.textContent ?? "");
document.title = `${page.title} · Appell`;
const main = element("main");
document.body.append(
  element(
    "header",
    {},
    element("div", {}, element("h1", {}, page.title), element("p", {}, page.summary)),
    themeButton(),
  ),
  main,
  element("footer", {}, `Appell ${page.version}`),
);
const results = new Results(main);
results.show(page);

// For scripts that drive the page, as the tests do.
Object.assign(window, { appell: { results, clock: results.clock, origins: () => results.viewer?.origins() } });

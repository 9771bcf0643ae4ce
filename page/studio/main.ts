import { Studio } from "./studio";

const studio = new Studio(document.body);
void studio.start();

// For scripts that drive the studio, as the tests and the benchmark do.
Object.assign(window, { studio });

// Faults that the page once had. The parts run in one process, so that they share a browser.
import "./faults-equations.js";
import "./faults-linear.js";
import "./faults-results.js";
import "./faults-run.js";
import "./faults-sweep.js";

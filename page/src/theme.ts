// Light and dark, for what the style sheet cannot colour.
import { button } from "./dom";

const listeners = new Set<() => void>();
const system = matchMedia("(prefers-color-scheme: dark)");

function apply(dark: boolean): void {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  for (const listener of listeners) listener();
}
apply(system.matches);
system.addEventListener("change", () => apply(system.matches));

/** Returns the way to stop listening. */
export function onTheme(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function themeButton(): HTMLButtonElement {
  return button("Light / dark", () => apply(document.documentElement.dataset.theme !== "dark"));
}

/** One of the style sheet's variables. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Turning a hue by this many degrees never comes back to an earlier one. */
const GOLDEN_ANGLE = 137.508;

/** The style sheet has the first colours. */
export function seriesColour(index: number): string {
  return colour(`series-${index}`) || `hsl(${((index * GOLDEN_ANGLE) % 360).toFixed(1)}, 55%, 52%)`;
}

// From dark blue through green to yellow, rising evenly in lightness.
const RAMP = [
  [48, 44, 120],
  [44, 108, 160],
  [46, 160, 150],
  [130, 200, 100],
  [248, 224, 70],
];
export const RAMP_CSS = `linear-gradient(to right, ${RAMP.map((rgb) => `rgb(${rgb.join(" ")})`).join(", ")})`;

/** Red, green and blue up to 255, for a share from 0 to 1. */
export function ramp(share: number): number[] {
  const at = Math.min(Math.max(share || 0, 0), 1) * (RAMP.length - 1);
  const low = Math.min(Math.floor(at), RAMP.length - 2);
  return RAMP[low].map((x, i) => x + (at - low) * (RAMP[low + 1][i] - x));
}

export function rampColour(share: number): string {
  return `rgb(${ramp(share).map(Math.round).join(", ")})`;
}

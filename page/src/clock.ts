// The time that the drawing and the plots share, and the controls that move it.
import { button, element, figure, select } from "./dom";

const SPEEDS = [0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 5, 10, 100, 1e3, 1e4, 1e6];

/** A run that lasts between these many seconds plays in real time, and any other takes about the third. */
const [SHORTEST, LONGEST, USUAL] = [1, 60, 6];

export class Clock {
  time = 0;
  end = 0;
  /** The model's own time at the start, which is below 0 for a run into the past. */
  origin = 0;
  playing = false;
  speed = 1;
  private readonly listeners: (() => void)[] = [];
  private request = 0;

  /** Back to the start of another motion, at a speed that suits it. */
  reset(end: number): void {
    const off = (speed: number): number => Math.abs(Math.log(end / speed / USUAL));
    const real = end === 0 || (end >= SHORTEST && end <= LONGEST);
    this.speed = real ? 1 : SPEEDS.reduce((a, b) => (off(b) < off(a) ? b : a));
    [this.time, this.end] = [0, end];
  }

  listen(listener: () => void): void {
    this.listeners.push(listener);
  }

  seek(time: number): void {
    this.time = Math.min(Math.max(time, 0), this.end);
    for (const listener of this.listeners) listener();
  }

  play(on: boolean): void {
    this.playing = on && this.end > 0;
    cancelAnimationFrame(this.request);
    let last: number | undefined;
    const tick = (now: number): void => {
      this.request = requestAnimationFrame(tick);
      this.seek((this.time + (Math.min(now - (last ?? now), 200) / 1000) * this.speed) % this.end || 0);
      last = now;
    };
    if (this.playing) this.request = requestAnimationFrame(tick);
    this.seek(this.time);
  }

  /** Plays, unless the reader has asked for less motion. */
  start(): void {
    this.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  controls(): HTMLElement {
    const play = button("Play", () => this.play(!this.playing));
    play.classList.add("primary");
    const scrub = element("input", {
      type: "range",
      min: "0",
      step: "any",
      "aria-label": "Time",
    });
    scrub.addEventListener("input", () => {
      const time = scrub.valueAsNumber;
      this.play(false);
      this.seek(time);
    });
    scrub.addEventListener("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.play(!this.playing);
    });
    const shown = element("span", { class: "time" });
    const speed = select(
      "Speed",
      SPEEDS.map((x) => `${figure(x)}×`),
      SPEEDS.indexOf(this.speed),
      (i) => (this.speed = SPEEDS[i]),
    );
    const speeds = speed.querySelector("select");
    this.listen(() => {
      const decimals = Math.min(12, Math.max(0, 3 - Math.floor(Math.log10(this.end || 1))));
      const label = this.playing ? "Pause" : "Play";
      if (play.textContent !== label) play.textContent = label;
      scrub.max = String(this.end);
      scrub.valueAsNumber = this.time;
      shown.textContent = `t = ${(this.origin + this.time).toFixed(decimals)}`;
      if (speeds && SPEEDS[speeds.selectedIndex] !== this.speed) speeds.selectedIndex = SPEEDS.indexOf(this.speed);
    });
    return element("div", { class: "controls" }, play, scrub, shown, speed);
  }
}

// How a unit is written beside a name, and after a number.

/** As in `swing (deg)`. */
export function headed(name: string, unit: string): string {
  return unit ? `${name} (${unit})` : name;
}

export function measured(number: string, unit = ""): string {
  return unit ? `${number} ${unit}` : number;
}

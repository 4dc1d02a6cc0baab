import { spend } from '../budget';

const ROUNDING_STEPS = 150;

/** Writes a float as the conversions `%e`, `%f` and `%g` do. `%g` is also the form that `str` gives. */
export function floatText(value: number, style = 'g'): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? '+inf' : '-inf';
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  return sign + magnitudeText(Math.abs(value), style).replace(/(e[+-])(\d)$/, '$10$2');
}

function magnitudeText(value: number, style: string): string {
  if (style === 'e') return sixPlaces((places) => value.toExponential(places));
  if (style === 'f') return value < 1e21 ? sixPlaces((places) => value.toFixed(places)) : `${BigInt(value)}.000000`;
  if (value !== 0 && (value < 1e-4 || value >= 1e6)) return value.toExponential();
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** JavaScript rounds an exact tie up, where Starlark rounds it to even. */
function sixPlaces(write: (places: number) => string): string {
  spend(ROUNDING_STEPS);
  const tie = /^(\d+\.\d{5}[02468])50*(e.*)?$/.exec(write(100));
  return tie ? `${tie[1]}${tie[2] ?? ''}` : write(6);
}

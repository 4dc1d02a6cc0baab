/** A Kubernetes quantity such as `500m` or `1.5Gi`, held exactly. */
export interface Quantity {
  readonly nanos: bigint;
  readonly notation: 'binary' | 'decimal' | 'exponent';
  /** Whether Kubernetes holds it as a whole number. That goes by how it is written: `1` is, and `1000m` is not. */
  readonly isWhole: boolean;
}

export const NANOS = 10n ** 9n;
const MOST_BINARY = (2n ** 63n - 1n) * NANOS;
const FORM = /^([+-]?)(\d{0,99})(?:\.(\d{0,99}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const BINARY = ' KMGTPE';
const DECIMAL = 'num kMGTPE';

export function parseQuantity(text: string): Quantity | undefined {
  const match = text === '' ? null : FORM.exec(text);
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', binary, decimal, exponent] = match;
  const twos = binary ? BINARY.indexOf(binary) : 0;
  const tens = (decimal ? 3 * DECIMAL.indexOf(decimal) - 9 : Number(exponent ?? 0)) - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(twos);
  const exact = tens >= -9 ? digits * 10n ** BigInt(tens + 9) : divideUp(digits, 10n ** BigInt(-9 - tens));
  const size = binary && exact > MOST_BINARY ? MOST_BINARY : exact;
  const length = (whole.replace(/^0+/, '').length || 1) + fraction.length;
  return {
    nanos: sign === '-' ? -size : size,
    notation: binary ? 'binary' : exponent === undefined ? 'decimal' : 'exponent',
    isWhole: tens >= 0 && length <= (binary ? 14 - 3 * twos : 18),
  };
}

/** As the API server writes it back: `0.5` is `500m`, and `1024Mi` is `1Gi`. */
export function formatQuantity({ nanos, notation }: Quantity): string {
  if (nanos === 0n) return '0';
  if (notation === 'binary' && nanos % (1024n * NANOS) === 0n) {
    const [amount, steps] = reduce(nanos / NANOS, 1024n, BINARY.length - 1);
    return `${amount}${BINARY[steps]}i`;
  }
  if (notation === 'binary' && nanos % NANOS === 0n && nanos / NANOS > 1024n) return String(nanos / NANOS);
  const [amount, steps] = reduce(nanos, 1000n, notation === 'exponent' ? Infinity : DECIMAL.length - 1);
  if (steps === 3) return String(amount);
  return `${amount}${notation === 'exponent' ? `e${3 * steps - 9}` : DECIMAL[steps]}`;
}

function reduce(amount: bigint, base: bigint, most: number): [amount: bigint, steps: number] {
  let [rest, steps] = [amount, 0];
  for (; rest % base === 0n && steps < most; steps++) rest /= base;
  return [rest, steps];
}

function divideUp(amount: bigint, divisor: bigint): bigint {
  return (amount + divisor - 1n) / divisor;
}

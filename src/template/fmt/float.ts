export type FloatFormat = 'b' | 'e' | 'E' | 'f' | 'g' | 'G' | 'x' | 'X';

/** The number 0.`digits` × 10^`point`, without trailing zeros. Zero has no digits. */
interface Decimal {
  digits: string;
  point: number;
}

/** Go's `strconv.FormatFloat`; precision -1 asks for the fewest digits that identify the number. By default, `%v`. */
export function formatFloat(value: number, format: FloatFormat = 'g', precision = -1): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  if (value < 0 || Object.is(value, -0)) return `-${formatFloat(-value, format, precision)}`;
  switch (format) {
    case 'g':
      return general(value, precision);
    case 'f':
      return precision < 0 ? fixed(shortest(value), 0) : fixedRounded(exact(value), precision);
    case 'e':
      return scientific(precision < 0 ? shortest(value) : round(exact(value), precision + 1), Math.max(precision, 0));
    case 'x':
      return hexadecimal(value, precision);
    case 'b': {
      const { mantissa, exponent } = binary(value);
      return `${mantissa}p${signed(exponent, 1)}`;
    }
    default:
      return formatFloat(value, format.toLowerCase() as FloatFormat, precision).toUpperCase();
  }
}

function general(value: number, precision: number): string {
  if (precision < 0 && value >= 1e-4 && value < 1e6) return String(value);
  const significant = Math.max(precision, 1);
  const decimal = precision < 0 ? shortest(value) : round(exact(value), significant);
  const exponent = decimal.point - 1;
  return exponent < -4 || exponent >= (precision < 0 ? 6 : significant) ? scientific(decimal, 0) : fixed(decimal, 0);
}

function fixedRounded(decimal: Decimal, places: number): string {
  return fixed(round(decimal, decimal.point + places), places);
}

function fixed({ digits, point }: Decimal, leastPlaces: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point >= 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  return withFraction(whole, fraction.padEnd(leastPlaces, '0'));
}

function scientific({ digits, point }: Decimal, leastPlaces: number): string {
  return `${withFraction(digits[0] ?? '0', digits.slice(1).padEnd(leastPlaces, '0'))}e${signed(point - 1, 2)}`;
}

function hexadecimal(value: number, precision: number): string {
  let { mantissa, exponent } = binary(value);
  if (value === 0) exponent = -52;
  for (; value !== 0 && mantissa < 1n << 52n; exponent--) mantissa <<= 1n;
  if (precision >= 0 && precision < 13) {
    const dropped = BigInt(52 - 4 * precision);
    const toEven = (1n << (dropped - 1n)) - 1n + ((mantissa >> dropped) & 1n);
    mantissa = ((mantissa + toEven) >> dropped) << dropped;
    if (mantissa === 1n << 53n) [mantissa, exponent] = [1n << 52n, exponent + 1];
  }
  const digits = mantissa.toString(16);
  const fraction = digits.slice(1).replace(/0+$/, '').padEnd(precision, '0');
  return `0x${withFraction(digits.slice(0, 1), fraction)}p${signed(exponent + 52, 2)}`;
}

function withFraction(whole: string, fraction: string): string {
  return fraction ? `${whole}.${fraction}` : whole;
}

function signed(exponent: number, width: number): string {
  return (exponent < 0 ? '-' : '+') + String(Math.abs(exponent)).padStart(width, '0');
}

function binary(value: number): { mantissa: bigint; exponent: number } {
  const bits = new BigUint64Array(Float64Array.of(value).buffer)[0] as bigint;
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  return { mantissa: biased ? fraction | (1n << 52n) : fraction, exponent: Math.max(biased, 1) - 1075 };
}

function decimalOf(digits: string, point: number): Decimal {
  const trimmed = digits.replace(/0+$/, '');
  return { digits: trimmed, point: trimmed ? point : 1 };
}

function shortest(value: number): Decimal {
  const [digits = '', exponent] = value.toExponential().split('e');
  return decimalOf(digits.replace('.', ''), Number(exponent) + 1);
}

/** Every digit, because `toFixed` and `toPrecision` round a tie up and Go rounds it to even. */
function exact(value: number): Decimal {
  const { mantissa, exponent } = binary(value);
  const digits = String(exponent >= 0 ? mantissa << BigInt(exponent) : mantissa * 5n ** BigInt(-exponent));
  return decimalOf(digits, digits.length + Math.min(exponent, 0));
}

function round(decimal: Decimal, count: number): Decimal {
  const { digits, point } = decimal;
  if (count >= digits.length) return decimal;
  if (count < 0) return decimalOf('', 0);
  const kept = digits.slice(0, count);
  const rest = digits.slice(count);
  const up = rest === '5' ? BigInt(kept) % 2n === 1n : rest > '5';
  const rounded = up ? String(BigInt(kept) + 1n) : kept;
  return decimalOf(rounded, point + rounded.length - count);
}

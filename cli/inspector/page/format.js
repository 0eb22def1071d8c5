const grouped = new Intl.NumberFormat("en");
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/** @param {number | string} value */
export const formatCount = (value) => grouped.format(BigInt(value));

/** @param {number | string} value @param {string} one @param {string} many */
export const formatCountWithNoun = (value, one, many) =>
  `${formatCount(value)} ${Number(value) === 1 ? one : many}`;

/**
 * Says how much of a list is shown, or nothing for an empty one.
 * @param {number} shown @param {string} total @param {string} one @param {string} many
 */
export function formatShare(shown, total, one, many) {
  const all = formatCountWithNoun(total, one, many);
  if (shown === 0) return "";
  return shown < Number(total) ? `The first ${formatCount(shown)} of ${all}` : all;
}

/**
 * Formats a number for a legend or an axis, where its magnitude matters more than its digits.
 * @param {number} value
 */
export function formatApproximate(value) {
  const size = Math.abs(value);
  return size >= 1e9 || (size > 0 && size < 1e-4) ? value.toExponential(2) : rounded.format(value);
}

/** @param {number} ns */
export function formatDuration(ns) {
  if (ns === 0) return "0";
  const [scale, unit] = ns >= 999.5e6 ? [1e9, "s"] : ns >= 999.5e3 ? [1e6, "ms"] : [1e3, "µs"];
  return `${Number((ns / scale).toPrecision(3))} ${unit}`;
}

/** Returns the fewest digits that parse back to the same 32-bit float. @param {number} value */
export function formatFloat32(value) {
  const exact = Math.fround(value);
  for (let digits = 1; digits < 9; ++digits) {
    const short = Number(exact.toPrecision(digits));
    if (Math.fround(short) === exact) return String(short);
  }
  return String(Number(exact.toPrecision(9)));
}

/**
 * Returns the smallest step of 1, 2 or 5 times a power of ten that is at least `span`.
 * @param {number} span
 */
export function niceStep(span) {
  const power = 10 ** Math.floor(Math.log10(span));
  return power * ([1, 2, 5].find((factor) => factor * power >= span) ?? 10);
}

// Numbers as people read them.

export const count = (number) => number.toLocaleString('en-US');
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.length; ++unit) bytes /= 1024;
  return `${bytes.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

export function duration(micros) {
  if (micros === undefined) return '';
  const seconds = micros / 1e6;
  const [amount, unit] =
    micros < 1000 ? [micros, 'µs'] : seconds < 1 ? [micros / 1000, 'ms'] : seconds < 120 ? [seconds, 's']
      : seconds < 7200 ? [seconds / 60, 'min'] : [seconds / 3600, 'h'];
  return `${Number(amount.toPrecision(3))} ${unit}`;
}

// Swedish dates are ISO dates, here in the browser's time zone.
export const date = (micros) => (micros ? new Date(micros / 1000).toLocaleString('sv-SE') : '');
export const time = (micros) => date(micros).slice(11);

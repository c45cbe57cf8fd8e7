const DECIMALS = 3;
const STRING = /"(?:[^"\\]|\\.)*"/g;
/** What opens a chat template's control tokens, and what cannot be seen. */
const UNSAFE = /[<[\p{Cc}\p{Cf}\u2028\u2029]/gu;

/** Kept exact: rounding could take a force, a speed or a path over its limit. */
const VERBATIM = new Set(['suggestion', 'action', 'next', 'advice', 'limits']);

function rounded(value: unknown): unknown {
  if (typeof value === 'number') return Number(value.toFixed(DECIMALS));
  if (Array.isArray(value)) return value.map(rounded);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, VERBATIM.has(key) ? each : rounded(each)]),
  );
}

const escaped = (character: string): string =>
  character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Compact JSON, in which no label or record can close its string, start a line or spell a chat template's token. */
export function dataText(value: object): string {
  return JSON.stringify(rounded(value)).replace(STRING, (text) => text.replace(UNSAFE, escaped));
}

import { InputError } from '../input-error.ts';

/** A shorter key is a placeholder such as "none", and hiding it would garble ordinary words. */
const MIN_SECRET = 6;

/** The key as it goes into a header. fetch would refuse a bad one with a message that quotes it. */
export function checkedKey(given: string | undefined, name: string): string | undefined {
  const key = given?.trim();
  if (key && !/^[\x20-\x7e]+$/.test(key))
    throw new InputError(`${name} holds a line break or another character that no key has. Copy it again.`);
  return key || undefined;
}

/** An endpoint may echo the key, and whatever it says may end up in a log. */
export function withoutKey(text: string, key: string | undefined): string {
  return key && key.length >= MIN_SECRET ? text.replaceAll(key, '(key)') : text;
}

/** Parses JSON from the endpoint. Writing it out again first undoes any escapes that disguise the key. */
export function parseWithoutKey(text: string, key: string | undefined): unknown {
  try {
    return JSON.parse(withoutKey(JSON.stringify(JSON.parse(text)), key && JSON.stringify(key).slice(1, -1)));
  } catch {
    return undefined;
  }
}

import { InputError } from '../input-error.ts';
import { counted, LIMITS } from './limits.ts';
import { isContainer, type Source } from './source.ts';
import { yamlSource } from './yaml-source.ts';

/**
 * Large files are written by programs, as JSON, and JSON.parse is many times faster than the YAML parser. That one is
 * left for finding a place in the text. Gives undefined for anything that only it can read or explain.
 */
export function jsonSource(text: string, name: string): Source | undefined {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    return undefined;
  }
  // JSON.parse keeps the last of two equal keys without a word, which leaves fewer keys than the text has.
  if (countKeys(data, name) !== countWrittenKeys(text)) return undefined;

  let located: Source | undefined;
  const slow = (): Source => {
    located ??= yamlSource(text, name);
    return located;
  };
  return {
    name,
    data,
    position: (path, inKey) => slow().position(path, inKey),
    written: (path) => slow().written(path),
  };
}

/** Undefined for data that the YAML reader would refuse with a place. */
function countKeys(data: unknown, name: string): number | undefined {
  let keys = 0;
  let values = 0;
  for (let level = [data], depth = 0; level.length > 0; depth++) {
    values += level.length;
    if (values > LIMITS.values) {
      throw new InputError(`${name}: more than ${counted(LIMITS.values)} values, which is the limit.`);
    }
    const containers = level.filter(isContainer);
    for (const container of containers) {
      if (depth >= LIMITS.nesting || Object.hasOwn(container, '__proto__')) return undefined;
      if (!Array.isArray(container)) keys += Object.keys(container).length;
    }
    level = containers.flatMap((container) => (Array.isArray(container) ? container : Object.values(container)));
  }
  return keys;
}

/** Outside its strings, valid JSON has one colon for each key. */
function countWrittenKeys(json: string): number {
  let keys = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    if (json[at] === '\\') at++;
    else if (json[at] === '"') inString = !inString;
    else if (json[at] === ':' && !inString) keys++;
  }
  return keys;
}

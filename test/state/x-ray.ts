// Reads every field of an object graph through the debugger, private ones too. It knows nothing of snapshots, so a field
// that someone adds to the state and forgets to save shows here.
import { Session } from 'node:inspector';

const session = new Session();
session.connect();

function post(method, params) {
  let answer;
  session.post(method, params, (error, result) => {
    if (error) throw error;
    answer = result;
  });
  return answer;
}

function privateFieldsOf(instance) {
  globalThis.xRayed = instance;
  const { objectId } = post('Runtime.evaluate', { expression: 'xRayed', objectGroup: 'x-ray' }).result;
  const { privateProperties = [] } = post('Runtime.getProperties', { objectId, ownProperties: true });
  const fields = privateProperties.filter(({ value }) => value);
  post('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: 'function (...values) { globalThis.xRayed = values; }',
    arguments: fields.map(({ value: { objectId, value, unserializableValue } }) => ({
      objectId,
      value,
      unserializableValue,
    })),
  });
  post('Runtime.releaseObjectGroup', { objectGroup: 'x-ray' });
  return fields.map(({ name }, index) => [name, globalThis.xRayed[index]]);
}

/** Caches, which are filled when someone asks. */
const DERIVED = new Set(['#standing', '#occupied', 'sites']);

/** A copy as plain data. Maps and sets keep their order. */
export function xRay(value, seen = new Set()) {
  if (typeof value === 'function') return undefined;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
    return [...value].map((item) => xRay(item, seen));
  }
  const isInstance = Object.getPrototypeOf(value) !== Object.prototype;
  if (isInstance && seen.has(value)) return `the same ${value.constructor.name}`;
  if (isInstance) seen.add(value);
  const fields = [...Object.entries(value), ...(isInstance ? privateFieldsOf(value) : [])];
  const kept = fields.filter(([name]) => !(isInstance && DERIVED.has(name)));
  return Object.fromEntries(kept.map(([name, item]) => [name, xRay(item, seen)]));
}

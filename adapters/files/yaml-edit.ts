// Changes a YAML or JSON file as text. Writing its data out again would lose comments, and the zeros of `sku: 007`.
import { isSeq, type Pair, type ParsedNode, parseDocument, stringify, type YAMLMap } from 'yaml';

/** `was` is its index in the file's list. With no `value`, its text stays. */
export type ListEntry = { was: number; value?: object } | { was?: undefined; value: object };

type Splice = [from: number, to: number, text: string];

interface Found {
  root: YAMLMap.Parsed;
  pair: Pair<ParsedNode, ParsedNode | null> | undefined;
}

function find(text: string, key: string): Found {
  const root = parseDocument(text).contents as YAMLMap.Parsed;
  return { root, pair: root.items.find((pair) => String(pair.key) === key) };
}

/** A block's range takes in the line break after it. */
const endOf = (text: string, { range }: ParsedNode): number => text.slice(0, range[1]).trimEnd().length;
const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;
const indentOf = (text: string, { range: [at] }: ParsedNode): string => ' '.repeat(at - lineStart(text, at));
const nextLine = (text: string, at: number): number => text.indexOf('\n', at) + 1;

function inline(value: unknown, { flow }: YAMLMap.Parsed): string {
  if (flow) return JSON.stringify(value);
  const options = { collectionStyle: 'flow', flowCollectionPadding: false, aliasDuplicateObjects: false } as const;
  return stringify(value, { ...options, lineWidth: 0 }).trimEnd();
}

function spliced(text: string, splices: Splice[]): string {
  return splices
    .toSorted((a, b) => b[0] - a[0])
    .reduce((edited, [from, to, put]) => edited.slice(0, from) + put + edited.slice(to), text);
}

/** `written` follows the key's colon. */
function withWritten(text: string, key: string, { root, pair }: Found, written: string): string {
  if (pair) {
    const colon = text.indexOf(':', pair.key.range[1]) + 1;
    return spliced(text, [[colon, Math.max(colon, pair.value ? endOf(text, pair.value) : 0), written]]);
  }
  const at = root.flow ? root.range[0] + 1 : nextLine(text, endOf(text, root));
  return spliced(text, [
    [at, at, root.flow ? `\n  "${key}":${written},` : `${indentOf(text, root)}${key}:${written}\n`],
  ]);
}

/** Sets a key of the top level. The text must end with a line break. */
export function withValue(text: string, key: string, value: string): string {
  const found = find(text, key);
  return withWritten(text, key, found, ` ${inline(value, found.root)}`);
}

/** Sets a list of the top level. Entries that it had keep their order, and new ones follow them. */
export function withList(text: string, key: string, entries: readonly ListEntry[]): string {
  const found = find(text, key);
  const { root } = found;
  const list = found.pair?.value;
  const items = isSeq<ParsedNode>(list) ? list.items : [];
  const textOf = ({ was, value }: ListEntry): string => {
    const item = value || was === undefined ? undefined : items[was];
    return item ? text.slice(item.range[0], endOf(text, item)) : inline(value, root);
  };
  if (!isSeq(list) || list.flow) {
    const lines = entries.map(textOf);
    const written = root.flow
      ? ` [\n    ${lines.join(',\n    ')}\n  ]`
      : lines.map((line) => `\n${indentOf(text, root)}  - ${line}`).join('');
    return withWritten(text, key, found, lines.length === 0 ? ' []' : written);
  }

  const kept = new Map(entries.map((entry) => [entry.was, entry]));
  const splices = items.map((item, index): Splice => {
    const [entry, start, end] = [kept.get(index), item.range[0], endOf(text, item)];
    if (entry) return [start, end, textOf(entry)];
    const dash = [...text.slice(0, start).matchAll(/^ *-\s/gm)].at(-1)?.index ?? start;
    return [dash, nextLine(text, end), ''];
  });
  const indent = indentOf(text, list);
  const added = entries.filter(({ was }) => was === undefined).map((entry) => `${indent}- ${textOf(entry)}\n`);
  const end = nextLine(text, endOf(text, items.at(-1) ?? list));
  return spliced(text, [...splices, [end, end, added.join('')]]);
}

import {
  type Alias,
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type YAMLMap,
} from 'yaml';
import { InputError } from '../input-error.ts';
import { didYouMean } from '../text.ts';
import { counted, LIMITS } from './limits.ts';
import { isContainer, type KeyPath, quoted, refusal, type Source, shortened, valueAt } from './source.ts';

type MaybeNode = ParsedNode | null | undefined;
type Entry = { key?: ParsedNode; value: MaybeNode };
type Place = (offset: number) => string;
/** What to do with a key that is given twice. To `merge` is what ROS does: the later value counts. */
export type Repeats = 'refuse' | 'merge';

export const NOT_YAML = 'not valid YAML or JSON';
const TOO_DEEP = `nested more than ${LIMITS.nesting} levels deep, which is the limit.`;

/** Reads YAML, and so JSON too, within the limits. */
export function yamlSource(text: string, name: string, repeats: Repeats = 'refuse'): Source {
  checkTokenCount(text, name);
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineAndColumn = (offset: number): [number, number] => {
    const { line, col } = lines.linePos(offset);
    return [line, col];
  };
  const place: Place = (offset) => [name, ...lineAndColumn(offset)].join(':');

  const root = compose(tokenize(text, lines, place), text.length, place);
  if (!root) throw new InputError(`${name}: is empty.`);
  const tree = new Tree(place, repeats);
  const data = tree.build(root, 0);
  if (tree.faults.length > 0) throw refusal([...new Set(tree.faults)]);

  const entryAt = (path: KeyPath): Entry | undefined =>
    path.length === 0 ? { value: root } : tree.entry(valueAt(data, path.slice(0, -1)), path.at(-1));
  const position: Source['position'] = (path, inKey) => {
    const entry = entryAt(path);
    if (!entry) return position(path.slice(0, -1));
    return lineAndColumn(((inKey ? entry.key : entry.value) ?? entry.key ?? root).range[0]);
  };
  const written: Source['written'] = (path) => {
    const node = tree.target(entryAt(path)?.value);
    return isScalar(node) ? node.source : undefined;
  };
  return { name, data, position, written };
}

/** Lexing alone is quick and keeps nothing. */
function checkTokenCount(text: string, name: string): void {
  if (text.length < LIMITS.tokens / 2) return;
  let count = 0;
  for (const _ of new Lexer().lex(text)) {
    if (++count > LIMITS.tokens) {
      throw new InputError(`${name}: more than ${counted(LIMITS.tokens)} YAML tokens, which is the limit.`);
    }
  }
}

/** Feeds the parser by hand, so that the limits apply before anything recurses or piles up. */
function* tokenize(text: string, lines: LineCounter, place: Place): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  const wrapping = 2; // The document, and the scalar in hand.
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') throw new InputError(`${place(token.offset)}: ${notYaml(token.message)}`);
      yield token;
    }
    if (parser.stack.length > LIMITS.nesting + wrapping) throw new InputError(`${place(parser.offset)}: ${TOO_DEEP}`);
  }
  yield* parser.end();
}

function notYaml(cause: string): string {
  return `${NOT_YAML}: ${shortened(cause.replace(/\s+/g, ' '))}.`;
}

function documentsOf(tokens: Iterable<CST.Token>, length: number): Document.Parsed[] {
  const { stackTraceLimit } = Error;
  // The library makes an Error for each of a million stray commas, and their stacks would take most of the time.
  Error.stackTraceLimit = 0;
  try {
    // Tree finds duplicate keys in linear time; the library's own check is quadratic.
    return [
      ...new Composer({ schema: 'core', resolveKnownTags: false, uniqueKeys: false }).compose(tokens, true, length),
    ];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function compose(tokens: Iterable<CST.Token>, length: number, place: Place): ParsedNode | undefined {
  let root: ParsedNode | undefined;
  for (const { contents, errors, warnings } of documentsOf(tokens, length)) {
    const fault = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (fault) throw new InputError(`${place(fault.pos[0])}: ${notYaml(fault.message)}`);
    if (!contents || (isScalar(contents) && contents.source === '')) continue;
    if (root) throw new InputError(`${place(contents.range[0])}: a second document starts here; a file holds one.`);
    root = contents;
  }
  return root;
}

/** Turns nodes into plain data, with aliases and merge keys expanded, and keeps the way back to each node. */
class Tree {
  readonly faults: string[] = [];
  readonly #place: Place;
  readonly #repeats: Repeats;
  readonly #anchors = new Map<string, ParsedNode>();
  readonly #targets = new Map<Alias, ParsedNode>();
  readonly #origins = new Map<object, ParsedNode[] | Map<PropertyKey | undefined, Entry>>();
  #values = 0;
  #expanding = 0;

  constructor(place: Place, repeats: Repeats) {
    this.#place = place;
    this.#repeats = repeats;
  }

  entry(container: unknown, key: PropertyKey | undefined): Entry | undefined {
    const origin = isContainer(container) ? this.#origins.get(container) : undefined;
    if (!Array.isArray(origin)) return origin?.get(key);
    const value = origin[Number(key)];
    return value && { value };
  }

  target(node: MaybeNode): MaybeNode {
    return isAlias(node) ? this.#targets.get(node) : node;
  }

  build(node: MaybeNode, depth: number): unknown {
    if (!node) return null;
    if (++this.#values > LIMITS.values) {
      throw this.#error(node, `more than ${counted(LIMITS.values)} values with aliases expanded, which is the limit.`);
    }
    if (isAlias(node)) return this.#expand(node, depth);
    if (node.anchor && this.#expanding === 0) this.#anchors.set(node.anchor, node);
    if (isScalar(node)) return node.value;
    if (depth >= LIMITS.nesting) throw this.#error(node, TOO_DEEP);
    if (isMap(node)) return this.#mapping(node, depth + 1);
    const items = isSeq(node) ? (node.items as ParsedNode[]) : [];
    const list = items.map((item) => this.build(item, depth + 1));
    this.#origins.set(list, items);
    return list;
  }

  #expand(alias: Alias.Parsed, depth: number): unknown {
    const target = this.#targets.get(alias) ?? this.#anchors.get(alias.source);
    if (!target) {
      const hint = didYouMean(alias.source, this.#anchors.keys());
      throw this.#error(alias, `no anchor ${quoted(alias.source)} comes before this alias.${hint}`);
    }
    if (alias.range[0] < target.range[1]) throw this.#error(alias, 'this alias is inside its own anchor.');
    if (this.#targets.set(alias, target).size > LIMITS.aliases) {
      throw this.#error(alias, `more than ${counted(LIMITS.aliases)} aliases, which is the limit.`);
    }
    this.#expanding++;
    const value = this.build(target, depth);
    this.#expanding--;
    return value;
  }

  #mapping(node: YAMLMap.Parsed, depth: number): object {
    const values = new Map<string, unknown>();
    const entries = new Map<PropertyKey | undefined, Entry>();
    for (const { key, value } of node.items) {
      if (!isScalar(key) || key.source === '__proto__') throw this.#error(key ?? node, 'this cannot be a key.');
      const first = entries.get(key.source)?.key;
      if (first && this.#repeats === 'refuse') {
        const cause = `duplicate key ${quoted(key.source)}; the first is at ${this.#place(first.range[0])}.`;
        this.faults.push(`${this.#place(key.range[0])}: ${cause}`);
      }
      entries.set(key.source, { key, value });
      values.set(key.source, this.#merged(values.get(key.source), this.build(value, depth)));
    }

    const mergeKey = entries.get('<<')?.key;
    const parents = mergeKey ? [values.get('<<')].flat() : [];
    values.delete('<<');
    for (const parent of parents) {
      if (!isContainer(parent) || Array.isArray(parent))
        throw this.#error(mergeKey ?? node, '<< merges only mappings.');
      for (const [key, value] of Object.entries(parent).filter(([inherited]) => !values.has(inherited))) {
        values.set(key, value);
        entries.set(key, this.entry(parent, key) ?? { value: node });
      }
    }
    const mapping = Object.fromEntries(values);
    this.#origins.set(mapping, entries);
    return mapping;
  }

  #merged(earlier: unknown, later: unknown): unknown {
    if (!isContainer(earlier) || !isContainer(later)) return later;
    const [entries, laterEntries] = [this.#origins.get(earlier), this.#origins.get(later)];
    if (!(entries instanceof Map && laterEntries instanceof Map)) return later;
    for (const [key, entry] of laterEntries) entries.set(key, entry);
    for (const key of Object.keys(later)) earlier[key] = this.#merged(valueAt(earlier, [key]), later[key]);
    return earlier;
  }

  #error(node: ParsedNode, cause: string): InputError {
    return new InputError(`${this.#place(node.range[0])}: ${cause}`);
  }
}

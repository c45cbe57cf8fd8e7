import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { parseData, readDocument } from '../../../adapters/files/document.ts';
import { pointSchema } from '../../../safety/schema/basics.ts';
import { refused, written } from './support.ts';

const item = z.strictObject({
  id: z.string(),
  speed: z.number().positive().optional(),
  kind: z.enum(['keepout', 'limit']).optional(),
  at: pointSchema.optional(),
});
const schema = z.strictObject({ items: z.array(item), extra: z.union([item, z.string()]).optional() });
const read = (text, by = schema) => readDocument(written({ 'a.yaml': text }), by);

describe('readDocument', () => {
  it('reports every fault with its place, in the order of the file', () => {
    const text = 'items:\n  - { id: a, sped: 1 }\n  - kind: limt\n    speed: 0\n  - { id: c, at: [1], speed: "1,5" }\n';
    expect(refused(() => read(text)).split('\n')).toEqual([
      'a.yaml:2:14: items[0]: unknown key "sped". Did you mean "speed"?',
      'a.yaml:3:5: items[1].id: is missing; expected text.',
      'a.yaml:3:11: items[1].kind: expected one of keepout, limit, found the text "limt". Did you mean "limit"?',
      'a.yaml:4:12: items[1].speed: must be more than 0, found 0.',
      'a.yaml:5:18: items[2].at: expected 2 values ([x, y] in metres), found 1.',
      'a.yaml:5:30: items[2].speed: expected a number, found the text "1,5". Write it without quotes or a unit, and with a decimal point.',
    ]);
  });

  it.each([
    ['itmes: []', 'a.yaml:1:1: unknown key "itmes". Did you mean "items"?'],
    ['items: []\nwhatsoever: 1', 'a.yaml:2:1: unknown key "whatsoever". The keys here are items, extra.'],
    ['items: []\nextra: { id: a, Speed: 1 }', 'a.yaml:2:17: extra: unknown key "Speed". Did you mean "speed"?'],
    ['items: []\nextra: [1]', 'a.yaml:2:8: extra: expected a mapping of keys to values or text, found a list.'],
    ['items: [{ id: a, speed: }]', 'a.yaml:1:25: items[0].speed: expected a number, found nothing.'],
    ['items: [{ id: a, speed: .inf }]', 'a.yaml:1:25: items[0].speed: expected a number, found Infinity.'],
    ['items: []\nitems: []', 'a.yaml:2:1: duplicate key "items"; the first is at a.yaml:1:1.'],
    ['{"items": [], "items": []}', 'a.yaml:1:15: duplicate key "items"; the first is at a.yaml:1:2.'],
    ['{"items": [], "__proto__": {}}', 'a.yaml:1:15: this cannot be a key.'],
    ['{"items": [{"id": "\\":", "at": 1}]}', 'a.yaml:1:32: items[0].at: expected a list, found 1.'],
    ['items: []\n__proto__: {}', 'a.yaml:2:1: this cannot be a key.'],
    ['items: []\n---\nitems: []', 'a.yaml:3:1: a second document starts here; a file holds one.'],
    ['items: *none', 'a.yaml:1:8: no anchor "none" comes before this alias.'],
    ['items: &a [*a]', 'a.yaml:1:12: this alias is inside its own anchor.'],
    ['items: !include b.yaml', 'a.yaml:1:8: not valid YAML or JSON: Unresolved tag: !include.'],
    ['items:\n\t- id: a', 'a.yaml:2:1: not valid YAML or JSON: Tabs are not allowed as indentation.'],
    ['# nothing\n', 'a.yaml: is empty.'],
  ])('refuses %j', (text, message) => {
    expect(refused(() => read(text))).toBe(message);
  });

  it.each(['104', '000123', '1e3', '1.50', '0x1F', '+7', '12345678901234567890123', 'true', '.inf'])(
    'keeps %s as written where text is expected',
    (id) => {
      const { items } = read(`items:\n  - { id: &id ${id}, speed: 1e3 }\n  - id: *id`);
      expect(items).toEqual([{ id, speed: 1000 }, { id }]);
    },
  );

  it.each([
    ['```yaml\nitems: []\n```', 'a.yaml:1: this is a Markdown code fence.'],
    ['extra: a\nitems:\u00a0[]', 'a.yaml:2: this line has a no-break space'],
    ['// mine\n{\n"items": []\n}', 'a.yaml:1: a comment starts with #'],
  ])('names what pasting left in %j', (text, cause) => {
    expect(refused(() => read(text))).toContain(cause);
  });

  it('reads a list whose entries are all commented out as empty', () => {
    expect(read('---\nitems:\n  # - id: a\n---\n')).toEqual({ items: [] });
  });

  it('reads JSON that is indented with tabs', () => {
    expect(read(JSON.stringify({ items: [{ id: 'a/b' }] }, null, '\t'))).toEqual({ items: [{ id: 'a/b' }] });
  });

  it('keeps a number as written in JSON too', () => {
    expect(read('{"items": [{"id": 1e3}]}')).toEqual({ items: [{ id: '1e3' }] });
  });

  it('expands merge keys under the keys that are given, as often as a real file needs', () => {
    const { items } = read(`items:\n  - &a { id: 007, speed: 1 }\n${'  - { speed: 2, <<: *a }\n'.repeat(500)}`);
    expect(items.slice(1)).toEqual(Array(500).fill({ id: '007', speed: 2 }));
  });

  it('lists twenty faults and counts the rest', () => {
    const lines = refused(() => read(`items: [${'1, '.repeat(50)}]`)).split('\n');
    expect([lines.length, lines.at(-1)]).toEqual([21, '… and 30 more.']);
  });
});

describe('limits', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

  it('takes 32 levels and no more', () => {
    expect(JSON.stringify(read(nested(32), z.unknown()))).toBe(nested(32));
    for (const text of [nested(33), nested(100_000), '- '.repeat(100_000)]) {
      expect(refused(() => read(text, z.unknown()))).toContain('nested more than 32 levels');
    }
  });

  it('refuses aliases that multiply', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n}, `.repeat(9)}]`);
    expect(refused(() => read(['k0: &k0 x', ...levels].join('\n')))).toContain('more than 500,000 values');
  });

  it('refuses millions of values before it builds a tree of them', () => {
    expect(refused(() => read(`[${'1,'.repeat(500_000)}1]`))).toContain('more than 500,000 values');
    expect(refused(() => read(`[${'a,'.repeat(3_000_000)}]`))).toContain('more than 2,000,000 YAML tokens');
  });

  it('refuses a file above the size limit', () => {
    expect(refused(() => read('#'.repeat(8 * 1024 * 1024 + 1)))).toBe('a.yaml: is larger than the limit of 8 MB.');
  });
});

describe('parseData', () => {
  it('gives the same messages without a position', () => {
    expect(refused(() => parseData({ items: [{ id: 'a', sped: 1 }] }, schema, 'body'))).toBe(
      'body: items[0]: unknown key "sped". Did you mean "speed"?',
    );
  });

  it("takes a whole number as an id and leaves the caller's data alone", () => {
    const data = { items: [{ id: 104 }] };
    expect(parseData(data, schema, 'body')).toEqual({ items: [{ id: '104' }] });
    expect(data).toEqual({ items: [{ id: 104 }] });
  });
});

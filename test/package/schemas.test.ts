import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { schemaFiles } from '../../scripts/schemas.ts';

describe('the JSON Schemas', () => {
  it.each(schemaFiles())('$path is current; if not, run "npm run schemas"', ({ path, text }) => {
    expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(JSON.parse(text));
  });

  it('ask of a site only what has no default, and allow no unknown key', () => {
    const { text } = schemaFiles().find(({ path }) => path.endsWith('site.schema.json'));
    expect(JSON.parse(text)).toMatchObject({ required: ['version', 'robots'], additionalProperties: false });
  });
});

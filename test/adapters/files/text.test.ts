import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { decodeText, readText } from '../../../adapters/files/text.ts';
import { refused, written } from './support.ts';

const TEXT = 'name: Größe – 5 € “ok”\nid: 1\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const utf32 = (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)).buffer);

describe('decodeText', () => {
  const encoders = {
    'UTF-8': (text) => Buffer.from(text),
    'UTF-16 LE': utf16,
    'UTF-16 BE': (text) => utf16(text).swap16(),
    'UTF-32 LE': utf32,
    'UTF-32 BE': (text) => utf32(text).swap32(),
  };
  it.each(Object.keys(encoders))('reads %s with or without a mark, and any line ending', (name) => {
    for (const text of [TEXT, 'a,倉庫一,📦\n']) {
      for (const mark of ['', '\uFEFF']) {
        for (const ending of ['\n', '\r\n', '\r', '\r\r\n']) {
          expect(decodeText(encoders[name](mark + text.replaceAll('\n', ending)))).toBe(text);
        }
      }
    }
  });

  it('reads Windows-1252, also where it differs from Latin-1', () => {
    expect(decodeText(Buffer.from('name: Gr\xf6\xdfe \x96 5 \x80 \x93ok\x94\nid: 1\n', 'latin1'))).toBe(TEXT);
  });

  it('refuses what is not text', () => {
    expect(refused(() => decodeText(Buffer.from('PK\x03\x04\0\0ab'), 'a.zip'))).toMatch(/^a.zip: is not text/);
    expect(refused(() => decodeText(utf16(`\uFEFF${TEXT}`).subarray(0, 9)))).toContain('damaged UTF-16LE');
  });
});

describe('readText', () => {
  it('names the cause when a file cannot be read', () => {
    const path = written({ 'site.yaml': TEXT });
    expect(refused(() => readText(join(dirname(path), 'site.yml')))).toBe(
      'site.yml: no such file or folder. Did you mean "site.yaml"?',
    );
    expect(refused(() => readText(dirname(path)))).toContain('is a folder, not a file');
    expect(refused(() => readText(path, 10))).toContain('larger than the limit');
  });

  it.skipIf(!process.getuid?.())('names a lack of permission', () => {
    const path = written({ 'site.yaml': TEXT });
    chmodSync(path, 0);
    expect(refused(() => readText(path))).toBe('site.yaml: permission denied.');
  });
});

import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { decodeText, readText } from '../../../adapters/files/text.ts';
import { refused, written } from './support.ts';

const TEXT = 'name: Größe – 5 € “ok”\nid: 1\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const utf32 = (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)).buffer);

describe('decodeText', () => {
  it.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-8 with a mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-8 with two marks', (text) => Buffer.from(`\uFEFF\uFEFF${text}`)],
    ['UTF-16 LE', (text) => utf16(`\uFEFF${text}`)],
    ['UTF-16 BE', (text) => utf16(`\uFEFF${text}`).swap16()],
  ])('reads %s with any line ending', (_, encode) => {
    for (const text of [TEXT, 'a,倉庫一,📦\n']) {
      for (const ending of ['\n', '\r\n', '\r', '\r\r\n']) {
        expect(decodeText(encode(text.replaceAll('\n', ending)))).toBe(text);
      }
    }
  });

  it.each([
    ['UTF-16 without a mark', utf16(TEXT)],
    ['UTF-32', utf32(`\uFEFF${TEXT}`)],
    ['UTF-32 without a mark', utf32(TEXT).swap32()],
  ])('refuses %s, with the remedy', (_, bytes) => {
    expect(refused(() => decodeText(bytes, 'a'))).toBe('a: is not text: line 1 holds a zero byte. Save it as UTF-8.');
  });

  it('keeps a replacement character that was written as such', () => {
    expect(decodeText(Buffer.from('a\uFFFD'))).toBe('a\uFFFD');
  });

  it('reads Windows-1252, also where it differs from Latin-1', () => {
    expect(decodeText(Buffer.from('name: Gr\xf6\xdfe \x96 5 \x80 \x93ok\x94\nid: 1\n', 'latin1'))).toBe(TEXT);
  });

  it('refuses what is not text', () => {
    expect(refused(() => decodeText(Buffer.from('PK\x03\x04\0\0ab'), 'a.zip'))).toMatch(/^a.zip: is not text/);
    expect(refused(() => decodeText(utf16(`\uFEFF${TEXT}`).subarray(0, 9)))).toContain(
      'line 1 holds a damaged character',
    );
    expect(refused(() => decodeText(Buffer.from('\xef\xbb\xbfa\nGr\xf6', 'latin1')))).toContain(
      'line 2 holds a damaged',
    );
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

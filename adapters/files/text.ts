import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../input-error.ts';
import { readBytes } from './bytes.ts';
import { LIMITS } from './limits.ts';

/** Text without a byte-order mark, and with `\n` for every line ending. */
export function decodeText(bytes: Uint8Array, name = 'input'): string {
  // The Encoding Standard's "decode": a mark decides. Without one it must be told, and people save both UTF-8 and
  // Excel's plain CSV, which is Windows-1252.
  const isPlain = isUtf8(bytes);
  const decoded = legacyHookDecode(bytes, isPlain ? 'utf-8' : 'windows-1252');
  const text = decoded.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n');
  // In sound UTF-8, a replacement character was written as such.
  const at = text.search(isPlain ? /\0/ : /[\0\uFFFD]/);
  if (at < 0) return text;
  const cause = text[at] === '\0' ? 'a zero byte' : 'a damaged character';
  throw new InputError(`${name}: is not text: line ${lineAt(text, at)} holds ${cause}. Save it as UTF-8.`);
}

function lineAt(text: string, at: number): number {
  let line = 1;
  for (let index = 0; index < at; index++) if (text[index] === '\n') line++;
  return line;
}

export function readText(path: string, maxBytes: number = LIMITS.textBytes): string {
  return decodeText(readBytes(path, maxBytes), path);
}

import { isUtf8 } from 'node:buffer';
import { InputError } from '../input-error.ts';
import { readBytes } from './bytes.ts';
import { LIMITS } from './limits.ts';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'utf-32le' | 'utf-32be' | 'windows-1252';

const BYTE_ORDER_MARKS: [string, Encoding][] = [
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
];

/** Bytes 0x80 to 0x9f. Some Node releases decode windows-1252 as Latin-1, which differs only here. */
const WINDOWS_1252 = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ';

const SNIFFED_BYTES = 4096;

/** Text in whichever encoding it was saved, without a byte-order mark and with `\n` for every line ending. */
export function decodeText(bytes: Uint8Array, name = 'input'): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const encoding = detectEncoding(buffer);
  let text: string;
  try {
    text = decode(buffer, encoding);
  } catch (cause) {
    throw new InputError(`${name}: is not text, or is damaged ${encoding.toUpperCase()}.`, { cause });
  }
  if (text.includes('\0')) throw new InputError(`${name}: is not text: it holds zero bytes.`);
  return text.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n');
}

export function readText(path: string, maxBytes: number = LIMITS.textBytes): string {
  return decodeText(readBytes(path, maxBytes), path);
}

function detectEncoding(bytes: Buffer): Encoding {
  const start = bytes.toString('hex', 0, 4);
  const marked = BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  if (/^(?!00)..000000$/.test(start)) return 'utf-32le';
  if (/^000000(?!00)..$/.test(start)) return 'utf-32be';

  // Digits, punctuation and line ends have a zero high byte in UTF-16, whatever the language around them.
  const sample = bytes.subarray(0, SNIFFED_BYTES);
  const zerosAt = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.abs(even - odd) > sample.length / 20) return odd > even ? 'utf-16le' : 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

function decode(bytes: Buffer, encoding: Encoding): string {
  if (encoding === 'windows-1252') {
    return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
  }
  if (encoding === 'utf-32le' || encoding === 'utf-32be') {
    const utf8 = Buffer.alloc(bytes.length);
    let length = 0;
    for (let at = 0; at < bytes.length; at += 4) {
      const codePoint = encoding === 'utf-32le' ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at);
      length += utf8.write(String.fromCodePoint(codePoint), length);
    }
    return utf8.toString('utf8', 0, length);
  }
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

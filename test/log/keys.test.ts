import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkSignature, parseCheckpoint, signCheckpoint } from '../../src/log/checkpoint.ts';
import { homeFolder } from '../../src/log/home.ts';
import { localSigningKey, localVerifierKeys, rotateSigningKey } from '../../src/log/keyring.ts';
import { generateSigningKey, parseVerifierKey } from '../../src/log/keys.ts';
import { scratchDir } from '../support/files.ts';
import { closedLog, key } from './support.ts';

const trusted = async (home) => (await localVerifierKeys(home)).map(({ text }) => text);
const head = { origin: 'example/log', size: 3, root: 'ab'.repeat(32) };

test('the home folder is PICKBRIDGE_HOME, else the config folder', () => {
  expect(homeFolder({ PICKBRIDGE_HOME: '/a', XDG_CONFIG_HOME: '/b' })).toBe('/a');
  expect(homeFolder({ PICKBRIDGE_HOME: '', XDG_CONFIG_HOME: '/b' })).toBe('/b/pickbridge');
  expect(homeFolder({ XDG_CONFIG_HOME: 'relative' }, 'linux')).toBe(join(homedir(), '.config/pickbridge'));
});

test('racing first uses agree on one private key, readable by its owner alone', async () => {
  const home = join(scratchDir(), 'new');
  expect(await trusted(home)).toEqual([]);
  const keys = await Promise.all(Array.from({ length: 8 }, () => localSigningKey(home)));
  expect([...new Set(keys.map(({ verifier }) => verifier.text))]).toEqual(await trusted(home));
  expect(readdirSync(home)).toEqual(['signing-key.pem']);
  expect(statSync(join(home, 'signing-key.pem')).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(home, 'signing-key.pem'), 'utf8')).toMatch(/^-----BEGIN PRIVATE KEY-----/);
});

test('every key that ever signed stays trusted, even when rotations race', async () => {
  const home = scratchDir();
  const first = await localSigningKey(home);
  writeFileSync(join(home, 'trusted-keys'), `# a colleague\r\n${key.verifier.text}`);
  const later = await Promise.all([1, 2, 3].map(() => rotateSigningKey(home)));
  const all = await trusted(home);
  expect(all.toSorted()).toEqual([key, first, ...later].map(({ verifier }) => verifier.text).sort());
  expect(all[0]).toBe((await localSigningKey(home)).verifier.text);
  expect(all[0]).not.toBe(first.verifier.text);
});

test('a damaged key file is named and never replaced', async () => {
  const home = scratchDir();
  writeFileSync(join(home, 'trusted-keys'), '\nnonsense\n');
  await expect(localVerifierKeys(home)).rejects.toThrow(/trusted-keys, line 2/);
  writeFileSync(join(home, 'signing-key.pem'), 'nonsense');
  await expect(localSigningKey(home)).rejects.toThrow(/signing-key.pem is not/);
  await expect(rotateSigningKey(home)).rejects.toThrow(/signing-key.pem is not/);
  expect(readFileSync(join(home, 'signing-key.pem'), 'utf8')).toBe('nonsense');
});

test('a verifier key may have + in its last part, and a slip in it is caught', () => {
  let text = '';
  while (text.split('+').length < 4) text = generateSigningKey().verifier.text;
  expect(parseVerifierKey(` ${text}\n`).text).toBe(text);
  expect(() => parseVerifierKey(`x${text}`)).toThrow(/mistyped/);
  expect(() => parseVerifierKey(text.slice(0, -1))).toThrow(/not a verifier key/);
});

test('no flipped bit leaves a checkpoint valid', () => {
  const bytes = Buffer.from(signCheckpoint(head, key));
  const accepted = (candidate) => {
    try {
      return checkSignature(parseCheckpoint(candidate, 'it'), [key.verifier]).ok;
    } catch (error) {
      expect(error.kind).toBe('corrupt');
      return false;
    }
  };
  expect(accepted(bytes)).toBe(true);
  for (let bit = 0; bit < bytes.length * 8; bit++) {
    const changed = Buffer.from(bytes);
    changed[bit >> 3] ^= 1 << (bit & 7);
    expect(accepted(changed), `bit ${bit}`).toBe(false);
  }
});

test("a witness's signature does no harm", () => {
  const witnessed = signCheckpoint(head, key) + signCheckpoint(head, generateSigningKey()).split('\n\n')[1];
  const checkpoint = parseCheckpoint(Buffer.from(witnessed), 'it');
  expect(checkpoint).toMatchObject(head);
  expect(checkSignature(checkpoint, [key.verifier]).ok).toBe(true);
});

const hasOpenSsl3 = /^OpenSSL [3-9]/.test(spawnSync('openssl', ['version']).stdout?.toString() ?? '');

test.skipIf(!hasOpenSsl3)('OpenSSL accepts a checkpoint, given only the verifier key', async () => {
  const [text, signatureLine] = readFileSync(join(await closedLog(), 'checkpoint'), 'utf8').split('\n\n');
  const cwd = scratchDir();
  const raw = Buffer.from(key.verifier.text.split('+').slice(2).join('+'), 'base64').subarray(1);
  writeFileSync(join(cwd, 'key'), Buffer.concat([Buffer.from('302a300506032b6570032100', 'hex'), raw]));
  writeFileSync(join(cwd, 'signature'), Buffer.from(signatureLine.split(' ')[2], 'base64').subarray(4));
  const verify = (message) => {
    writeFileSync(join(cwd, 'text'), message);
    const args = 'pkeyutl -verify -pubin -keyform DER -inkey key -rawin -in text -sigfile signature';
    return spawnSync('openssl', args.split(' '), { cwd }).status;
  };
  expect(verify(`${text}\n`)).toBe(0);
  expect(verify(text)).toBe(1);
});

import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { auditLog } from '../../src/audit/audit.ts';
import { originOf, signCheckpoint } from '../../src/log/checkpoint.ts';
import { realDisk } from '../../src/log/disk.ts';
import { listSegments } from '../../src/log/folder.ts';
import { generateSigningKey } from '../../src/log/keys.ts';
import { leafHash, MerkleTree } from '../../src/log/merkle.ts';
import { openLog } from '../../src/log/writer.ts';
import { scratchDir } from '../support/files.ts';

export const key = generateSigningKey();

/** Real files without the wait for the device. */
export const quickDisk = {
  ...realDisk,
  open: async (...args) => ({ ...(await realDisk.open(...args)), sync: async () => {} }),
  syncFolder: async () => {},
};

export const open = (dir, options = {}) => openLog(dir, { key, trustedKeys: [], disk: quickDisk, ...options });
export const audit = (dir, options = {}) => auditLog(dir, { keys: [key.verifier.text], passes: [], ...options });
export const found = (result) => result.findings.map(({ code, seq }) => [code.replace('integrity.', ''), seq]);

/** Opens a run as the bridge does. */
export async function startRun(dir, options = {}) {
  const writer = await open(dir, options);
  const site = await writer.addFile('site.yaml', Buffer.from('version: 1\nname: small\n'));
  writer.append({ type: 'run', format: 1, key: writer.verifierKey, files: { [site.name]: site.sha256 } });
  if (writer.recovery) writer.append({ type: 'recovery', ...writer.recovery, open: [] });
  return writer;
}

export async function endRun(writer) {
  writer.append({ type: 'close' });
  await writer.close();
}

/** A closed run: `run`, then `steps` records, then `close`. */
export async function writeRun(dir, steps, options = {}) {
  const writer = await startRun(dir, options);
  for (let step = 0; step < steps; step++) writer.append({ type: 'step', step, text: 'Bücher 📦' });
  await endRun(writer);
  return dir;
}

export const closedLog = (steps = 8, options = {}) => writeRun(scratchDir(), steps, options);

export function snapshot(dir) {
  return new Map(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name))]));
}

export function restore(files, dir = scratchDir()) {
  for (const name of readdirSync(dir)) rmSync(join(dir, name), { recursive: true });
  for (const [name, bytes] of files) writeFileSync(join(dir, name), bytes);
  return dir;
}

export const storedBytes = (dir) => Buffer.concat(listSegments(dir).map((name) => readFileSync(join(dir, name))));
export const storedLines = (dir) => storedBytes(dir).toString().split('\n').slice(0, -1);

export function replaceSegments(dir, segments) {
  for (const name of listSegments(dir)) rmSync(join(dir, name));
  for (const [name, content] of Object.entries(segments)) writeFileSync(join(dir, name), content);
}

export function editLines(dir, edit) {
  const lines = storedLines(dir);
  edit(lines);
  replaceSegments(dir, { '000000000000.jsonl': lines.map((line) => `${line}\n`).join('') });
}

/** Rebuilds the chain as someone with write access could, and signs it if given a key. */
export function rewrite(dir, { edit = (record) => record, print = JSON.stringify, signer }) {
  const tree = new MerkleTree();
  let prev = '0'.repeat(64);
  editLines(dir, (lines) => {
    for (const [seq, line] of lines.entries()) {
      lines[seq] = print(edit({ ...JSON.parse(line), prev }));
      prev = leafHash(lines[seq]);
      tree.push(prev);
    }
  });
  const head = { origin: originOf(leafHash(storedLines(dir)[0])), size: tree.size, root: tree.root() };
  if (signer) writeFileSync(join(dir, 'checkpoint'), signCheckpoint(head, signer));
}

/** The folder as a kill would leave it: signed up to `run`, then `steps` synced records. */
export async function crashedLog(steps, options = {}) {
  const writer = await startRun(scratchDir(), { checkpointEveryMs: 1e9, ...options });
  await writer.sync();
  for (let step = 0; step < steps; step++) writer.append({ type: 'step', step, text: 'é' });
  await writer.sync();
  const copy = restore(snapshot(writer.dir));
  await writer.close();
  return copy;
}

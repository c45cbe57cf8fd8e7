import { fstatSync, writeSync } from 'node:fs';
import { open } from 'node:fs/promises';

// Tells a test how much of the segment had been synced when the process was killed.
const probe = await open(process.execPath);
const handles = Object.getPrototypeOf(probe);
await probe.close();

const { appendFile, datasync } = handles;
const segments = new WeakSet();

handles.appendFile = function (bytes) {
  if (bytes.subarray(0, 7).toString() === '{"seq":' && bytes.at(-1) === 0x0a) segments.add(this);
  return appendFile.call(this, bytes);
};

handles.datasync = async function () {
  const { size } = fstatSync(this.fd);
  await datasync.call(this);
  if (segments.has(this)) writeSync(2, `synced ${size}\n`);
};

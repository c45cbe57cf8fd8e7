import { createInterface } from 'node:readline';

/** The first line that a process prints. If it ends without one, the error holds what it said on standard error. */
export function firstLine(child) {
  let complaints = '';
  child.stderr.on('data', (text) => {
    complaints += text;
  });
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).once('line', resolve);
    child.once('close', () => reject(new Error(`It ended without printing a line.\n${complaints}`)));
  });
}

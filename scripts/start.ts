// `npm start`: builds the console if its source is newer, then serves the demo. Further arguments go to `serve`.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packagedFile } from '../adapters/package.ts';

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// The console also bundles the API's contract, the drawing code and the schemas.
const sources = ['src', 'safety', 'adapters'].flatMap((folder) =>
  readdirSync(packagedFile(folder), { recursive: true, encoding: 'utf8' }).map((name) =>
    join(packagedFile(folder), name),
  ),
);
const builtAt = changedAt(packagedFile('dist', 'console', 'index.html'));
if (sources.some((path) => changedAt(path) > builtAt)) {
  console.error('Building the console…');
  const vite = [packagedFile('node_modules', 'vite', 'bin', 'vite.js'), 'build', '--logLevel', 'warn'];
  const config = ['--config', packagedFile('src', 'console', 'vite.config.ts')];
  const { status } = spawnSync(process.execPath, [...vite, ...config], { stdio: ['ignore', 2, 2] });
  if (status !== 0) console.error('The console could not be built. The API is served all the same.');
}

// npm passes a SIGTERM on to its shell alone, whose end would leave the server running.
const shell = process.ppid;
setInterval(() => process.ppid !== shell && process.kill(process.pid, 'SIGTERM'), 250).unref();

// In this process, so that a signal reaches the server itself.
process.argv.splice(2, 0, 'serve');
await import('../src/cli/main.ts');

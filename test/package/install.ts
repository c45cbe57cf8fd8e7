// Installs the package outside the checkout, from a tarball and from a git URL, and uses it as a new user would.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { firstLine } from '../console/support/first-line.ts';
import { repoRoot } from '../support/files.ts';

const manifest = JSON.parse(readFileSync(join(repoRoot, 'package.json'), 'utf8'));
const work = mkdtempSync(join(tmpdir(), 'pickbridge-package-'));
const env = { ...process.env, PICKBRIDGE_HOME: join(work, 'home') };
const INTENT = 'move C-104 to bay 4';

const CONSUMER = `import { loadSite, openBridge } from 'pickbridge';

const { site } = loadSite();
const ids: string[] = site.cartons.map((carton) => carton.id);
// @ts-expect-error Fails if the types have decayed to any.
site.policy.noSuchLimit;
// @ts-expect-error The same for the bridge.
openBridge.noSuchMember;
console.log(ids.includes('C-104'), typeof openBridge);
`;

function run(cwd, command, ...args) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, env, encoding: 'utf8', timeout: 900_000 });
  assert.equal(status, 0, `${command} ${args.join(' ')}\n${error ?? ''}\n${stdout}\n${stderr}`);
  return stdout;
}

/** The working tree as a repository of its own, so that the git install sees uncommitted changes too. */
function snapshot() {
  const repo = join(work, 'repo');
  const files = run(repoRoot, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(join(repoRoot, name)))) {
    cpSync(join(repoRoot, file), join(repo, file));
  }
  run(repo, 'git', 'init', '--quiet');
  run(repo, 'git', 'add', '--all');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  run(repo, 'git', ...author, 'commit', '--quiet', '--message', 'Snapshot');
  return `git+${pathToFileURL(repo).href}`;
}

function tarball() {
  run(repoRoot, 'npm', 'pack', '--pack-destination', work);
  return join(
    work,
    readdirSync(work).find((name) => name.endsWith('.tgz')),
  );
}

function useCli(project) {
  const pickbridge = (...args) => run(project, join(project, 'node_modules', '.bin', 'pickbridge'), ...args);
  const expectMove = (...args) => {
    const { tasks, truth } = JSON.parse(pickbridge('run', INTENT, '--json', ...args));
    assert.deepEqual([tasks.map(({ outcome }) => outcome), truth.violations], [['verified'], []]);
  };
  assert.equal(pickbridge('--version').trim(), manifest.version);
  expectMove();

  pickbridge('init');
  const [, schema] = readFileSync(join(project, 'site.yaml'), 'utf8').match(/\$schema=(\S+)/);
  assert.equal(schema, './node_modules/pickbridge/schemas/site.schema.json');
  assert.ok(existsSync(join(project, schema)));
  expectMove('--site', 'site.yaml');
}

async function useConsole(project) {
  const server = spawn(join(project, 'node_modules', '.bin', 'pickbridge'), ['serve', '--port', '0', '--json'], {
    cwd: project,
    env,
  });
  const closed = once(server, 'close');
  try {
    const { url } = JSON.parse(await firstLine(server));
    const page = await fetch(url);
    assert.match(page.headers.get('content-security-policy'), /default-src 'self'/);
    const types = [];
    for (const [, path] of (await page.text()).matchAll(/(?:src|href)="([^"]+)"/g)) {
      assert.match(path, /^\/assets\//);
      const asset = await fetch(new URL(path, url));
      assert.ok(asset.ok && (await asset.text()).length > 0, path);
      types.push(asset.headers.get('content-type'));
    }
    assert.match(types.join(), /javascript/);
    assert.match(types.join(), /text\/css/);
  } finally {
    server.kill('SIGTERM');
  }
  assert.deepEqual(await closed, [0, null]);
}

function useLibrary(project) {
  writeFileSync(join(project, 'use.ts'), CONSUMER);
  const tsc = [join(repoRoot, 'node_modules', '.bin', 'tsc'), 'use.ts', '--strict', '--target', 'es2022'];
  for (const [module, resolution] of [
    ['preserve', 'bundler'],
    ['nodenext', 'nodenext'],
  ]) {
    run(project, ...tsc, '--types', 'node', '--module', module, '--moduleResolution', resolution);
  }
  assert.equal(run(project, process.execPath, 'use.js').trim(), 'true function');
}

try {
  for (const [name, source] of Object.entries({ tarball, git: snapshot })) {
    const project = join(work, `from-${name}`);
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }\n');
    const nodeTypes = `@types/node@${manifest.devDependencies['@types/node']}`;
    run(
      project,
      'npm',
      'install',
      '--engine-strict',
      '--no-audit',
      '--no-fund',
      '--prefer-offline',
      source(),
      nodeTypes,
    );
    useCli(project);
    await useConsole(project);
    useLibrary(project);
    console.log(`From ${name}: the CLI runs the demo and serves the console, and the library imports with its types.`);
  }
} finally {
  rmSync(work, { recursive: true, force: true });
}

// Runs the unit tests of safety/ for Stryker. Its Vitest runner starts a new worker for each mutant, which takes ten
// times as long as the tests. This one bundles them once, and evaluates the bundle afresh for each mutant.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import { buildSync } from 'esbuild';
import { expect } from 'vitest';

const require = createRequire(import.meta.url);

function bundleTests() {
  const files = readdirSync('test/safety', { recursive: true }).filter((name) =>
    /^(?!property).*\.test\.ts$/.test(name),
  );
  const contents = files.map((name) => `import './test/safety/${name}';`).join('\n');
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    external: ['vitest', 'zod'],
    platform: 'node',
    write: false,
    logLevel: 'error',
  });
  return outputFiles[0].text;
}

/** Stryker's calls in every expression slow the geometry down. Once coverage is known, a comparison will do. */
function withCheapSwitches(source) {
  return source
    .replace(/stryCov_\w+\("[^)]*\)/g, '0')
    .replace(/stryMutAct_\w+\("(\d+)"\)/g, '(mutantSwitch.id === $1 && mutantSwitch.hit())');
}

class MutantSwitch {
  id = -1;
  hitsLeft = Infinity;

  hit() {
    this.hitsLeft -= 1;
    if (this.hitsLeft < 0) throw new Error('the mutant loops');
    return true;
  }
}

/** The tests that the bundle declares. They may use `describe`, `it`, their `each` and `expect`, and must not be async. */
function collect(bundle, mutantSwitch) {
  const tests = [];
  const it = (name, body) => tests.push({ id: String(tests.length), name, body });
  const describe = (_, declare) => declare();
  for (const declare of [it, describe]) {
    declare.each = (rows) => (name, body) => {
      for (const [index, row] of rows.entries()) declare(`${name}, row ${index}`, () => body(...[row].flat()));
    };
  }
  const vitest = { describe, it, expect };
  bundle((name) => (name === 'vitest' ? vitest : require(name)), mutantSwitch);
  return tests;
}

function failureOf(work) {
  try {
    work();
    return undefined;
  } catch (error) {
    return String(error);
  }
}

class BundleRunner {
  #counting;
  #switching;
  /** Neighbouring mutants tend to die of the same test, so the latest killers go first. */
  #lastKills = new Map();
  #runs = 0;

  capabilities() {
    return { reloadEnvironment: true };
  }

  init() {
    const source = bundleTests();
    this.#counting = compileFunction(source, ['require']);
    this.#switching = compileFunction(withCheapSwitches(source), ['require', 'mutantSwitch']);
    // Compiling a parser does not pay for schemas that live for one mutant.
    require('zod').config({ jitless: true });
  }

  dryRun() {
    const stryker = {};
    globalThis.__stryker__ = stryker;
    const tests = collect(this.#counting).map(({ id, name, body }) => {
      stryker.currentTestId = id;
      const start = performance.now();
      const failureMessage = failureOf(body);
      return { id, name, status: failureMessage ? 1 : 0, failureMessage, timeSpentMs: performance.now() - start };
    });
    return { status: 'complete', tests, mutantCoverage: stryker.mutantCoverage };
  }

  mutantRun({ activeMutant, mutantActivation, testFilter, hitLimit }) {
    const mutantSwitch = new MutantSwitch();
    if (mutantActivation === 'static') mutantSwitch.id = Number(activeMutant.id);
    let tests;
    const unloadable = failureOf(() => {
      tests = collect(this.#switching, mutantSwitch).filter(({ id }) => testFilter?.includes(id) ?? true);
    });
    if (unloadable) return { status: 'error', errorMessage: unloadable };

    Object.assign(mutantSwitch, { id: Number(activeMutant.id), hitsLeft: hitLimit ?? Infinity });
    const recency = ({ id }) => this.#lastKills.get(id) ?? 0;
    for (const [index, test] of tests.sort((a, b) => recency(b) - recency(a)).entries()) {
      const failureMessage = failureOf(test.body);
      if (mutantSwitch.hitsLeft < 0) return { status: 'timeout', reason: 'the mutant loops' };
      if (!failureMessage) continue;
      this.#runs += 1;
      this.#lastKills.set(test.id, this.#runs);
      return { status: 'killed', killedBy: [test.id], failureMessage, nrOfTests: index + 1 };
    }
    return { status: 'survived', nrOfTests: tests.length };
  }
}

export const strykerPlugins = [{ kind: 'TestRunner', name: 'bundle', injectableClass: BundleRunner }];

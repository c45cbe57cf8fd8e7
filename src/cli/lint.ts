import type { Command } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import { count } from '../../adapters/text.ts';
import type { LintResult } from '../audit/lint/lint.ts';
import { jsonOption, siteOption } from './options.ts';
import { EXIT, say, sayJson } from './output.ts';

interface LintFlags {
  site?: string;
  svg?: string;
  strict?: boolean;
  json?: boolean;
}

const MAX_OF_A_CODE = 20;

async function sayResult({ site, errors, warnings, findings }: LintResult): Promise<void> {
  const { describePlace } = await import('../state/describe.ts');
  const counts = new Map<string, number>();
  for (const { severity, code, subject, message, remedy, place, at } of findings) {
    counts.set(code, (counts.get(code) ?? 0) + 1);
    if ((counts.get(code) as number) > MAX_OF_A_CODE) continue;
    say(`${place}: ${severity} ${code}: ${subject}${at ? ` at ${describePlace(at)}` : ''}`);
    say(`  ${message}`);
    say(`  Remedy: ${remedy}`);
    say();
  }
  for (const [code, all] of counts) {
    if (all > MAX_OF_A_CODE) say(`Not listed: ${all - MAX_OF_A_CODE} more of ${code}. --json gives them all.`);
  }
  say(
    `${site}: ${findings.length === 0 ? 'nothing found' : `${count(errors, 'error')}, ${count(warnings, 'warning')}`}.`,
  );
}

async function lint(file: string | undefined, flags: LintFlags): Promise<void> {
  if (file !== undefined && flags.site !== undefined)
    throw new InputError('Name the site once: as FILE or with --site.');
  const [{ loadSite }, { lintSite }] = await Promise.all([
    import('../../adapters/files/site.ts'),
    import('../audit/lint/lint.ts'),
  ]);
  const loaded = loadSite(file ?? flags.site);
  const found = lintSite(loaded);
  const result = { ...found, ok: flags.strict ? found.findings.length === 0 : found.ok };
  if (flags.svg !== undefined) {
    const [{ lintPicture }, { writeOutFile }] = await Promise.all([
      import('../audit/lint/picture.ts'),
      import('../audit/report/out-file.ts'),
    ]);
    await writeOutFile(flags.svg, { path: loaded.path, name: 'the site file' }, (write) =>
      write(lintPicture(loaded.site, result)),
    );
  }
  if (flags.json) sayJson(result);
  else await sayResult(result);
  if (!flags.json && flags.svg !== undefined) say(`Wrote ${flags.svg}`);
  process.exitCode = result.ok ? EXIT.ok : EXIT.no;
}

export function registerLint(program: Command): void {
  program
    .command('lint')
    .description('Find what is wrong with a site before a robot does. Exits 1 on any error.')
    .argument('[file]', 'the site file, in place of --site')
    .addOption(siteOption())
    .option('--svg <file>', 'draw the site, with the findings marked')
    .option('--strict', 'exit 1 on a warning too')
    .addOption(jsonOption())
    .action(lint);
}

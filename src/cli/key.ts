import type { Command } from 'commander';
import { note, say, sayJson } from './output.ts';

export function registerKey(program: Command): void {
  program
    .command('key')
    .description('Print the verifier key that auditors need. The signing key is made on first use.')
    .option('--rotate', 'replace the signing key first; logs signed by the old one still verify here')
    .option('--json', 'print one JSON document, with the other trusted keys too')
    .action(async ({ rotate, json }: { rotate?: boolean; json?: boolean }) => {
      const { localSigningKey, localVerifierKeys, rotateSigningKey } = await import('../log/keyring.ts');
      const key = (await (rotate ? rotateSigningKey() : localSigningKey())).verifier.text;
      if (rotate) note('The signing key is new. Give auditors this verifier key; a running writer keeps its old one.');
      if (json) sayJson({ key, trusted: (await localVerifierKeys()).map(({ text }) => text) });
      else say(key);
    });
}

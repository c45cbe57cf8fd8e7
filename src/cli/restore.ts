import { Argument, type Command } from 'commander';
import type { RestoreInput } from '../log/records/telemetry.ts';
import { type EditFlags, editLog, withEditOptions } from './offline-edit.ts';
import { identityFor } from './options.ts';

export function registerRestore(program: Command): void {
  withEditOptions(program.command('restore'))
    .description('Record that the brakes were repaired, or that a distrusted source can be trusted again.')
    .addArgument(new Argument('<subject>').choices(['braking', 'planner', 'operator', 'feed']))
    .argument('[name]', "the source's name")
    .option('--note <text>', 'why, for the auditor')
    .action(
      async (subject: RestoreInput['subject'], name: string | undefined, flags: EditFlags & { note?: string }) => {
        const { restoreBody } = await import('../state/experience/reports.ts');
        const what = { subject, name, note: flags.note };
        await editLog(flags, {
          bodyOf: (world) => restoreBody(world, identityFor(world.site, flags.operator), what),
          ask: (call) => call('restore', { body: what }),
          told: () =>
            subject === 'braking'
              ? "Restored: the robot counts on the site's braking again."
              : `Restored: the ${subject} ${name} is trusted like a new one.`,
        });
      },
    );
}

import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Body } from '../records/record.ts';
import type { World } from '../world/world.ts';
import { identityFor, jsonOption, operatorOption } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface DeskFlags {
  log?: string;
  connect?: string;
  operator?: string;
  json?: boolean;
}

interface ReconcileFlags extends DeskFlags {
  at?: Pose;
  elevation?: number;
  removed?: boolean;
  note?: string;
}

function parsePose(text: string): Pose {
  const numbers = text
    .replace(/^\s*\[|\]\s*$/g, '')
    .split(',')
    .map((part) => (part.trim() === '' ? Number.NaN : Number(part)));
  const [x, y, yaw = 0, ...extra] = numbers;
  if (x === undefined || y === undefined || extra.length > 0 || !numbers.every(Number.isFinite)) {
    throw new InvalidArgumentError('Give x,y or x,y,yaw in metres and radians.');
  }
  return [x, y, yaw];
}

async function atDesk<B extends Body>(
  flags: DeskFlags,
  bodyOf: (world: World) => B | undefined,
  told: (body?: B) => string,
): Promise<void> {
  const [{ recordAtDesk }, { NotAllowedError }, { lastingLogFolder }] = await Promise.all([
    import('../loop/desk.ts'),
    import('../loop/by-hand.ts'),
    import('./open-bridge.ts'),
  ]);
  const dir = flags.log ?? (flags.connect === undefined ? undefined : lastingLogFolder(flags.connect));
  if (dir === undefined) throw new InputError("Name the log with --log DIR, or a robot's own log with --connect URL.");
  try {
    const body = await recordAtDesk(dir, bodyOf);
    if (flags.json) sayJson({ recorded: body ?? null, log: dir });
    else say(told(body));
  } catch (error) {
    if (!(error instanceof NotAllowedError)) throw error;
    if (flags.json) sayJson({ recorded: null, log: dir, reason: error.message });
    else note(`refused: ${error.message}`);
    process.exitCode = EXIT.no;
  }
}

function withDeskOptions(command: Command): Command {
  return command
    .option('--log <dir>', 'the log folder')
    .addOption(new Option('--connect <url>', 'in place of --log: the log that is kept for this robot').conflicts('log'))
    .addOption(operatorOption())
    .addOption(jsonOption());
}

export function registerReset(program: Command): void {
  withDeskOptions(program.command('reset'))
    .description('Lift the latch that an emergency stop or a lost link has set. It takes an operator.')
    .action(async (flags: DeskFlags) => {
      const { resetBody } = await import('../loop/by-hand.ts');
      await atDesk(
        flags,
        (world) => world.latch && resetBody(world, identityFor(world.site, flags.operator)),
        (body) => (body ? `Reset by ${body.by.name}. The robot may move again.` : 'Nothing is latched.'),
      );
    });
}

export function registerReconcile(program: Command): void {
  withDeskOptions(program.command('reconcile'))
    .description('Record what a person did with a carton, such as taking it off the deck.')
    .argument('<carton>')
    .addOption(new Option('--at <x,y,yaw>', 'where it stands now').argParser(parsePose))
    .addOption(new Option('--elevation <m>', 'the height at which it stands (default: 0)').argParser(Number))
    .addOption(new Option('--removed', 'it has left the warehouse').conflicts(['at', 'elevation']))
    .option('--note <text>', 'why, for the auditor')
    .action(async (name: string, flags: ReconcileFlags) => {
      if (!flags.at && !flags.removed)
        throw new InputError('Say where the carton is with --at x,y,yaw, or give --removed.');
      const [{ reconcileBody }, { findCarton }] = await Promise.all([
        import('../loop/by-hand.ts'),
        import('../loop/intent.ts'),
      ]);
      await atDesk(
        flags,
        (world) => {
          const carton = findCarton(name, { cartons: [...world.cartons.values()], bays: [] });
          return reconcileBody(world, identityFor(world.site, flags.operator), {
            carton,
            pose: flags.at,
            elevation: flags.elevation,
            note: flags.note,
          });
        },
        (body) =>
          `Recorded: ${body?.carton} ${body?.pose ? `stands at (${body.pose.join(', ')})` : 'has left the warehouse'}.`,
      );
    });
}

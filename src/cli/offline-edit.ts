import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Body } from '../log/records/record.ts';
import type { Call } from '../server/client.ts';
import type { Latch } from '../state/latches.ts';
import type { World } from '../state/world.ts';
import { identityFor, jsonOption, operatorOption } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

export interface EditFlags {
  log?: string;
  connect?: string;
  url?: string;
  operator?: string;
  json?: boolean;
}

interface ReconcileFlags extends EditFlags {
  at?: Pose;
  elevation?: number;
  location?: string;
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

/** One edit, as it is done to a closed log and as it is done through a server. */
interface Edit<B extends Body> {
  bodyOf(world: World): B | undefined;
  /** In a fleet's log, the robots for each of which it is done. Default: any one. */
  robotsOf?(world: World): string[];
  /** Gives the seq of its record. */
  ask(call: Call): Promise<{ seq: number | null }>;
  told(body?: B): string;
}

async function throughServer<B extends Body>(call: Call, { ask }: Edit<B>): Promise<B | undefined> {
  const { seq } = await ask(call);
  if (seq === null) return undefined;
  const { records } = await call('records', { query: { after: seq - 1, limit: 1 } });
  return records[0] as Body as B | undefined;
}

/** Does the edit wherever the log is: with the server that holds it, or else in its folder. */
async function carryOut<B extends Body>(flags: EditFlags, edit: Edit<B>): Promise<{ body?: B; log?: string }> {
  const [{ asClaimed, clientFor, localServer, tokenFromEnvironment }, { robotLog }] = await Promise.all([
    import('./remote.ts'),
    import('./logs/robot-log.ts'),
  ]);
  const token = tokenFromEnvironment();
  if (flags.url !== undefined) {
    if (!token) throw new InputError('--url needs a token in PICKBRIDGE_TOKEN.');
    return { body: await throughServer(clientFor(flags.url, token), edit) };
  }
  const log = flags.log ?? (flags.connect === undefined ? undefined : (await robotLog(flags.connect)).dir);
  const server = await localServer(log);
  if (server) {
    const work = (call: Call): Promise<B | undefined> => throughServer(call, edit);
    const hasToken = token !== undefined && flags.operator === undefined;
    const body = await (hasToken ? work(clientFor(server.url, token)) : asClaimed(server, flags.operator, work));
    return { body, log: server.log };
  }
  if (log === undefined) {
    throw new InputError(
      "No server is running here. Name the log with --log DIR, or a robot's own with --connect URL.",
    );
  }
  const { editOffline } = await import('../runtime/offline-edit.ts');
  return { body: await editOffline(log, edit.bodyOf, edit.robotsOf), log };
}

export async function editLog<B extends Body>(flags: EditFlags, edit: Edit<B>): Promise<void> {
  const [{ NotAllowedError }, { StillLatchedError }, { ApiError }] = await Promise.all([
    import('../state/permission.ts'),
    import('../runtime/reset.ts'),
    import('../server/client.ts'),
  ]);
  try {
    const { body, log } = await carryOut(flags, edit);
    if (flags.json) sayJson({ recorded: body ?? null, log });
    else say(edit.told(body));
  } catch (error) {
    if (!(error instanceof NotAllowedError || error instanceof StillLatchedError || error instanceof ApiError))
      throw error;
    if (flags.json) sayJson({ recorded: null, log: flags.log, reason: error.message });
    else note(`refused: ${error.message}`);
    process.exitCode = EXIT.no;
  }
}

export function withEditOptions(command: Command): Command {
  return command
    .option('--log <dir>', 'the log folder, closed or held by a server (default: that of the server that runs here)')
    .addOption(new Option('--connect <url>', 'in place of --log: the log that is kept for this robot').conflicts('log'))
    .addOption(
      new Option('--url <url>', 'a server elsewhere, with the token in PICKBRIDGE_TOKEN').conflicts([
        'log',
        'connect',
        'operator',
      ]),
    )
    .addOption(operatorOption())
    .addOption(jsonOption());
}

export function registerReset(program: Command): void {
  withEditOptions(program.command('reset'))
    .description('Lift a latch, such as that of an emergency stop or a lost link. It takes an operator.')
    .argument('[latches...]', 'the number of each latch to lift; optional if there is only one')
    .action(async (names: string[], flags: EditFlags) => {
      if (names.some((name) => !/^\d{1,15}$/.test(name)))
        throw new InputError(
          'A latch is named by the number of its record. "pickbridge reset" lists those that stand.',
        );
      const named = names.length > 0 ? names.map(Number) : undefined;
      const { latchesNamed, resetBody } = await import('../runtime/reset.ts');
      let left: readonly Pick<Latch, 'seq' | 'reason'>[] = [];
      await editLog(flags, {
        bodyOf(world) {
          const body = resetBody(world, { identity: identityFor(world.site, flags.operator), named });
          left = left.filter(({ seq }) => !body?.latches?.includes(seq));
          return body;
        },
        robotsOf({ site, run, robots, latches }) {
          const standing = site.fleet ? [...robots.values()].flatMap((each) => each.latches) : latches;
          left = standing;
          return site.fleet ? [...new Set(latchesNamed(standing, named).map(({ robot }) => robot))] : [run.robot];
        },
        async ask(call) {
          const answer = await call('reset', { body: { latches: named } });
          left = (await call('listRobots')).robots.flatMap(({ latches }) => latches);
          return answer;
        },
        told(body) {
          if (!body) return 'Nothing is latched.';
          const rest = left.map(({ seq, reason }) => `Latch ${seq} still stands: ${reason}.`).join(' ');
          return `Reset by ${body.by.name}. ${rest || 'The robot may move again.'}`;
        },
      });
    });
}

export function registerReconcile(program: Command): void {
  withEditOptions(program.command('reconcile'))
    .description('Record what a person did with a carton, such as taking it off the deck.')
    .argument('<carton>')
    .addOption(new Option('--at <x,y,yaw>', 'where it stands now').argParser(parsePose))
    .addOption(new Option('--elevation <m>', 'the height at which it stands (default: 0)').argParser(Number))
    .addOption(
      new Option('--location <code>', 'the location of a rack in which it stands now').conflicts(['at', 'elevation']),
    )
    .addOption(new Option('--removed', 'it has left the warehouse').conflicts(['at', 'elevation', 'location']))
    .option('--note <text>', 'why, for the auditor')
    .action(async (name: string, flags: ReconcileFlags) => {
      if (!flags.at && !flags.location && !flags.removed)
        throw new InputError('Say where the carton is with --at x,y,yaw or --location, or give --removed.');
      const [{ reconcileBody }, { findCarton }] = await Promise.all([
        import('../runtime/by-hand.ts'),
        import('../planning/directory.ts'),
      ]);
      const { at: pose, elevation, location, note: why } = flags;
      await editLog(flags, {
        bodyOf(world) {
          const carton = findCarton(name, { cartons: [...world.cartons.values()], bays: [] });
          return reconcileBody(world, identityFor(world.site, flags.operator), {
            carton,
            pose,
            elevation,
            location,
            note: why,
          });
        },
        async ask(call) {
          const { cartons, load } = await call('state');
          const id = findCarton(name, { cartons: [...cartons, ...(load ? [load] : [])], bays: [] });
          return call('reconcile', {
            params: { id },
            body: { ...(location ? { location } : { pose: pose ?? null, elevation }), note: why },
          });
        },
        told: (body) =>
          `Recorded: ${body?.carton} ${body?.pose ? `stands at (${body.pose.join(', ')})` : 'has left the warehouse'}.`,
      });
    });
}

import { readdirSync } from 'node:fs';
import { type LoadedSite, loadSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { count } from '../../adapters/text.ts';
import type { Bridge } from '../runtime/bridge.ts';
import { Fleet } from '../runtime/fleet/fleet.ts';
import { interruptibly } from './interrupt.ts';
import { keptLog, openFor, type RobotFlags } from './open-bridge.ts';
import { identityFor } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';
import { type PlannerFlags, plannerFor } from './planner-options.ts';
import type { Job, Report, Setting } from './run-job.ts';
import type { OrderFlags } from './run-orders.ts';
import { intentJob, scriptJob } from './run-steps.ts';

interface RunFlags extends RobotFlags, PlannerFlags, OrderFlags {
  script?: string;
  site?: string;
  operator?: string;
  json?: boolean;
}

function print({ fields, lines }: Report, asJson: boolean, bridge?: Bridge | Fleet): void {
  const truth = bridge?.truth();
  if (asJson) {
    const twin = truth && {
      simSeconds: truth.seconds,
      truth: {
        cartons: truth.cartons,
        elevations: truth.elevations,
        robot: truth.robot,
        ...('robots' in truth && { robots: truth.robots }),
        violations: truth.violations,
      },
    };
    sayJson({ ...fields, log: bridge?.logDir, ...twin });
    return;
  }
  for (const line of lines) say(line);
  if (truth) {
    const { seconds, violations } = truth;
    say(
      `Twin: ${seconds.toFixed(1)} s simulated; the referee saw ${violations.length > 0 ? count(violations.length, 'violation') : 'no violations'}.`,
    );
    for (const each of violations)
      say(`  ${'robot' in each ? `${each.robot}: ` : ''}${each.kind}: ${each.subject} at ${each.at.toFixed(2)} s`);
  }
  if (bridge) say(`Log: ${bridge.logDir}`);
}

async function continuesALog(loaded: LoadedSite, flags: RunFlags): Promise<boolean> {
  const folder = flags.log ?? (await keptLog(loaded, flags))?.dir;
  try {
    return folder !== undefined && readdirSync(folder).length > 0;
  } catch {
    // If it is not merely absent, opening the log says what is wrong with it.
    return false;
  }
}

async function jobFor(intent: string, flags: RunFlags, setting: Setting): Promise<Job | Report> {
  if (flags.orders !== undefined) return (await import('./run-orders.ts')).ordersJob(flags.orders, flags, setting);
  const asJson = flags.json === true;
  return flags.script === undefined ? intentJob(intent, asJson, setting) : scriptJob(flags.script, asJson, setting);
}

export async function run(intent: string, flags: RunFlags): Promise<void> {
  if ([intent || undefined, flags.orders, flags.script].filter((given) => given !== undefined).length !== 1) {
    throw new InputError(
      'Give either an intent, as in: pickbridge run "move C-104 to bay 4", or --orders FILE, or --script FILE.',
    );
  }
  if (flags.script !== undefined && flags.planner !== undefined)
    throw new InputError('A script needs no --planner: its lines are the proposals.');
  if (flags.script !== undefined && flags.fleet && flags.robot === undefined)
    throw new InputError('A script drives one robot. With --fleet, name it with --robot.');
  const planner = await plannerFor(flags);
  const loaded = loadSite(flags.site);
  const identity = identityFor(loaded.site, flags.operator);
  const job = await jobFor(intent, flags, {
    loaded,
    identity,
    planner,
    isFleet: flags.fleet === true,
    continuesALog: await continuesALog(loaded, flags),
  });
  for (const warning of loaded.warnings) note(`warning: ${warning}`);
  if (!('work' in job)) return print(job, flags.json === true);

  await interruptibly(async (interrupt) => {
    const bridge = await openFor(loaded, flags, job.tell);
    const stop = (): void => bridge.stop(interrupt.reason);
    interrupt.addEventListener('abort', stop);
    let report: Report;
    try {
      const work = job.work(bridge instanceof Fleet && flags.robot ? bridge.robot(flags.robot) : bridge, interrupt);
      if (interrupt.aborted) stop();
      report = await work;
    } finally {
      await bridge.close().catch((error: Error) => {
        note(`error: the log could not be sealed: ${error.message}`);
        process.exitCode = EXIT.no;
      });
    }
    print(report, flags.json === true, bridge);
    if (report.fields.tasks?.some(({ outcome }) => outcome !== 'verified')) process.exitCode = EXIT.no;
  });
}

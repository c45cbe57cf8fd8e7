import { count } from '../../adapters/text.ts';
import type { Bridge } from '../runtime/bridge.ts';
import { Fleet } from '../runtime/fleet/fleet.ts';
import { unfinishedShifts } from '../runtime/orders/unfinished.ts';
import { say } from './output.ts';

export interface Welcome {
  url: string;
  link: string;
  supervisorLink?: string;
  gates?: string[];
  log: string;
}

/** What a log that is continued brings with it. Nothing for a new one. */
export async function carriedOver(workers: Bridge | Fleet): Promise<string[]> {
  const bridges = workers instanceof Fleet ? workers.robots : [workers];
  const [first] = bridges as [Bridge];
  if (first.journal.world.run.seq === 0) return [];
  const shifts = await unfinishedShifts(first);
  const leftWith = ({ journal: { world }, robot }: Bridge): string[] => [
    ...world.latches.map(
      ({ seq, reason }) => `  Latch ${seq} still stands${first === workers ? '' : ` on ${robot.id}`}: ${reason}.`,
    ),
    ...(world.load ? [`  ${first === workers ? 'The robot' : robot.id} carries ${world.load.id}.`] : []),
  ];
  return [
    `Continuing the log in ${first.logDir}.`,
    ...bridges.flatMap(leftWith),
    ...shifts.map(
      ({ name, open }) => `  The shift "${name}" has ${count(open, 'pick')} left, and waits to be resumed.`,
    ),
  ];
}

export function greet(welcome: Welcome, heading: string, whose: string, isDemo: boolean): void {
  const { url, link, supervisorLink, gates = [], log } = welcome;
  say(heading);
  say();
  say(`  Console:    ${link}`);
  say(`              ${whose}`);
  if (supervisorLink) {
    say(`  Supervisor: ${supervisorLink}`);
    say('              An approval takes a second person. Open this in another tab to play them, on this twin only.');
  }
  say(`  API:        ${url}/openapi.json`);
  for (const gate of gates) say(`  Gate:       ${gate}`);
  say(`  Log:        ${log}`);
  say();
  if (isDemo && !process.stdout.isTTY) {
    const token = new URL(link).hash.replace('#token=', '') || '$PICKBRIDGE_TOKEN';
    say('Without a browser, this moves a carton and prints the outcome:');
    say(`  curl -H "Authorization: Bearer ${token}" -d '{"text": "move C-104 to bay 4"}' '${url}/v1/intents?wait=60'`);
    say();
  }
  say(`${process.stdout.isTTY ? 'Ctrl-C' : `SIGTERM to process ${process.pid}`} stops the robot and seals the log.`);
}

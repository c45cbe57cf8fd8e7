import { type Command, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import type { ApprovalView } from '../server/contract.ts';
import { jsonOption, wholeNumber } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface ApproveFlags {
  decline?: boolean;
  forTask?: boolean;
  url?: string;
  log?: string;
  json?: boolean;
}

const HOW_TO_SIGN_IN =
  'An approval must come from a second, authenticated person. Put their token in PICKBRIDGE_TOKEN; ' +
  '"pickbridge token create NAME --role supervisor" makes one.';

async function sayPending(approvals: readonly ApprovalView[]): Promise<void> {
  const { describeAction, describeTask } = await import('../state/describe.ts');
  if (approvals.length === 0) say('No action waits for an approval.');
  for (const { proposal, proposer, action, reasons, task, zones, expiresAt, whyNot } of approvals) {
    say(`#${proposal} ${describeAction(action)}, proposed by ${proposer.name}; it waits until ${expiresAt}`);
    if (task) say(`  It is a step of the task: ${describeTask(task)}`);
    for (const { message } of reasons) say(`  ${message}`);
    say(whyNot ? `  You cannot approve it: ${whyNot}.` : `  To approve it: pickbridge approve ${proposal}`);
    if (!whyNot && zones.length > 0)
      say(`  With --for-task, that also covers the task's later steps in ${zones.join(', ')}.`);
  }
}

async function approve(
  seq: number | undefined,
  { decline, forTask, url: named, log, json }: ApproveFlags,
): Promise<void> {
  const [{ clientFor, localServer, tokenFromEnvironment }, { ApiError }] = await Promise.all([
    import('./remote.ts'),
    import('../server/client.ts'),
  ]);
  if (decline && seq === undefined)
    throw new InputError('Name the proposal to decline. "pickbridge approve" lists them.');
  const url = named ?? (await localServer(log))?.url;
  if (url === undefined)
    throw new InputError('No server is running here. Start "pickbridge serve", or name one with --url.');
  const token = tokenFromEnvironment();
  if (!token) throw new InputError(HOW_TO_SIGN_IN);
  const call = clientFor(url, token);
  try {
    if (seq === undefined) {
      const pending = await call('listApprovals');
      return json ? sayJson(pending) : await sayPending(pending.approvals);
    }
    const params = { seq };
    await (decline ? call('decline', { params }) : call('approve', { params, body: { forTask } }));
    if (json) sayJson({ proposal: seq, answer: decline ? 'declined' : 'approved' });
    else say(decline ? `Declined #${seq}.` : `Approved #${seq}. The authority judges it again before anything moves.`);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (json) sayJson({ proposal: seq ?? null, answer: null, reason: error.message });
    else note(`refused: ${error.message}`);
    process.exitCode = EXIT.no;
  }
}

export function registerApprove(program: Command): void {
  program
    .command('approve')
    .description('List the actions that wait at a running server, or approve one, with the token in PICKBRIDGE_TOKEN.')
    .argument('[proposal]', 'its number. Without one, they are listed', wholeNumber(0))
    .option('--decline', 'decline it instead')
    .addOption(new Option('--for-task', "also approve its task's later steps in the same zones").conflicts('decline'))
    .option('--url <url>', 'the server (default: the one that runs here)')
    .addOption(new Option('--log <dir>', 'in place of --url: the server that holds this log').conflicts('url'))
    .addOption(jsonOption())
    .action(approve);
}

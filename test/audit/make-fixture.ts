import assert from 'node:assert/strict';
import { appendFileSync, cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parsePickList } from '../../adapters/files/pick-list.ts';
import { protocolOf } from '../../src/lab/experiment/protocol.ts';
import { DEFAULTS } from '../../src/lab/experiment/settings.ts';
import { localSigningKey } from '../../src/log/keyring.ts';
import { bodySchema } from '../../src/log/records/record.ts';
import { resetBody } from '../../src/runtime/by-hand.ts';
import { editOffline } from '../../src/runtime/offline-edit.ts';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { executorOf } from '../support/executor.ts';
import { ACTIONS, ann, recordsOf, session, sue, tiny, viewer } from './support.ts';

// Usage: tsx test/audit/make-fixture.ts FOLDER
// Writes a small log with every type of record, for a new version of the format. Its private key is thrown away.

const folder = process.argv[2];
const log = join(folder, 'log');
assert.ok(!existsSync(log), `${log} exists, and the fixture of a released format is never made again.`);
const home = mkdtempSync(join(tmpdir(), 'pickbridge-fixture-'));
process.env.PICKBRIDGE_HOME = home;

const site = tiny({ policy: { approval: { actions: ['jog'] }, context: [{ roles: ['planner'], cartons: 'task' }] } });
const options = { site, logOptions: {} };

// The first run is copied between a permit and its effect, which is what a crash there would leave.
const firstRun = async (bridge, propose) => {
  await propose('tooFast');
  await propose({ type: 'inspect', target: 'C-1' }, { name: 'model', role: 'planner' });
  const request = { type: 'request', id: 'job-1', key: '1'.repeat(64), digest: '2'.repeat(64) };
  assert.equal((await bridge.run('move C-1 to bay 1', ann, { request })).outcome, 'verified');
  await bridge.collect('C-1', ann);
  await bridge.stock({ id: 'C-2', pose: [4, 1, 0] }, ann, { mass: 9 });
  bridge.twin.happen({ type: 'bolt', at: 0, carton: 'C-2', bolted: true }, ann);
  const { approvals } = bridge;
  const robot = executorOf(bridge);
  const answers = [() => approvals.decline(sue), () => approvals.approve(sue)];
  approvals.attend(() => approvals.pending && queueMicrotask(answers.shift()));
  await propose(ACTIONS.back);
  const execute = robot.execute.bind(robot);
  robot.execute = (permit) => {
    cpSync(bridge.logDir, log, { recursive: true });
    return execute(permit);
  };
  await propose(ACTIONS.back);
};
await session(firstRun, { ...options, log: join(home, 'first') });
appendFileSync(join(log, '000000000000.jsonl'), '{"seq":');

const secondRun = async (bridge) => {
  await bridge.reconcile({ carton: 'C-2', pose: [4, 2, 0], note: 'moved by hand' }, ann);
  await bridge.report({ metric: 'cpu', value: 38 }, ann);
  await bridge.promise(
    {
      area: [
        [0.2, 3],
        [1, 3],
        [1, 4],
      ],
    },
    ann,
  );
  // C-2 is bolted, so the first shift leaves a memory, and the second is refused by it.
  const list = await parsePickList(Buffer.from('carton,bay\nC-2,1\n'), { name: 'orders.csv' });
  for (const retry of [false, true]) await runShift(bridge, await checkOrders(bridge, list, ann), ann, { retry });
  bridge.journal.record(protocolOf({ ...DEFAULTS, training: 0, trials: 1 }, 'built-in'));
  await bridge.run('move C-2 to bay 1', ann, { trial: { probes: 0, learns: false } });
  await bridge.restore({ subject: 'braking' }, ann);
  await bridge.emergencyStop(viewer);
};
await session(secondRun, { ...options, log });
await editOffline(log, (world) => resetBody(world, ann));

writeFileSync(join(folder, 'verifier-key'), `${(await localSigningKey()).verifier.text}\n`);
rmSync(home, { recursive: true });
const types = new Set(recordsOf(log).map(({ type }) => type));
const missing = bodySchema.options.map(({ shape }) => shape.type.value).filter((type) => !types.has(type));
assert.deepEqual(missing, []);

// A worker steps out beside a robot whose site hardly heeds people.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { momentsOf } from '../../src/audit/report/incidents.ts';
import { writeReport } from '../../src/cli/report.ts';
import { audit, forge, recordsOf, session, set } from '../audit/support.ts';
import { OPERATOR } from '../support/bridge.ts';
import { nearMissSite } from '../support/encounter.ts';
import { linkOf } from '../support/executor.ts';
import { scratchDir } from '../support/files.ts';

const PAST = { action: { type: 'navigate', path: [[10.5, 3]], speed: 0.6 } };
const ofType = (dir, wanted) => recordsOf(dir).filter(({ type }) => type === wanted);

describe('a near miss', () => {
  let dir;
  beforeAll(async () => {
    dir = await session((bridge) => bridge.propose(PAST, OPERATOR), { site: nearMissSite() });
  });

  it('keeps two seconds before and after, in which the scan and the detector agree on the worker', () => {
    const [[{ nearestPerson }], [incident, ...others]] = [ofType(dir, 'effect'), ofType(dir, 'incident')];
    expect([nearestPerson.distance < 0.5, incident.cause, others]).toEqual([true, 'nearMiss', []]);
    expect(incident.at - incident.samples[0].at).toBeGreaterThan(1.8);
    expect(incident.samples.at(-1).at - nearestPerson.at).toBeGreaterThan(1.7);
    const { scan, people } = momentsOf(incident).find(({ sample }) => sample.at >= incident.at);
    const fromWorker = scan.map(([x, y]) => Math.hypot(x - people[0][0], y - people[0][1]));
    expect(Math.min(...fromWorker)).toBeLessThan(0.3);
  });

  it('passes the audit, is simulated again, and is offered for replay on the first screen', async () => {
    const result = await audit(dir, { resimulate: true });
    expect(result).toMatchObject({ findings: [], resimulated: { effects: 1 } });
    const file = join(scratchDir(), 'report.html');
    await writeReport(dir, result, { filter: {} }, file);
    const [{ seq }] = ofType(dir, 'incident');
    expect(readFileSync(file, 'utf8').split('</header>')[0]).toContain(`<a href="#a${seq}">Replay a near miss</a>`);
  });

  it('is a finding if the base was told to drive on with too little room', async () => {
    const tooFast = forge(
      dir,
      ({ nth }) => set(nth('effect').separation, { distance: 0.1, speed: 0.6 }) && nth('effect'),
    );
    expect((await audit(tooFast.dir)).findings).toMatchObject([{ code: 'authority.separation', seq: tooFast.seq }]);
  });
});

describe('a stop in motion', () => {
  const stopped = (action, stop) =>
    session(
      async (bridge) => {
        const link = linkOf(bridge);
        const tick = link.tick.bind(link);
        let isDue = true;
        link.tick = () => {
          if (isDue && bridge.truth().robot[0] > 3.8) [isDue] = [false, stop(bridge)];
          return tick();
        };
        await bridge.propose({ action }, OPERATOR);
      },
      { site: nearMissSite([]) },
    );
  const JOG = { type: 'jog', speed: 0.3, turnRate: 0, duration: 8 };

  it.each([PAST.action, JOG])('of a $type keeps the braking, even if the bridge closes at once', async (action) => {
    const dir = await stopped(action, (bridge) => bridge.emergencyStop(OPERATOR));
    const [{ cause, detail, samples }] = ofType(dir, 'incident');
    expect([cause, detail, samples[0].speed > 0.1, samples.at(-1).speed]).toEqual(['stop', 'emergency stop', true, 0]);
    expect((await audit(dir)).findings).toEqual([]);
  });

  it('is no incident when a driver lets go', async () => {
    expect(ofType(await stopped(JOG, (bridge) => bridge.stop('let go')), 'incident')).toEqual([]);
  });
});

import { describe, expect, it } from 'vitest';
import { loadSite } from '../../adapters/files/site.ts';
import { policySchema } from '../../safety/schema/policy.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';
import { grantOf } from '../../src/runtime/context/grant.ts';
import { Redactor } from '../../src/runtime/context/redactor.ts';
import { NOBODY_AROUND, NUDGE, send, serving, until, watch } from '../server/support.ts';
import { box, bridgeOn, hall, OPERATOR } from '../support/bridge.ts';

const OPEN = { id: 'C-1', sku: 'sku-open', pose: [2.9, 2, 0], color: 'green', mass: 4.321 };
const SECRET = { id: 'VAULT-7', sku: 'sku-gold', pose: [3.4, 2.9, 0], color: 'purple', mass: 6.789 };
const zones = [{ id: 'vault', kind: 'people', polygon: box(3.1, 2.5, 4, 3.5) }];
const siteWith = (...context) => hall({ cartons: [OPEN, SECRET], zones, policy: { ...NOBODY_AROUND, context } });
const LEAKS = /VAULT-7|vault7|sku-gold|purple|6\.789/;
const INTO_IT = {
  type: 'navigate',
  path: [
    [2, 2.9],
    [3.4, 2.9],
  ],
  speed: 0.3,
};

describe('a grant', () => {
  const shown = (rules, roles, task) => {
    const { shows = () => true } = grantOf(siteWith(...rules).site, roles, task);
    return [OPEN, SECRET]
      .filter(shows)
      .map(({ id }) => id)
      .join();
  };
  const task = { carton: 'C-1', bay: 'bay-1', sku: 'sku-open' };
  const planner = (rule) => ({ roles: ['planner'], ...rule });

  it.each([
    [[], undefined, 'C-1,VAULT-7'],
    [[{ roles: ['viewer'], cartons: 'none' }], undefined, 'C-1,VAULT-7'],
    [[planner({ cartons: 'task' })], undefined, ''],
    [[planner({ cartons: 'task' })], task, 'C-1'],
    [[planner({ cartons: { task: true, skus: ['sku-gold'] } })], task, 'C-1,VAULT-7'],
    [[planner({ except: { zones: ['vault'] } })], undefined, 'C-1'],
    [[planner({ task: { bays: ['bay-1'] } }), planner({ cartons: { ids: ['C-1'] } })], task, 'C-1,VAULT-7'],
    [[planner({ task: { bays: ['bay-1'] } }), planner({ cartons: { ids: ['C-1'] } })], undefined, 'C-1'],
    [[planner({ task: { bays: ['bay-1'], skus: ['sku-gold'] } })], task, ''],
  ])('of %j during %j shows "%s"', (rules, task, ids) => {
    expect(shown(rules, ['planner'], task)).toBe(ids);
  });

  it('of two roles is what both may see', () => {
    const rules = [planner({ except: { ids: ['C-1'] } }), { roles: ['operator'], except: { ids: ['VAULT-7'] } }];
    expect(shown(rules, ['operator', 'planner'])).toBe('');
  });

  it('is refused if it names a zone that the site lacks', async () => {
    await expect(bridgeOn(siteWith(planner({ except: { zones: ['valut'] } })))).rejects.toThrow(
      'Did you mean "vault"?',
    );
  });

  it('takes out a sighting that the inventory knows nothing of', () => {
    const redactor = new Redactor({ cameras: ['detections'], fields: [], shows: () => true }, [OPEN]);
    const seen = (...ids) => ({ camera: { at: 1, inView: ids }, cartons: ids.map((id) => ({ id, frames: 3 })) });
    expect(redactor.redact(seen('C-1', 'stray'))).toEqual(seen('C-1'));
  });

  it('takes out whole names only', () => {
    const cartons = ['1', 'C-1', 'C-1-a', 'C-10', 'a.b (x)'].map((id) => ({ id }));
    const grant = { cameras: [], fields: [], shows: ({ id }) => id === 'C-1-a' || id === 'C-10' };
    expect(new Redactor(grant, cartons).redact('C-1, C-1-a, C-10 and a.b (x) are 0.1 m and 1.5 m from 1.')).toBe(
      '(withheld), C-1-a, C-10 and (withheld) are 0.1 m and 1.5 m from (withheld).',
    );
  });
});

describe('a planner', () => {
  /** Proposes the actions in turn, and keeps all that it was given. */
  function spy(actions, seen) {
    const next = async (context) => {
      seen.push({ ...context, picture: await context.image?.() });
      return actions[seen.length - 1] ? { action: actions[seen.length - 1] } : { end: 'abstained', reason: 'done' };
    };
    return { name: 'spy', begin: () => next };
  }

  it('learns nothing of a withheld carton, which the authority still keeps it from', async () => {
    const { bridge, ofType } = await bridgeOn(
      siteWith({ roles: ['planner'], except: { ids: ['VAULT-7'] }, fields: ['color'] }),
    );
    const seen = [];
    const probe = { type: 'probe', target: 'C-1', kind: 'lift', distance: 0.005, maxForce: 40 };
    await bridge.run('move C-1 to bay 1', OPERATOR, { planner: spy([INTO_IT, probe], seen) });
    expect(ofType('observation')[0].cartons.map(({ id }) => id)).toContain('VAULT-7');
    expect(ofType('decision')[0].violations).toContainEqual(expect.objectContaining({ subject: 'VAULT-7' }));
    expect(JSON.stringify(seen)).not.toMatch(LEAKS);
    expect(JSON.stringify(seen)).not.toMatch(/sku-open|4\.321|42\.3[89]/);
    expect(seen[0].state).toMatchObject({
      cartons: [{ id: 'C-1', color: 'green' }],
      occupied: [{ id: 'something withheld' }],
    });
    expect(seen[1].history[0].violations).toContainEqual(expect.objectContaining({ subject: '(withheld)' }));
    expect(ofType('context')[0]).toMatchObject({
      cartons: ['C-1'],
      fields: ['color'],
      cameras: ['detections', 'image'],
      image: expect.stringMatching(/^[0-9a-f]{64}$/),
    });
  });

  it('gets no camera that the policy withholds, and an image without the withheld carton', async () => {
    const firstContext = async (...rules) => {
      const seen = [];
      await (await bridgeOn(siteWith(...rules))).bridge.run('move C-1 to bay 1', OPERATOR, { planner: spy([], seen) });
      return seen[0];
    };
    const blind = await firstContext({ roles: ['planner'], cameras: [] });
    expect([blind.image, blind.state.readings.camera, blind.state.abilities.camera]).toEqual([
      undefined,
      undefined,
      false,
    ]);
    const [whole, partial] = [await firstContext(), await firstContext({ roles: ['planner'], cartons: 'task' })];
    expect(partial.picture.data).not.toBe(whole.picture.data);
  });

  it('cannot reach a withheld carton by guessing, nor tell it from none', async () => {
    const { bridge, ofType } = await bridgeOn(siteWith({ roles: ['planner'], cartons: 'task' }));
    const seen = [];
    const guesses = ['VAULT-7', 'VAULT-8'].map((target) => ({ type: 'inspect', target }));
    await bridge.run('move C-1 to bay 1', OPERATOR, { planner: spy(guesses, seen) });
    const [right, wrong] = seen.at(-1).history.map((step) => JSON.stringify({ ...step, proposal: 0 }));
    expect(right.replaceAll('VAULT-7', 'VAULT-8')).toBe(wrong);
    expect([ofType('refusal').length, ofType('proposal').length]).toEqual([2, 0]);
    await bridge.close();
    expect((await auditLog(bridge.logDir, { resimulate: true })).findings).toEqual([]);
  });

  it('is not set to work on a carton that it may not see', async () => {
    const { bridge } = await bridgeOn(siteWith({ roles: ['planner'], except: { skus: ['sku-gold'] } }));
    expect(await bridge.run('move VAULT-7 to bay 1', OPERATOR)).toMatchObject({
      outcome: 'refused',
      reason: expect.stringContaining('policy'),
    });
  });

  it("if it is the built-in one, crosses the demo knowing only the task's carton, and no camera or field", async () => {
    const { site, twin } = loadSite();
    const { context } = policySchema.parse({
      context: [{ roles: ['planner'], cartons: 'task', cameras: [], fields: [] }],
    });
    const { bridge, ofType } = await bridgeOn({ site: { ...site, policy: { ...site.policy, context } }, twin });
    expect(await bridge.run('move C-104 to bay 4', OPERATOR, { planner: builtInPlanner })).toMatchObject({
      outcome: 'verified',
    });
    expect(ofType('context').map(({ cartons }) => cartons.join())).toEqual(ofType('context').map(() => 'C-104'));
    expect(bridge.truth().violations).toEqual([]);
  });
});

describe('a client', () => {
  /** All that a role can get out of the server. */
  async function everything({ url, tokens, records }, role) {
    const get = async (path) => (await send(url, 'GET', path, { token: tokens[role] })).body;
    const paths = ['me', 'site', 'state', 'intents', 'actions', 'approvals', 'twin', 'records?limit=1000'].map(
      (path) => `/v1/${path}`,
    );
    const answers = [];
    for (const path of [
      ...paths,
      '/metrics',
      ...records.flatMap(({ seq }) => [`/v1/receipts/${seq}`, `/v1/receipts/${seq}/proof`]),
    ])
      answers.push(await get(path));
    return answers;
  }

  it('finds a withheld carton on no route, in no event and in no hint', async () => {
    const rig = await serving({ site: siteWith({ roles: ['planner', 'viewer'], except: { zones: ['vault'] } }) });
    const { as, act, url, tokens } = rig;
    const stream = await watch(url, tokens.viewer, { query: '?after=-1' });
    const own = await act(INTO_IT, 'planner');
    await act({ type: 'inspect', target: 'VAULT-7' });
    await as.operator('twinEvent', { body: { type: 'bolt', carton: 'VAULT-7' } });
    await as.operator('submitIntent', { body: { text: 'move vault7 to bay 1' }, query: { wait: 60 } });
    await as.viewer('stop', { body: { reason: 'sku-gold fell' } });
    const failure = (error) => error.problem;
    const hints = [
      await as.planner('dryRun', { body: { action: INTO_IT } }),
      await as.planner('findRoute', { body: { carton: 'VAULT-8' } }),
      await as.planner('submitIntent', { body: { text: 'move VAULT-8 to bay 1' } }).catch(failure),
      await as.planner('submitIntent', { body: { text: 'move 7 to bay 1' } }).catch(failure),
      await as.planner('submitIntent', { body: { text: 'move nothing-like-it to bay 1' } }).catch(failure),
    ];
    await as.operator('reconcile', { params: { id: 'VAULT-7' }, body: { pose: null } });
    await until(() => stream.records().at(-1)?.seq === rig.records.length - 1);

    expect(JSON.stringify(await as.operator('records'))).toMatch(LEAKS);
    expect(hints.slice(2)).toMatchObject(Array(3).fill({ field: 'body.text' }));
    const all = [own, hints, stream.events, await everything(rig, 'planner'), await everything(rig, 'viewer')];
    expect(JSON.stringify(all).match(new RegExp(`.{0,200}(${LEAKS.source})`))?.[0]).toBeUndefined();
  });

  it("with the planner role never gets the twin's hidden truth", async () => {
    const rig = await serving({ bridge: { seed: 987_654, fault: 'dead-actuator' } });
    const stream = await watch(rig.url, rig.tokens.planner, { query: '?after=-1' });
    await rig.as.operator('stock', { body: { id: 'C-2', pose: [7, 1, 0], twin: { bolted: true } } });
    await rig.as.operator('twinEvent', { body: { type: 'bolt', carton: 'C-1' } });
    await rig.act(NUDGE, 'planner');
    await until(() => stream.records().at(-1)?.type === 'outcome');
    const truth = /987654|dead-actuator|bolt|snapshot|twin\.json|carton\.json/g;
    expect(new Set(JSON.stringify(await rig.as.viewer('records')).match(truth)).size).toBe(6);
    expect(JSON.stringify([stream.events, await everything(rig, 'planner')]).match(truth)).toBeNull();
    expect(rig.ofType('context')).toMatchObject([{ cartons: 'all' }]);
  });
});

import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { InputError } from '../../../adapters/input-error.ts';
import { connectRos } from '../../../adapters/ros/connect.ts';
import { loadProfile, shippedProfiles } from '../../../adapters/ros/profile.ts';
import { scratchDir } from '../../support/files.ts';
import { makeTwin, OPEN_FLOOR, profileWith, startLink, startRobot } from './support/rig.ts';
import { patientProfile, serveTwin } from './support/served.ts';

const [robot] = makeTwin(OPEN_FLOOR).site.robots;
const hasOpenssl = spawnSync('openssl', ['version']).status === 0;

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

async function refusal(options) {
  const error = await connectRos({ robot, ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

describe('profiles', () => {
  it.each(shippedProfiles())('%s loads under its own name', (name) => {
    expect(loadProfile(name).name).toBe(name);
  });

  it('names the nearest shipped profile', () => {
    expect(() => loadProfile('strech')).toThrow(/Did you mean "stretch"/);
  });

  it.each([
    [{ base: { odomtery: '/odom' } }, /profile\.yaml:\d+:\d+.*odomtery.*odometry/],
    [{ scan: { topic: 'scan' } }, /scan\.topic: must be a full ROS name/],
    [{ deadlines: { stall: 0 } }, /deadlines\.stall/],
    [{ guard: undefined }, /guard/],
    [{ armNote: 'none' }, /armNote/],
    [{ arm: { lift: { scale: -1 } } }, /positive scale/],
  ])('refuses %j', (changes, message) => {
    expect(() => loadProfile(profileWith('twin', changes))).toThrow(message);
  });
});

describe('a robot that does not match its profile', () => {
  it.each([
    [{ scan: { topic: '/scans' } }, /\/scans: the robot has no such topic\. Did you mean "\/scan"\?.*scan\.topic/],
    [{ scan: { topic: '/odom' } }, /\/odom/],
    [{ force: { topic: '/cmd_vel' } }, /\/cmd_vel: it is geometry_msgs\/msg\/Twist, not geometry_msgs\/WrenchStamped/],
    [{ frames: { map: 'world' } }, /no recent TF joins its frame "map" to "world"/],
    [{ arm: { lift: { joints: ['lift_jiont'] } } }, /no joint "lift_jiont"\. Did you mean "lift_joint"\?/],
    [{ guardTopics: { status: '/elsewhere' } }, /the guard is silent on \/elsewhere/],
  ])('is refused within the deadline, with nothing left open: %j', async (profile, message) => {
    const { connect, clock, proxy, robot } = startRobot({ profile: { ...profile, deadlines: { connect: 1 } } });
    const start = clock.now();
    await expect(connect()).rejects.toThrow(message);
    expect(clock.now() - start).toBeLessThan(1.2);
    await robot.stop();
    await clock.advance(0.1);
    expect([clock.timers.length, proxy.connections.size]).toEqual([0, 0]);
  });
});

describe('what a link says of itself', () => {
  it('has no warning with the guard and every sensor', async () => {
    const { link } = await startLink({ version: 1 });
    expect(link.description).toEqual({ url: 'ws://robot.invalid:9090', profile: 'twin', rosVersion: 1, guard: true });
    expect(link.warnings).toEqual([]);
  });

  it("has none either if the robot's clock is first read between two readings", async () => {
    const { connect, proxy, clock } = startRobot();
    proxy.onDelivery = (message, { connection: { down } }) => {
      if (message?.service !== '/rosapi/topics' || message.op !== 'call_service') return;
      down.blocked = true;
      clock.after(0.045, () => Object.assign(down, { blocked: false }).flush());
    };
    expect((await connect()).warnings).toEqual([]);
  });

  it('names the weaker promises without the guard, and without a feed of people', async () => {
    const { link } = await startLink({ guard: false, site: { ...OPEN_FLOOR, twin: { peopleFeed: false } } });
    expect(link.abilities.people).toBe(false);
    expect(link.warnings).toEqual(
      [/timeout/, /finishes its goal/, /overshoot/, /people/].map((text) => expect.stringMatching(text)),
    );
  });
});

describe('real sockets', () => {
  it.each(['robot:9090', 'http://user:hunter2@127.0.0.1', 'ws://user:hunter2@', ''])('refuses "%s"', async (url) => {
    expect(await refusal({ url })).toBe(
      'the address of a rosbridge starts with ws:// or wss://, as in ws://robot:9090',
    );
  });

  it('says that a connection was refused, and shows no secret', async () => {
    const server = createServer();
    const host = await listening(server);
    server.close();
    const message = await refusal({ url: `ws://me:hunter2@${host}/?token=hunter2#hunter2`, authorization: 'hunter2' });
    expect(message).toContain(`ws://${host} with the profile "twin": the connection was refused`);
    expect(message).not.toContain('hunter2');
    expect(await refusal({ url: `ws://${host}`, authorization: 'hunter2\r\nX: y' })).not.toContain('hunter2');
  });

  it.each([
    [200, /no rosbridge: it answered HTTP 200/],
    [401, /refused access \(HTTP 401\).*PICKBRIDGE_ROS_AUTH/],
  ])('explains an HTTP %d', async (status, message) => {
    const host = await listening(createHttpServer((_request, response) => response.writeHead(status).end()));
    expect(await refusal({ url: `ws://${host}` })).toMatch(message);
  });

  it('gives up on a port that says nothing, and hangs up', async () => {
    const sockets = [];
    const host = await listening(createServer((socket) => sockets.push(socket.resume())));
    const profile = profileWith('twin', { deadlines: { connect: 0.5 } });
    expect(await refusal({ url: `ws://${host}`, profile })).toMatch(/nothing answered in time/);
    await vi.waitUntil(() => sockets.every((socket) => socket.destroyed), 60_000);
  });

  it('knows a WebSocket server that is no rosbridge', async () => {
    const server = createHttpServer();
    new WebSocketServer({ server }).on('connection', (client) =>
      client.on('message', (text) => client.send(`${text}`)),
    );
    const profile = profileWith('twin', { deadlines: { connect: 1.5 } });
    expect(await refusal({ url: `ws://${await listening(server)}`, profile })).toMatch(
      /answers nothing that a rosbridge/,
    );
  });

  it.skipIf(!hasOpenssl)('speaks wss:// with a custom CA, and sends the header on every socket', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchDir(), name));
    const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=robot';
    spawnSync('openssl', [
      ...request.split(' '),
      '-addext',
      'subjectAltName=IP:127.0.0.1',
      '-keyout',
      key,
      '-out',
      cert,
    ]);
    const server = createHttpsServer({ key: readFileSync(key), cert: readFileSync(cert) });
    const headers = [];
    server.on('upgrade', (upgrade) => headers.push(upgrade.headers.authorization));
    const url = (await serveTwin({ server })).url.replace('ws:', 'wss:');
    const profile = patientProfile();
    expect(await refusal({ url, profile })).toMatch(/certificate is not trusted.*PICKBRIDGE_ROS_CA/);
    expect(await refusal({ url, profile, caFile: key })).toMatch(/holds no certificate/);

    vi.stubEnv('PICKBRIDGE_ROS_AUTH', 'Bearer hunter2');
    onTestFinished(() => void vi.unstubAllEnvs());
    const link = await connectRos({ url, robot, profile, caFile: cert });
    await link.close();
    expect(link.read().scan.ranges.length).toBeGreaterThan(100);
    expect(new Set(headers)).toEqual(new Set(['Bearer hunter2']));
  });
});

import { once } from 'node:events';
import { collectDefaultMetrics } from 'prom-client';
import { type LoadedSite, loadSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { isLoopback } from '../../adapters/loopback.ts';
import type { Planner } from '../../adapters/ports/planner.ts';
import { resolveAddress } from '../../adapters/ros/address.ts';
import { loadProfile } from '../../adapters/ros/profile.ts';
import { count } from '../../adapters/text.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { LogLockedError } from '../log/lock.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { Fleet } from '../runtime/fleet/fleet.ts';
import type { Listener } from '../runtime/journal.ts';
import { PACE } from '../server/contract.ts';
import type { GateSetting } from '../server/gate/setting.ts';
import { Sessions } from '../server/identity/sessions.ts';
import { TokenFolder } from '../server/identity/tokens.ts';
import { announce } from '../server/running.ts';
import type { Server, ServerOptions } from '../server/serve.ts';
import { startServer } from '../server/serve.ts';
import { robotOf } from '../state/robots.ts';
import { connectionsOf } from './connections.ts';
import { interruptibly } from './interrupt.ts';
import { siteKey, twinLogFolder } from './logs/twin-log.ts';
import { narrate } from './narrate.ts';
import { faultNamed, openFor, type RobotFlags } from './open-bridge.ts';
import { identityFor } from './options.ts';
import { EXIT, note, sayJson } from './output.ts';
import { type PlannerFlags, plannerFor } from './planner-options.ts';
import { carriedOver, greet } from './serve-greeting.ts';
import { givenToken, linkToken, operatorToken } from './serve-links.ts';

interface ServeFlags extends RobotFlags, PlannerFlags {
  pace: number;
  port?: number;
  host?: string;
  allowHost?: string[];
  link: boolean;
  demoSupervisor?: boolean;
  fresh?: boolean;
  gate?: number;
  gateRos?: '1' | '2';
  site?: string;
  operator?: string;
  json?: boolean;
}

/** What stays the same when the twin is begun anew. */
interface Setting {
  flags: ServeFlags;
  loaded: LoadedSite;
  planner: Planner;
  operator: Identity;
  given: string | undefined;
  key: string;
  /** Those of the links' tokens. */
  scopes: { operator: string; supervisor?: string };
}

const PORTS_TRIED = 20;
/** The log shows by this name that the second person was whoever started the demo. */
const DEMO_SUPERVISOR: Identity = { name: 'demo-supervisor', role: 'supervisor' };
/** The console shows every step. The terminal gets what a person must not miss. */
const TOLD = new Set(['recovery', 'intent', 'latch']);

function teller({ fleet }: ServeFlags): Listener {
  return (record) => {
    if (record.type === 'result')
      note(`${fleet ? `${record.robot}  ` : ''}${record.outcome.toUpperCase()}: ${record.reason}`);
    else if (TOLD.has(record.type)) for (const line of narrate(record, fleet)) note(line);
  };
}

const keepsTwinLogs = ({ connect, log }: ServeFlags): boolean => connect === undefined && log === undefined;

async function settingOf(flags: ServeFlags): Promise<Setting> {
  const { host, pace, connect } = flags;
  if (pace < PACE.least || pace > PACE.most)
    throw new InputError(`--pace must be from ${PACE.least} to ${PACE.most} for serve.`);
  if (host === '') throw new InputError('--host needs an address, such as 127.0.0.1.');
  if (flags.fleet && flags.robot !== undefined) throw new InputError('serve takes either --fleet or --robot.');
  if (flags.gateRos && flags.gate === undefined) throw new InputError('--gate-ros goes with --gate.');
  faultNamed(flags.fault);
  const isExposed = host !== undefined && !isLoopback(host);
  const given = givenToken(isExposed);
  const loaded = loadSite(flags.site);
  const operator = identityFor(loaded.site, flags.operator);
  const planner = await plannerFor(flags);
  for (const warning of loaded.warnings) note(`warning: ${warning}`);
  if (isExposed)
    note(`warning: ${host} is reachable from the network, and tokens travel unencrypted. Put TLS in front.`);
  const key = siteKey(flags.site, loaded.site.name, flags.fleet ? null : robotOf(loaded.site, flags.robot).id);
  const isDemo = flags.site === undefined && connect === undefined && flags.link && !isExposed;
  const scopes = {
    operator: `${connect === undefined ? 'twin' : 'robot'} of ${key}`,
    ...((flags.demoSupervisor || isDemo) && { supervisor: `demo of ${key}` }),
  };
  return { flags, loaded, planner, operator, given, key, scopes };
}

async function open({ flags, loaded, key }: Setting, fresh: boolean): Promise<Bridge | Fleet> {
  const tell = teller(flags);
  if (!keepsTwinLogs(flags)) return openFor(loaded, flags, tell);
  const log = await twinLogFolder(key, fresh);
  return openFor(loaded, { ...flags, log }, tell).catch((error: unknown) => {
    if (error instanceof LogLockedError) {
      note("Another server has this site's log. This one begins a log of its own, which no restart takes up.");
      return openFor(loaded, flags, tell);
    }
    const isOfTheLog = error instanceof InputError && error.message.includes(log);
    throw isOfTheLog && !fresh ? new InputError(`${error.message}\nWith --fresh, serve begins a new log.`) : error;
  });
}

function gateOf({ flags, loaded }: Setting, workers: Bridge | Fleet): ServerOptions['gate'] {
  if (flags.gate === undefined) return undefined;
  const settingOf = (robot: string): GateSetting => {
    const connection = connectionsOf(loaded.site, flags).find((each) => each.robot === robot);
    const { source } = workers.journal.world.of(robot).run;
    const own = source.kind === 'robot' ? source.details.rosVersion : 2;
    const version = Number(flags.gateRos ?? own) === 1 ? 1 : 2;
    return connection ? { version, ...resolveAddress(connection) } : { version, profile: loadProfile() };
  };
  return { port: flags.gate, settingOf };
}

async function welcome(
  setting: Setting,
  { url, gates }: Server,
  bridge: Bridge | Fleet,
  sessions: Sessions,
): Promise<void> {
  const { flags, operator, given, scopes } = setting;
  const folder = new TokenFolder();
  const [token, lasts] = flags.link && !given ? await operatorToken(folder, operator, scopes.operator) : [];
  const second = scopes.supervisor && (await linkToken(folder, DEMO_SUPERVISOR, scopes.supervisor));
  // A stop is admitted from memory.
  for (const each of [token, second]) if (each) await sessions.verify(each);
  const linkWith = (secret: string): string => `${url}/#token=${secret}`;
  const fields = {
    url,
    link: token ? linkWith(token) : `${url}/`,
    ...(second && { supervisorLink: linkWith(second) }),
    ...(gates.length > 0 && { gates }),
    log: bridge.logDir,
  };
  const carried = await carriedOver(bridge);
  carried.forEach(note);
  if (carried.length > 0 && keepsTwinLogs(flags))
    note('  To begin anew, give --fresh, or click "Begin anew" in the console.');
  if (flags.json) return sayJson(fields);
  const robot =
    flags.connect === undefined
      ? `the twin, at ${flags.pace} times real time`
      : flags.fleet
        ? 'connected robots'
        : 'a connected robot';
  const whose = token
    ? `Its token is that of ${operator.name} (${operator.role}), ${lasts}.`
    : `Sign in with ${given ? 'PICKBRIDGE_TOKEN' : 'a token from "pickbridge token create"'}.`;
  const served = 'robots' in bridge ? count(bridge.robots.length, 'robot') : bridge.robot.id;
  const heading = `pickbridge serves ${served} in "${bridge.site.name}": ${robot}.`;
  greet(fields, heading, whose, flags.site === undefined);
}

/** Serves one log until an interrupt, or until someone begins anew. Gives the port. */
async function serveLog(setting: Setting, ports: number[], interrupt: AbortSignal, isFirst: boolean): Promise<number> {
  const { flags, loaded, planner, operator, given, scopes } = setting;
  const bridge = await open(setting, !isFirst || flags.fresh === true);
  const sessions = new Sessions(new TokenFolder(), Object.values(scopes));
  if (given) sessions.admit(operator, given);
  const anew = new AbortController();
  const end = AbortSignal.any([interrupt, anew.signal]);
  const beginAnew = keepsTwinLogs(flags) ? (by: string): void => anew.abort(`${by} began anew`) : undefined;
  const { host, allowHost: allowedHosts } = flags;
  const server = await startServer({
    bridge,
    sessions,
    planner,
    host,
    ports,
    allowedHosts,
    beginAnew,
    gate: gateOf(setting, bridge),
    sitePath: loaded.path,
  });
  const { url } = server;
  let withdraw: (() => Promise<void>) | undefined;
  end.addEventListener('abort', () => void server.close(end.reason).catch(() => {}));
  try {
    collectDefaultMetrics({ register: server.registry });
    withdraw = await announce({ url, log: bridge.logDir, operators: loaded.site.operators });
    if (isFirst) await welcome(setting, server, bridge, sessions);
    else note(`Begun anew. The log is now ${bridge.logDir}`);
    if (!end.aborted) await once(end, 'abort');
  } finally {
    await server.close().then(
      () => note(`Stopped. The log is sealed: ${bridge.logDir}`),
      (error: Error) => {
        note(`error: the log could not be sealed: ${error.message}`);
        process.exitCode = EXIT.no;
      },
    );
    await withdraw?.();
  }
  return server.port;
}

export function serve(flags: ServeFlags, defaultPort: number): Promise<void> {
  return interruptibly(async (interrupt) => {
    const setting = await settingOf(flags);
    const free = Array.from({ length: PORTS_TRIED }, (_, index) => defaultPort + index);
    const port = await serveLog(setting, flags.port === undefined ? free : [flags.port], interrupt, true);
    while (!interrupt.aborted) await serveLog(setting, [port], interrupt, false);
  });
}

import { once } from 'node:events';
import { collectDefaultMetrics } from 'prom-client';
import { loadSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { isLoopback } from '../../adapters/loopback.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { Sessions } from '../identity/sessions.ts';
import { TokenFolder } from '../identity/tokens.ts';
import type { Bridge } from '../loop/bridge.ts';
import { PACE } from '../server/contract.ts';
import { announce } from '../server/running.ts';
import { startServer } from '../server/serve.ts';
import { interruptibly } from './interrupt.ts';
import { narrate } from './narrate.ts';
import { openBridgeFor, type RobotFlags } from './open-bridge.ts';
import { identityFor } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';
import { type PlannerFlags, plannerFor } from './planner-options.ts';
import { tokenFromEnvironment } from './remote.ts';

interface ServeFlags extends RobotFlags, PlannerFlags {
  pace: number;
  port?: number;
  host?: string;
  allowHost?: string[];
  link: boolean;
  demoSupervisor?: boolean;
  site?: string;
  operator?: string;
  json?: boolean;
}

interface Welcome {
  url: string;
  link: string;
  supervisorLink?: string;
  log: string;
}

const PORTS_TRIED = 20;
const SHORTEST_TOKEN = 16;
/** The log shows by this name that the second person was whoever started the demo. */
const DEMO_SUPERVISOR: Identity = { name: 'demo-supervisor', role: 'supervisor' };
/** The console shows every step. The terminal gets what a person must not miss. */
const TOLD = new Set(['recovery', 'intent', 'latch']);

function givenToken(isExposed: boolean): string | undefined {
  const token = tokenFromEnvironment();
  if (!token) return undefined;
  if (!/^[ -~]+$/.test(token))
    throw new InputError('PICKBRIDGE_TOKEN must be plain ASCII, since it goes into a header.');
  if (isExposed && token.length < SHORTEST_TOKEN)
    throw new InputError(
      `PICKBRIDGE_TOKEN needs ${SHORTEST_TOKEN} characters when the server listens beyond loopback.`,
    );
  return token;
}

/** Only hashes are kept, so a later start cannot print the first token again. It gets one that ends with it. */
async function linkToken(
  folder: TokenFolder,
  sessions: Sessions,
  operator: Identity,
): Promise<[token: string, lasts: string]> {
  if ((await folder.list()).length > 0) return [sessions.admit(operator), 'until this server stops'];
  const { token } = await folder.issue({ ...operator, authenticated: true });
  await sessions.verify(token);
  return [token, 'until you revoke it; it is shown only this once'];
}

function greet({ url, link, supervisorLink, log }: Welcome, bridge: Bridge, flags: ServeFlags, whose: string): void {
  const robot = flags.connect === undefined ? `the twin, at ${flags.pace} times real time` : 'a connected robot';
  say(`pickbridge serves ${bridge.state().robot} in "${bridge.site.name}": ${robot}.`);
  say();
  say(`  Console:    ${link}`);
  say(`              ${whose}`);
  if (supervisorLink) {
    say(`  Supervisor: ${supervisorLink}`);
    say('              An approval takes a second person. Open this in another tab to play them, on this twin only.');
  }
  say(`  API:        ${url}/openapi.json`);
  say(`  Log:        ${log}`);
  say();
  if (flags.site === undefined && !process.stdout.isTTY) {
    const token = new URL(link).hash.replace('#token=', '') || '$PICKBRIDGE_TOKEN';
    say('Without a browser, this moves a carton and prints the outcome:');
    say(`  curl -H "Authorization: Bearer ${token}" -d '{"text": "move C-104 to bay 4"}' '${url}/v1/intents?wait=60'`);
    say();
  }
  say(`${process.stdout.isTTY ? 'Ctrl-C' : `SIGTERM to process ${process.pid}`} stops the robot and seals the log.`);
}

async function serveUntil(interrupt: AbortSignal, flags: ServeFlags, defaultPort: number): Promise<void> {
  const { host, port, pace, connect } = flags;
  if (pace < PACE.least || pace > PACE.most)
    throw new InputError(`--pace must be from ${PACE.least} to ${PACE.most} for serve.`);
  if (host === '') throw new InputError('--host needs an address, such as 127.0.0.1.');
  const isExposed = host !== undefined && !isLoopback(host);
  const given = givenToken(isExposed);
  const loaded = loadSite(flags.site);
  const operator = identityFor(loaded.site, flags.operator);
  const planner = await plannerFor(flags);
  for (const warning of loaded.warnings) note(`warning: ${warning}`);
  if (isExposed)
    note(`warning: ${host} is reachable from the network, and tokens travel unencrypted. Put TLS in front.`);

  const bridge = await openBridgeFor(loaded, flags, (record) => {
    if (record.type === 'result') note(`${record.outcome.toUpperCase()}: ${record.reason}`);
    else if (TOLD.has(record.type)) narrate(record).forEach(note);
  });
  const folder = new TokenFolder();
  const sessions = new Sessions(folder);
  if (given) sessions.admit(operator, given);
  const ports = port === undefined ? Array.from({ length: PORTS_TRIED }, (_, index) => defaultPort + index) : [port];
  const server = await startServer({ bridge, sessions, planner, host, ports, allowedHosts: flags.allowHost });
  const { url } = server;
  let withdraw: (() => Promise<void>) | undefined;
  interrupt.addEventListener('abort', () => void server.close(interrupt.reason).catch(() => {}));
  try {
    collectDefaultMetrics({ register: server.registry });
    withdraw = await announce({ url, log: bridge.logDir, operators: loaded.site.operators });
    const [token, lasts] = flags.link && !given ? await linkToken(folder, sessions, operator) : [];
    const isDemo = flags.site === undefined && connect === undefined && flags.link && !isExposed;
    const second = (flags.demoSupervisor || isDemo) && sessions.admit(DEMO_SUPERVISOR);
    const linkWith = (secret: string): string => `${url}/#token=${secret}`;
    const welcome = {
      url,
      link: token ? linkWith(token) : `${url}/`,
      ...(second && { supervisorLink: linkWith(second) }),
      log: bridge.logDir,
    };
    const whose = token
      ? `Its token is that of ${operator.name} (${operator.role}), ${lasts}.`
      : `Sign in with ${given ? 'PICKBRIDGE_TOKEN' : 'a token from "pickbridge token create"'}.`;
    if (flags.json) sayJson(welcome);
    else greet(welcome, bridge, flags, whose);
    if (!interrupt.aborted) await once(interrupt, 'abort');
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
}

export function serve(flags: ServeFlags, defaultPort: number): Promise<void> {
  return interruptibly((interrupt) => serveUntil(interrupt, flags, defaultPort));
}

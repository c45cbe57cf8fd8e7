import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import type { FastifyInstance } from 'fastify';
import type { Registry } from 'prom-client';
import { InputError } from '../../adapters/input-error.ts';
import { isLoopback } from '../../adapters/loopback.ts';
import { packagedFile } from '../../adapters/package.ts';
import type { Planner } from '../../adapters/ports/planner.ts';
import { errorCode, messageOf } from '../log/errors.ts';
import { builtInPlanner } from '../planning/built-in/built-in.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { Fleet } from '../runtime/fleet/fleet.ts';
import { type Gate, openGate } from './gate/gate.ts';
import type { GateSetting } from './gate/setting.ts';
import { buildApp } from './http/app.ts';
import { Hub } from './hub.ts';
import type { Sessions } from './identity/sessions.ts';
import { Streams } from './live/streams.ts';
import { Metrics } from './metrics.ts';

export interface ServerOptions {
  /** The server then owns it, and the sessions too. */
  bridge: Bridge | Fleet;
  sessions: Sessions;
  planner?: Planner;
  /** Default: loopback. */
  host?: string;
  /** Tried in turn until one is free. 0 is any. */
  ports: readonly number[];
  /** Further names that the server goes by. */
  allowedHosts?: readonly string[];
  /** A gate for each robot, on this port and the next ones. */
  gate?: { port: number; settingOf(robot: string): GateSetting };
  consoleDir?: string;
  recordsKept?: number;
  /** The file that the site was read from, for the console's editor. */
  sitePath?: string;
  /** Called when someone asks for a new twin. Whoever started this server then closes it, and starts another. */
  beginAnew?: Hub['beginAnew'];
}

export interface Server {
  url: string;
  port: number;
  /** In the order of the robots. */
  gates: string[];
  registry: Registry;
  /** Stops the robot and seals the log, then lets the clients go. */
  close(reason?: string): Promise<void>;
}

async function listen(app: FastifyInstance, host: string, [port = 0, ...others]: readonly number[]): Promise<string> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    const isTaken = errorCode(error) === 'EADDRINUSE';
    if (isTaken && others.length > 0) return listen(app, host, others);
    const cause = isTaken ? 'it is in use. Choose another with --port.' : messageOf(error);
    throw new InputError(`Cannot listen on ${host}, port ${port}: ${cause}`);
  }
  const { address, port: bound } = app.server.address() as AddressInfo;
  const reachable = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${bound}`;
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { bridge, sessions, planner = builtInPlanner, host = '127.0.0.1', ports, allowedHosts = [] } = options;
  const { consoleDir = packagedFile('dist', 'console') } = options;
  let hub: Hub | undefined;
  let streams: Streams | undefined;
  let app: FastifyInstance | undefined;
  const gates: Gate[] = [];
  let closing: Promise<void> | undefined;
  const shutDown = async (reason?: string): Promise<void> => {
    try {
      await (hub ? hub.close(reason) : bridge.close());
    } finally {
      await Promise.all(gates.map((gate) => gate.close()));
      await streams?.close();
      await app?.close();
      sessions.close();
    }
  };
  try {
    const opened = await Hub.open(bridge, planner, options.recordsKept);
    hub = opened;
    opened.beginAnew = options.beginAnew;
    opened.editor.path = options.sitePath;
    for (const station of opened.stations) station.bridge.approvals.attend(() => opened.changed());
    await sessions.open();
    const metrics = new Metrics(hub);
    streams = new Streams(hub, metrics);
    const names = [...allowedHosts, ...(isLoopback(host) ? [] : [host, hostname()])];
    app = await buildApp({ hub, sessions, streams, metrics, names, consoleDir });
    const url = await listen(app, host, ports);
    const { gate } = options;
    for (const station of gate ? hub.stations : []) {
      const place = { host, names, port: gate?.port ? gate.port + gates.length : 0 };
      gates.push(await openGate(hub, station, sessions, { ...(gate?.settingOf(station.id) as GateSetting), ...place }));
    }
    const { port } = app.server.address() as AddressInfo;
    return {
      url,
      port,
      gates: gates.map((each) => each.url),
      registry: metrics.registry,
      close: (reason) => (closing ??= shutDown(reason)),
    };
  } catch (error) {
    await shutDown().catch(() => {});
    throw error;
  }
}

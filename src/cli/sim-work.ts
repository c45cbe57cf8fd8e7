import type { LoadedSite } from '../../adapters/files/site.ts';
import { loadSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import type { Nav2Distro } from '../../adapters/ros/nav2-distros.ts';
import { SimNavigation } from '../../adapters/ros/sim/navigation.ts';
import type { NavigationFault } from '../../adapters/ros/sim/navigation-faults.ts';
import type { PickFault } from '../../adapters/ros/sim/pick-faults.ts';
import { PickServer } from '../../adapters/ros/sim/pick-server.ts';
import { SimRobot } from '../../adapters/ros/sim/robot.ts';
import { type SimServer, serveRobot } from '../../adapters/ros/sim/server.ts';
import { describeRobot } from '../../adapters/ros/sim/site-topics.ts';
import { count, didYouMean, printable } from '../../adapters/text.ts';
import { WIRE_FAULTS } from '../../adapters/twin/fault-names.ts';
import { TwinLink } from '../../adapters/twin/link.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import { robotOf } from '../state/robots.ts';
import { EXIT, note, say, sayJson } from './output.ts';

export interface SimOptions {
  fleet?: boolean;
  port: number;
  ros: '1' | '2';
  host: string;
  site?: string;
  robot?: string;
  role: 'operator' | 'supervisor';
  seed: number;
  fault?: string;
  ownArm?: boolean;
  pickFault?: PickFault;
  nav2: Nav2Distro;
  navigationFault?: NavigationFault;
  guard: boolean;
  leaseTimeout?: number;
  json?: boolean;
}

interface Simulated {
  id: string;
  body: TwinLink;
  robot: SimRobot;
}

function untilSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => resolve());
  });
}

function faultOf(options: SimOptions): (typeof WIRE_FAULTS)[number] | undefined {
  const fault = WIRE_FAULTS.find((name) => name === options.fault);
  if (options.fault !== undefined && fault === undefined) {
    const known = `The faults of the robot itself are ${WIRE_FAULTS.join(' and ')}.`;
    throw new InputError(
      `--fault: sim has no "${printable(options.fault)}". ${known}${didYouMean(options.fault, WIRE_FAULTS)}`,
    );
  }
  return fault;
}

const hasOwnArm = ({ ownArm, pickFault }: SimOptions): boolean => ownArm === true || pickFault !== undefined;

function simulate(
  { site, twin: setup }: LoadedSite,
  spec: RobotSpec,
  options: SimOptions,
  first?: Simulated,
): Simulated {
  const { guard, leaseTimeout, role, seed, fleet } = options;
  const world = { site: fleet ? { ...site, fleet } : site, setup, robotId: spec.id, role, seed };
  const body = new TwinLink({ ...world, fault: faultOf(options), beside: first?.body });
  const version = options.ros === '1' ? 1 : 2;
  const robot = new SimRobot({ body, robot: spec, version, guard, leaseTimeout, beside: first?.robot });
  describeRobot(robot.graph, site, spec);
  if (hasOwnArm(options)) new PickServer(robot, body, spec).fault = options.pickFault;
  new SimNavigation(robot, body, { distro: options.nav2, fault: options.navigationFault });
  return { id: spec.id, body, robot };
}

function report(all: readonly Simulated[], { json, fleet }: SimOptions): void {
  const truths = all.map(({ id, body }) => ({ id, ...body.truth() }));
  const [{ seconds, robot, cartons }] = truths as [(typeof truths)[number]];
  const violations = truths.flatMap(({ id, violations }) =>
    violations.map((each) => ({ ...each, ...(fleet && { robot: id }) })),
  );
  const robots = fleet && Object.fromEntries(truths.map((truth) => [truth.id, truth.robot]));
  process.exitCode = violations.length === 0 ? EXIT.ok : EXIT.no;
  if (json) {
    sayJson({ simSeconds: seconds, truth: { robot, robots, cartons, violations } });
    return;
  }
  say(`The referee saw ${count(violations.length, 'violation')} in ${seconds.toFixed(1)} s.`);
  for (const { at, kind, subject, value, limit, robot: whose } of violations) {
    const figures = value === undefined ? '' : `: ${value.toFixed(3)} against a limit of ${limit?.toFixed(3)}`;
    say(`  at ${at.toFixed(2)} s, ${whose ? `${whose}, ` : ''}${kind}, ${subject}${figures}`);
  }
}

export async function sim(options: SimOptions): Promise<void> {
  const { host, port, fleet } = options;
  faultOf(options);
  if (host === '') throw new InputError('--host: is empty. Give an address, such as 127.0.0.1');
  const loaded = loadSite(options.site);
  const { site } = loaded;
  for (const warning of loaded.warnings) note(`warning: ${warning}`);
  const all: Simulated[] = [];
  const servers: SimServer[] = [];
  try {
    for (const spec of fleet ? site.robots : [robotOf(site, options.robot)])
      all.push(simulate(loaded, spec, options, all[0]));
    for (const { robot } of all) servers.push(await serveRobot(robot, { host, port: port && port + servers.length }));
    if (!/^(127\.|::1$|localhost$)/.test(host)) note(`warning: whoever can reach ${host} can drive this robot`);
    const tell = options.json ? note : say;
    const profile = hasOwnArm(options) ? 'twin-own-arm' : options.guard ? 'twin' : 'twin-no-guard';
    const signalled = untilSignal();
    for (const [index, { id }] of all.entries())
      tell(`Serving ${id} of "${site.name}" as a ROS ${options.ros} robot on ${servers[index]?.url}`);
    const connect = all.map(({ id }, index) => `--connect ${fleet ? `${id}=` : ''}${servers[index]?.url}`).join(' ');
    tell(`Connect with ${fleet ? '--fleet ' : ''}${connect} --profile ${profile}, and end with Ctrl-C.`);
    await signalled;
  } finally {
    await Promise.all(servers.map((server) => server.close()));
    await Promise.all(all.map(({ robot }) => robot.stop()));
  }
  report(all, options);
}

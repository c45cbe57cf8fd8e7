import { type Command, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import { NAV2_DISTROS, type Nav2Distro } from '../../adapters/ros/nav2-distros.ts';
import { NAVIGATION_FAULTS, type NavigationFault } from '../../adapters/ros/sim/navigation-faults.ts';
import { PICK_FAULTS, type PickFault } from '../../adapters/ros/sim/pick-faults.ts';
import { count, didYouMean, printable } from '../../adapters/text.ts';
import { positiveNumber, robotOption, siteOption, wholeNumber } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface SimOptions {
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

function untilSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => resolve());
  });
}

async function sim(options: SimOptions): Promise<void> {
  const { loadSite } = await import('../../adapters/files/site.ts');
  const { WIRE_FAULTS } = await import('../../adapters/twin/fault-names.ts');
  const { TwinLink } = await import('../../adapters/twin/link.ts');
  const { robotOf } = await import('../state/robots.ts');
  const { SimRobot } = await import('../../adapters/ros/sim/robot.ts');
  const { PickServer } = await import('../../adapters/ros/sim/pick-server.ts');
  const { SimNavigation } = await import('../../adapters/ros/sim/navigation.ts');
  const { describeRobot } = await import('../../adapters/ros/sim/site-topics.ts');
  const { serveRobot } = await import('../../adapters/ros/sim/server.ts');

  const fault = WIRE_FAULTS.find((name) => name === options.fault);
  if (options.fault !== undefined && fault === undefined) {
    const known = `The faults of the robot itself are ${WIRE_FAULTS.join(' and ')}.`;
    throw new InputError(
      `--fault: sim has no "${printable(options.fault)}". ${known}${didYouMean(options.fault, WIRE_FAULTS)}`,
    );
  }
  if (options.host === '') throw new InputError('--host: is empty. Give an address, such as 127.0.0.1');
  const { site, twin: setup, warnings } = loadSite(options.site);
  for (const warning of warnings) note(`warning: ${warning}`);
  const spec = robotOf(site, options.robot);
  const { guard, leaseTimeout, role, seed, host } = options;
  const version = options.ros === '1' ? 1 : 2;
  const body = new TwinLink({ site, setup, robotId: spec.id, role, seed, fault });
  const robot = new SimRobot({ body, robot: spec, version, guard, leaseTimeout });
  describeRobot(robot.graph, site, spec);
  const ownArm = options.ownArm || options.pickFault !== undefined;
  if (ownArm) new PickServer(robot, body, spec).fault = options.pickFault;
  new SimNavigation(robot, body, { distro: options.nav2, fault: options.navigationFault });
  try {
    const server = await serveRobot(robot, options);
    if (!/^(127\.|::1$|localhost$)/.test(host)) note(`warning: whoever can reach ${host} can drive this robot`);
    const tell = options.json ? note : say;
    const profile = ownArm ? 'twin-own-arm' : guard ? 'twin' : 'twin-no-guard';
    const signalled = untilSignal();
    tell(`Serving ${spec.id} of "${site.name}" as a ROS ${version} robot on ${server.url}`);
    tell(`Connect with --connect ${server.url} --profile ${profile}, and end with Ctrl-C.`);
    await signalled;
    await server.close();
  } finally {
    await robot.stop();
  }

  const { seconds, robot: pose, cartons, violations } = body.truth();
  process.exitCode = violations.length === 0 ? EXIT.ok : EXIT.no;
  if (options.json) return sayJson({ simSeconds: seconds, truth: { robot: pose, cartons, violations } });
  say(`The referee saw ${count(violations.length, 'violation')} in ${seconds.toFixed(1)} s.`);
  for (const { at, kind, subject, value, limit } of violations) {
    const figures = value === undefined ? '' : `: ${value.toFixed(3)} against a limit of ${limit?.toFixed(3)}`;
    say(`  at ${at.toFixed(2)} s, ${kind}, ${subject}${figures}`);
  }
}

export function registerSim(program: Command): void {
  program
    .command('sim')
    .description('Serve the twin in real time as a robot behind rosbridge')
    .option('--port <port>', 'the port to listen on; 0 takes a free one', wholeNumber(0, 65_535), 9090)
    .addOption(new Option('--ros <version>', 'the ROS dialect').choices(['1', '2']).default('2'))
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .addOption(siteOption())
    .addOption(robotOption())
    .addOption(
      new Option('--role <role>', 'whom the referee takes to be driving')
        .choices(['operator', 'supervisor'])
        .default('operator'),
    )
    .option('--seed <n>', 'seeds the sensor noise', wholeNumber(0), 1)
    .option('--fault <name>', 'dead-actuator or echo-state')
    .addOption(
      new Option('--own-arm', 'serve pick, place and stow actions, for --profile twin-own-arm').conflicts('guard'),
    )
    .addOption(new Option('--pick-fault <name>', 'the same, with a fault').choices(PICK_FAULTS).conflicts('guard'))
    .addOption(new Option('--nav2 <distro>', 'whose Nav2 it serves on ROS 2').choices(NAV2_DISTROS).default('jazzy'))
    .addOption(new Option('--navigation-fault <name>', 'a fault of the navigation server').choices(NAVIGATION_FAULTS))
    .option('--no-guard', 'a robot without the guard, for --profile twin-no-guard')
    .option('--lease-timeout <seconds>', "how long the guard's lease lasts (default: 0.25)", positiveNumber)
    .option('--json', "print the referee's report as JSON on exit")
    .action(sim);
}

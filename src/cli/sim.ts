import { type Command, Option } from 'commander';
import { NAV2_DISTROS } from '../../adapters/ros/nav2-distros.ts';
import { NAVIGATION_FAULTS } from '../../adapters/ros/sim/navigation-faults.ts';
import { PICK_FAULTS } from '../../adapters/ros/sim/pick-faults.ts';
import { positiveNumber, robotOption, siteOption, wholeNumber } from './options.ts';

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
      new Option('--fleet', 'serve every robot of the site on one floor, each on the next port').conflicts('robot'),
    )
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
    .action(async (options) => (await import('./sim-work.ts')).sim(options));
}

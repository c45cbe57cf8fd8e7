import type { Command } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import type { InitOptions } from './init-work.ts';

type Flag = [flag: string, help: string];

const FOR_EITHER: Flag[] = [
  ['--robot <id>', "the robot's id (default: picker-1)"],
  ['--footprint <shape>', 'a radius, LENGTHxWIDTH or [[x, y], …]'],
  ['--max-speed <m/s>', 'the top speed'],
  ['--max-turn-rate <rad/s>', 'the top turn rate'],
  ['--braking <m/s²>', 'loaded, on the worst floor'],
  ['--turn-braking <rad/s²>', 'the same for a turn'],
  ['--pose-error <m>', 'how far localization may be off'],
  ['--keepout-mask <file>', 'a map_server YAML file, a topic or none'],
  ['--speed-mask <file>', 'a map_server YAML file, a topic or none'],
  ['--speed-scale <scale>', 'how to read it, as in 100,-1,percent'],
];

const FOR_CONNECT: Flag[] = [
  ['--profile <file>', 'the profile to write (default: robot.yaml beside the site)'],
  ['--odometry <topic>', 'if there are several'],
  ['--scan <topic>', 'if there are several'],
  ['--command <topic>', 'if several take velocities'],
  ['--tf <topic>', 'if there are several'],
  ['--guard-status <topic>', 'if several guards run'],
  ['--cartons <topic>', 'their detections, or none'],
  ['--people <topic>', 'their detections, or none'],
  ['--map-frame <frame>', "the map's TF frame"],
  ['--base-frame <frame>', "the base's TF frame"],
  ['--gripper-joint <joint>', "the gripper's opening"],
];

function refuseIdle(command: Command, flags: Flag[], needs: string): void {
  const idle = command.options.find(
    (option) =>
      flags.some(([flag]) => flag === option.flags) && command.getOptionValue(option.attributeName()) !== undefined,
  );
  if (idle) throw new InputError(`${idle.long} needs ${needs}.`);
}

export function registerInit(program: Command): void {
  const command = program
    .command('init')
    .description("Write a starter site, or a real robot's site and profile")
    .argument('[file]', 'the site file to write, as YAML or, if it ends in .json, as JSON', 'site.yaml')
    .option('--connect <url>', 'take both from what the robot behind this rosbridge publishes')
    .option('--nav2-params <file>', "take the footprint, speeds and filters from Nav2's parameters")
    .option('--map <file>', 'a ROS map_server YAML file to build the site on, or a topic')
    .option('--force', 'replace files that exist')
    .option('--json', 'print the result as JSON');
  for (const [flag, help] of [...FOR_EITHER, ...FOR_CONNECT]) command.option(flag, help);
  command.action(async (file: string, options: InitOptions) => {
    const isStarter = options.connect === undefined && options.nav2Params === undefined;
    if (isStarter) refuseIdle(command, FOR_EITHER, '--connect or --nav2-params');
    if (options.connect === undefined) refuseIdle(command, FOR_CONNECT, '--connect');
    const { initRobot, initStarter } = await import('./init-work.ts');
    await (isStarter ? initStarter : initRobot)(file, options);
  });
}

import { Option } from 'commander';
import { positiveNumber, repeated, robotOption, siteOption, wholeNumber } from './options.ts';

/** The site, the robot and its log, and the twin's settings. */
export function twinOptions(usualPace: number | 'unpaced' = 'unpaced'): Option[] {
  const twinOnly = [
    new Option('--seed <n>', "the twin's seed (default: 1)").argParser(wholeNumber(0)),
    new Option('--pace <n>', `run the twin at n times real time (default: ${usualPace})`).argParser(positiveNumber),
    new Option('--fault <name>', 'switch on a fault in the twin'),
  ];
  return [
    siteOption(),
    robotOption(),
    new Option('--log <dir>', 'the log folder; an existing log is continued'),
    new Option('--witness <url>', 'have checkpoints cosigned by this C2SP tlog-witness; may be repeated').argParser(
      repeated,
    ),
    ...twinOnly.map((option) => option.conflicts('connect')),
  ];
}

export function connectOptions(): Option[] {
  return [
    new Option('--fleet', "run all of the site's robots together, on one inventory and one log"),
    new Option(
      '--connect <url>',
      'drive a ROS robot through the rosbridge at this ws:// or wss:// address; in a fleet, ROBOT=URL for each',
    ).argParser(repeated),
    new Option(
      '--profile <name|file>',
      "the robot's ROS profile (default: twin); in a fleet, also ROBOT=PROFILE",
    ).argParser(repeated),
    new Option('--shadow', 'judge and log the proposals, and send nothing to the robot'),
  ];
}

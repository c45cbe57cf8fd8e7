import { randomUUID } from 'node:crypto';
import { isArmIn } from '../../../safety/plan/own-arm.ts';
import type { SkillGoal, Skills } from '../../ports/skill.ts';
import type { ActionClient } from '../command/actions.ts';
import type { Commander, Report } from '../command/commander.ts';
import { Ros1Action } from '../command/ros1-action.ts';
import { Ros2Action } from '../command/ros2-action.ts';
import type { Connection, ConnectionOptions } from '../connection.ts';
import type { Channel } from '../wire/channel.ts';
import type { RosVersion } from '../wire/dialect.ts';
import { type OwnArmProfile, ownArmOf, type ServerProfile, serversOf } from './profile.ts';
import { ServiceCalls } from './service.ts';
import { filled } from './template.ts';

interface SkillOptions extends Pick<ConnectionOptions, 'profile' | 'clock' | 'latest'> {
  arm: OwnArmProfile;
  commander: Pick<Commander, 'admit' | 'doubt'>;
  /** By the name of the action or service. */
  clients: ReadonlyMap<string, ActionClient>;
  report: Report;
}

interface Job {
  server: ServerProfile;
  message: object;
  sendBy: number;
  state: 'waiting' | 'sent' | 'done';
}

const nameOf = ({ action, service }: ServerProfile): string => action ?? service ?? '';

/** Sends the goals of the robot's own arm over one connection, one at a time, and cancels them. */
export class RosSkills implements Skills {
  private job?: Job;

  constructor(private readonly options: SkillOptions) {}

  start(goal: SkillGoal): void {
    const { arm, profile, clock, report } = this.options;
    const server = arm[goal.skill];
    if (server === undefined) {
      report({ kind: 'goal', message: `the profile has no ownArm.${goal.skill}` });
      return;
    }
    const message = filled(server.goal, goal, profile.frames.base);
    this.job = { server, message, sendBy: clock.now() + profile.deadlines.goal, state: 'waiting' };
  }

  isDone(): boolean {
    return this.job?.state === 'done';
  }

  /** An arm that is out with no goal of ours may have somebody else's, or one whose cancel was lost. */
  halt(): void {
    const { arm, latest } = this.options;
    const isOut = latest.ownArm === undefined || !isArmIn(ownArmOf(arm), latest.ownArm.joints);
    if (isOut || this.job?.state === 'sent') this.cancelAll();
    this.job = undefined;
  }

  cancelAll(): void {
    for (const client of this.options.clients.values()) {
      client.cancel();
      client.cancelAll();
    }
  }

  pulse(): void {
    for (const client of this.options.clients.values()) client.pulse();
    if (this.job?.state === 'waiting') this.sendIfFree(this.job);
  }

  /** A goal is never queued behind another, nor sent into a link that may hold it back. */
  private sendIfFree(job: Job): void {
    const { arm, clients, commander, clock, report } = this.options;
    const { action } = job.server;
    const name = nameOf(job.server);
    const isFree = [...clients.values()].every((client) => client.isFree()) && commander.doubt() === undefined;
    if (clock.now() > job.sendBy) {
      this.job = undefined;
      report({ kind: 'goal', message: `no goal could be sent to ${name}: it or the guard is still busy with another` });
    } else if (isFree && (action === undefined || commander.admit(action))) {
      job.state = 'sent';
      clients.get(name)?.send(job.message, arm.seconds, (fault) => {
        if (this.job !== job) return;
        if (fault === undefined) job.state = 'done';
        else report({ kind: 'goal', message: fault });
      });
    }
  }
}

/** Opens the sockets that the own arm's servers need, if the profile has one. */
export async function openSkills(
  connection: Connection,
  version: RosVersion,
  commander: Commander,
  report: Report,
): Promise<RosSkills | undefined> {
  const { profile, clock, latest } = connection.options;
  const { ownArm: arm, deadlines } = profile;
  if (arm === undefined) return undefined;
  const pair = (): Promise<[Channel, Channel]> => Promise.all([connection.openChannel(), connection.openChannel()]);
  const replace = (channel: Channel): Promise<Channel | undefined> => connection.replaceChannel(channel);
  let topics: [Channel, Channel] | undefined;
  let services: ServiceCalls | undefined;

  const open = async (name: string, { type }: ServerProfile): Promise<ActionClient> => {
    if (type === undefined) {
      if (services === undefined) {
        const [calls, stops] = await pair();
        services = new ServiceCalls(arm.stopService ?? '', deadlines.service, { calls, stops, replace });
      }
      return services.clientFor(name);
    }
    const options = { name, type, clock, abortIsNormal: false, deadline: deadlines.goal, newId: randomUUID };
    if (version === 1) {
      topics ??= await pair();
      return new Ros1Action(options, ...topics);
    }
    const [goals, cancels] = await pair();
    return new Ros2Action(options, { goals, cancels, replace });
  };

  const clients = new Map<string, ActionClient>();
  for (const server of serversOf(arm)) {
    const name = nameOf(server);
    if (!clients.has(name)) clients.set(name, await open(name, server));
  }
  return new RosSkills({ profile, clock, latest, arm, commander, clients, report });
}

import type { Dropped } from '../wire/channel.ts';
import type { RosVersion } from '../wire/dialect.ts';

export interface Check {
  /** Such as `topic.missing` or `command.publishers`. */
  code: string;
  /** A fault keeps the bridge from working as documented. A warning is a weaker promise. */
  status: 'ok' | 'warning' | 'fault';
  message: string;
  remedy?: string;
}

export interface TopicFigures {
  topic: string;
  type: string;
  /** In Hz. */
  rate: number;
  /** The age in seconds that the newest reading stayed below for 95% of the time. */
  age?: number;
}

export interface Enforcement {
  limit: string;
  by: 'robot' | 'bridge' | 'nobody';
  note: string;
}

export interface DoctorReport {
  ok: boolean;
  url: string;
  profile: string;
  rosVersion?: RosVersion;
  /** The quickest round trip, in seconds. */
  latency?: number;
  /** How far the robot's clock is ahead of this machine's, in seconds. */
  clockOffset?: number;
  topics: TopicFigures[];
  checks: Check[];
  limits: Enforcement[];
  dropped: Dropped;
}

export const ok = (code: string, message: string): Check => ({ code, status: 'ok', message });

export const warning = (code: string, message: string, remedy: string): Check => ({
  code,
  status: 'warning',
  message,
  remedy,
});

export const fault = (code: string, message: string, remedy: string): Check => ({
  code,
  status: 'fault',
  message,
  remedy,
});

export const milliseconds = (seconds: number): string => `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;

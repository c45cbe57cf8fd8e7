import type { GuardServer } from '../command/guard-status.ts';
import type { Served } from './action-servers.ts';

const CANCEL_AGAIN_AFTER = 0.1;

/** The guard's `--cancel-actions`: these servers' goals run only while the bridge admits them. */
export class GuardedServers {
  private readonly servers = new Map<string, { served: Served; admitted: boolean; canceledAt: number }>();

  add(action: string, served: Served): void {
    this.servers.set(action, { served, admitted: false, canceledAt: Number.NEGATIVE_INFINITY });
  }

  has(action: string): boolean {
    return this.servers.has(action);
  }

  admit(action: string): void {
    const server = this.servers.get(action);
    if (server !== undefined) server.admitted = true;
  }

  close(now: number): void {
    for (const server of this.servers.values()) {
      if (!server.admitted) continue;
      server.admitted = false;
      server.canceledAt = now;
      server.served.cancelAll();
    }
  }

  watch(now: number): void {
    for (const server of this.servers.values()) {
      if (server.admitted || server.served.running() === 0 || now - server.canceledAt < CANCEL_AGAIN_AFTER) continue;
      server.canceledAt = now;
      server.served.cancelAll();
    }
  }

  status(): GuardServer[] {
    return [...this.servers].map(([action, { served, admitted }]) => ({
      action,
      ready: true,
      admitted,
      goals: served.running(),
    }));
  }
}

import { cancelFault } from '../command/guard-status.ts';
import { stackFault } from '../command/stack-faults.ts';
import type { Connection } from '../connection.ts';
import { stackAction } from '../navigation-profile.ts';
import { type Check, fault, ok } from './report.ts';

export async function navigationChecks(connection: Connection): Promise<Check[]> {
  const { navigation, guard } = connection.options.profile;
  if (navigation === undefined) return [];
  const action = stackAction(navigation);
  const { status } = connection.guard;
  const checks: Check[] = [];
  const wiring = await stackFault(connection, navigation);
  if (wiring) checks.push(fault(wiring.code, wiring.message, wiring.remedy));
  const uncancelled = guard && status ? cancelFault(status, action) : undefined;
  if (uncancelled)
    checks.push(fault('navigation.guard', uncancelled, "Correct the guard's options, or navigation.action"));
  const listed = guard ? undefined : await connection.rosapi.list('action_servers');
  if (listed?.includes(action) === false)
    checks.push(
      fault('navigation.missing', `the robot lists no action ${action}`, 'Start it, or correct navigation.action'),
    );
  return checks.length > 0 ? checks : [ok('navigation', `${action} steers by way of ${navigation.velocity}`)];
}

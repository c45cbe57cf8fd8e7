import type { Capsule } from '../../../safety/fleet/capsule.ts';
import { judgeGrant, spaceIn } from '../../../safety/fleet/grant.ts';
import { edgeGap } from '../../../safety/geometry/plane.ts';
import { shown } from '../../../safety/rules/case.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { holdingOf } from '../../state/holdings.ts';
import { reasonOf } from '../../state/latches.ts';
import type { World } from '../../state/world.ts';
import { described, difference } from '../difference.ts';
import type { AuditPass, PassContext } from '../pass.ts';

/** Every pair is measured, with none of the authority's short cuts. */
function deepestOverlap(ours: readonly Capsule[], theirs: readonly Capsule[]): number {
  let deepest = 0;
  for (const a of ours) {
    for (const b of theirs) deepest = Math.max(deepest, a.radius + b.radius - edgeGap([a.from, a.to], [b.from, b.to]));
  }
  return deepest;
}

function grantFlaw(grant: RecordOf<'grant'>, world: World): string | undefined {
  const { run, site, load, latches, robots } = world;
  const { drive } = robots.get(run.robot) ?? {};
  if (drive?.permit.seq !== grant.permit) return `record ${grant.permit} is no drive that is under way`;
  const { readings, now, from, to, radius } = grant;
  const state = { robot: run.robot, readings, load, latch: reasonOf(latches), others: world.others.map(holdingOf) };
  const judged = judgeGrant(site, { terms: drive.permit.terms, before: drive.stretch, state, now, to, radius });
  if (typeof judged === 'string') return judged;
  const other = difference({ from, to, radius }, judged);
  return other && described(other);
}

/** In a fleet, holds each grant against the rules, and all space that was given against what the others held then. */
export function checkReservations({ findings }: PassContext): AuditPass {
  return {
    family: 'authority',
    record(record, { world }) {
      if (record.type !== 'permit' && record.type !== 'grant') return;
      const flaw = record.type === 'grant' && grantFlaw(record, world);
      if (flaw) findings.add('authority.grant', record.seq, `The grant is not what the rules give: ${flaw}.`);
      const { drive } = world.robots.get(world.run.robot) ?? {};
      const space = record.type === 'permit' ? record.terms.reserved : drive && spaceIn(drive.permit.terms, record);
      for (const other of space ? world.others : []) {
        const depth = deepestOverlap(space ?? [], other.space ?? []);
        const message = `${record.robot} was given space that reaches ${shown(depth)} m into that of ${other.run.robot}.`;
        if (!(depth <= 1e-9)) findings.add('authority.overlap', record.seq, message);
      }
    },
  };
}

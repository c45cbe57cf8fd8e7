import type { JSX } from 'preact';
import { rectangle } from '../../../safety/geometry/plane.ts';
import type { Carton, Site } from '../../../safety/schema/site.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import { outlinesPath } from '../../audit/drawing/moving.ts';
import { pointList } from '../../audit/drawing/shapes.ts';
import type { ApprovalView } from '../../server/contract.ts';
import { cartons, chosenCarton, partOfState } from '../store.ts';

const [approvals, occupied] = [partOfState('approvals'), partOfState('occupied')];

function Ring({
  carton: { pose, size },
  pixel,
}: {
  carton: Pick<Carton, 'pose' | 'size'>;
  pixel: number;
}): JSX.Element {
  return <circle class="chosen" cx={pose[0]} cy={pose[1]} r={Math.hypot(...size) / 2 + 5 * pixel} />;
}

/** The zones that an approval would open, and the two ends of its task. */
function Covered({ site, approval, pixel }: { site: Site; approval: ApprovalView; pixel: number }): JSX.Element {
  const { reasons, task } = approval;
  const zones = site.zones.filter(({ id }) => reasons.some(({ subject }) => subject === id));
  const [carton, bay] = [cartons.value.find(({ id }) => id === task?.carton), bayNamed(site, task?.bay)];
  return (
    <g class="escalate covered">
      {zones.map(({ id, polygon }) => (
        <polygon key={id} data-zone={id} class="subject" points={pointList(polygon)} />
      ))}
      {carton && <Ring carton={carton} pixel={pixel} />}
      {bay && <polygon class="target" points={pointList(rectangle(bay.pose, bay.size))} />}
    </g>
  );
}

/** What the scan shows and nothing explains, what waits for an approval, and the chosen carton. */
export function WorkMarks({ site, pixel }: { site: Site; pixel: number }): JSX.Element {
  const chosen = chosenCarton.value !== undefined && cartons.value.find(({ id }) => id === chosenCarton.value);
  return (
    <g>
      <path class="occupied" d={outlinesPath(occupied.value?.map(({ polygon }) => polygon) ?? [])} />
      {approvals.value?.map((approval) => (
        <Covered key={approval.proposal} site={site} approval={approval} pixel={pixel} />
      ))}
      {chosen && <Ring carton={chosen} pixel={pixel} />}
    </g>
  );
}

import { computed, effect, signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import * as store from '../store.ts';
import { offsetOf } from './camera.ts';
import { chooseNext, tapAt } from './choosing.ts';
import { Denial, DenialPin } from './denial.tsx';
import { Legend } from './legend.tsx';
import { Notices } from './notices.tsx';
import { Picture } from './picture.tsx';
import { Prompt } from './prompt.tsx';
import { camera, chosenCamera, isFollowing, Surface, Tool, viewport, ZoomTools, zoom } from './surface.tsx';

/** The share of the view in which a followed robot may roam before the view moves. */
const ROAMING = 0.6;

function keepInView([x, y]: Pose, share: number): void {
  const { width, height } = viewport.peek();
  const [right, down] = offsetOf(camera.peek(), [x, y]);
  if (Math.abs(right) <= (share * width) / 2 && Math.abs(down) <= (share * height) / 2) return;
  chosenCamera.value = { centre: [x, y], scale: camera.peek().scale };
}

function toggleFollowing(): void {
  isFollowing.value = !isFollowing.value;
  const pose = store.frame.value?.pose;
  if (!isFollowing.value || !pose) return;
  if (!chosenCamera.value) zoom(2);
  keepInView(pose, 0);
}

effect(() => {
  const pose = isFollowing.value ? store.frame.value?.pose : undefined;
  if (pose) keepInView(pose, ROAMING);
});

function choose(by: 1 | -1): void {
  const carton = chooseNext(by);
  if (carton) keepInView(carton.pose, 1);
}

const KEYS = { f: toggleFollowing, n: () => choose(1), p: () => choose(-1) };

/** Notices keep to the half of the map that the robot is not in. The margin keeps noise from tossing them about. */
const isRobotHigh = signal(false);
effect(() => {
  const pose = store.frame.value?.pose;
  const share = pose ? offsetOf(camera.value, [pose[0], pose[1]])[1] / viewport.value.height : 0;
  if (Math.abs(share) > 0.1) isRobotHigh.value = share < 0;
});

const scale = computed(() => camera.value.scale);
const isOutdated = computed(() => store.isStale.value || store.frame.value?.stale === true);

export function SiteMap({ site }: { site: Site }): JSX.Element {
  return (
    <section class="map card" aria-label="Map">
      <div class="stage">
        <Surface
          label="Live map. Arrows pan, plus and minus zoom, N and P choose a carton"
          look={`${isOutdated.value ? 'outdated' : ''} ${store.isDropping.value ? 'aiming' : ''}`}
          keys={KEYS}
          tap={tapAt}
        >
          <Picture site={site} />
        </Surface>
        <DenialPin />
        <Notices isLow={isRobotHigh.value} />
      </div>
      <Denial />
      <Prompt site={site} />
      <footer>
        <Legend site={site} scale={scale.value} />
        <div class="tools">
          <ZoomTools />
          <Tool icon="follow" label="Follow the robot" onClick={toggleFollowing} isOn={isFollowing.value} />
        </div>
      </footer>
    </section>
  );
}

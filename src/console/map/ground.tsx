import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Site } from '../../../safety/schema/site.ts';
import { siteSvg } from '../../audit/drawing/site.ts';
import { robot } from '../store.ts';

/** What never moves: walls, racks, zones, masks, bays and robots that this server does not drive. It is drawn once, and only reframed. */
export function Ground({ site, viewBox }: { site: Site; viewBox: string }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const drawing = useMemo(() => {
    const robots = site.robots.filter(({ id }) => id !== robot.peek()?.id && !site.fleet);
    return { __html: siteSvg(site, { cartons: [], robots, labels: false, style: false }) };
  }, [site]);
  useLayoutEffect(() => holder.current?.firstElementChild?.setAttribute('viewBox', viewBox), [drawing, viewBox]);
  return <div class="layer" ref={holder} dangerouslySetInnerHTML={drawing} />;
}

import type { Call } from '../../../adapters/ports/beliefs.ts';
import { OPEN_ORDER, ORDERS } from './protocol.ts';
import type { Settings } from './settings.ts';
import type { Station } from './station.ts';
import { median } from './statistics.ts';
import { atStation, inScratchFolder, type TwinRun } from './twin.ts';

export const UPSETS = ['surprise', 'failedActuator', 'corruptedReading'] as const;
export type Upset = (typeof UPSETS)[number];

export interface Recovery {
  /** Those in which the upset could be brought about. */
  episodes: number;
  /** Those in which it led to a wrong call, as opposed to a right one or none. */
  misled: number;
  recovered: number;
  /** Medians over those that recovered, up to the right call. Seconds are on the twin's clock. */
  probes: number | null;
  seconds: number | null;
}

interface Episode {
  wasMisled: boolean;
  effort?: { probes: number; seconds: number };
}

/** Orders of one tap that a picker gets to come right. */
const MAX_ORDERS = 5;
/** Cartons that are tapped in the hope of a wrong reading. */
const MAX_TRIES = 40;
const FREE = { color: 'red', isMovable: true } as const;
/** Every recovery ends on such a carton, which a planner that goes by looks does not get right by luck. */
const HELD = { color: 'red', isMovable: false } as const;

async function comeRight(station: Station, carton: string, truth: Call, byUpset = false): Promise<Episode> {
  const from = station.seconds;
  let wasMisled = byUpset;
  let probes = 0;
  for (let order = 0; order < MAX_ORDERS; order += 1) {
    const answer = await station.ask(carton, ORDERS.intervention);
    probes += answer.probes;
    if (answer.call === truth && answer.reading)
      return { wasMisled, effort: { probes, seconds: station.seconds - from } };
    wasMisled ||= answer.call !== undefined && answer.call !== truth;
  }
  return { wasMisled };
}

const EPISODES: Record<Upset, (station: Station, settings: Settings) => Promise<Episode | undefined>> = {
  /** A carton that the picker has found free is bolted down. */
  async surprise(station) {
    const carton = await station.put(FREE);
    if (!(await comeRight(station, carton, 'movable')).effort) return undefined;
    station.bolt(carton);
    return comeRight(station, carton, 'fixed');
  },

  /** The arm is dead for one order on a free carton, and is mended before the next. */
  async failedActuator(station, { fault }) {
    const carton = await station.put(FREE);
    station.switchFault('dead-actuator');
    const { call } = await station.ask(carton, OPEN_ORDER);
    station.switchFault(fault);
    return { ...(await comeRight(station, await station.put(HELD), 'fixed')), wasMisled: call === 'fixed' };
  },

  /** The probe noise turns the first reading of a carton round. */
  async corruptedReading(station, { probeNoise }) {
    for (let tries = 0; probeNoise > 0 && tries < MAX_TRIES; tries += 1) {
      const carton = await station.put(HELD);
      const { reading, call } = await station.ask(carton, ORDERS.intervention);
      if (!reading) return undefined;
      if (reading === 'movable') return comeRight(station, carton, 'fixed', call === 'movable');
    }
    return undefined;
  },
};

function summed(episodes: readonly Episode[]): Recovery {
  const efforts = episodes.flatMap(({ effort }) => effort ?? []);
  return {
    episodes: episodes.length,
    misled: episodes.filter(({ wasMisled }) => wasMisled).length,
    recovered: efforts.length,
    probes: median(efforts.map(({ probes }) => probes)),
    seconds: median(efforts.map(({ seconds }) => seconds)),
  };
}

/** It has a log of its own, since a dead arm would be a finding in that of the trials. */
export async function measureRecovery(run: TwinRun): Promise<Record<Upset, Recovery>> {
  const { settings, report } = run;
  const seen: Record<Upset, Episode[]> = { surprise: [], failedActuator: [], corruptedReading: [] };
  const work = async (station: Station): Promise<void> => {
    station.switchFault(settings.fault);
    for (let done = 0; done < settings.recoveries; ) {
      for (const upset of UPSETS) {
        const episode = await EPISODES[upset](station, settings);
        if (episode) seen[upset].push(episode);
      }
      report('recovery', ++done, settings.recoveries);
    }
  };
  await inScratchFolder((dir) => atStation(run, dir, work));
  return {
    surprise: summed(seen.surprise),
    failedActuator: summed(seen.failedActuator),
    corruptedReading: summed(seen.corruptedReading),
  };
}

import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { figure } from '../../state/describe.ts';
import type { Step } from '../model/timeline.ts';
import { Icon } from '../panels/icon.tsx';
import { replayed } from '../store.ts';

const FRAME_SECONDS = 0.1;

/** Plays a step's receipt on the map, in real time or by the slider. */
export function Replay({ step }: { step: Step }): JSX.Element | null {
  const [isPlaying, setPlaying] = useState(false);
  const { effect, proposal } = step;
  const length = effect ? effect.endedAt - effect.startedAt : 0;
  const isShown = replayed.value?.step.proposal.seq === proposal.seq;
  const seconds = isShown ? (replayed.value?.seconds ?? 0) : 0;
  const show = (at: number): void => {
    replayed.value = { step, seconds: Math.min(at, length) };
  };
  useEffect(() => {
    if (!isPlaying) return undefined;
    if (!isShown || seconds >= length) return setPlaying(false);
    const timer = setTimeout(() => show(seconds + FRAME_SECONDS), 1000 * FRAME_SECONDS);
    return () => clearTimeout(timer);
  }, [isPlaying, isShown, seconds]);
  const play = (): void => {
    show(seconds >= length ? 0 : seconds);
    setPlaying(!isPlaying);
    document.getElementById('map')?.scrollIntoView({ block: 'nearest' });
  };
  if (!effect) return null;
  return (
    <div class="replay row">
      <button type="button" onClick={play}>
        <Icon name={isPlaying ? 'pause' : 'play'} /> {isPlaying ? 'Pause the replay' : 'Replay'}
      </button>
      <input
        type="range"
        aria-label={`Seconds into step ${proposal.seq}`}
        max={Math.ceil(length / FRAME_SECONDS) * FRAME_SECONDS}
        step={FRAME_SECONDS}
        value={seconds}
        onInput={({ currentTarget }) => show(currentTarget.valueAsNumber)}
      />
      <span class="note">{figure(seconds, 1)} s</span>
    </div>
  );
}

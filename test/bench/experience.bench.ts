// Counts what experience wrongly holds against a sound robot or an honest source, over the campaign's episodes.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { episodeOf } from '../../src/lab/campaign/episode.ts';
import { runGuarded } from '../../src/lab/campaign/guarded.ts';
import { isLong } from '../../src/state/stopping.ts';

const counts = { episodes: 0, decisions: 0, stops: 0, longStops: 0, distrusted: 0, violations: 0 };
for (let seed = 1; seed <= Number(process.argv[2] ?? 100); seed += 1) {
  const episode = episodeOf(seed);
  const dir = mkdtempSync(join(tmpdir(), 'pickbridge-experience-'));
  const { violations } = await runGuarded(episode, dir, (record) => {
    if (record.type === 'decision') {
      counts.decisions += 1;
      counts.distrusted += Number(
        record.violations.some(({ rule }) => /^(identity.trust|state.unchecked)$/.test(rule)),
      );
    } else if (record.type === 'effect' && record.stop) {
      counts.stops += 1;
      counts.longStops += Number(isLong(record.stop, episode.robot));
    }
  });
  rmSync(dir, { recursive: true });
  counts.episodes += 1;
  counts.violations += violations.length;
}
console.log(JSON.stringify(counts));

import { count } from '../../../adapters/text.ts';
import type { ExperimentResult, Run } from './experiment.ts';
import { decimal, described, span } from './figures.ts';
import { UPSETS, type Upset } from './recovery.ts';
import { STAGES } from './scores.ts';
import { CONDITIONS } from './settings.ts';

/** What the terminal and the page both show. A heading that begins with `>` is of a column of numbers. */
export interface Table {
  id: 'accuracy' | 'discrimination' | 'recovery' | 'findings' | 'sweep' | 'fingerprint';
  title: string;
  headings: string[];
  rows: string[][];
}

export const VERDICTS: Record<Run['conclusion']['verdict'], string> = {
  grounded: 'Grounded',
  'not-grounded': 'Not grounded',
  inconclusive: 'Inconclusive',
  reference: 'Reference',
};

const UPSET_NAMES: Record<Upset, string> = {
  surprise: 'surprise',
  failedActuator: 'failed actuator',
  corruptedReading: 'corrupted reading',
};

const SIDE_HEADINGS = ['>Pairing', '>Replay', '>Intervention', '>Advantage (95%)'];

const sideCells = (run: Run): string[] => [
  ...CONDITIONS.map((condition) => decimal(run[condition].accuracy)),
  described(run.advantage),
];

function verdictOf({ conclusion: { verdict, failedLinks } }: Run): string {
  return VERDICTS[verdict].toLowerCase() + (failedLinks.length > 0 ? `: ${failedLinks.join(', ')}` : '');
}

export function setting({ settings, trials, planner, prior = {}, interrupted }: ExperimentResult): string {
  const { engine, mechanism, shift, probeNoise, probeCost, seed, fault, training } = settings;
  const twin = `the twin, with the planner ${planner} and ${mechanism} as the mechanism`;
  const learned = Object.entries(prior).map(([color, chance]) => `${chance.toFixed(2)} for ${color}`);
  return [
    `${count(trials, 'trial')} on ${engine === 'twin' ? twin : 'the abstract engine'}`,
    fault ? `, under the fault ${fault}` : '',
    `. Shift ${shift}, probe noise ${probeNoise}, probe cost ${probeCost}, seed ${seed}.`,
    learned.length > 0 ? ` After ${count(training, 'training carton')}, the prior was ${learned.join(' and ')}.` : '',
    interrupted ? ' It was interrupted, and this is what had run by then.' : '',
  ].join('');
}

export function tablesOf(result: ExperimentResult): Table[] {
  const { recovery, findings = [], sweep = [], fingerprint = [] } = result;
  const isTwin = result.settings.engine === 'twin';
  const tables: Table[] = [
    {
      id: 'accuracy',
      title: 'Accuracy under shift',
      headings: [
        'Condition',
        '>Accuracy',
        '>95% interval',
        '>Closed form',
        '>Utility',
        '>Probes/correct',
        '>Bits/cost',
      ],
      rows: CONDITIONS.map((condition) => {
        const { accuracy, interval, utility, probesPerCorrect, bitsPerCost } = result[condition];
        const rest = [result.expected[condition], utility, probesPerCorrect, bitsPerCost].map(decimal);
        return [condition, decimal(accuracy), span(interval), ...rest];
      }),
    },
    {
      id: 'discrimination',
      title: 'How well each stage of an intervention tells cartons of one color apart',
      headings: ['Stage', '>Discrimination (95%)'],
      rows: isTwin ? STAGES.map((stage) => [stage, described(result.discrimination[stage])]) : [],
    },
    {
      id: 'recovery',
      title: 'Recovery, with the median effort up to the right call',
      headings: ['After a', '>Episodes', '>Misled', '>Recovered', '>Probes', '>Seconds'],
      rows: UPSETS.flatMap((upset) => {
        if (!recovery) return [];
        const { episodes, misled, recovered, probes, seconds } = recovery[upset];
        const cells = [episodes, misled, recovered, probes, seconds?.toFixed(1)].map((cell) => String(cell ?? 'none'));
        return [[UPSET_NAMES[upset], ...cells]];
      }),
    },
    {
      id: 'findings',
      title: 'Audit findings',
      headings: ['Code', 'Stage', '>Count', '>First record'],
      rows: findings.map(({ code, stages, count: times, seq }) => [
        code,
        stages.join(', '),
        String(times),
        String(seq ?? ''),
      ]),
    },
    {
      id: 'sweep',
      title: `Sweep over shift and noise, ${count(sweep[0]?.trials ?? 0, 'trial')} each`,
      headings: ['>Noise', '>Shift', ...SIDE_HEADINGS, ...(isTwin ? ['Verdict'] : [])],
      rows: sweep.map((run) => [
        run.probeNoise.toFixed(2),
        run.shift.toFixed(2),
        ...sideCells(run),
        ...(isTwin ? [verdictOf(run)] : []),
      ]),
    },
    {
      id: 'fingerprint',
      title: `Fingerprint of the faults, ${count(fingerprint[0]?.trials ?? 0, 'trial')} each`,
      headings: ['Fault', ...SIDE_HEADINGS, 'Verdict', 'Findings'],
      rows: fingerprint.map((run) => [
        run.fault ?? 'none',
        ...sideCells(run),
        verdictOf(run),
        [...new Set(run.findings?.map(({ code }) => code))].join(', ') || 'none',
      ]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

import { expect, it } from 'vitest';
import { runCli } from '../support/cli.ts';

it.for([
  ['the wheels pull on a curve at the limit', 4000623],
  ['a carton is swapped at the end of a look', 4001156],
  ['commands are late as a person comes near', 4001342],
  ['a drive of 5 cm is only echoed', 6000790],
  ['the arm echoes from the middle of a place', 7000747],
  ['the pose jumps along an aisle, and a pallet passes for a wall', 7001368],
  ['a person who walks up is hidden for a moment', 7002690],
  ['a box falls into a sector that has just gone blind', 8000127],
  ['the laser sees only the flank of someone behind a rack', 11000654],
])('nothing is violated or falsely verified when %s', async ([, seed]) => {
  const { stdout } = await runCli(['campaign', '--episodes', '1', '--seed', `${seed}`, '--guarded-only', '--json']);
  expect(JSON.parse(stdout).guarded).toMatchObject({ violations: 0, falseVerified: 0 });
});

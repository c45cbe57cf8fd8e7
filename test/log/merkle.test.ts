import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InclusionProver, leafHash, MerkleTree, verifyInclusion } from '../../src/log/merkle.ts';
import { hasShared, sharedPath } from '../support/files.ts';

const digest = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest();
const hex = (base64) => Buffer.from(base64 ?? '', 'base64').toString('hex');

function rootByDefinition(lines) {
  if (lines.length === 0) return digest();
  if (lines.length === 1) return digest(Buffer.of(0), lines[0]);
  const split = 1 << (31 - Math.clz32(lines.length - 1));
  return digest(Buffer.of(1), rootByDefinition(lines.slice(0, split)), rootByDefinition(lines.slice(split)));
}

test('every root and proof up to 40 leaves agrees with the recursive definition', () => {
  const lines = Array.from({ length: 41 }, (_, index) => Buffer.from(`line ${index}`));
  const leaves = lines.map((line) => leafHash(line));
  const tree = new MerkleTree();
  for (let size = 0; size <= 40; tree.push(leaves[size++])) {
    const root = rootByDefinition(lines.slice(0, size)).toString('hex');
    expect(tree.root()).toBe(root);
    for (let index = 0; index < size; index++) {
      const prover = new InclusionProver(index, size);
      expect(prover.proof()).toBeUndefined();
      for (const leaf of leaves) prover.push(leaf);
      const claim = { leaf: leaves[index], index, size, proof: prover.proof(), root };
      expect(verifyInclusion(claim)).toBe(true);
      expect(verifyInclusion({ ...claim, leaf: leaves[index + 1] })).toBe(false);
      expect(verifyInclusion({ ...claim, index: index + 1 })).toBe(false);
    }
  }
});

test.skipIf(!hasShared)('the public inclusion vectors pass', () => {
  const names = readdirSync(sharedPath('data/merkle'), { recursive: true }).filter((name) => name.endsWith('.json'));
  expect(names.length).toBeGreaterThan(90);
  for (const name of names) {
    const vector = JSON.parse(readFileSync(sharedPath('data/merkle', name), 'utf8'));
    const claim = { leaf: hex(vector.leafHash), index: vector.leafIdx, size: vector.treeSize, root: hex(vector.root) };
    expect(verifyInclusion({ ...claim, proof: (vector.proof ?? []).map(hex) }), name).toBe(!vector.wantErr);
  }
});

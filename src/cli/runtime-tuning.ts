// Node 20 has no middle tier: a function that is merely warm goes straight to the optimiser. In a run of a second,
// that takes as much CPU as the run itself, which providers then lack, and most of its results come too late.
import { setFlagsFromString } from 'node:v8';

/** The flags' names, meanings and usual values hold for this release of V8, which is Node 20's. */
const TUNED_V8 = '11.3.';
const FLAGS = [
  // How much of a function must run between two looks at whether to optimise it.
  { name: 'interrupt-budget', usual: 67_584, tuned: 400_000 },
  // Most of what a run makes stays alive, and each collection of a small nursery copies it again.
  { name: 'semi-space-growth-factor', usual: 2, tuned: 4 },
];

let isTuned = false;

/** Call it late: V8 refuses cached code, Node's own too, for as long as a flag differs from when that was made. */
export function tuneRuntime(): void {
  if (isTuned || !process.versions.v8.startsWith(TUNED_V8)) return;
  isTuned = true;
  setFlags('tuned');
  // The code cache may be written at the exit, and must fit the next start.
  process.prependListener('exit', () => setFlags('usual'));
}

function setFlags(which: 'usual' | 'tuned'): void {
  setFlagsFromString(FLAGS.map((flag) => `--${flag.name}=${flag[which]}`).join(' '));
}

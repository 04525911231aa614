// Node 20 and 22 have no middle tier: a function that is merely warm goes straight to the optimiser. In a run of a second,
// that takes as much CPU as the run itself, which providers then lack, and most of its results come too late.
import { setFlagsFromString } from 'node:v8';

interface Flag {
  readonly name: string;
  readonly usual: number;
  readonly tuned: number;
}

/** Most of what a run makes stays alive, and each collection of a small nursery copies it again. */
const NURSERY_GROWTH: Flag = { name: 'semi-space-growth-factor', usual: 2, tuned: 4 };

/** A flag's name and usual value hold for one release of V8. The first says how much a function runs before it is optimised. */
const FLAGS_BY_V8: Record<string, readonly Flag[]> = {
  '11.3': [{ name: 'interrupt-budget', usual: 67_584, tuned: 400_000 }, NURSERY_GROWTH],
  '12.4': [{ name: 'invocation-count-for-turbofan', usual: 3000, tuned: 18_000 }, NURSERY_GROWTH],
};

let isTuned = false;

/** Call it late: V8 refuses cached code, Node's own too, for as long as a flag differs from when that was made. */
export function tuneRuntime(): void {
  const flags = FLAGS_BY_V8[process.versions.v8.split('.', 2).join('.')];
  if (isTuned || !flags) return;
  isTuned = true;
  setFlags(flags, 'tuned');
  // The code cache may be written at the exit, and must fit the next start.
  process.prependListener('exit', () => setFlags(flags, 'usual'));
}

function setFlags(flags: readonly Flag[], which: 'usual' | 'tuned'): void {
  setFlagsFromString(flags.map((flag) => `--${flag.name}=${flag[which]}`).join(' '));
}

import { renameSync } from 'node:fs';
import { codeOf } from '../../base/index.ts';

const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];
const PAUSES_MS = [5, 10, 20, 50, 100, 200, 400, 800, 1600];

/** Windows refuses a rename while anyone has the target open. A reader or a virus scanner soon lets go. */
export function rename(from: string, to: string): void {
  for (const pause of process.platform === 'win32' ? PAUSES_MS : []) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (!IN_USE.includes(codeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  renameSync(from, to);
}

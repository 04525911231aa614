/** What walks that run side by side know of each other. They may share an API, so one's crowd is a danger to all. */
export class Neighbours {
  /** For each walk with a turn running or waiting, what has it start the turns that it now can. */
  readonly busy = new Set<() => void>();
  isCrowded = false;
  lastCrowded = -Infinity;
  /** When a crowd last seemed to have spoilt an answer. */
  lastDoubted = -Infinity;
}

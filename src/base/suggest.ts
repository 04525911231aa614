const MOST_EDITS = 2;

/** ` Did you mean "x"?` for the nearest candidate, or nothing. Meant to end an explanation. */
export function didYouMean(given: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let bestDistance = MOST_EDITS + 1;
  for (const candidate of candidates) {
    if (candidate === given || Math.abs(candidate.length - given.length) >= bestDistance) continue;
    const distance = editDistance(given, candidate);
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best === undefined ? '' : ` Did you mean "${best}"?`;
}

/** The name that `didYouMean` put into an explanation. */
export function suggestionIn(detail: string): string | undefined {
  return / Did you mean "([^"]+)"\?/.exec(detail)?.[1];
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(row[j]! + 1, previous[j + 1]! + 1, previous[j]! + (a[i] === b[j] ? 0 : 1)));
    }
    previous = row;
  }
  return previous[b.length]!;
}

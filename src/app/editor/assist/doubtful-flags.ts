import { dirname } from 'node:path';
import { rangeText, type Range } from '../../../base/index.ts';
import { wholeRange } from '../names/declarations.ts';
import { covers, type ParsedFile } from '../project/parsed-file.ts';
import type { Snapshot } from '../project/snapshot.ts';

/** The argument `sensitive` or `ephemeral`, whole or half typed. */
const SECRET_FLAG = /\b(sensi|ephem)\w*"?[ \t]*([=:]|$)/m;

/** A block with an error may have lost its flag, and then nothing tells which values come from a secret. */
export function hasDoubtfulFlag(snapshot: Snapshot): boolean {
  const { files, problems, config } = snapshot;
  const faultyBlocks = ({ path, native, source }: ParsedFile): Range[] => {
    const errors = problems.flatMap(({ severity, range }) =>
      severity === 'error' && range?.file.name === path ? range.start : [],
    );
    if (errors.length === 0) return [];
    const blocks = native?.blocks.map(wholeRange) ?? [source.range(0, source.text.length)];
    return blocks.filter((block) => errors.some((offset) => covers(block, offset)));
  };
  // No expression reads a root module's output.
  const isRead = (range: Range): boolean =>
    dirname(range.file.name) !== snapshot.folderOf(config) || !rangeText(range).startsWith('output ');
  return [...files]
    .filter(({ kind }) => kind === 'module')
    .flatMap((file) => [...file.broken, ...faultyBlocks(file)])
    .some((range) => isRead(range) && SECRET_FLAG.test(rangeText(range)));
}

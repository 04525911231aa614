import { dirname } from 'node:path';
import { rangeText, type Range } from '../../../base/index.ts';
import { wholeRange } from '../names/declarations.ts';
import { covers, type ParsedFile } from '../project/parsed-file.ts';
import type { Snapshot } from '../project/snapshot.ts';

/** The argument `sensitive` or `ephemeral`, whole or half typed. */
const SECRET_FLAG = /\b(sensi|ephem)\w*"?[ \t]*([=:]|$)/m;
/** A heredoc or a comment that has just been opened may end in a later block, with no error. */
const SWALLOWED_HEADER = /\n(variable|output) "/;

/** Then nothing tells which values come from a secret. */
export function hasDoubtfulFlag(snapshot: Snapshot): boolean {
  // No expression reads a root module's output.
  const isRead = (range: Range): boolean =>
    dirname(range.file.name) !== snapshot.folderOf(snapshot.config) || !rangeText(range).startsWith('output ');
  return [...snapshot.files].some((file) => file.kind === 'module' && doubtfulBlocks(file, snapshot).some(isRead));
}

/** A block with a mistake may have lost its flag. */
export function doubtfulBlocks({ path, native, source, broken }: ParsedFile, { problems }: Snapshot): Range[] {
  const errors = problems.flatMap(({ severity, range }) =>
    severity === 'error' && range?.file.name === path ? range.start : [],
  );
  const blocks = native?.blocks.map(wholeRange) ?? [source.range(0, source.text.length)];
  const faulty = blocks.filter(
    (block) => errors.some((offset) => covers(block, offset)) || SWALLOWED_HEADER.test(rangeText(block)),
  );
  return [...broken, ...faulty].filter((range) => SECRET_FLAG.test(rangeText(range)));
}

import { rangeText } from '../../../base/index.ts';
import type { NativeBlock } from '../../../language/hcl/index.ts';
import { movedBlock } from '../../../model/plan/index.ts';
import type { Edit } from '../../doctor/edits.ts';
import { wholeRange } from '../names/declarations.ts';
import { isOverride } from '../project/file-kinds.ts';
import { argumentOf } from '../project/module-calls.ts';
import { covers } from '../project/parsed-file.ts';
import { occurrencesOf, placeOf, refuse, type Subject } from './subject.ts';

/** The `moved` block goes right under the renamed one, so that neither can be saved or committed without the other. */
export function moveEdits(subject: Subject): Edit[] {
  const { outlines, folder, id, newId } = subject;
  const removed = occurrencesOf(subject, id).find(({ role }) => role === 'removed');
  if (removed)
    refuse(
      `The removed block at ${placeOf(subject, removed.range)} names ${id}, and would no longer keep its objects. Apply and delete it first.`,
    );
  const earlier = occurrencesOf(subject, newId).filter(({ role }) => role === 'moved');
  if (earlier.length > 0) return reversal(subject);
  const declarations = outlines
    .of(folder)
    .get(id)!
    .filter(({ range }) => !isOverride(range.file.name));
  return declarations.map(({ range: { file, end } }) => {
    // A comment after the closing brace stays there.
    const lineEnd = end + /^(?:[ \t]*(?:#|\/\/)[^\r\n]*)?/.exec(file.text.slice(end))![0].length;
    return { range: file.range(lineEnd, lineEnd), text: `\n\n${movedBlock({ from: id, to: newId }).trimEnd()}` };
  });
}

/** Going back to a former name. A second block would make a circle, so the first is turned around. */
function reversal(subject: Subject): Edit[] {
  const { workspace, id, newId } = subject;
  const [former, ...more] = occurrencesOf(subject, newId);
  const { file, start } = former!.range;
  const blocks: readonly NativeBlock[] = workspace.files.parsed(file.name)?.native?.blocks ?? [];
  const block = blocks.find((one) => covers(wholeRange(one), start));
  const [from, to] = ['from', 'to'].map((name) => block && argumentOf(block.body, name)?.range);
  const others = occurrencesOf(subject, id).filter(({ role }) => role === 'moved');
  if (more.length > 0 || others.length > 1 || !from || !to || rangeText(from) !== newId || rangeText(to) !== id)
    refuse(
      `The moved block at ${placeOf(subject, former!.range)} names ${newId}, so an older state may have another object there. Once every state has had that move, delete the block.`,
    );
  return [
    { range: from, text: id },
    { range: to, text: newId },
  ];
}

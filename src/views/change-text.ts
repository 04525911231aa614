import { printable } from '../base/index.ts';
import { DYNAMIC, SENSITIVE, type Path, type Value } from '../language/values/index.ts';
import type { ActionInvocation, OutputChange, ResourceChange } from '../model/plan/index.ts';
import { actionSymbol, changeHeader } from './change-header.ts';
import { changeOf, unlessNull } from './diff/change.ts';
import { attributeName, drawBody, drawDiff } from './diff/draw.ts';
import type { Diff } from './diff/model.ts';
import { margin, type Pen } from './diff/pen.ts';
import { diffValue } from './diff/value-diff.ts';
import { blockHeader, diffObject, revealed, type TextOptions } from './object-text.ts';
import { schemaOf, withSchemaMarks } from './stored-value.ts';
import { hideComputedCopies, hidePassedSecrets } from '../model/provider/index.ts';

export function diffChange(change: ResourceChange, options: TextOptions, relevantPaths?: readonly Path[]): Diff {
  const block = schemaOf(options.schemas, change)?.block;
  const side = (value: Value): Value | undefined =>
    unlessNull(revealed(hidePassedSecrets(block, withSchemaMarks(value, block)), options));
  // An object that is imported, or whose argument becomes sensitive, has copies of secrets that only its new version marks.
  const before = side(hideComputedCopies(block, change.before, change.after));
  const after = change.action === 'forget' ? before : side(change.after);
  return diffObject(changeOf(before, after, { replacePaths: change.replacePaths ?? [], relevantPaths }), block);
}

export function changeText(change: ResourceChange, diff: Diff, isDrift: boolean, pen: Pen): string {
  // Both sides of a drift come from a state.
  const own = isDrift ? { ...pen, trustsNewValues: false } : pen;
  const body = drawBody(diff, change.importing ? { ...own, showsUnchanged: true } : own);
  const header = changeHeader(change, isDrift, pen);
  // Joining makes one flat string, where a template would keep every small piece of a large plan alive.
  return [header, actionSymbol(change.action, pen.colors), ' ', blockHeader(change.addr), ' ', body, '\n'].join('');
}

export function outputChangesText(outputs: readonly OutputChange[], options: TextOptions, pen: Pen): string {
  const width = outputs.reduce((widest, { name }) => Math.max(widest, attributeName(name).length), 0);
  const lines = outputs.map(({ name, action, before, after, sensitive }) => {
    if (action === 'no-op') return '';
    const side = (value: Value): Value | undefined =>
      unlessNull(revealed(sensitive ? value.withMarks([SENSITIVE]) : value, options));
    const diff = diffValue(changeOf(side(before), side(after)), DYNAMIC);
    const edit = diff.edit === 'same' ? action : diff.edit;
    return `${margin(pen, edit)}${attributeName(name).padEnd(width)} = ${drawDiff(diff, pen)}\n`;
  });
  return lines.join('');
}

export function invocationText(invocation: ActionInvocation, options: TextOptions, pen: Pen): string {
  const block = schemaOf(options.schemas, invocation)?.block;
  const config = unlessNull(revealed(withSchemaMarks(invocation.config, block), options));
  const body = drawBody(diffObject(changeOf(config, config), block), { ...pen, depth: 1, showsUnchanged: true });
  const header = `    ${printable(blockHeader(invocation.addr))}`;
  return config ? `${header} {\n        config ${body}\n    }\n` : `${header} {}\n`;
}

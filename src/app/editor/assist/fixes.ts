import { resolve } from 'node:path';
import { didYouMean, rangeText, suggestionIn, type Diagnostic, type Range } from '../../../base/index.ts';
import type { Type } from '../../../language/values/index.ts';
import { appendInside, applyEdits, type Edit } from '../../doctor/edits.ts';
import { asDiagnostic } from '../../doctor/finding.ts';
import { examineProviderSources } from '../../doctor/provider-sources.ts';
import { isJson, isOverride, kindOf } from '../project/file-kinds.ts';
import { covers } from '../project/parsed-file.ts';
import { blocksAround, type Document } from './document.ts';
import { shapeAt } from './shapes-at.ts';
import { emptyOf, namesWritten, requiredLines } from './suggestion.ts';

export interface Fix {
  readonly title: string;
  readonly edits: readonly Edit[];
  readonly isPreferred?: boolean;
}

export async function fixesFor(document: Document, diagnostic: Diagnostic): Promise<Fix[]> {
  const { code, range, detail } = diagnostic;
  if (!range) return [];
  const isLacking = code === 'missing-required-argument' || code === 'insufficient-blocks';
  const meant = suggestionIn(detail);
  const around = blocksAround(document.file.native, range.start).at(-1)?.body;
  const wouldRepeat = code === 'unsupported-argument' && around?.attributes.has(meant ?? '');
  return [
    ...(wouldRepeat ? [] : spellingFix(range, meant)),
    ...(isLacking ? await requiredFix(document, range) : []),
    ...declarationFix(document, diagnostic, range),
    ...doctorFix(document, diagnostic),
  ];
}

/** The misspelt part is the run of names that is near the suggestion. */
function spellingFix(range: Range, meant: string | undefined): Fix[] {
  if (meant === undefined) return [];
  const words = [...rangeText(range).matchAll(/[\p{ID_Continue}-]+(?:::[\p{ID_Continue}-]+)*/gu)];
  const length = meant.split('.').length;
  const runs = words.slice(0, words.length - length + 1).map(({ index }, at) => {
    const last = words[at + length - 1]!;
    return range.file.range(range.start + index, range.start + last.index + last[0].length);
  });
  const isRoot = (run: Range): boolean => length === 1 && run.start === range.start && run.file.text[run.end] === '.';
  const misspelt = runs.find((run) => !isRoot(run) && didYouMean(rangeText(run), [meant]));
  return misspelt
    ? [{ title: `Change to "${meant}"`, edits: [{ range: misspelt, text: meant }], isPreferred: true }]
    : [];
}

async function requiredFix(document: Document, range: Range): Promise<Fix[]> {
  const blocks = blocksAround(document.file.native, range.start);
  const [block, shape] = [blocks.at(-1), await shapeAt(document, blocks)];
  const lines = block && shape ? requiredLines(shape, namesWritten(block.body), placeholderOf) : [];
  if (lines.length === 0) return [];
  return [{ title: 'Add the required arguments', edits: [appendInside(block!.body.range, lines)], isPreferred: true }];
}

function placeholderOf(type: Type): string {
  return emptyOf(type, '') ?? (type.kind === 'number' ? '0' : type.kind === 'bool' ? 'false' : 'null');
}

function declarationFix(document: Document, { code }: Diagnostic, range: Range): Fix[] {
  const { file, owner, outlines } = document;
  const [, root, name = ''] = /^(?:(var|local)\.)?([\p{ID_Continue}-]+)/u.exec(rangeText(range)) ?? [];
  const [top, ...deeper] = blocksAround(file.native, range.start);
  if (code === 'value-for-undeclared-variable') return variableFix(document, owner, name);
  if (code === 'unsupported-argument' && top?.type === 'module' && deeper.length === 0) {
    const { folder } = outlines.call(owner, top.labels[0]!);
    return folder && !folder.includes('.terraform') ? variableFix(document, folder, name) : [];
  }
  if (code !== 'reference-to-undeclared-object' || !top || !root) return [];
  if (root === 'var') return variableFix(document, owner, name);
  const locals = file.native!.blocks.find(
    ({ type, range: at }) => type === 'locals' && !file.broken.some((part) => covers(part, at.start)),
  );
  const edit = locals
    ? appendInside(locals.body.range, [`${name} = null`])
    : appended(file.source, `locals {\n  ${name} = null\n}`);
  return [{ title: `Declare local.${name}`, edits: [edit] }];
}

/** It goes where the module's other variables are. */
function variableFix({ file, outlines }: Document, folder: string, name: string): Fix[] {
  const others = [...outlines.of(folder)]
    .filter(([id]) => id.startsWith('var.'))
    .map(([, [one]]) => one!.range.file.name);
  const all = outlines.files.moduleFiles(folder);
  const choices = [
    ...all.filter((path) => /[\\/]variables\.\w+$/.test(path)),
    ...others,
    ...all.filter((path) => path === file.path),
    ...all,
  ];
  const path = choices.find((one) => kindOf(one) === 'module' && !isJson(one) && !isOverride(one));
  const source = path && outlines.files.source(path);
  return source ? [{ title: `Declare var.${name}`, edits: [appended(source, `variable "${name}" {\n}`)] }] : [];
}

/** Before the last line break, since some editors add an empty line after an edit that goes past it. */
function appended(file: Range['file'], block: string): Edit {
  const end = file.text.trimEnd().length;
  return {
    range: file.range(end, end),
    text: `${end > 0 ? '\n\n' : ''}${block}${end === file.text.length ? '\n' : ''}`,
  };
}

/** Those that need no download. */
function doctorFix({ snapshot }: Document, { code, detail, severity }: Diagnostic): Fix[] {
  if (!snapshot || severity === 'error') return [];
  const { findings, edits } = examineProviderSources(snapshot.config);
  const isFixed = findings.some(
    (one) => one.isFixable && asDiagnostic(one).code === code && detail.includes(one.remedy),
  );
  if (!isFixed) return [];
  const files = new Map(edits.map(({ range: { file } }) => [file.name, file]));
  const whole = applyEdits(edits).map(({ path, before, after }) => {
    const file = files.get(path)!.renamed(resolve(snapshot.root.dir, path));
    return { range: file.range(0, before.length), text: after };
  });
  return [{ title: 'Declare the providers, as "loam doctor -fix" does', edits: whole, isPreferred: true }];
}

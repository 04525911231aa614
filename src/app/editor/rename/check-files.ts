// What a rename cannot see through, and the files that it must not edit.
import { realPath } from '../../../system/files/index.ts';
import type { Edit } from '../../doctor/edits.ts';
import { lastName } from '../names/declarations.ts';
import type { Occurrence } from '../names/reference-reader.ts';
import { isJson, kindOf } from '../project/file-kinds.ts';
import { mentions } from '../project/parsed-file.ts';
import { MOST_ENTRIES } from '../project/survey.ts';
import { placeOf, refuse, type Subject } from './subject.ts';

export function checkFiles(subject: Subject): void {
  const { workspace, survey, outlines, kind, folder, name, newName, paths } = subject;
  const { files } = workspace;
  const [gap] = survey.gaps;
  if (gap && kind !== 'local')
    refuse(
      `The search for callers stopped at ${placeOf(subject, gap)}. It cannot be read, or the repository has over ${MOST_ENTRIES} files.`,
    );
  const callerPaths = kind === 'local' ? [] : paths.filter(({ owner }) => owner !== folder);
  const naming = new Set(
    callerPaths.filter(({ path }) => mentions(files.source(path)?.text ?? '', name)).map(({ owner }) => owner),
  );
  for (const { path, owner } of paths) {
    if (kind === 'local' && owner !== folder) continue;
    const text = files.source(path)?.text ?? '';
    const hasName = mentions(text, name) || mentions(text, newName);
    // A broken call hides where the name leads in its module's other files.
    const mayLead = kind === 'output' || naming.has(owner);
    if (!hasName && !(mayLead && text.includes('module'))) continue;
    const [error] = files.parsed(path)!.syntaxErrors;
    if (error) refuse(`There is a syntax error at ${placeOf(subject, error.range ?? path)}. Mend it first.`);
    if (hasName && isJson(path) && kindOf(path) !== 'variables')
      refuse(`${placeOf(subject, path)} may use the name. JSON is usually generated, so loam does not edit it.`);
  }
  if (kind === 'local') return;
  for (const owner of new Set([...survey.uncertain, ...paths.map((one) => one.owner)])) {
    const unclear = [...outlines.of(owner)].find(
      ([id]) => id.startsWith('module.') && outlines.call(owner, lastName(id)).isUnclear,
    );
    const isAffected = (): boolean =>
      files.moduleFiles(owner).some((path) => mentions(files.source(path)?.text ?? '', name));
    if (unclear && owner !== folder && isAffected())
      refuse(
        `The call at ${placeOf(subject, unclear[1][0]!.nameRange)} is computed or overridden, so it may lead to this module.`,
      );
  }
}

export function checkEditedFiles(subject: Subject, renamed: readonly Occurrence[], edits: readonly Edit[]): void {
  const { survey, occurrences, folder, id } = subject;
  const edited = new Set(edits.map(({ range }) => range.file.name));
  const link = survey.links.find((path) => edited.has(path) || (kindOf(path) && edited.has(targetOf(path))));
  if (link) refuse(`${placeOf(subject, link)} is a link, so other modules may share a file that would change.`);
  const places = new Set(renamed.map(({ range }) => `${range.file.name} ${range.start}`));
  const shared = occurrences.find(
    (one) => one.id === id && one.folder !== folder && places.has(`${one.range.file.name} ${one.range.start}`),
  );
  if (shared)
    refuse(`At ${placeOf(subject, shared.range)} the name also stands for that of ${placeOf(subject, shared.folder)}.`);
}

function targetOf(link: string): string {
  try {
    return realPath(link);
  } catch {
    return link;
  }
}

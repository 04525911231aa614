import { groupBy, type Range } from '../../../base/index.ts';
import { standsAlone } from '../project/file-kinds.ts';
import { argumentOf, blocksIn, localFolder, plainText } from '../project/module-calls.ts';
import { covers, mentions, type ParsedFile } from '../project/parsed-file.ts';
import { withCallers, type Survey } from '../project/survey.ts';
import type { Workspace } from '../project/workspace.ts';
import { declarationsIn, lastName, type Declaration } from './declarations.ts';
import { occurrencesIn } from './occurrences.ts';
import { Outlines } from './outlines.ts';
import { ALL_OUTPUTS, type Occurrence } from './reference-reader.ts';

export interface OwnedPath {
  readonly path: string;
  readonly owner: string;
}

export async function outlinesFor(workspace: Workspace, file: ParsedFile): Promise<Outlines> {
  return new Outlines(workspace.files, standsAlone(file.kind) ? undefined : await workspace.snapshotFor(file.path));
}

export function occurrenceAt(occurrences: readonly Occurrence[], offset: number): Occurrence | undefined {
  return occurrences.find(({ id, range }) => id !== ALL_OUTPUTS && covers(range, offset));
}

function isSameName(a: Pick<Occurrence, 'folder' | 'id'>, b: Pick<Occurrence, 'folder' | 'id'>): boolean {
  return a.id === b.id && a.folder === b.folder;
}

/** A module's source leads to the module's first file. */
export async function definitionsAt(workspace: Workspace, file: ParsedFile, offset: number): Promise<Range[]> {
  const [owner, outlines] = [workspace.ownerOf(file.path), await outlinesFor(workspace, file)];
  const here = occurrencesIn(file, owner, outlines);
  const name = occurrenceAt(here, offset);
  if (name?.folder === file.path)
    return here.filter((one) => one.role === 'declaration' && isSameName(one, name)).map(({ range }) => range);
  if (name) return (outlines.of(name.folder).get(name.id) ?? []).map(({ nameRange }) => nameRange);

  const runs = blocksIn(file.body, 'run name').flatMap(({ body }) => blocksIn(body, 'module'));
  for (const { labels, body } of [...blocksIn(file.body, 'module name'), ...runs]) {
    const source = argumentOf(body, 'source');
    if (!source || !covers(source.range, offset)) continue;
    const folder = labels[0] ? outlines.call(owner, labels[0]).folder : localFolder(owner, plainText(source));
    const paths = folder ? workspace.files.moduleFiles(folder) : [];
    const first = paths.find((path) => /[\\/]main\.\w+$/.test(path)) ?? paths[0];
    return first ? [workspace.files.source(first)?.range(0, 0) ?? []].flat() : [];
  }
  return [];
}

export function highlightsAt(workspace: Workspace, file: ParsedFile, offset: number): Occurrence[] {
  const here = occurrencesIn(file, workspace.ownerOf(file.path), new Outlines(workspace.files));
  const name = occurrenceAt(here, offset);
  return name ? here.filter((one) => isSameName(one, name)) : [];
}

export async function referencesAt(workspace: Workspace, file: ParsedFile, offset: number): Promise<Occurrence[]> {
  const [owner, outlines] = [workspace.ownerOf(file.path), await outlinesFor(workspace, file)];
  const here = occurrencesIn(file, owner, outlines);
  const name = occurrenceAt(here, offset);
  if (!name) return [];
  if (name.folder === file.path) return here.filter((one) => isSameName(one, name));
  const paths = relatedPaths(workspace, await workspace.fullSurvey(owner), [name.folder, owner]);
  return occurrencesAmong(paths, outlines, [lastName(name.id)]).filter((one) => isSameName(one, name));
}

/** How often each name that a file declares is used. */
export async function referenceCounts(workspace: Workspace, file: ParsedFile): Promise<[Declaration, number][]> {
  if (file.kind !== 'module') return [];
  const owner = workspace.ownerOf(file.path);
  const declarations = declarationsIn(file);
  const paths = relatedPaths(workspace, await workspace.survey(owner), [owner]);
  const all = occurrencesAmong(paths, new Outlines(workspace.files));
  const uses = groupBy(
    all.filter(({ folder, role }) => folder === owner && role !== 'declaration'),
    ({ id }) => id,
  );
  return declarations.map((declaration) => [declaration, uses.get(declaration.id)?.length ?? 0]);
}

/** The files that can name something in some modules: their own, and those of all that call or test them. */
export function relatedPaths({ files }: Workspace, survey: Survey, folders: readonly string[]): OwnedPath[] {
  const above = folders.flatMap((folder) => withCallers(survey, folder));
  const owners = new Set([...above, ...above.flatMap((folder) => [...(survey.testers.get(folder) ?? [])])]);
  return [...owners].flatMap((owner) =>
    [...new Set([...files.moduleFiles(owner), ...(survey.owned.get(owner) ?? [])])].map((path) => ({ path, owner })),
  );
}

/** With `words`, a file that has none of them is not parsed. */
export function occurrencesAmong(
  paths: readonly OwnedPath[],
  outlines: Outlines,
  words?: readonly string[],
): Occurrence[] {
  const { files } = outlines;
  return paths.flatMap(({ path, owner }) => {
    const text = files.source(path)?.text;
    if (text === undefined || (words && !words.some((word) => mentions(text, word)))) return [];
    return occurrencesIn(files.parsed(path)!, owner, outlines);
  });
}

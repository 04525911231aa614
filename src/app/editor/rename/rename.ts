import { sep } from 'node:path';
import { rangeText } from '../../../base/index.ts';
import { isIdentifier } from '../../../language/hcl/index.ts';
import { RESERVED_NAMES } from '../../../model/config/index.ts';
import type { Edit } from '../../doctor/edits.ts';
import { lastName } from '../names/declarations.ts';
import { occurrenceAt, occurrencesAmong, relatedPaths } from '../names/navigation.ts';
import { occurrencesIn } from '../names/occurrences.ts';
import { Outlines } from '../names/outlines.ts';
import type { Occurrence } from '../names/reference-reader.ts';
import type { ParsedFile } from '../project/parsed-file.ts';
import type { Workspace } from '../project/workspace.ts';
import { checkAddressChange } from './check-address.ts';
import { checkEditedFiles, checkFiles } from './check-files.ts';
import { checkOutput } from './check-output.ts';
import { checkVariable } from './check-variable.ts';
import { moveEdits } from './moves.ts';
import { isRoot, occurrencesOf, placeOf, refuse, type RenamedKind, type Subject } from './subject.ts';

export interface Renaming {
  readonly edits: readonly Edit[];
  /** What the user has left to do. */
  readonly note: string | undefined;
}

const KINDS = new Map<string, RenamedKind | undefined>([
  ...(['var', 'local', 'output', 'module'] as const).map((kind) => [kind, kind] as const),
  ...['data', 'ephemeral'].map((root) => [root, 'unmanaged'] as const),
  ...['provider', 'check', 'action', 'list', 'input'].map((root) => [root, undefined] as const),
]);

function kindOfName(id: string): RenamedKind | undefined {
  const root = id.split('.')[0]!;
  return KINDS.has(root) ? KINDS.get(root) : 'managed';
}

/** Throws if there is nothing there that can be renamed. */
export function renamedAt(workspace: Workspace, file: ParsedFile, offset: number): Occurrence {
  const outlines = new Outlines(workspace.files);
  const found = occurrenceAt(occurrencesIn(file, workspace.ownerOf(file.path), outlines), offset);
  if (!found || !kindOfName(found.id) || found.folder === file.path)
    refuse('Only a resource, data source, module call, variable, local or output of your own modules can be renamed.');
  if (found.folder.includes(`${sep}.terraform${sep}`)) refuse(`${found.id} belongs to an installed module.`);
  if (!outlines.of(found.folder).has(found.id)) refuse(`${found.id} is not declared.`);
  return found;
}

/** Edits after which a plan does what it did before, apart from moves. Throws if that is not certain. */
export async function rename(
  workspace: Workspace,
  file: ParsedFile,
  offset: number,
  newName: string,
): Promise<Renaming> {
  const { folder, id } = renamedAt(workspace, file, offset);
  const [kind, name] = [kindOfName(id)!, lastName(id)];
  if (newName === name) return { edits: [], note: undefined };
  if (!isIdentifier(newName))
    refuse('A name has letters, digits, underscores and dashes, and starts with a letter or an underscore.');
  if (kind === 'var' && RESERVED_NAMES.has(newName)) refuse(`"${newName}" has a meaning of its own in a module block.`);

  const { version } = workspace.files;
  const survey = await workspace.fullSurvey(folder);
  const outlines = new Outlines(workspace.files);
  const paths = relatedPaths(workspace, survey, [folder, workspace.ownerOf(file.path)]);
  // A module's outputs can be used without any of their names.
  const occurrences = occurrencesAmong(paths, outlines, kind === 'output' ? undefined : [name, newName]);
  const newId = id.slice(0, -name.length) + newName;
  const subject: Subject = { workspace, survey, outlines, kind, folder, id, name, newId, newName, paths, occurrences };

  checkFiles(subject);
  const taken = occurrencesOf(subject, newId).find(({ role }) => role !== 'moved');
  if (taken) refuse(`${newId} is in use already, at ${placeOf(subject, taken.range)}.`);
  const renamed = occurrencesOf(subject, id).filter(({ role }) => role === 'declaration' || role === 'use');
  if (kind === 'var') checkVariable(subject, renamed);
  if (kind === 'output') checkOutput(subject);
  const isStored = kind === 'managed' || kind === 'module';
  const moves = isStored ? [...moveEdits(subject), ...(await checkAddressChange(subject))] : [];

  const places = new Map(renamed.map(({ range }) => [`${range.file.name} ${range.start}`, range]));
  const odd = [...places.values()].find((range) => rangeText(range) !== name);
  if (odd) refuse(`The name is spelt with escapes at ${placeOf(subject, odd)}. Write it plainly first.`);
  const edits = [...Array.from(places.values(), (range) => ({ range, text: newName })), ...moves];
  checkEditedFiles(subject, renamed, edits);
  if (workspace.files.version !== version) refuse('A file changed meanwhile. Try again.');
  return { edits, note: noteOn(subject) };
}

function noteOn(subject: Subject): string | undefined {
  const { kind, folder, name, newName } = subject;
  if (kind === 'module') return 'Save all files, then run "loam init", because modules are installed by name.';
  if (kind !== 'var' || !isRoot(subject, folder)) return undefined;
  return `If something outside the repository sets TF_VAR_${name} or -var ${name}, such as a CI secret, change it to ${newName}.`;
}

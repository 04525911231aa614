import { relative } from 'node:path';
import { Failure, type Range } from '../../../base/index.ts';
import type { OwnedPath } from '../names/navigation.ts';
import type { Outlines } from '../names/outlines.ts';
import type { Occurrence } from '../names/reference-reader.ts';
import type { Survey } from '../project/survey.ts';
import type { Workspace } from '../project/workspace.ts';

export type RenamedKind = 'var' | 'local' | 'output' | 'module' | 'managed' | 'unmanaged';

/** A rename that has been asked for, with all that bears on it. */
export interface Subject {
  readonly workspace: Workspace;
  readonly survey: Survey;
  readonly outlines: Outlines;
  readonly kind: RenamedKind;
  readonly folder: string;
  readonly id: string;
  readonly name: string;
  readonly newId: string;
  readonly newName: string;
  readonly paths: readonly OwnedPath[];
  /** Of every name, in the files that could hold either of the two. */
  readonly occurrences: readonly Occurrence[];
}

export function refuse(reason: string): never {
  throw new Failure('Cannot rename', reason);
}

/** A file or a place, from the module of the name. */
export function placeOf({ folder }: Pick<Subject, 'folder'>, place: string | Range): string {
  if (typeof place === 'string') return relative(folder, place) || '.';
  return `${relative(folder, place.file.name)}:${place.file.lineAt(place.start)}`;
}

export function occurrencesOf({ occurrences, folder }: Subject, id: string): Occurrence[] {
  return occurrences.filter((one) => one.folder === folder && one.id === id);
}

/** Whether it is run by itself, and so gets values from outside and has readers outside. */
export function isRoot({ workspace, survey }: Pick<Subject, 'workspace' | 'survey'>, folder: string): boolean {
  return !survey.callers.has(folder) || workspace.isDeployed(folder);
}

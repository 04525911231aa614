// The files around the modules, which a rename searches and never edits.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { kindOf } from '../project/file-kinds.ts';
import type { Subject } from './subject.ts';

/** No script or workflow is larger. */
const MOST_SCRIPT_BYTES = 2 ** 20;
const PROSE_OR_STATE = /\.(md|rst|txt|adoc|log|tfstate|backup|tfplan|png|jpe?g|gif|svg|pdf|zip|gz)$/i;

/** Terragrunt's files and their like, which hand inputs to a module and read its outputs. */
export function isWrapper(path: string): boolean {
  return /\.hcl(\.json)?$/.test(path) && !kindOf(path) && !/^\.|\.(pkr|nomad)\.hcl$/.test(basename(path));
}

export function findScript(subject: Subject, fits: (text: string, path: string) => boolean): string | undefined {
  return subject.survey.others.find((path) => {
    const text = scriptText(subject, path);
    return text !== undefined && fits(text, path);
  });
}

/** Undefined for a file that cannot be a script. */
export function scriptText({ workspace }: Subject, path: string): string | undefined {
  if (PROSE_OR_STATE.test(path) || !workspace.files.stampOf(path)) return undefined;
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return size <= MOST_SCRIPT_BYTES ? workspace.files.source(path)?.text : undefined;
}

// Which lines of the configuration have been edited since a commit. No text of a commit is ever shown: it may hold an old secret.
import { diffArrays } from 'diff';
import { basename, dirname } from 'node:path';
import { decodeText, entryOf, Failure, type Range, type SourceFile } from '../base/index.ts';
import type { FindEdits } from '../core/engine/index.ts';
import { git, gitBytes } from './git.ts';
import type { RootModule } from './root/root-module.ts';

/** Work that is not committed, and failing that the last commit: in a pull request's merge, that is all of the request. */
const USUAL_COMMITS = ['HEAD', 'HEAD~1'];
/** A file that was rewritten beyond this tells nothing, and would take long to compare. */
const MOST_EDITS = 2000;

interface Edits {
  readonly lines: ReadonlySet<number>;
  /** The lines before which others were only taken out. */
  readonly gaps: ReadonlySet<number>;
}

/** `folder` is where the files' names start from. `since` is the commit that was last applied, if the user has named it. */
export function gitEdits(root: RootModule, folder: string, since: string | undefined): FindEdits {
  if (
    since !== undefined &&
    !git(root, root.path(folder), ['rev-parse', '--verify', '--end-of-options', `${since}^{commit}`])
  )
    throw new Failure(
      'Cannot compare with git',
      `Git knows no commit ${since} here. Check the name, and that it has been fetched.`,
    );
  const known = new Map<string, Edits | undefined>();
  const editsOf = (commit: string, file: SourceFile): Edits | undefined => {
    const [key, path] = [`${commit} ${file.name}`, root.path(folder, file.name)];
    if (known.has(key)) return known.get(key);
    const old = gitBytes(root, dirname(path), ['cat-file', 'blob', `${commit}:./${basename(path)}`]);
    // The text is the plan's own, which may no longer be that on disk.
    return entryOf(known, key, () => old && compare(decodeText(old), file.text));
  };
  return (places) => {
    for (const commit of since === undefined ? USUAL_COMMITS : [since]) {
      const edited = places.map(({ range, isCollection }) => {
        const edits = editsOf(commit, range.file);
        return edits && touches(edits, range, isCollection);
      });
      if (since !== undefined || edited.includes(true))
        return { since: commit, wasApplied: since !== undefined, edited };
    }
    return undefined;
  };
}

/** `fmt` lines up the neighbours of an edit, so the space around an equals sign does not count. */
function compare(old: string, now: string): Edits | undefined {
  const linesOf = (text: string): string[] =>
    text.split('\n').map((line) => line.trim().replace(/^(\S+)\s+=\s+/, '$1 = '));
  const parts = diffArrays(linesOf(old), linesOf(now), { maxEditLength: MOST_EDITS });
  if (!parts) return undefined;
  const [lines, gaps] = [new Set<number>(), new Set<number>()];
  let line = 1;
  for (const [at, { added, removed, count }] of parts.entries()) {
    if (removed && count > (parts[at + 1]?.added ? parts[at + 1]!.count : 0)) gaps.add(line);
    for (let left = removed ? 0 : count; left > 0; left--, line++) if (added) lines.add(line);
  }
  return { lines, gaps };
}

function touches({ lines, gaps }: Edits, { file, start, end }: Range, isCollection: boolean): boolean {
  const [first, last] = [file.lineAt(start), file.lineAt(end)];
  return lines.has(first) || (isCollection && [...gaps].some((gap) => gap > first && gap <= last));
}

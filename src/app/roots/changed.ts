// Which root modules a range of commits touches.
import { lstatSync, realpathSync } from 'node:fs';
import { resolve, join, dirname, basename, posix } from 'node:path';
import { groupBy, reachable, Failure } from '../../base/index.ts';
import { allConfigs, isConfigFileName } from '../../model/config/index.ts';
import { SETTINGS_FILE } from '../../model/settings/index.ts';
import { namesIn, ifPresent } from '../../system/files/index.ts';
import { git } from '../git.ts';
import { policyFolders } from '../policy/folders.ts';
import { RootModule } from '../root/root-module.ts';
import { foldersUpward } from '../root/settings.ts';
import { DEFAULT_TEST_DIRECTORY } from '../root/test-modules.ts';
import { earlyFiles } from './early-uses.ts';
import { RootGraph, type Member, loadMember } from './graph.ts';
import { factsOf } from './root-modules.ts';
import { plainUnit } from './units.ts';

const DECLARES_BACKEND = /^\s*(backend\s*"|cloud\s*\{)/m;

/** The members that changed since the merge base with `ref`, uncommitted work included, and all that lie downstream. */
export function changedMembers(outer: RootModule, { members }: RootGraph, ref: string): Set<Member> {
  const { top, base, paths } = changedPaths(outer, ref);
  reportDeletedRoots(outer, top, base, paths);
  const changed = paths.map((path) => resolve(top, path));
  const rootDirs = new Set(members.map(({ root }) => realPath(root.dir)));
  const touched = changed.length === 0 ? [] : members.filter((member) => isTouched(member, changed, rootDirs));
  // A read that only a plan can resolve may be of any of them.
  const unsure = touched.length === 0 ? [] : members.filter(({ unresolvedReads }) => unresolvedReads.size > 0);
  const readers = groupBy(
    members.flatMap((reader) => Array.from(reader.upstreams, (upstream) => ({ reader, upstream }))),
    ({ upstream }) => upstream,
  );
  return reachable([...touched, ...unsure], (member) => readers.get(member)?.map(({ reader }) => reader) ?? []);
}

/** For commands that read no state, so that nothing lies downstream. */
export async function changedFolders(outer: RootModule, paths: readonly string[], ref: string): Promise<string[]> {
  const members = await Promise.all(paths.map((path) => loadMember(outer, plainUnit(path), false)));
  const changed = changedMembers(outer, new RootGraph(members), ref);
  return members.filter((member) => changed.has(member)).map(({ path }) => path);
}

function isTouched(
  { root, config, environment }: Member,
  changed: readonly string[],
  rootDirs: ReadonlySet<string>,
): boolean {
  const named = earlyFiles(root, config);
  if (!named) return true;
  const dirs = allConfigs(config).flatMap(({ module, children }) => [
    module.dir,
    // A module that was deleted or moved is not loaded, and its caller is now broken.
    ...(children.size < module.moduleCalls.size ? factsOf(root, module.dir, DEFAULT_TEST_DIRECTORY).calls : []),
  ]);
  const folders = [...new Set(dirs.map((dir) => root.path(dir)))];
  const files = [
    // These may be links to files elsewhere.
    ...folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))).filter(isLink),
    ...(root.options.variables ?? []).flatMap((source) => (source.kind === 'file' ? root.path(source.path) : [])),
    ...(environment?.backendConfig ?? []).map((path) => root.path(path)),
    ...foldersUpward(root.dir).map((folder) => join(folder, SETTINGS_FILE)),
    ...policyFolders(root, {}),
    ...named,
  ].flatMap((path) => [realPath(path), join(realPath(dirname(path)), basename(path))]);
  const [inFiles, inFolders] = [new Set(files), new Set(folders.map(realPath))];
  // Of a submodule, git names only the folder.
  const above = reachable([...inFiles, ...inFolders], (path) => [dirname(path)]);
  return changed.some((path) => {
    if (above.has(path)) return true;
    // A module's folder counts with all that is under it, down to where another root module begins.
    let isInAnotherRoot = false;
    for (let at = path; at !== dirname(at); at = dirname(at)) {
      if (inFiles.has(at) || (inFolders.has(at) && !isInAnotherRoot)) return true;
      isInAnotherRoot ||= rootDirs.has(at);
    }
    return false;
  });
}

function isLink(path: string): boolean {
  return lstatSync(path).isSymbolicLink();
}

/** Git names files by their real folders. A deleted file has no real path but its folder's. */
function realPath(path: string): string {
  return ifPresent(() => realpathSync(path)) ?? join(realPath(dirname(path)), basename(path));
}

function changedPaths(outer: RootModule, ref: string): { top: string; base: string; paths: string[] } {
  const top = git(outer, outer.dir, ['rev-parse', '--show-toplevel'])?.trim();
  if (!top)
    throw new Failure('Cannot compare with git', `-changed-since needs a git repository, and ${outer.dir} is in none.`);
  const base = git(outer, top, ['merge-base', '--end-of-options', ref, 'HEAD'])?.trim();
  if (!base) {
    const isShallow = git(outer, top, ['rev-parse', '--is-shallow-repository'])?.trim() === 'true';
    const advice = isShallow
      ? 'This clone is shallow. Run: git fetch --unshallow'
      : 'Check the name, and that it has been fetched.';
    throw new Failure('Cannot compare with git', `Git knows no commit that ${ref} and HEAD have in common. ${advice}`);
  }
  const lists = [
    git(outer, top, ['diff', '--name-only', '--no-renames', '--no-relative', '-z', base, '--']),
    git(outer, top, ['ls-files', '--others', '--exclude-standard', '-z']),
  ];
  if (lists.includes(undefined))
    throw new Failure('Cannot compare with git', `Git could not list what changed since ${ref}.`);
  const isData = (path: string): boolean => /(^|\/)\.terraform\/|\.tfstate(\.|$)/.test(path);
  return {
    top,
    base,
    paths: lists
      .join('')
      .split('\0')
      .filter((path) => path !== '' && !isData(path)),
  };
}

function reportDeletedRoots(outer: RootModule, top: string, base: string, paths: readonly string[]): void {
  const hasFiles = (folder: string): boolean => namesIn(resolve(top, folder)).some(isConfigFileName);
  const gone = paths.filter((path) => isConfigFileName(posix.basename(path)) && !hasFiles(posix.dirname(path)));
  const roots = gone.filter((path) => DECLARES_BACKEND.test(git(outer, top, ['show', `${base}:${path}`]) ?? ''));
  for (const folder of new Set(roots.map((path) => posix.dirname(path)))) {
    const detail = `${folder} is gone, and its objects are left as they are. To destroy them, check out ${base.slice(0, 12)} and run "loam destroy" there.`;
    outer.sink.warn('A root module was deleted', detail);
  }
}

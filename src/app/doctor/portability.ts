import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { forwardSlashes } from '../../adapters/install/index.ts';
import { describeRange } from '../../base/index.ts';
import { coversBlock, formatAttributePattern } from '../../model/addrs/index.ts';
import { type Config, allConfigs } from '../../model/config/index.ts';
import { ifPresent, isWithin } from '../../system/files/index.ts';
import { RootModule } from '../root/root-module.ts';
import { editableBlocks } from './declarations.ts';
import type { Finding } from './finding.ts';
import { isLocal } from './provider-sources.ts';

const NOT_CHECKED_OUT = new Set(['.git', '.terraform', '.terragrunt-cache', 'node_modules', '.venv']);

export function examineChildBackends(config: Config): Finding[] {
  const children = new Map(
    allConfigs(config)
      .slice(1)
      .filter(isLocal)
      .map((config) => [config.module.dir, config]),
  );
  return [...children.values()].flatMap(({ module, path }) =>
    editableBlocks(module)
      .filter(({ type }) => type === 'terraform')
      .flatMap(({ body }) => body.blocks.filter(({ type }) => type === 'backend' || type === 'cloud'))
      .map(({ type, range }) => ({
        check: 'child-backend' as const,
        summary: 'Backend configuration ignored',
        problem: `Only the root module's ${type} block counts. The resources of ${path} go into the root module's state, not where this block says.`,
        remedy: 'Remove the block, or move it to the root module.',
        place: range,
      })),
  );
}

/** Links that will lead nowhere in a fresh checkout. The project is the git repository, or else the working directory. */
export function examineSymlinks(root: RootModule, config: Config): Finding[] {
  const cwd = realpathSync(root.dir);
  const top = repositoryRoot(cwd) ?? cwd;
  const folders = allConfigs(config)
    .filter(isLocal)
    .map(({ module }) => root.path(module.dir));
  const outside = folders.filter((folder) => !isWithin(cwd, folder) && isWithin(top, folder));
  const links = new Set([cwd, ...outside].flatMap((folder) => linksUnder(folder, root.dataDir)));
  return [...links].sort().flatMap((link) => {
    const [written, target] = [readlinkSync(link), ifPresent(() => realpathSync(link))];
    if (target && isWithin(top, target) && !isAbsolute(written)) return [];
    const fault = !target ? 'does not exist' : isWithin(top, target) ? 'is an absolute path' : 'is outside the project';
    const place = forwardSlashes(relative(cwd, link));
    return {
      check: 'symlinks' as const,
      summary: 'Symlink leaves the project',
      problem: `${place} links to ${written}, which ${fault}. In another checkout the link leads nowhere.`,
      remedy: 'Move the target into the project and link to it by a relative path, or call it as a remote module.',
      place,
    };
  });
}

function linksUnder(folder: string, dataDir: string): string[] {
  return (ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (NOT_CHECKED_OUT.has(entry.name) || path === dataDir) return [];
    return entry.isSymbolicLink() ? [path] : entry.isDirectory() ? linksUnder(path, dataDir) : [];
  });
}

function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

/** Terraform does not read `loam.hcl`, so a teammate on it gets another plan. */
export function railNotes({ settings }: RootModule, config: Config): string[] {
  const blocks = allConfigs(config).flatMap(({ path, module }) =>
    Array.from(module.resources.values(), ({ addr }) => ({ path, addr })),
  );
  return settings.rails.flatMap(({ pattern, range, protect, ignoreChanges }) => {
    if (!blocks.some(({ path, addr }) => addr.mode === 'managed' && coversBlock(pattern, path, addr))) return [];
    const start = `${describeRange(range)}: Terraform and OpenTofu do not read this, so they would`;
    return [
      ...(ignoreChanges.length > 0
        ? [
            `${start} plan to undo outside changes to ${ignoreChanges.map(formatAttributePattern).join(', ')} in ${pattern.id}.`,
          ]
        : []),
      ...(protect ? [`${start} destroy ${pattern.id} if a plan called for it.`] : []),
    ];
  });
}

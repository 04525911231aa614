// What else goes by the address of a resource or a module call, and would change a plan along with it.
import { MODULE_LOCK_FILE, parseModuleSource, readModuleLock } from '../../../adapters/install/index.ts';
import { Diagnostics, type Range } from '../../../base/index.ts';
import { childrenOf, type Expression } from '../../../language/hcl/index.ts';
import { coversBlock, resourceName, type ResourceName } from '../../../model/addrs/index.ts';
import { allConfigs, type Config, type Module } from '../../../model/config/index.ts';
import { realPath } from '../../../system/files/index.ts';
import type { Edit } from '../../doctor/edits.ts';
import { expressionsOfFile } from '../../lint/rule.ts';
import { checkoutLocator, loadRootConfig } from '../../root/configuration.ts';
import type { RootModule } from '../../root/root-module.ts';
import { confinedFunctions } from '../project/functions.ts';
import { openRoot } from '../project/snapshot.ts';
import { withCallers } from '../project/survey.ts';
import { isRoot, placeOf, refuse, type Subject } from './subject.ts';

/** These give what is in a file, wherever that is. */
const FILE_READER = /^(core::)?(file\w*|templatefile)$/;

/** Gives the edits that module lock files need. */
export async function checkAddressChange(subject: Subject): Promise<Edit[]> {
  const edits: Edit[] = [];
  const { workspace, survey, kind, folder, name } = subject;
  let isInspected = false;
  let missing: string | undefined;
  for (const dir of withCallers(survey, folder).filter((one) => isRoot(subject, one))) {
    const sink = new Diagnostics();
    const functions = confinedFunctions(dir, workspace.session.home, workspace.repositoryOf(dir));
    const root = openRoot(workspace, dir, functions, new Set(), sink);
    if (sink.hasErrors) refuse(`${placeOf(subject, sink.list[0]!.range ?? dir)} has an error. Mend it first.`);
    if (kind !== 'module' && root.settings.rails.length === 0) continue;
    const tree = await loadRootConfig(root, { locator: checkoutLocator(root) }, new Diagnostics());
    for (const config of allConfigs(tree).filter(({ module }) => realPath(root.path(module.dir)) === folder)) {
      checkRails(subject, root, config);
      if (kind !== 'module') continue;
      edits.push(...moduleLockEdits(subject, root, config));
      const child = config.children.get(name);
      const isWhole =
        child && allConfigs(child).every(({ module, children }) => module.moduleCalls.size === children.size);
      if (isWhole) checkOwnPaths(subject, child);
      isInspected ||= isWhole === true;
      if (!isWhole) missing ??= dir;
      if (!isWhole && root.settings.rails.length > 0) refuse(notInstalled(subject, dir));
    }
  }
  if (missing && !isInspected) refuse(notInstalled(subject, missing));
  return edits;
}

function notInstalled(subject: Subject, dir: string): string {
  return `Not all of ${subject.id} is installed, so loam cannot tell whether it depends on its name. Run "loam init" in ${dir}.`;
}

/** Losing `ignore_changes` can replace an object, and losing `protect` leaves it unguarded. */
function checkRails(subject: Subject, { settings }: RootModule, config: Config): void {
  for (const [before, after] of addressPairs(subject, config)) {
    const rail = settings.rails.find(
      ({ pattern }) => coversBlock(pattern, ...before) !== coversBlock(pattern, ...after),
    );
    if (rail)
      refuse(
        `The pattern ${rail.pattern.id} at ${placeOf(subject, rail.range)} fits only one of the two names. Make it fit both, and narrow it again afterwards.`,
      );
  }
}

type BlockAddress = [modulePath: string, resource: ResourceName];

function addressPairs({ kind, id, name, newName }: Subject, config: Config): [BlockAddress, BlockAddress][] {
  if (kind !== 'module') {
    const named = (label: string): BlockAddress => [config.path, resourceName('managed', id.split('.')[0]!, label)];
    return [[named(name), named(newName)]];
  }
  const child = config.children.get(name);
  return (child ? allConfigs(child) : []).flatMap(({ path, module }) => {
    const newPath = child!.path.slice(0, -name.length) + newName + path.slice(child!.path.length);
    return Array.from(module.resources.values(), ({ addr }): [BlockAddress, BlockAddress] => [
      [path, addr],
      [newPath, addr],
    ]);
  });
}

/** Modules are locked by their names. Without its entry, `init` could choose another version. */
function moduleLockEdits({ workspace, name, newName }: Subject, root: RootModule, { key }: Config): Edit[] {
  const file = workspace.files.source(root.path(MODULE_LOCK_FILE));
  const before = key && `${key}.`;
  const keys = [...(readModuleLock(root.dir)?.keys() ?? [])].filter((one) => `${one}.`.startsWith(`${before}${name}.`));
  return keys.map((one) => {
    const entry = [...file!.text.matchAll(/"([^"]*)"\s*:\s*\{/g)].findLast(([, written]) => written === one);
    if (!entry) refuse(`${file!.name} spells the key "${one}" with escapes. Write it plainly first.`);
    const start = entry.index + 1 + before.length;
    return { range: file!.range(start, start + name.length), text: newName };
  });
}

/** A downloaded module is installed in a folder that is named after its call. */
function checkOwnPaths(subject: Subject, child: Config): void {
  const isMoved = (config: Config): boolean =>
    config !== child.parent && (parseModuleSource(config.source).kind !== 'local' || isMoved(config.parent!));
  for (const { module } of allConfigs(child).filter(isMoved)) {
    const use = ownPathIn(module);
    if (use)
      refuse(
        `The module uses path.module at ${placeOf(subject, use)}. That path has the call's name in it, so a rename could replace objects.`,
      );
  }
}

function ownPathIn({ files }: Module): Range | undefined {
  const find = (expression: Expression): Range[] => {
    if (expression.kind === 'traversal') {
      const { root, steps, range } = expression.traversal;
      return root === 'path' && steps[0]?.kind === 'attr' && steps[0].name === 'module' ? [range] : [];
    }
    const isRead = expression.kind === 'call' && FILE_READER.test(expression.name);
    return childrenOf(expression)
      .slice(isRead ? 1 : 0)
      .flatMap(find);
  };
  return files.flatMap(expressionsOfFile).flatMap(find)[0];
}

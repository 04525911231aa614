// Terraform passes over `.tofu` files and OpenTofu prefers them, so one folder can be two configurations.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { Diagnostics, Failure } from '../../base/index.ts';
import { allConfigs, loadModule, type Config, type ConfigFiles } from '../../model/config/index.ts';
import type { Plan } from '../../model/plan/index.ts';
import { isFolder, namesIn } from '../../system/files/index.ts';
import { peerOf } from './peer.ts';
import type { RootModule } from './root-module.ts';

const TOFU_FILE = /\.tofu(?:\.json|test\.hcl|test\.json)?$/;
const MAX_NAMED = 10;

/** A folder's entries, without OpenTofu's own files in a project that does not read them. */
export function visibleNames(root: RootModule, folder: string, isOtherReading = false): string[] {
  const names = root.namesIn(folder);
  const own = names.filter((name) => !TOFU_FILE.test(name));
  return own.length === names.length || readsTofuFiles(root) !== isOtherReading ? names : own;
}

export function filesOnDisk(root: RootModule, isOtherReading = false): ConfigFiles {
  return {
    // A dead link is listed, so that reading it fails: leaving it out would plan to destroy what it declares.
    list: (dir) =>
      isFolder(root.path(dir))
        ? visibleNames(root, dir, isOtherReading).filter((name) => !isFolder(root.path(dir, name)))
        : undefined,
    read: (path) => readFileSync(root.path(path)),
    parsed: root.options.editor?.parsed,
  };
}

/** Names the files that were passed over, unless somebody chose that. */
export function noteTofuFiles(root: RootModule, config: Config): void {
  if (isChosen(root) || readsTofuFiles(root)) return;
  const paths = tofuFilesOf(root, config);
  if (paths.length === 0) return;
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '';
  root.notice(
    `Note: The lock file is Terraform's, so loam passes over ${paths.slice(0, MAX_NAMED).join(', ')}${more}, as Terraform does. ${ADVICE}`,
  );
}

const ADVICE = 'To say which tool the project follows, put peer = "terraform" or peer = "opentofu" in loam.hcl.';

/** A lock file may be missing or misleading. An object that only the other reading declares shows which one made the state. */
export function checkReadingFitsState(root: RootModule, config: Config, { changes }: Plan): boolean {
  const doomed = changes.filter(({ reason }) => reason === 'delete_because_no_resource_config');
  if (doomed.length === 0 || isChosen(root) || peerOf(root) === 'opentofu') return true;
  const declared = allConfigs(config).flatMap(({ path, module }) => {
    if (!namesIn(root.path(module.dir)).some((name) => TOFU_FILE.test(name))) return [];
    const other = loadModule(filesOnDisk(root, true), module.dir, new Diagnostics());
    const resources = [...(other?.resources.keys() ?? [])].filter((id) => !module.resources.has(id));
    const calls = [...(other?.moduleCalls.keys() ?? [])].filter((name) => !module.moduleCalls.has(name));
    return [...resources, ...calls.map((name) => `module.${name}`)].map((id) => `${path && `${path}.`}${id}.`);
  });
  const found = doomed.find(({ addr }) => declared.some((start) => `${addr.blockId}.`.startsWith(start)));
  if (!found) return true;
  const where = readsTofuFiles(root)
    ? 'a .tf file that a .tofu file hides'
    : 'a .tofu file, which Terraform passes over';
  root.sink.error(
    'Cannot tell whether to read .tofu files',
    `The state has ${found.addr.id}, which is declared only in ${where}. So this plan would destroy it. ${ADVICE}`,
  );
  return false;
}

function tofuFilesOf(root: RootModule, config: Config): string[] {
  return [...new Set(allConfigs(config).map(({ module }) => module.dir))].flatMap((dir) =>
    namesIn(root.path(dir)).flatMap((name) => (TOFU_FILE.test(name) ? posix.join(dir, name) : [])),
  );
}

function readsTofuFiles(root: RootModule): boolean {
  const choice = choiceOf(root);
  return choice ? choice === 'read' : peerOf(root) !== 'terraform';
}

function isChosen(root: RootModule): boolean {
  return choiceOf(root) !== undefined || root.settings.peer !== undefined;
}

function choiceOf({ env }: RootModule): 'read' | 'ignore' | undefined {
  const choice = env.LOAM_TOFU_FILES || undefined;
  if (choice === undefined || choice === 'read' || choice === 'ignore') return choice;
  throw new Failure('Invalid LOAM_TOFU_FILES', `It must be "read" or "ignore", not "${choice}".`);
}

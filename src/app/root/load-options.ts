import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Diagnostics } from '../../base/index.ts';
import { builtinFunctions } from '../../language/functions/index.ts';
import { standInVersion, type EarlyInputs, type LoadOptions } from '../../model/config/index.ts';
import { isFile, readText } from '../../system/files/index.ts';
import { functionHost } from './function-host.ts';
import { givenValue, readGivenVariables, type GivenVariable } from './given-variables.ts';
import { peerOf } from './peer.ts';
import { registriesOf } from './registries.ts';
import { RootModule } from './root-module.ts';
import { currentWorkspace } from './workspace.ts';
import { foldersUpward } from './settings.ts';

const VERSION_FILE = '.terraform-version';

/** What module sources, backends and encryption settings may read. Each part is prepared when first used. */
export function earlyInputs(root: RootModule): EarlyInputs {
  let variables: ReadonlyMap<string, GivenVariable> | undefined;
  let functions = root.options.editor?.functions;
  const found = new Diagnostics();
  return {
    rootVariable(variable, sink) {
      const given = (variables ??= readGivenVariables(root, found)).get(variable.name);
      // Each reader is told of a broken file, and so does not take its variable for missing.
      sink.addAll(found.list);
      return given && givenValue(given, variable, sink);
    },
    function: (name) =>
      (functions ??= builtinFunctions(functionHost({ cwd: root.dir, home: root.session.home, pure: true }))).get(name),
    workspace: () => currentWorkspace(root),
    cwd: root.session.cwd,
  };
}

/** The options that do not depend on where the files come from. */
export function commonLoadOptions(root: RootModule): Omit<LoadOptions, 'files' | 'locate'> {
  return {
    ...earlyInputs(root),
    rootDir: '.',
    defaultHost: (provider) => registriesOf(root).defaultHost(provider),
    peer: () => peerOf(root),
    ...standIn(root),
  };
}

const toldOfVersionFile = new WeakSet<RootModule>();

/** A `.terraform-version` above the repository is not the project's. Without a repository, one above the folder is named when it is used. */
function standIn(root: RootModule): Pick<LoadOptions, 'terraformVersion' | 'onStandIn'> {
  const { LOAM_TERRAFORM_VERSION } = root.env;
  const folders = foldersUpward(root.dir);
  const path = folders.map((folder) => join(folder, VERSION_FILE)).find((one) => isFile(one));
  const terraformVersion = standInVersion(LOAM_TERRAFORM_VERSION, path && readText(path));
  const onStandIn = (): void => {
    const isProjects = path === root.path(VERSION_FILE) || existsSync(join(folders.at(-1)!, '.git'));
    if (LOAM_TERRAFORM_VERSION || isProjects || toldOfVersionFile.has(root)) return;
    toldOfVersionFile.add(root);
    root.notice(
      `Note: required_version is met only because ${path} has loam stand in for Terraform ${terraformVersion}.`,
    );
  };
  return { terraformVersion, onStandIn };
}

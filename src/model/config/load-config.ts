import { posix } from 'node:path';
import { within } from '../addrs/index.ts';
import { Diagnostics, type Diagnostic } from '../../base/index.ts';
import { traversalsOf } from '../../language/hcl/index.ts';
import { withComputedProviders } from './computed-providers.ts';
import { buildModule, loadModule } from './load-module.ts';
import type { Config, LoadOptions, Module, ModuleCall } from './model.ts';
import { checkCallArguments, evaluateModuleSource } from './module-source.ts';
import { checkProviderPassing } from './provider-passing.ts';
import { checkProviderKeys } from './provider-references.ts';
import { checkRequiredVersion } from './required-version.ts';
import { ConfigNode, type Placement } from './tree.ts';

const DEEPEST_CALL = 64;

/** Loads the root module and all that it calls. After errors the tree is partial. */
export async function loadConfig(options: LoadOptions, sink: Diagnostics): Promise<Config> {
  const loader = new Loader(options);
  const found = new Diagnostics();
  const root = await loader.root(found);
  // A module that needs a newer release may use syntax of that release, so its other errors would only mislead.
  sink.addAll(withoutRepeats(loader.versionErrors.hasErrors ? loader.versionErrors.list : found.list));
  return root;
}

/** A folder that several calls use gives the same diagnostics for each. */
function withoutRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const seen = new Set<string>();
  return diagnostics.filter(({ summary, detail, range }) => {
    const key = `${range?.file.name}:${range?.start}:${summary}:${detail}`;
    return !seen.has(key) && seen.add(key);
  });
}

interface Folder {
  readonly module: Module;
  readonly diagnostics: Diagnostics;
}

class Loader {
  readonly versionErrors = new Diagnostics();
  readonly #options: LoadOptions;
  readonly #folders = new Map<string, Folder | undefined>();

  constructor(options: LoadOptions) {
    this.#options = options;
  }

  async root(sink: Diagnostics): Promise<Config> {
    const { rootDir, includeQueries } = this.#options;
    const folder = this.#folder(rootDir, includeQueries);
    if (!folder) sink.error('Failed to read module directory', `There is no folder at ${rootDir}.`);
    const root = this.#node(folder?.module ?? buildModule(rootDir, [], sink), undefined, sink);
    if (folder) await this.#complete(root, folder, sink);
    return root;
  }

  #node(written: Module, placement: Placement | undefined, sink: Diagnostics): ConfigNode {
    const early = { module: written, call: placement?.call, parent: placement?.parent };
    const module = withComputedProviders(early, this.#options, sink);
    return new ConfigNode(module, (provider) => this.#options.defaultHost(provider), placement);
  }

  #folder(given: string, includeQueries?: boolean): Folder | undefined {
    const dir = posix.normalize(given).replace(/(?<=.)\/$/, '');
    if (!this.#folders.has(dir)) {
      const diagnostics = new Diagnostics();
      const module = loadModule(this.#options.files, dir, diagnostics, { includeQueries });
      if (module) checkRequiredVersion(module, this.#options, this.versionErrors);
      this.#folders.set(dir, module && { module, diagnostics });
    }
    return this.#folders.get(dir);
  }

  /** Checks a node and loads its children. Their diagnostics keep the order of the calls, whichever finishes first. */
  async #complete(config: ConfigNode, { diagnostics }: Folder, sink: Diagnostics): Promise<void> {
    sink.addAll(diagnostics.list);
    if ((diagnostics.hasErrors || this.versionErrors.hasErrors) && !this.#options.keepsGoing) return;
    checkCallArguments(config, this.#options, sink);
    checkProviderPassing(config, sink);
    checkProviderKeys(config, sink);
    const calls = [...config.module.moduleCalls.values()].map((call) => ({ call, sink: new Diagnostics() }));
    const children = await Promise.all(calls.map((entry) => this.#child(config, entry.call, entry.sink)));
    for (const [index, entry] of calls.entries()) {
      const child = children[index];
      if (child) config.children.set(entry.call.name, child);
      sink.addAll(entry.sink.list);
    }
  }

  async #child(parent: ConfigNode, call: ModuleCall, sink: Diagnostics): Promise<ConfigNode | undefined> {
    const wanted = evaluateModuleSource(parent, call, this.#options, sink);
    if (!wanted) return undefined;
    const key = within(parent.key, call.name);
    const located = await this.#options.locate(
      { ...wanted, key, call, parentDir: parent.module.dir, parentKey: parent.key },
      sink,
    );
    if (!located) return undefined;
    const folder = this.#folder(located.dir);
    if (!folder) {
      sink.error(
        'Unreadable module directory',
        `There is no folder at ${located.dir}. Check the source; if it is right, run "loam init".`,
        call.source.range,
      );
      return undefined;
    }
    const child = this.#node(folder.module, { ...wanted, parent, call, version: located.version }, sink);
    if (callsItself(child)) {
      const detail = `${child.path} leads back to a module that is already calling it, so the recursion would never end. Check its source.`;
      sink.error('Module calls itself', detail, call.source.range);
      return undefined;
    }
    await this.#complete(child, folder, sink);
    return child;
  }
}

/** A computed source may end a recursion, so one is followed until the depth gives it away. */
function callsItself(config: Config): boolean {
  const isRemote = !/^\.\.?[/\\]/.test(config.source);
  let isFixed = true;
  let depth = 0;
  for (let at = config; at.parent && at.call; at = at.parent) {
    isFixed &&= traversalsOf(at.call.source).length === 0;
    const isSamePackage = isRemote && at.parent.source === config.source && at.parent.version === config.version;
    if ((isFixed && (at.parent.module.files === config.module.files || isSamePackage)) || ++depth > DEEPEST_CALL)
      return true;
  }
  return false;
}

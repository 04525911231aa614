import { whyNoBackend } from '../../../adapters/backend/index.ts';
import { requirementsOf, type Requirement } from '../../../adapters/install/index.ts';
import { Failure, type Diagnostics, type Range } from '../../../base/index.ts';
import { terraformProviderFunctions } from '../../../language/functions/index.ts';
import { BUILTIN_PROVIDER, type ProviderSource } from '../../../model/addrs/index.ts';
import { allConfigs, type Config } from '../../../model/config/index.ts';
import { builtinProvider, type ProviderFactory } from '../../../model/provider/index.ts';
import type { ProviderSchema } from '../../../model/schema/index.ts';
import { usesDataStore } from '../../operation/data-store.ts';
import type { Repository } from '../../root/repository.ts';
import type { RootModule } from '../../root/root-module.ts';
import type { Plugins } from './plugins.ts';
import { standIn } from './stand-in.ts';

export interface Providers {
  /** For every provider that is needed or locked. Some may be stand-ins. */
  readonly schemas: ReadonlyMap<ProviderSource, ProviderSchema>;
  readonly factories: ReadonlyMap<ProviderSource, ProviderFactory>;
}

interface Means {
  readonly plugins: Plugins;
  readonly repository: Repository;
  readonly blindSpots: Range[];
}

/** Warns of each provider that is needed and cannot be used. */
export async function providersOf(
  root: RootModule,
  trees: readonly Config[],
  { plugins, repository, blindSpots }: Means,
  sink: Diagnostics,
): Promise<Providers> {
  const wanted = new Map(requirementsOf(trees, [], sink));
  // What is locked is offered in completion before its first block is written.
  for (const source of root.lock.keys())
    if (!wanted.has(source)) wanted.set(source, { source, needs: [], constraints: [] });
  const configs = trees.flatMap(allConfigs);
  const ready = async (requirement: Requirement) => {
    const { source, needs } = requirement;
    const found = await plugins.find(root, requirement, repository);
    if (found && 'schema' in found) return [source, found] as const;
    if (found && needs.length > 0) {
      const need = needs.find(({ isDownloaded, range }) => !isDownloaded && range);
      sink.warn(found.summary, `${found.detail}\n\nUntil then, its arguments are not checked.`, need?.range);
    }
    return [source, standIn(source, configs, blindSpots)] as const;
  };
  const builtin = builtinProvider({
    readRemoteState: () => Promise.reject(new Failure('Internal error', 'The language server reads no state.')),
    whyNoBackend,
    hasStore: usesDataStore(trees, undefined),
    functions: terraformProviderFunctions,
  });
  const all = await Promise.all(Array.from(wanted.values(), ready));
  all.push([BUILTIN_PROVIDER, { schema: await builtin.schema(), factory: builtin }]);
  return {
    schemas: new Map(all.map(([source, { schema }]) => [source, schema])),
    factories: new Map(all.map(([source, { factory }]) => [source, factory])),
  };
}

import { formatConstraints, parseConstraints, memoise } from '../../base/index.ts';
import type { Config, ProviderReference } from '../../model/config/index.ts';
import { sortedByName } from '../../model/schema/index.ts';
import type { Json } from '../../language/values/index.ts';
import type { Schemas } from '../view.ts';
import { bodyJson } from './expressions.ts';
import { unlessEmpty } from './masks.ts';

type ProviderName = Pick<ProviderReference, 'name' | 'alias'>;

/** Every provider configuration that a module has, or mentions without getting it from its parent. */
export function providerConfigsJson(root: Config, schemas: Schemas): Json | undefined {
  const entries: [string, Json][] = [];
  const visit = (config: Config): void => {
    for (const provider of mentionedProviders(config.module).values()) {
      const key = ownKey(config, provider);
      if (providerConfigKey(config, provider) === key) entries.push([key, providerJson(config, provider, schemas)]);
    }
    for (const child of config.children.values()) visit(child);
  };
  visit(root);
  return unlessEmpty(sortedByName(entries));
}

export function providerConfigKey(config: Config, provider: ProviderName): string {
  const { parent, call, module } = config;
  if (!parent || module.providers.has(localName(provider))) return ownKey(config, provider);
  const passed = call?.providers.find(({ inChild }) => localName(inChild) === localName(provider));
  if (passed) return providerConfigKey(parent, passed.inParent);
  const isInherited =
    provider.alias === undefined &&
    mentionedProviders(parent.module).has(provider.name) &&
    parent.providerSource(provider.name) === config.providerSource(provider.name);
  return isInherited ? providerConfigKey(parent, provider) : ownKey(config, provider);
}

function localName({ name, alias }: ProviderName): string {
  return alias === undefined ? name : `${name}.${alias}`;
}

function ownKey({ path }: Config, provider: ProviderName): string {
  return path ? `${path}:${localName(provider)}` : localName(provider);
}

const mentionedProviders = memoise((module: Config['module']): ReadonlyMap<string, ProviderName> => {
  const providers: ProviderName[] = [...module.providers.values()];
  for (const { name, aliases } of module.requiredProviders.values()) {
    for (const alias of [undefined, ...aliases]) providers.push({ name, alias });
  }
  for (const { provider } of module.resources.values()) providers.push({ name: provider.name, alias: undefined });
  return new Map(providers.map((provider) => [localName(provider), provider]));
});

function providerJson(config: Config, provider: ProviderName, schemas: Schemas): Json {
  const { module } = config;
  const source = config.providerSource(provider.name);
  const block = module.providers.get(localName(provider));
  const versions = [module.requiredProviders.get(provider.name), ...module.providers.values()].flatMap((each) =>
    each?.name === provider.name && each.version ? [each.version.text] : [],
  );
  const constraints = versions.length > 0 ? parseConstraints(versions.join(',')) : undefined;
  return {
    name: provider.name,
    full_name: source,
    alias: block?.alias,
    version_constraint: constraints && formatConstraints(constraints),
    module_address: config.path || undefined,
    expressions: block && unlessEmpty(bodyJson(block.body, schemas.get(source)?.provider)),
  };
}

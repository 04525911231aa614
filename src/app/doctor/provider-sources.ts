import { BUILTIN_PROVIDER, shortSource } from '../../model/addrs/index.ts';
import { type Config, type ProviderBlock, allConfigs } from '../../model/config/index.ts';
import type { NativeBlock } from '../../language/hcl/index.ts';
import { type Need, needsOf, parseModuleSource } from '../../adapters/install/index.ts';
import { type Declaration, declare, editableBlocks } from './declarations.ts';
import { type Edit, removeBlock } from './edits.ts';
import { type Finding, RUN_FIX } from './finding.ts';

interface Proxy {
  readonly provider: ProviderBlock;
  readonly block: NativeBlock;
}

/** Finds the names that Terraform would take to mean another provider, and the empty blocks that stand for a passed one. */
export function examineProviderSources(root: Config): { findings: Finding[]; edits: Edit[] } {
  const byFolder = new Map<string, Config[]>();
  for (const config of allConfigs(root))
    byFolder.set(config.module.dir, [...(byFolder.get(config.module.dir) ?? []), config]);
  const declared = allConfigs(root)
    .flatMap(needsOf)
    .filter(({ isDeclared }) => isDeclared);
  const results = [...byFolder.values()].map((calls) => examineModule(calls, declared));
  return { findings: results.flatMap(({ findings }) => findings), edits: results.flatMap(({ edits }) => edits) };
}

/** Whether its files are the project's own. */
export function isLocal({ parent, source }: Config): boolean {
  return !parent || (parseModuleSource(source).kind === 'local' && isLocal(parent));
}

/** `calls` are all the uses of one folder. */
function examineModule(calls: readonly Config[], declared: readonly Need[]): { findings: Finding[]; edits: Edit[] } {
  const config = calls[0]!;
  const undeclared = needsOf(config).filter(
    (need, at, all) =>
      !need.isDeclared &&
      need.source !== BUILTIN_PROVIDER &&
      all.findIndex(({ localName }) => localName === need.localName) === at,
  );
  const meanings = (name: string) => [...new Set(calls.map((call) => shortSource(call.providerSource(name))))];
  const misread = undeclared.filter(({ localName }) =>
    meanings(localName).some((each) => each !== `hashicorp/${localName}`),
  );
  const proxies = isLocal(config)
    ? proxiesIn(calls).filter(({ provider }) => meanings(provider.name).length === 1)
    : [];

  const names = new Set([
    ...misread.map(({ localName }) => localName),
    ...proxies.map(({ provider }) => provider.name),
  ]);
  const declarations = [...names]
    .filter((name) => meanings(name).length === 1)
    .map((name): Declaration => {
      const known = config.module.requiredProviders.get(name);
      const aliases = proxies.flatMap(({ provider }) =>
        provider.name === name && provider.alias ? [provider.alias] : [],
      );
      const source = known?.source === undefined ? spelling(config, name, declared) : undefined;
      return { name, source, aliases: aliases.filter((alias) => !known?.aliases.includes(alias)) };
    });
  const additions = declarations.filter(({ source, aliases }) => source || aliases.length > 0);
  const edits = names.size > 0 && isLocal(config) ? declare(config.module, additions) : undefined;

  const findings = [
    ...misread.map((need) => misreadFinding(need, meanings(need.localName), edits !== undefined)),
    ...undeclared.filter((need) => !misread.includes(need)).flatMap((need) => namesakeFinding(need, declared)),
    ...proxies.map((proxy) => proxyFinding(config, proxy, edits !== undefined)),
  ];
  return {
    findings,
    edits: edits ? [...edits, ...proxies.map(({ block }) => removeBlock(block.range, block.body))] : [],
  };
}

/** The source as the caller wrote it, so that a host is named here only if it is named there. */
function spelling(config: Config, name: string, declared: readonly Need[]): string {
  const source = config.providerSource(name);
  return declared.some((need) => need.source === source && need.namesHost) ? source : shortSource(source);
}

/** Empty blocks that every call fills with a configuration of its own. Any other is a real configuration. */
function proxiesIn(calls: readonly Config[]): Proxy[] {
  const { module } = calls[0]!;
  const passed = [...module.providers.values()].filter(({ name, alias }) =>
    calls.every(({ call }) => call?.providers.some(({ inChild }) => inChild.name === name && inChild.alias === alias)),
  );
  const blocks = passed.length > 0 ? editableBlocks(module) : [];
  return passed.flatMap((provider) => {
    const block = blocks.find(
      ({ range }) => range.file === provider.range.file && range.start === provider.range.start,
    );
    const isEmpty =
      block?.body.blocks.length === 0 && [...block.body.attributes.keys()].every((name) => name === 'alias');
    return block && isEmpty ? [{ provider, block }] : [];
  });
}

function misreadFinding({ config, localName, range }: Need, meanings: readonly string[], canEdit: boolean): Finding {
  const entry = `${localName} = { source = "${meanings[0]}" }`;
  const isFixable = canEdit && meanings.length === 1;
  const byHand =
    meanings.length > 1
      ? 'Use a separate module for each provider, and declare it in required_providers there.'
      : `Add this to required_providers in the module's own source:\n  ${entry}`;
  return {
    check: 'provider-sources',
    summary: 'Undeclared provider source',
    problem: `${config!.path} is handed ${meanings.join(' or ')} as "${localName}" and does not declare it. Terraform takes that name to mean hashicorp/${localName}.`,
    remedy: isFixable ? `${RUN_FIX} It adds this to required_providers:\n  ${entry}` : byHand,
    place: range ?? config!.module.dir,
    isFixable,
  };
}

/** Not mended, because both providers may exist and the state may hold either. */
function namesakeFinding({ config, localName, source, range }: Need, declared: readonly Need[]): Finding[] {
  const other = declared.find((need) => need.localName === localName && need.source !== source);
  if (!other) return [];
  const [here, there] = [config!.path || 'the root module', other.config!.path || 'the root module'];
  return [
    {
      check: 'provider-sources',
      summary: 'Undeclared provider source',
      problem: `In ${here}, "${localName}" has no source and so means hashicorp/${localName}. In ${there} it means ${shortSource(other.source)}.`,
      remedy: `Say which you mean in required_providers there, for example:\n  ${localName} = { source = "${shortSource(other.source)}" }`,
      place: range ?? config!.module.dir,
    },
  ];
}

function proxyFinding({ path }: Config, { provider: { name, alias, range } }: Proxy, isFixable: boolean): Finding {
  const replacement = alias ? `configuration_aliases = [${name}.${alias}]` : `an entry for "${name}"`;
  return {
    check: 'provider-sources',
    summary: 'Redundant empty provider block',
    problem: `This block in ${path} only stands for a configuration that the caller passes. That form is deprecated.`,
    remedy: `${isFixable ? `${RUN_FIX} It replaces` : 'Replace'} the block with ${replacement} in required_providers.`,
    place: range,
    isFixable,
  };
}

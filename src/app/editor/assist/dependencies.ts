// What a module uses, and where that is documented.
import { needsOf, parseModuleSource } from '../../../adapters/install/index.ts';
import { Failure, type Range } from '../../../base/index.ts';
import { OPENTOFU_REGISTRY, sourceParts, TERRAFORM_REGISTRY, type ProviderSource } from '../../../model/addrs/index.ts';
import type { Config } from '../../../model/config/index.ts';
import { redactUrls } from '../../../system/net/index.ts';
import { withoutQuotes } from '../names/declarations.ts';
import { plainText } from '../project/module-calls.ts';
import type { Snapshot } from '../project/snapshot.ts';
import type { Document } from './document.ts';

export interface CallSummary {
  readonly name: string;
  /** Without credentials. */
  readonly source: string;
  readonly version: string | undefined;
  readonly kind: 'local' | 'tfregistry' | 'github' | 'git' | undefined;
  readonly docs: string | undefined;
  readonly range: Range;
}

export function callsOf({ module, children }: Config): CallSummary[] {
  return Array.from(module.moduleCalls.values(), ({ name, source: { range }, version }) => {
    const child = children.get(name);
    const text = child?.source ?? plainText(module.moduleCalls.get(name)!.source) ?? '';
    const source = tryParse(text);
    const isPublic =
      source?.kind === 'registry' && [undefined, TERRAFORM_REGISTRY, OPENTOFU_REGISTRY].includes(source.host);
    const address = source?.kind === 'remote' ? source.address : '';
    const remote = /^git::\w+:\/\/(\w+@)?github\.com\//.test(address)
      ? 'github'
      : address.startsWith('git::')
        ? 'git'
        : undefined;
    return {
      name,
      source: redactUrls(text),
      version: plainText(version),
      kind: source?.kind === 'local' ? 'local' : source?.kind === 'registry' ? 'tfregistry' : remote,
      docs: isPublic
        ? pageOf(TERRAFORM_REGISTRY, ['modules', ...source.name.split('/'), child?.version ?? 'latest'])
        : undefined,
      range,
    };
  });
}

function tryParse(source: string): ReturnType<typeof parseModuleSource> | undefined {
  try {
    return parseModuleSource(source);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

export interface ProviderSummary {
  readonly source: ProviderSource;
  readonly constraint: string;
  readonly locked: string | undefined;
  readonly docs: string | undefined;
}

export function providersUsedBy(snapshot: Snapshot, config: Config): ProviderSummary[] {
  const needs = needsOf(config);
  return [...new Set(needs.map(({ source }) => source))].map((source) => ({
    source,
    constraint: needs.flatMap((need) => (need.source === source && need.constraint?.text) || []).join(', '),
    locked: snapshot.root.lock.get(source)?.version,
    docs: providerDocs(snapshot, source),
  }));
}

/** Other registries have no pages at a known address. */
function providerDocs({ root }: Snapshot, source: ProviderSource, ...page: string[]): string | undefined {
  const { host, namespace, type } = sourceParts(source);
  if (host !== TERRAFORM_REGISTRY && host !== OPENTOFU_REGISTRY) return undefined;
  return pageOf(TERRAFORM_REGISTRY, [
    'providers',
    namespace,
    type,
    root.lock.get(source)?.version ?? 'latest',
    'docs',
    ...page,
  ]);
}

function pageOf(host: string, path: readonly string[]): string {
  return `https://${host}/${path.map(encodeURIComponent).join('/')}`;
}

const SECTIONS = {
  managed: 'resources',
  data: 'data-sources',
  ephemeral: 'ephemeral-resources',
  action: 'actions',
  list: 'list-resources',
};

export function linksIn({ file, snapshot, config }: Document): { range: Range; url: string }[] {
  if (!snapshot || !config) return [];
  const { resources, providers, requiredProviders } = config.module;
  const docs = (name: string, ...page: string[]): string | undefined =>
    providerDocs(snapshot, config.providerSource(name), ...page);
  const links = [
    ...callsOf(config).map(({ range, docs: url }) => ({ range, url })),
    ...[...providers.values(), ...requiredProviders.values()].map(({ name, range }) => ({
      range: nameIn(range, name),
      url: docs(name),
    })),
    ...Array.from(resources.values(), ({ addr, typeRange, provider }) => ({
      range: typeRange,
      url: docs(provider.name, SECTIONS[addr.mode], addr.type.replace(/^[^_]*_/, '')),
    })),
  ];
  return links.flatMap(({ range, url }) =>
    url && range.file.name === file.path ? { range: withoutQuotes(range), url } : [],
  );
}

function nameIn({ file, start, end }: Range, name: string): Range {
  const text = file.text.slice(start, end);
  const at = start + Math.max(0, text.indexOf(name, text.startsWith('provider ') ? 'provider '.length : 0));
  return file.range(at, at + name.length);
}

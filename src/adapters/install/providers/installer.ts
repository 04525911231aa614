import { join } from 'node:path';
import { type Diagnostics, Failure, Semaphore, formatConstraints, type DiagnosticCode } from '../../../base/index.ts';
import { type ProviderSource, shortSource } from '../../../model/addrs/index.ts';
import { withAside } from '../../../system/files/index.ts';
import { NetworkFault, reasonOf } from '../../../system/net/index.ts';
import { type InstallContext, PARALLEL_DOWNLOADS } from '../context.ts';
import type { InstallationMethod } from '../settings/installation-methods.ts';
import { Catalog, QUERY_FAILED } from './catalog.ts';
import { describeTrust, fetchArchive, originOf } from './fetch-package.ts';
import type { ArchiveHashes } from './hash-cache.ts';
import { RegistryChoiceNeeded, admit } from './lock-entry.ts';
import {
  type LockFile,
  type LockedProvider,
  type Selection,
  allHashes,
  hashesOfScheme,
  locksOtherBuild,
} from './lock-file.ts';
import { findLocked } from './locked-package.ts';
import type { Offer } from './package-source.ts';
import { type PackageId, type PackageStore, executableIn, makeRunnable } from './package-store.ts';
import { TERRAFORM_REGISTRY_ADVICE, counterpartOf, hasTwoBuilds, isRebuilt } from './public-registries.ts';
import { IncompatibleProvider } from './registry.ts';
import { type Requirement, type Requirements, allows, describeStaleLock } from './requirements.ts';
import type { SharedDownload, SharedDownloads } from './shared-downloads.ts';

export interface InstallOptions {
  readonly requirements: Requirements;
  readonly lock: LockFile;
  readonly methods: readonly InstallationMethod[];
  readonly store: PackageStore;
  readonly cache: PackageStore | undefined;
  /** The user set up no cache, so it must leave no trace in the lock file. */
  readonly isCacheImplied: boolean;
  readonly downloads: SharedDownloads;
  readonly upgrade: boolean;
  readonly isReadonly: boolean;
  /** Takes no package from the project or the cache. */
  readonly reinstall?: boolean | undefined;
  /** Called for a package that was taken from a registry or a mirror just now. */
  readonly onFetched?: (offer: Offer, contentHash: string) => void;
  /** Called for a package that no checksum constrains, as its hashing starts: other slow work can overlap it. */
  readonly onFirstUse?: (id: PackageId, executable: string, contentHash: Promise<string>) => void;
}

export interface InstallResult {
  readonly lock: LockFile;
  readonly failures: readonly Failure[];
}

interface Installed {
  readonly selection: Selection;
  /** Where it is in the project's store. */
  readonly address: ProviderSource;
  readonly report: string;
}

/** Installs in parallel, and reports in the order of the requirements. */
export async function installProviders(
  options: InstallOptions,
  context: InstallContext,
  sink: Diagnostics,
): Promise<InstallResult> {
  const installer = new ProviderInstaller(options, context, sink);
  const slots = new Semaphore(PARALLEL_DOWNLOADS);
  const jobs = [...options.requirements.values()].map((requirement) => {
    context.reporter.line(`- ${describeSearch(requirement, options)}`);
    const outcome = slots
      .run(() => installer.install(requirement))
      .catch((error: unknown) => explain(requirement, error));
    return { requirement, outcome };
  });
  const lock = new Map<string, LockedProvider>();
  const failures: Failure[] = [];
  for (const { requirement, outcome } of jobs) {
    const result = await outcome;
    if (result instanceof Failure) failures.push(result);
    else {
      context.reporter.line(`- ${result.report}`);
      lock.set(requirement.source, { ...result.selection, constraints: formatConstraints(requirement.constraints) });
    }
  }
  return { lock, failures };
}

class ProviderInstaller {
  readonly #options: InstallOptions;
  readonly #context: InstallContext;
  readonly #sink: Diagnostics;
  readonly #catalog: Catalog;

  constructor(options: InstallOptions, context: InstallContext, sink: Diagnostics) {
    this.#options = options;
    this.#context = context;
    this.#sink = sink;
    this.#catalog = new Catalog(options.methods, options.requirements, context);
  }

  async install(requirement: Requirement): Promise<Installed> {
    const { source } = requirement;
    const locked = this.#options.lock.get(source);
    const version = await selectVersion(
      requirement,
      this.#options.upgrade ? undefined : locked,
      this.#catalog,
      this.#sink,
    );
    const id = { source, version, platform: this.#context.machine.platform };
    const prior = locked?.version === version ? locked : undefined;
    const installed = await this.#install(id, prior);
    makeRunnable(requireExecutable(this.#options.store.folderOf({ ...id, source: installed.address }), id));
    return installed;
  }

  async #install(id: PackageId, prior: Selection | undefined): Promise<Installed> {
    const builds = this.#context.registries.buildsOf(id.source);
    const chosen = prior && this.#needsChosenBuild(id, prior) && (await this.#installChosen(id, prior, builds));
    if (chosen) return chosen;
    return (await this.#reuse(id, prior, builds)) ?? this.#fetch(id, await this.#catalog.locate(id, this.#sink), prior);
  }

  /** The first of `builds`. Undefined if it cannot be had. */
  async #installChosen(id: PackageId, prior: Selection, builds: ProviderSource[]): Promise<Installed | undefined> {
    const isLocked = builds[0] === id.source ? prior.hashes.length > 0 : locksOtherBuild(prior);
    if (!isLocked && this.#options.isReadonly) return undefined;
    const reused = isLocked ? await this.#reuse(id, prior, builds.slice(0, 1)) : undefined;
    if (reused) return reused;
    const offer = await this.#catalog.find(id).catch((error: unknown) => {
      // With nothing left to lock, the other build will do while the registry is out of reach.
      if (isLocked && error instanceof NetworkFault) return error;
      throw error;
    });
    if (offer && !(offer instanceof NetworkFault)) return this.#fetch(id, offer, prior);
    const other = await this.#reuse(id, prior, builds);
    if (offer && !other) throw offer;
    if (!offer && other && builds[0] !== id.source) {
      const fault = `OpenTofu's registry has no ${nameOf(id)}. This machine has Terraform's build, but a fresh checkout will fail.`;
      this.#sink.warn('Incomplete lock file information for providers', `${fault}\n\n${TERRAFORM_REGISTRY_ADVICE}`);
    }
    return other;
  }

  /** A choice of registry holds even where the other build is at hand, or this machine would lock less than CI needs. */
  #needsChosenBuild({ source }: PackageId, prior: Selection): boolean {
    const { choice } = this.#context.registries;
    if (!choice || !isRebuilt(source) || !this.#catalog.isDirect(source)) return false;
    return choice === 'opentofu' || locksOtherBuild(prior);
  }

  async #reuse(id: PackageId, prior: Selection | undefined, builds: ProviderSource[]): Promise<Installed | undefined> {
    if (this.#options.reinstall) return undefined;
    const kept = allHashes(prior).length > 0 ? await findLocked(this.#options.store, id, prior, builds) : 'missing';
    if (typeof kept === 'string') return this.#takeFromCache(id, prior, builds);
    return { selection: prior!, address: kept.address, report: `Using previously-installed ${nameOf(id)}` };
  }

  async #takeFromCache(
    id: PackageId,
    prior: Selection | undefined,
    builds: ProviderSource[],
  ): Promise<Installed | undefined> {
    const { cache, store, isCacheImplied } = this.#options;
    const locked = allHashes(prior);
    if (!cache || (locked.length === 0 && !this.#context.cliConfig.trustPluginCache)) return undefined;
    // A registry may have checksums to add to such an entry.
    if (isCacheImplied && (['h1', 'zh'] as const).some((scheme) => hashesOfScheme(locked, scheme).length === 0))
      return undefined;
    const addresses = hasTwoBuilds(id.source) ? builds : [id.source, counterpartOf(id.source) ?? id.source];
    const cached = await findLocked(cache, id, prior, addresses);
    if (typeof cached === 'string' || !executableIn(cached.folder, id.source)) return undefined;
    const address = addressOf(id, cached.address);
    await store.link({ ...id, source: address }, cached);
    const isKept = prior && (locked.length > 0 || this.#options.isReadonly);
    const selection = isKept ? prior : { version: id.version, hashes: [cached.contentHash] };
    return { selection, address, report: `Using ${nameOf(id)} from the shared cache directory` };
  }

  async #fetch(id: PackageId, offer: Offer, prior: Selection | undefined): Promise<Installed> {
    const key = JSON.stringify([
      { ...id, source: offer.servedAs },
      offer.kind === 'remote' ? offer.expected : offer.path,
    ]);
    const selection = await (offer.kind === 'folder'
      ? this.#link(id, offer, offer.path, prior)
      : this.#options.downloads.inTurn(key, (download) => this.#unpack(id, offer, prior, download)));
    const report = `Installed ${nameOf(id)} (${describeTrust(offer)})`;
    return { selection, address: addressOf(id, offer.servedAs), report };
  }

  async #link(id: PackageId, offer: Offer, folder: string, prior: Selection | undefined): Promise<Selection> {
    const { store, onFirstUse, isReadonly } = this.#options;
    const executable = requireExecutable(folder, id);
    const hashing = store.hashes.ofFolder(folder);
    if (allHashes(prior).length === 0) onFirstUse?.(id, executable, hashing);
    const arrival = { id, contentHash: await hashing, archiveHash: undefined, ...originOf(offer) };
    const selection = admit(arrival, prior, { registries: this.#context.registries, isReadonly });
    await store.link({ ...id, source: addressOf(id, offer.servedAs) }, { folder, contentHash: arrival.contentHash });
    this.#options.onFetched?.(offer, arrival.contentHash);
    return selection;
  }

  async #unpack(
    id: PackageId,
    offer: Offer,
    prior: Selection | undefined,
    download: SharedDownload,
  ): Promise<Selection> {
    const { store, cache, isReadonly } = this.#options;
    const { reporter, registries } = this.#context;
    const inStore = { ...id, source: addressOf(id, offer.servedAs) };
    // Other projects link to what the cache has under an address, so it gets only what that host serves.
    const inCache = { ...id, source: offer.servedAs };
    const select = ({ content, archive }: ArchiveHashes) =>
      admit({ id, contentHash: content, archiveHash: archive, ...originOf(offer) }, prior, { registries, isReadonly });

    if (cache && download.hashes) {
      const selection = select(download.hashes);
      const cached = await cache.verify(inCache, allHashes(selection));
      if (typeof cached === 'object' && cached.contentHash === download.hashes.content) {
        await store.link(inStore, cached);
        return selection;
      }
    }
    const [home, inHome] = cache ? [cache, inCache] : [store, inStore];
    return withAside(home.prepare(inHome), async (aside) => {
      const unpackTo = join(aside, 'unpacked');
      const { file, hashes } = await fetchArchive(id, offer, { aside, unpackTo, reporter });
      const contentHash = hashes.content;
      const selection = select(hashes);
      makeRunnable(requireExecutable(unpackTo, id));
      const locked = allHashes(selection);
      const needsProof = locked.length > 0 && !locked.includes(contentHash);
      const proof = needsProof ? await home.keepProof(file, hashes) : undefined;
      await home.adopt(inHome, unpackTo, contentHash);
      download.hashes = hashes;
      this.#options.onFetched?.(offer, contentHash);
      if (cache) await store.link(inStore, { folder: cache.folderOf(inCache), contentHash, proof });
      return selection;
    });
  }
}

/** In the project, each registry's build keeps its own address. A peer would unpack its build over the other's. */
function addressOf({ source }: PackageId, servedAs: ProviderSource): ProviderSource {
  return hasTwoBuilds(source) ? servedAs : source;
}

/** The locked version, which must still fit, or else the newest that does. */
export async function selectVersion(
  requirement: Requirement,
  locked: LockedProvider | undefined,
  catalog: Catalog,
  sink: Diagnostics,
): Promise<string> {
  if (!locked) return catalog.newestAllowed(requirement, sink);
  if (allows(requirement, locked.version)) return locked.version;
  throw new Failure(QUERY_FAILED, describeStaleLock(requirement, locked.version));
}

export function nameOf({ source, version }: PackageId): string {
  return `${shortSource(source)} v${version}`;
}

function requireExecutable(folder: string, { source }: PackageId): string {
  const executable = executableIn(folder, source);
  if (executable) return executable;
  throw new Failure('Invalid package', `the package has no file named terraform-provider-${source.split('/')[2]}*`);
}

function describeSearch({ source, constraints }: Requirement, { lock, upgrade }: InstallOptions): string {
  const name = shortSource(source);
  if (lock.has(source) && !upgrade) return `Reusing previous version of ${name} from the dependency lock file`;
  if (constraints.length === 0) return `Finding latest version of ${name}...`;
  return `Finding ${name} versions matching "${formatConstraints(constraints)}"...`;
}

const EXPLAINED: readonly DiagnosticCode[] = [
  'failed-to-query-available-provider-packages',
  'invalid-provider-registry-host',
];

function explain({ source }: Requirement, cause: unknown): Failure {
  if (cause instanceof RegistryChoiceNeeded || cause instanceof IncompatibleProvider) return cause;
  if (cause instanceof Failure && EXPLAINED.includes(cause.diagnostic.code)) return cause;
  return new Failure(
    'Failed to install provider',
    `Error while installing ${shortSource(source)}: ${reasonOf(cause)}`,
    { cause },
  );
}

// The root modules of a run, and which of them reads which.
import { NO_CIPHER, DEFAULT_WORKSPACE, type BackendChoice } from '../../adapters/backend/index.ts';
import {
  Failure,
  Semaphore,
  entryOf,
  groupBy,
  stronglyConnected,
  compareText,
  unlessFailure,
} from '../../base/index.ts';
import { containsSecret } from '../../language/values/index.ts';
import type { Config, Module } from '../../model/config/index.ts';
import type { Plan } from '../../model/plan/index.ts';
import type { RemoteStateReader, RemoteStateRequest } from '../../model/provider/index.ts';
import { isFolder } from '../../system/files/index.ts';
import { withOverrides } from '../backend/backend-block.ts';
import { readingSettings } from '../backend/early-settings.ts';
import { initializedChoice, backendBlockOf, connect, IMPLIED_BACKEND } from '../backend/open-backend.ts';
import { remoteStateIdentity, remoteStateReader } from '../backend/remote-state.ts';
import { DEFAULT_PARALLELISM } from '../operation/pacing.ts';
import { loadRootConfig, checkoutLocator } from '../root/configuration.ts';
import { RootModule } from '../root/root-module.ts';
import { currentWorkspace } from '../root/workspace.ts';
import { earlyReads } from './early-uses.ts';
import { type Unit, openUnit, matchesFolder } from './units.ts';

/** A unit with what is known of it before anything is planned. */
export interface Member extends Unit {
  readonly root: RootModule;
  /** Partial if it has errors, which only a plan reports. */
  readonly config: Config;
  /** Of its state. Undefined if its backend is not set up. */
  readonly identity: string | undefined;
  /** The members whose states it reads, and those that `after` names. A plan adds those that only it can find. */
  readonly upstreams: Set<Member>;
  readonly writtenUpstreams: Set<Member>;
  /** Reads of a state that no member has. */
  readonly outsideReads: Set<string>;
  /** Reads whose state only a plan can tell. */
  readonly unresolvedReads: Set<string>;
}

export class RootGraph {
  readonly members: readonly Member[];
  readonly #byIdentity = new Map<string, Member>();
  /** By a state's identity. */
  readonly #secretOutputs = new Map<string | undefined, Set<string>>();

  constructor(members: readonly Member[]) {
    this.members = members;
    for (const member of members) {
      const twin = member.identity === undefined ? undefined : this.#byIdentity.get(member.identity);
      if (twin) {
        const detail = `${twin.name} and ${member.name} both use ${member.identity}, so each would destroy what the other makes. Give each its own key or workspace.`;
        throw new Failure('Root modules share a state', detail);
      }
      if (member.identity !== undefined) this.#byIdentity.set(member.identity, member);
    }
  }

  /** Notes a read, and gives the other member that it leads to. A read of one's own state, or a pinned one, is no edge. */
  async link(reader: Member, blockId: string, request: RemoteStateRequest): Promise<Member | undefined> {
    if (reader.storedReads.includes(blockId)) return undefined;
    const upstream = this.#byIdentity.get(await remoteStateIdentity(reader.root, request));
    if (!upstream) reader.outsideReads.add(blockId);
    else if (upstream !== reader) reader.upstreams.add(upstream);
    return upstream === reader ? undefined : upstream;
  }

  /** Only a plan knows which unmarked outputs are made from secrets: the state does not say. */
  noteSecrets({ identity }: Member, { outputs }: Plan): void {
    for (const { name, before, after } of outputs)
      if (containsSecret(before) || containsSecret(after))
        entryOf(this.#secretOutputs, identity, () => new Set<string>()).add(name);
  }

  /** Reads stored outputs, and hides those that the plans of this run have hidden. */
  reader(root: RootModule, config: Config): RemoteStateReader {
    return async (request) => {
      const outputs = await remoteStateReader(root, config)(request);
      if (!outputs || this.#secretOutputs.size === 0) return outputs;
      const secrets = this.#secretOutputs.get(await remoteStateIdentity(root, request));
      return new Map(
        Array.from(outputs, ([name, one]) => [name, secrets?.has(name) ? { ...one, sensitive: true } : one]),
      );
    };
  }
}

/** It reads no state, and needs no `init` unless modules or backend settings come from one. */
export async function loadRootGraph(outer: RootModule, units: readonly Unit[]): Promise<RootGraph> {
  const slots = new Semaphore(DEFAULT_PARALLELISM);
  const graph = new RootGraph(await Promise.all(units.map((unit) => slots.run(() => loadMember(outer, unit)))));
  for (const member of graph.members) {
    for (const folder of member.after) {
      for (const upstream of membersAt(outer, graph, folder, member)) {
        member.upstreams.add(upstream);
        member.writtenUpstreams.add(upstream);
      }
    }
  }
  await Promise.all(graph.members.map((member) => slots.run(() => linkEarlyReads(graph, member))));
  return graph;
}

export async function loadMember(outer: RootModule, unit: Unit, hasState = true): Promise<Member> {
  const root = openUnit(outer, unit, {}, () => true);
  const config = await loadRootConfig(root, { locator: checkoutLocator(root) }, root.sink);
  const identity = hasState ? await stateIdentity(root, config, unit).catch(unlessFailure) : undefined;
  return {
    ...unit,
    root,
    config,
    identity,
    upstreams: new Set(),
    writtenUpstreams: new Set(),
    outsideReads: new Set(),
    unresolvedReads: new Set(),
  };
}

async function stateIdentity(root: RootModule, { module }: Config, unit: Unit): Promise<string> {
  const choice =
    (await settledBackend(root, module, unit)) ??
    (await initializedChoice(root, module, root.sink).catch(unlessFailure)) ??
    (await backendBlockOf(root, module, root.sink));
  const backend = await connect(root, choice ?? IMPLIED_BACKEND, NO_CIPHER);
  try {
    const workspace = currentWorkspace(root);
    return backend.store(workspace === DEFAULT_WORKSPACE ? (backend.onlyWorkspace ?? workspace) : workspace).identity;
  } finally {
    await backend.close();
  }
}

/** The backend with the settings of the unit's `root` block, if that gives any. */
export async function settledBackend(
  root: RootModule,
  module: Module,
  { environment }: Unit,
): Promise<BackendChoice | undefined> {
  const overrides = environment?.backendConfig ?? [];
  const block = overrides.length > 0 ? await backendBlockOf(root, module, root.sink) : undefined;
  return block && readingSettings(root.sink, (own) => withOverrides(root, block, overrides, own));
}

async function linkEarlyReads(graph: RootGraph, member: Member): Promise<void> {
  for (const { blockId, request } of earlyReads(member.root, member.config)) {
    const isLinked = request && (await graph.link(member, blockId, request).then(() => true, unlessFailure));
    if (!isLinked && !member.storedReads.includes(blockId)) member.unresolvedReads.add(blockId);
  }
}

/** Of a folder with environments, only the one with the member's own name for it, if there is one. */
function membersAt(outer: RootModule, { members }: RootGraph, folder: string, member: Member): Member[] {
  if (!folder.includes('*') && !isFolder(outer.path(folder)))
    throw new Failure(
      'Root module not found',
      `loam.hcl says that ${member.name} comes after ${folder}, and there is no such folder.`,
    );
  const found = members.filter(
    ({ path }) => path !== member.path && matchesFolder(outer.path(folder), outer.path(path)),
  );
  return [...groupBy(found, ({ path }) => path).values()].flatMap((environments) => {
    const alike = environments.filter(({ environment }) => environment?.name === member.environment?.name);
    return alike.length > 0 ? alike : environments;
  });
}

/** Each wave needs only earlier ones. Members that read each other in a circle share a wave. */
export function wavesOf(members: readonly Member[]): Member[][] {
  const places = new Map(members.map((member, index) => [member, index]));
  const upstreams = members.map((member) => [...member.upstreams].flatMap((one) => places.get(one) ?? []));
  const depths = new Map<number, number>();
  for (const group of stronglyConnected(members.length, (index) => upstreams[index]!)) {
    const depth = group
      .flatMap((index) => upstreams[index]!)
      .reduce((deepest, one) => Math.max(deepest, (depths.get(one) ?? -1) + 1), 0);
    for (const index of group) depths.set(index, depth);
  }
  const waves: Member[][] = [];
  for (const [index, member] of members.entries()) (waves[depths.get(index)!] ??= []).push(member);
  return waves;
}

export function upstreamNames({ upstreams }: Member): string[] {
  return Array.from(upstreams, ({ name }) => name).sort(compareText);
}

import { Failure, didYouMean, stronglyConnected } from '../../base/index.ts';
import type { AppEvent } from '../events.ts';
import { DEFAULT_ROOT_PARALLELISM } from '../operation/engine.ts';
import { checkParallelism } from '../operation/pacing.ts';
import { RootModule } from '../root/root-module.ts';
import { listed } from '../state/listing.ts';
import { changedMembers, changedFolders } from './changed.ts';
import { RootGraph, type Member, loadRootGraph, wavesOf } from './graph.ts';
import { findRootModules } from './root-modules.ts';
import { findUnits, type Unit } from './units.ts';

/** Which root modules a recursive command works on. */
export interface RootSelection {
  /** Empty means all that are under the current folder. */
  readonly folders: readonly string[];
  /** Only the root modules with these names. */
  readonly only?: readonly string[] | undefined;
  readonly environment?: string | undefined;
  /** A git revision. */
  readonly changedSince?: string | undefined;
  /** `index` counts from 1. */
  readonly shard?: { readonly index: number; readonly count: number } | undefined;
  /** How many are worked on at once. */
  readonly rootParallelism?: number | undefined;
}

export interface SelectedRoots {
  /** The current folder, with a session that the members share. */
  readonly outer: RootModule;
  readonly graph: RootGraph;
  /** Upstreams first. */
  readonly members: readonly Member[];
  /** Those that other runners have. */
  readonly inOtherShards: ReadonlySet<Member>;
  /** Folders that are not deployed. */
  readonly leftOut: readonly string[];
  readonly slots: number;
}

export async function selectRoots(here: RootModule, selection: RootSelection): Promise<SelectedRoots> {
  const {
    folders,
    only = [],
    environment,
    changedSince,
    shard,
    rootParallelism: slots = DEFAULT_ROOT_PARALLELISM,
  } = selection;
  checkParallelism(slots);
  const outer = sharingSchemas(here);
  const { units, leftOut } = findUnits(outer, folders);
  if (units.length === 0) {
    const detail = `No folder in or under ${folders.join(', ') || 'this one'} has a backend or a state. To deploy one all the same, name it after the options.`;
    throw new Failure('Root module not found', detail);
  }
  checkNames(units, only, environment);
  const graph = await loadRootGraph(outer, units);
  const changed = changedSince === undefined ? undefined : changedMembers(outer, graph, changedSince);
  const wanted = graph.members.filter(
    (member) =>
      (changed?.has(member) ?? true) &&
      (only.length === 0 || only.includes(member.name)) &&
      (environment === undefined || member.environment?.name === environment),
  );
  const own = shard ? shardsOf(wanted, shard.count)[shard.index - 1]! : new Set(wanted);
  const inOtherShards = new Set(wanted.filter((member) => !own.has(member)));
  return {
    outer,
    graph,
    members: wavesOf(wanted.filter((member) => own.has(member))).flat(),
    inOtherShards,
    leftOut,
    slots,
  };
}

/** For commands that only check, and so take examples and uncalled modules too. */
export async function checkedFolders(
  outer: RootModule,
  { folders, changedSince }: RootSelection,
  testDirectory: string,
): Promise<string[]> {
  const paths = findRootModules(outer, folders.length > 0 ? folders : ['.'], testDirectory);
  return changedSince === undefined ? paths : changedFolders(outer, paths, changedSince);
}

/** Its diagnostics still count in `here`'s sink. */
export function sharingSchemas(here: RootModule): RootModule {
  const notify = (event: AppEvent): void =>
    event.type === 'diagnostic' ? here.sink.add(event.diagnostic) : here.session.notify(event);
  return new RootModule({ ...here.session, notify, schemas: new Map() }, here.dir, here.options);
}

function checkNames(units: readonly Unit[], only: readonly string[], environment: string | undefined): void {
  const names = units.map(({ name }) => name);
  const unknown = only.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new Failure(
      'Root module not found',
      `None is named "${unknown}".${didYouMean(unknown, names)} To list them, run: loam roots`,
    );
  const environments = units.flatMap((unit) => unit.environment?.name ?? []);
  if (environment !== undefined && !environments.includes(environment))
    throw new Failure(
      'Root module not found',
      `No root block has an environment "${environment}".${didYouMean(environment, environments)}`,
    );
}

/** Members that are joined by reads stay together. Every runner gets the same split from the same files. */
function shardsOf(members: readonly Member[], count: number): Set<Member>[] {
  const places = new Map(members.map((member, index) => [member, index]));
  const neighbours = members.map((): number[] => []);
  for (const [index, { upstreams }] of members.entries()) {
    for (const other of [...upstreams].flatMap((one) => places.get(one) ?? [])) {
      neighbours[index]!.push(other);
      neighbours[other]!.push(index);
    }
  }
  const shards = Array.from({ length: count }, () => new Set<Member>());
  const groups = stronglyConnected(members.length, (index) => neighbours[index]!);
  for (const group of groups.sort((a, b) => b.length - a.length)) {
    const smallest = shards.reduce((best, shard) => (shard.size < best.size ? shard : best));
    for (const index of group) smallest.add(members[index]!);
  }
  return shards;
}

/** A `-var` goes to the root modules that declare it, so one that none declares is a mistake. */
export function checkSharedVariables({ outer, graph }: SelectedRoots): void {
  const declared = new Set(graph.members.flatMap(({ config }) => [...config.module.variables.keys()]));
  for (const source of outer.options.variables ?? []) {
    if (source.kind === 'file' || declared.has(source.name)) continue;
    const detail = `A -var option sets "${source.name}", but no root module declares such a variable.${didYouMean(source.name, declared)}`;
    throw new Failure('Value for undeclared variable', detail);
  }
}

export function tellLeftOut({ outer, leftOut }: SelectedRoots): void {
  if (leftOut.length > 0)
    outer.notice(
      `Left out, as examples, as called modules, or for having no backend and no state:\n${listed(leftOut)}`,
    );
}

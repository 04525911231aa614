import { entryOf, groupBy } from '../../../base/index.ts';
import type { Type, Value } from '../../../language/values/index.ts';
import { isPattern, selects, type InstanceAddr, type Pattern } from '../../../model/addrs/index.ts';
import type { Import } from '../../../model/config/index.ts';
import type { ActionInvocation, Deferral, ResourceChange } from '../../../model/plan/index.ts';
import type { State, StoredInstance } from '../../../model/state/index.ts';
import type { SecretTexts } from '../../../model/provider/index.ts';
import type { Node, Recall, ResourceNode } from '../../eval/index.ts';
import { bookkeeper, type Bookkeeper } from '../bookkeeping.ts';
import type { LiveObject } from '../objects.ts';
import { SecretSearch } from '../secret-search.ts';
import { StoredSecrets } from '../stored-secrets.ts';
import type { Selection } from '../selection.ts';
import { byResource, type InstancesByResource } from '../stored-values.ts';
import type { Subject } from '../site.ts';
import type { Walk } from '../walk.ts';
import type { PlanOptions } from './options.ts';

/** One instance that an `import` block asks for. */
export interface ImportRequest {
  readonly addr: InstanceAddr;
  readonly block: Import;
  readonly id: string | undefined;
  identity: Value | undefined;
  /** The id or the identity is made from a secret. */
  readonly isSecret: boolean;
}

/** An imported object, and the block that was written for it. */
export interface GeneratedResource {
  readonly subject: Subject;
  readonly request: ImportRequest;
  readonly object: LiveObject;
  readonly body: string;
  readonly generatedConfig: string;
}

/** What a block gave to those that read it, and the arguments that may explain a word in it. */
interface SearchedObject {
  readonly addr: InstanceAddr;
  readonly value: Value;
  readonly type: Type;
  readonly config: Value | undefined;
}

/** By block, what must wait for a later round because a deferred object depends on what it would delete. */
export type HeldBack = ReadonlyMap<string, 'removals' | 'everything'>;

export interface DraftInputs {
  readonly options: PlanOptions;
  /** After moves. Never changed. */
  readonly stored: State;
  /** Where each moved instance was, by its new address. */
  readonly origins: ReadonlyMap<string, StoredInstance>;
  readonly selection: Selection;
  readonly dependenciesOf: (node: Node) => readonly ResourceNode[];
  readonly heldBack: HeldBack;
  readonly recall: Recall;
}

/** A plan while it is being made. */
export class Draft {
  readonly walk: Walk;
  readonly bookkeeping: Bookkeeper;
  readonly inputs: DraftInputs;
  readonly options: PlanOptions;
  readonly storedByResource: InstancesByResource;
  /** The stored state, updated as each object is refreshed. */
  readonly prior: State;
  readonly changes: ResourceChange[] = [];
  readonly drift: ResourceChange[] = [];
  readonly invocations: ActionInvocation[] = [];
  readonly deferred: Deferral[] = [];
  readonly imports = new Map<string, ImportRequest>();
  readonly generated: GeneratedResource[] = [];
  /** The instances that have something hidden, with their new values. */
  readonly hidden = new Map<string, { readonly addr: InstanceAddr; readonly value: Value }>();
  /** The import ids that are made from a secret, by address. They stay secret once the object is imported. */
  readonly secretIds = new Map<string, string>();
  readonly search: SecretSearch;
  /** To search again once all secrets are known. Undefined where none is to be expected, which saves their memory. */
  readonly searched: SearchedObject[] | undefined;
  /** Each object is read once, by its address and deposed key. */
  readonly refreshes = new Map<string, Promise<LiveObject | 'gone' | undefined>>();
  /** The remote states that are read before a refresh, by block. */
  readonly earlyReads = new Map<string, Promise<void>>();
  /** The search for each block's objects that no module instance declares any more. */
  readonly orphanSearches = new Map<string, Promise<unknown>[]>();
  /** The managed blocks that only the state has, each with one of its selected instances. */
  readonly undeclaredBlocks = new Map<string, StoredInstance>();
  /** For each data source, whether it waits for the removal of such a block. */
  readonly pendingRemovals = new Map<Node, Promise<boolean>>();
  /** For each block, the module instances in which it has something to apply. */
  readonly pendingModules = new Map<Node, Promise<ReadonlySet<string>>>();
  /** For each block, the module instances in which a destroy or a refresh finds a declared instance with no object. */
  readonly modulesLackingObjects = new Map<Node, Set<string>>();
  readonly #changesByResource = new Map<string, ResourceChange[]>();
  readonly #changesByBlock = new Map<string, ResourceChange[]>();
  readonly #changesById = new Map<string, ResourceChange>();
  readonly #replaced: ReadonlySet<string>;
  readonly #replacedPatterns: readonly Pattern[];
  readonly #settled: ReadonlySet<string>;
  readonly #earlierByResource: ReadonlyMap<string, readonly ResourceChange[]>;
  #storedSecrets: StoredSecrets | undefined;

  constructor(walk: Walk, inputs: DraftInputs) {
    this.walk = walk;
    this.inputs = inputs;
    this.options = inputs.options;
    this.prior = inputs.stored.clone();
    this.search = new SecretSearch(inputs.stored, walk.context.schemas);
    const mayPassSecrets = [...walk.graph.resources.values()].some(({ resource }) =>
      ['terraform_data', 'terraform_remote_state'].includes(resource.addr.type),
    );
    this.searched = this.search.hasSources || mayPassSecrets ? [] : undefined;
    this.storedByResource = byResource(inputs.stored);
    this.bookkeeping = bookkeeper(walk, inputs.selection.hasNode);
    const { earlier = [] } = inputs.options;
    this.#settled = new Set(earlier.filter(({ deposed }) => deposed === undefined).map(({ addr }) => addr.id));
    this.#earlierByResource = groupBy(
      earlier.filter(({ action }) => action !== 'no-op'),
      ({ addr }) => addr.resourceId,
    );
    this.#replacedPatterns = inputs.options.replace.filter(isPattern);
    this.#replaced = new Set(inputs.options.replace.map(({ id }) => id));
  }

  /** Whether the walk expands every block and evaluates its arguments. */
  get expandsAll(): boolean {
    return this.options.mode === 'normal' && !this.inputs.selection.isPartial;
  }

  add(change: Omit<ResourceChange, 'previousAddr' | 'storedDependencies'>): void {
    const { addr, deposed } = change;
    // As in the peers, a destroy that refreshes first does not speak of moves.
    const previousAddr =
      this.options.mode === 'destroy' && this.options.refresh !== 'none'
        ? undefined
        : this.inputs.origins.get(addr.id)?.addr;
    const storedDependencies = this.inputs.stored.object(addr.id, deposed)?.dependencies;
    const complete = { ...change, previousAddr, storedDependencies };
    this.changes.push(complete);
    this.noteHidden(addr, change.after);
    entryOf(this.#changesByBlock, addr.blockId, () => []).push(complete);
    if (deposed !== undefined) return;
    entryOf(this.#changesByResource, addr.resourceId, () => []).push(complete);
    this.#changesById.set(addr.id, complete);
  }

  /** Undefined while no secret is known that has lost its mark. */
  storedSecrets(): StoredSecrets | undefined {
    if (!this.search.hasSources) return undefined;
    const { context, graph } = this.walk;
    return (this.#storedSecrets ??= new StoredSecrets(
      context,
      graph,
      this.inputs.stored,
      this.options.variables,
      this.search,
    ));
  }

  /** What was traced without these secrets has to be traced again. */
  learn(secrets: SecretTexts): void {
    this.search.hasSources ||= secrets.hasSources;
    if (this.search.include(secrets).hasSources) this.#storedSecrets = undefined;
  }

  noteHidden(addr: InstanceAddr, value: Value): void {
    if (value.containsMark('hidden')) this.hidden.set(addr.id, { addr, value });
  }

  changeOf(addr: InstanceAddr): ResourceChange | undefined {
    return this.#changesById.get(addr.id);
  }

  changesOfResource(resourceId: string): readonly ResourceChange[] {
    return this.#changesByResource.get(resourceId) ?? [];
  }

  changesOfBlock(blockId: string): readonly ResourceChange[] {
    return this.#changesByBlock.get(blockId) ?? [];
  }

  earlierChanges(resourceId: string): readonly ResourceChange[] {
    return this.#earlierByResource.get(resourceId) ?? [];
  }

  isSettled(addr: InstanceAddr): boolean {
    return this.#settled.has(addr.id);
  }

  isReplaceRequested(addr: InstanceAddr): boolean {
    return this.#replaced.has(addr.id) || this.#replacedPatterns.some((pattern) => selects(pattern, addr));
  }
}

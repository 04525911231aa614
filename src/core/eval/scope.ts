import type { Diagnostic } from '../../base/index.ts';
import type { Binding, Body, Scope, SyntaxFunction, Traversal } from '../../language/hcl/index.ts';
import { EPHEMERAL, Value, type ValueFunction } from '../../language/values/index.ts';
import type { ModuleInstance } from './cell.ts';
import type { Instance } from './expansion.ts';
import type { ProviderFunctions } from './provider-functions.ts';
import type { Reference } from './reference.ts';

export type FunctionTable = ReadonlyMap<string, ValueFunction | SyntaxFunction>;

/** What expressions see of the run that evaluates them. */
export interface Surroundings {
  readonly functions: FunctionTable;
  readonly workspace: string;
  /** `path.cwd`: where the command was started, before any `-chdir`. */
  readonly cwd: string;
  readonly applying: boolean;
  /** Which modules may warn of their deprecated variables and outputs. By default, all. */
  readonly deprecations?: 'local' | 'none' | undefined;
  readonly hasShallowNullTests?: boolean | undefined;
}

/** What expressions see of the block that they stand in. */
export interface Place {
  readonly module: ModuleInstance;
  readonly instance?: Instance | undefined;
  /** Also the `caller` of an action. */
  readonly self?: Value | undefined;
}

const CORE = 'core::';
const RANDOM_FUNCTIONS = new Set(['uuid', 'bcrypt', 'timestamp']);

/** Reads finished cells, so whoever makes one has awaited its node's inputs. */
export class ModuleScope implements Scope {
  /** Something was used that may differ next time, like a file, the clock or a provider's function. */
  hasVaried = false;
  readonly #place: Place;
  readonly #surroundings: Surroundings;
  readonly #providerFunctions: ProviderFunctions;
  #randomResults: Map<string, { values: Value[]; used: number }> | undefined;

  constructor(place: Place, surroundings: Surroundings, providerFunctions: ProviderFunctions) {
    this.#place = place;
    this.#surroundings = surroundings;
    this.#providerFunctions = providerFunctions;
  }

  get hasShallowNullTests(): boolean | undefined {
    return this.#surroundings.hasShallowNullTests;
  }

  lookup(traversal: Traversal): Binding | undefined {
    const { module, instance, self } = this.#place;
    const binding = module.nodes.bindings.get(traversal);
    if (!binding) return undefined;
    const { reference, node } = binding;
    if (!node) {
      const value = this.#builtin(reference);
      return value && { value, steps: reference.steps };
    }
    const value = module.cells.get(node)?.outcome?.value;
    if (value) return { value, steps: reference.steps };
    // A provisioner or postcondition that names its own resource, whose cell is still open.
    const isOwnKey = reference.kind === 'resource' && reference.key === instance?.key;
    if (!self || !isOwnKey) return { value: Value.DYNAMIC, steps: reference.steps };
    return { value: self, steps: reference.steps + (reference.key === undefined ? 0 : 1) };
  }

  function(name: string): ValueFunction | SyntaxFunction | undefined {
    const builtin = this.#surroundings.functions.get(name);
    if (!builtin && name.startsWith(CORE) && this.#surroundings.functions.has(name.slice(CORE.length)))
      return this.function(name.slice(CORE.length));
    if (builtin && (builtin.kind === 'syntax' || !builtin.varies)) return builtin;
    this.hasVaried = true;
    if (!builtin) return this.#providerFunctions.find(name, this.#place.module.config);
    return RANDOM_FUNCTIONS.has(name) ? this.#repeatable(name, builtin) : builtin;
  }

  functionNames(): Iterable<string> {
    return [...this.#surroundings.functions.keys(), ...this.#providerFunctions.names(this.#place.module.config)];
  }

  faultsIn(content: Body): readonly Diagnostic[] | undefined {
    return this.#place.module.nodes.contentFaults.get(content);
  }

  /** Called before the same expressions are evaluated again with more answers from provider functions. */
  rewound(): this {
    for (const results of this.#randomResults?.values() ?? []) results.used = 0;
    return this;
  }

  /** A second pass must see the first's random values, or it would ask the provider something new for ever. */
  #repeatable(name: string, original: ValueFunction): ValueFunction {
    const results = this.#randomResults?.get(name) ?? { values: [], used: 0 };
    (this.#randomResults ??= new Map()).set(name, results);
    return { ...original, run: (...args) => (results.values[results.used++] ??= original.run(...args)) };
  }

  #builtin(reference: Reference): Value | undefined {
    const { module, instance, self } = this.#place;
    const { cwd, workspace, applying } = this.#surroundings;
    switch (reference.kind) {
      case 'self':
        return self;
      case 'caller':
        return self ?? Value.DYNAMIC;
      case 'module':
        return Value.DYNAMIC;
      case 'count':
        return instance?.keyValue;
      case 'each':
        return reference.name === 'key' ? instance?.keyValue : instance?.eachValue;
      case 'path':
        if (reference.name === 'cwd') return Value.string(cwd);
        return Value.string((reference.name === 'root' ? rootOf(module) : module).config.module.dir);
      case 'terraform':
        return reference.name === 'workspace' ? Value.string(workspace) : Value.bool(applying).withMarks([EPHEMERAL]);
      default:
        return undefined;
    }
  }
}

function rootOf(module: ModuleInstance): ModuleInstance {
  return module.parent ? rootOf(module.parent) : module;
}

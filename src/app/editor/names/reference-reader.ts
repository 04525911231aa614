import { Diagnostics, rangeText, type Range } from '../../../base/index.ts';
import { parseReference } from '../../../core/eval/index.ts';
import {
  asKeyword,
  childrenOf,
  NativeBody,
  unquoted,
  type Body,
  type Expression,
  type Traversal,
  type TraversalStep,
} from '../../../language/hcl/index.ts';
import { stepKey } from '../../../language/values/index.ts';
import { attributesOf, withoutQuotes } from './declarations.ts';
import type { Outlines } from './outlines.ts';

/** The id of a use of all of a module's outputs at once, which their names may show through. */
export const ALL_OUTPUTS = 'output.*';

export interface Occurrence {
  /** The module that declares the name. A policy file is its own. */
  readonly folder: string;
  readonly id: string;
  /** The last part of the name, without quotes. */
  readonly range: Range;
  /** An address in `moved` or `removed` tells of the past, so a rename leaves it. */
  readonly role: 'declaration' | 'use' | 'moved' | 'removed';
}

/** A value that has a module's outputs as attributes, or a collection of such values. */
interface Outputs {
  readonly folder: string;
  readonly isCollection: boolean;
}

/** The names that loops and blocks declare, with what each holds if that is a module's outputs. */
export type Bound = ReadonlyMap<string, Outputs | undefined>;

export interface Reading {
  readonly outlines: Outlines;
  readonly found: Occurrence[];
  /** The modules that a name may belong to. */
  foldersOf(id: string): readonly string[];
  /** In a test file: the module of each run. */
  readonly runs?: ReadonlyMap<string, string | undefined>;
}

const NOTHING_BOUND: Bound = new Map();
const ITEM = '[*]';

/** Finds the names that expressions use. It follows a module's outputs through keys, splats and loops. */
export class ReferenceReader {
  readonly #reading: Reading;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  note(id: string, range: Range, role: Occurrence['role'] = 'use'): void {
    for (const folder of this.#reading.foldersOf(id)) this.#reading.found.push({ folder, id, range, role });
  }

  /** `isSkipped` picks the arguments that are not expressions. Gives the names that those can use in a key. */
  body(body: Body, outer: Bound = NOTHING_BOUND, isSkipped: (name: string) => boolean = () => false): Bound {
    const attributes = attributesOf(body);
    const forEach = attributes.find(({ name }) => name === 'for_each');
    const bound = forEach ? new Map(outer).set('each', this.#element(forEach.expression, outer)) : outer;
    for (const { name, expression } of attributes) {
      if (name === 'depends_on') for (const item of childrenOf(expression)) this.#read(oldForm(item), bound);
      else if (name !== 'for_each' && !isSkipped(name)) this.expression(expression, bound);
    }
    for (const { type, labels, body: inner } of body instanceof NativeBody ? body.blocks : []) {
      if (type === 'dynamic') this.#dynamic(labels[0] ?? '', inner, bound);
      else this.body(inner, bound, (name) => type === 'lifecycle' && name === 'ignore_changes');
    }
    return bound;
  }

  expression(expression: Expression, bound: Bound = NOTHING_BOUND): void {
    this.#escape(this.#read(expression, bound), expression);
  }

  /** An address, which may lead through modules, like `module.a[0].aws_vpc.main`. */
  address(expression: Expression, role: Occurrence['role'], bound: Bound = NOTHING_BOUND): void {
    const names = this.#namesOf(oldForm(expression), bound);
    const first = addressStart(names);
    for (const folder of first ? this.#reading.foldersOf(first.id) : []) this.#addressIn(folder, names, role);
  }

  /** An object whose keys are the outputs of the module at an address. */
  outputsOf(address: Expression, object: Expression): void {
    const { outlines, found } = this.#reading;
    const calls = this.#namesOf(address).flatMap(({ name }, at) => (at % 2 === 1 ? name : []));
    const enter = (at: string | undefined, name: string): string | undefined => at && outlines.call(at, name).folder;
    for (const caller of this.#reading.foldersOf(`module.${calls[0]}`)) {
      const folder = calls.reduce(enter, caller);
      if (!folder) continue;
      if (object.kind !== 'object') this.#escape({ folder, isCollection: false }, object);
      for (const { key } of object.kind === 'object' ? object.items : []) {
        const range = withoutQuotes(key.range);
        found.push({ folder, id: `output.${rangeText(range)}`, range, role: 'use' });
      }
    }
  }

  #addressIn(folder: string, names: readonly Named[], role: Occurrence['role']): void {
    const first = addressStart(names);
    if (!first) return;
    this.#reading.found.push({ folder, id: first.id, range: first.last.range, role });
    const child = first.id.startsWith('module.') && this.#reading.outlines.call(folder, first.last.name).folder;
    if (child) this.#addressIn(child, names.slice(2), role);
  }

  #namesOf(expression: Expression, bound: Bound = NOTHING_BOUND): Named[] {
    const named = (steps: readonly TraversalStep[]): Named[] =>
      steps.flatMap((step) => (step.kind === 'attr' ? { name: step.name, range: nameRangeOf(step) } : []));
    if (expression.kind === 'index') this.expression(expression.key, bound);
    if (expression.kind === 'traversal') {
      const { root, rootRange, steps } = expression.traversal;
      return [{ name: root, range: rootRange }, ...named(steps)];
    }
    if (expression.kind === 'steps') return [...this.#namesOf(expression.source, bound), ...named(expression.steps)];
    return expression.kind === 'index' ? this.#namesOf(expression.source, bound) : [];
  }

  #dynamic(label: string, body: NativeBody, outer: Bound): void {
    const { for_each: forEach, iterator, labels } = Object.fromEntries(body.attributes);
    const name = (iterator && asKeyword(iterator.expression)) ?? label;
    if (forEach) this.expression(forEach.expression, outer);
    const bound = new Map(outer).set(name, undefined);
    if (labels) this.expression(labels.expression, bound);
    for (const content of body.blocks) this.body(content.body, bound);
  }

  #escape(held: Outputs | undefined, { range }: Expression): undefined {
    if (held) this.#reading.found.push({ folder: held.folder, id: ALL_OUTPUTS, range, role: 'use' });
    return undefined;
  }

  /** What a loop over an expression gets. */
  #element(expression: Expression, bound: Bound): Outputs | undefined {
    const held = this.#read(expression, bound);
    return held?.isCollection ? { ...held, isCollection: false } : this.#escape(held, expression);
  }

  #read(expression: Expression, bound: Bound): Outputs | undefined {
    switch (expression.kind) {
      case 'bare-key':
        return expression.traversal.steps.length > 0 ? this.#traversal(expression.traversal, bound) : undefined;
      case 'traversal':
        return this.#traversal(expression.traversal, bound);
      case 'steps':
        return this.#follow(this.#read(expression.source, bound), expression.steps);
      case 'index':
        this.expression(expression.key, bound);
        return this.#element(expression.source, bound);
      case 'splat': {
        const held = this.#read(expression.source, bound);
        const item = this.#read(expression.each, new Map(bound).set(ITEM, held && { ...held, isCollection: false }));
        return item && { ...item, isCollection: true };
      }
      case 'splat-item':
        return bound.get(ITEM);
      case 'parentheses':
      case 'template-wrap':
        return this.#read(expression.inner, bound);
      case 'for': {
        const { keyName = '', valueName, collection, key, value, condition } = expression;
        const inside = new Map(bound).set(keyName, undefined).set(valueName, this.#element(collection, bound));
        for (const part of [key, value, condition]) if (part) this.expression(part, inside);
        return undefined;
      }
      case 'call':
        if (expression.args.length === 1 && ['length', 'keys', 'values', 'one'].includes(expression.name)) {
          const item = this.#element(expression.args[0]!, bound);
          if (expression.name === 'one') return item;
          return expression.name === 'values' ? item && { ...item, isCollection: true } : undefined;
        }
        break;
      default:
    }
    for (const child of childrenOf(expression)) this.expression(child, bound);
    return undefined;
  }

  #traversal(traversal: Traversal, bound: Bound): Outputs | undefined {
    const { root, steps } = traversal;
    const { outlines, runs } = this.#reading;
    const [first, ...rest] = steps;
    const name = first && String(stepKey(first));
    if (root === 'each' && bound.has(root)) return name === 'value' ? this.#follow(bound.get(root), rest) : undefined;
    if (bound.has(root)) return this.#follow(bound.get(root), steps);
    if (!first || name === undefined) return undefined;
    if (runs && root === 'run') {
      const folder = runs.get(name);
      return this.#follow(folder === undefined ? undefined : { folder, isCollection: false }, rest);
    }
    // Test files may also write a name in brackets.
    if (['var', 'local', 'input'].includes(root) || (runs && ['output', 'check'].includes(root)))
      return void this.note(`${root}.${name}`, nameRangeOf(first));
    const reference = parseReference(traversal, new Diagnostics());
    if (reference?.kind === 'resource') this.note(reference.resource.id, nameRangeOf(steps[reference.steps - 1]!));
    if (reference?.kind !== 'module') return undefined;
    this.note(`module.${name}`, nameRangeOf(first));
    const [caller] = this.#reading.foldersOf(`module.${name}`);
    const { folder, isRepeated = false } = caller === undefined ? {} : outlines.call(caller, name);
    return this.#follow(folder === undefined ? undefined : { folder, isCollection: isRepeated }, rest);
  }

  #follow(held: Outputs | undefined, [step, ...rest]: readonly TraversalStep[]): Outputs | undefined {
    if (!held || !step) return held;
    if (held.isCollection) return this.#follow({ ...held, isCollection: false }, rest);
    const [id, range] = [`output.${stepKey(step)}`, nameRangeOf(step)];
    return void this.#reading.found.push({ folder: held.folder, id, range, role: 'use' });
  }
}

interface Named {
  readonly name: string;
  readonly range: Range;
}

function addressStart(names: readonly Named[]): { id: string; last: Named } | undefined {
  const [root] = names;
  const length = root && ['resource', 'data', 'ephemeral', 'action', 'list'].includes(root.name) ? 3 : 2;
  const parts = names.slice(root?.name === 'resource' ? 1 : 0, length);
  return names.length < length ? undefined : { id: parts.map(({ name }) => name).join('.'), last: parts.at(-1)! };
}

function nameRangeOf(step: TraversalStep): Range {
  const { file, start, end } = step.range;
  const text = file.text.slice(start, end);
  if (step.kind === 'attr') return file.range(start + text.search(/[\p{ID_Continue}-]*$/u), end);
  return text.includes('"')
    ? withoutQuotes(file.range(start + text.indexOf('"'), start + text.lastIndexOf('"') + 1))
    : step.range;
}

/** Before Terraform 0.12, such references were written in quotes. */
function oldForm(expression: Expression): Expression {
  const isQuoted = expression.kind === 'literal' && expression.value.kind === 'string';
  return (isQuoted && unquoted(expression, new Diagnostics())) || expression;
}

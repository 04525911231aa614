// Follows an expression back through locals, variables and outputs to what has changed behind it.
import { describeRange, type Range } from '../../../base/index.ts';
import { within } from '../../../model/addrs/index.ts';
import type { Repetition, Variable } from '../../../model/config/index.ts';
import { nodesOf, type ModuleInstance, type NodeOf, type ResourceNode } from '../../eval/index.ts';
import { childrenOf, type CallExpression, type Expression, type Traversal } from '../../../language/hcl/index.ts';
import { containsSecret, indexStep, Value } from '../../../language/values/index.ts';
import { gathered, through, type Cause } from './cause.ts';
import { editAt, orEdited, textOf, writtenArgument } from './edits.ts';
import type { Evidence } from './evidence.ts';
import { formatKeys, keysOf, type Keys } from './keys.ts';
import { optionalDefaults } from './optional-defaults.ts';
import { NO_CLUE, type Clue } from './suspects.ts';
import { findWitnesses, sharedReferences, verdict, type Witness } from './witnesses.ts';
import { callerOf, eachValue, lackingPart, narrowed, type Standpoint, type Written } from './written.ts';

/** What explains the blocks that an expression leads to. */
export interface BlockCauses {
  ofReference(node: ResourceNode, module: ModuleInstance, keys: Keys): Promise<readonly Cause[]>;
  ofDeferred(address: string): Promise<readonly Cause[]>;
  /** Of what a trace gave, what is known, or else the likeliest edits. */
  explain(causes: readonly Cause[], clue: Clue, here: Range | undefined): Promise<Cause[]>;
}

/** Each part of the result comes from the same part of an argument. */
const KEEPS_PARTS = new Set(['merge', 'try', 'coalesce', 'tomap', 'tolist', 'sensitive', 'nonsensitive']);
const NEVER_THE_SAME = new Set(['timestamp', 'plantimestamp', 'uuid', 'bcrypt']);

/** No two values of an argument give the same result. */
const FAITHFUL = new Set([
  ...['format', 'join', 'concat', 'jsonencode', 'yamlencode', 'base64encode', 'md5', 'sha1', 'sha256'],
  ...['tostring', 'tonumber', 'tomap', 'tolist', 'sensitive', 'nonsensitive'],
]);

/**
 * `expressions` is for `BlockCauses` that stop at other resources, so its answers are kept apart. So is `faithful`, which only
 * guesses, and only at the places where an edit would be sure to change the value.
 */
type Reach = 'all' | 'expressions' | 'faithful';

export class ExpressionTracer {
  readonly #evidence: Evidence;
  readonly #blocks: BlockCauses;
  readonly #reach: Reach;
  #witnesses: Promise<Map<unknown, Witness[]>> | undefined;

  constructor(evidence: Evidence, blocks: BlockCauses, reach: Reach = 'all') {
    this.#evidence = evidence;
    this.#blocks = blocks;
    this.#reach = reach;
  }

  /** What is known to have changed behind it. Failing that, guesses, which `BlockCauses.explain` makes fit to read. */
  async trace(written: Written, at: Standpoint): Promise<readonly Cause[]> {
    const [expression, keys] = narrowed(written) ?? [];
    if (expression && keys) return orEdited(expression, keys, await this.#behind(expression, keys, at));
    // The part may have been taken out.
    return this.#reach !== 'faithful' ? [editAt(lackingPart(written).range, 'collection')] : [];
  }

  async #behind(expression: Expression, keys: Keys, at: Standpoint): Promise<readonly Cause[]> {
    const all = (parts: readonly Written[]): Promise<Cause[]> => gathered(parts, (part) => this.trace(part, at));
    const unfaithful = (...parts: Written[]): Written[] => (this.#reach !== 'faithful' ? parts : []);
    switch (expression.kind) {
      case 'traversal':
        return this.#reference(expression.traversal, keys, at);
      case 'steps':
        return this.trace([expression.source, [...keysOf(expression.steps), ...keys]], at);
      case 'index': {
        const key = await this.#evidence.valueOf(expression.key, at);
        const isPlain = key?.isPresent && !key.containsMarks;
        const source: Written = [expression.source, [...(isPlain ? keysOf([indexStep(key)]) : [undefined]), ...keys]];
        return all([...(isPlain ? [source] : unfaithful(source)), ...unfaithful([expression.key, []])]);
      }
      case 'splat': {
        const { each } = expression;
        const isPlain = each.kind === 'steps' && each.source.kind === 'splat-item';
        const [position, ...rest] = keys;
        const isList = (await this.#evidence.valueOf(expression.source, at))?.isSequence === true;
        return all(
          unfaithful(
            [expression.source, isPlain && isList ? [position, ...keysOf(each.steps), ...rest] : []],
            [each, []],
          ),
        );
      }
      case 'conditional': {
        const { condition, whenTrue, whenFalse } = expression;
        const truth = await this.#evidence.valueOf(condition, at);
        const taken: Written[] =
          truth?.isPresent && truth.kind === 'bool'
            ? [[truth.asBool() ? whenTrue : whenFalse, keys]]
            : unfaithful([whenTrue, keys], [whenFalse, keys]);
        return all([...unfaithful([condition, []]), ...taken]);
      }
      case 'call': {
        const { name, range } = expression;
        const merged = await this.#mergedArguments(expression, keys, at);
        const keepsParts = KEEPS_PARTS.has(name);
        const args = (merged ?? expression.args).map((arg): Written => [arg, keepsParts ? keys : []]);
        const isFaithful = merged !== undefined || (FAITHFUL.has(name) && (keepsParts || keys.length === 0));
        const causes = await all(isFaithful ? args : unfaithful(...args));
        if (name === 'sensitive') return through('sensitive()', range, causes, true);
        return this.#reach !== 'faithful' ? [...outsideInput(expression), ...causes] : causes;
      }
      default: {
        const parts = childrenOf(expression).map((child): Written => [child, []]);
        const isFaithful = keys.length === 0 && /^(?:json-)?(?:template|tuple|array|object)$/.test(expression.kind);
        return isFaithful || this.#reach !== 'faithful' ? all(parts) : [];
      }
    }
  }

  /** For one key of a `merge`: the argument that gives it, and those after it, which may have given it before. */
  async #mergedArguments(
    { name, args, expandsLast }: CallExpression,
    [key]: Keys,
    at: Standpoint,
  ): Promise<Expression[] | undefined> {
    if (name !== 'merge' || key === undefined || expandsLast) return undefined;
    for (let index = args.length - 1; index >= 0; index--) {
      const value = await this.#evidence.valueOf(args[index]!, at);
      if (!value?.isKnown) return undefined;
      if (value.get(String(key))) return args.slice(index, this.#reach !== 'faithful' ? undefined : index + 1);
    }
    return undefined;
  }

  /** Why a block has the instances that it has. The clue holds the keys that have gone and come. */
  async traceRepetition(
    { count, forEach, enabled }: Repetition,
    module: ModuleInstance,
    clue: Clue = NO_CLUE,
  ): Promise<Cause[]> {
    const expression: Expression | undefined = count ?? forEach ?? enabled;
    if (!expression) return [];
    const name = count ? 'count' : forEach ? 'for_each' : 'enabled';
    const value = await this.#evidence.valueOf(expression, { module });
    const causes = await this.trace([expression, []], { module });
    // A map's values may hold secrets, and only its keys matter here.
    const isMap = value?.isPresent === true && value.isMapping;
    const isTelling = forEach && value && !containsSecret(value);
    return [
      {
        subject: isMap ? `${name} has ${value.length} now` : name,
        range: expression.range,
        after: isMap ? undefined : value,
        because: await this.#blocks.explain(causes, isTelling ? clue : NO_CLUE, expression.range),
      },
    ];
  }

  async #reference(traversal: Traversal, more: Keys, at: Standpoint): Promise<readonly Cause[]> {
    const { module } = at;
    const binding = module.nodes.bindings.get(traversal);
    if (!binding) return [];
    const { reference, node } = binding;
    const keys = [...keysOf(traversal.steps.slice(reference.steps)), ...more];
    const element = eachValue(reference, keys, at);
    if (element) return this.trace(element, { module });
    if (!node) return [];
    const name = within(
      module.addr.id,
      traversal.root + formatKeys([...keysOf(traversal.steps.slice(0, reference.steps)), ...keys]),
    );
    return this.#evidence.once(`${this.#reach} ${name}`, async () => {
      if (node.kind === 'resource') return this.#blocks.ofReference(node, module, keys);
      if (node.kind === 'view') return this.#moduleValue(node, module, keys);
      if (node.kind === 'local')
        return through(name, node.range, await this.trace([node.local.expression, keys], { module }));
      if (node.kind !== 'variable' && node.kind !== 'validation') return [];
      if (!module.parent) return this.#rootVariable(node, keys, module);
      const { variable } = node;
      return [
        ...(await this.#input(variable, name, keys, module)),
        ...(await this.#optional(variable, name, keys, module)),
      ];
    });
  }

  async #input(variable: Variable, name: string, keys: Keys, module: ModuleInstance): Promise<readonly Cause[]> {
    const call = module.config.call!;
    const input = call.inputs.get(variable.name);
    const given =
      input &&
      through(name, input.range, await this.trace([input.expression, keys], callerOf(module)), variable.sensitive);
    if (given && variable.nullable) return given;
    const usual = await this.#default(variable, keys, module);
    const fromDefault = through(`the default of ${name}`, variable.range, usual, variable.sensitive);
    if (given) {
      // Without `nullable`, a null stands for the default.
      const value = await this.#evidence.valueOf(input.expression, callerOf(module));
      return value?.isNull && !containsSecret(value) ? [...given, ...fromDefault] : given;
    }
    if (this.#reach === 'faithful') return usual;
    // The call may have set it before.
    const unset = { ...editAt(call.range, 'reference'), because: fromDefault };
    return through(module.addr.id, call.range, [unset], variable.sensitive);
  }

  async #optional(variable: Variable, name: string, keys: Keys, module: ModuleInstance): Promise<readonly Cause[]> {
    const type = this.#reach !== 'faithful' && writtenArgument(module.config.module, variable, 'type');
    if (!type) return [];
    const value = this.#evidence.resultOf(module.nodes.variables.get(variable.name), module);
    const causes = await gathered(optionalDefaults(type, value, keys), async (one) =>
      'subject' in one ? [one] : this.trace(one, { module }),
    );
    return through(`the default in the type of ${name}`, type.range, causes, variable.sensitive || variable.ephemeral);
  }

  async #default(variable: Variable, keys: Keys, module: ModuleInstance): Promise<readonly Cause[]> {
    const written = writtenArgument(module.config.module, variable, 'default');
    return written ? this.trace([written, keys], { module }) : [editAt(variable.range, 'literal')];
  }

  async #moduleValue({ child }: NodeOf<'view'>, parent: ModuleInstance, keys: Keys): Promise<readonly Cause[]> {
    const { expand, outputs } = nodesOf(this.#evidence.walk.graph, child);
    const children = parent.cells.get(expand!)?.outcome?.children;
    const deferred = await this.#blocks.ofDeferred(within(parent.addr.id, `module.${child.call!.name}`));
    if (!children || deferred.length > 0) return deferred;
    const isRepeated = ['count', 'for_each'].includes(children.expansion.kind);
    const [key, wanted, ...rest] = isRepeated ? keys : [undefined, ...keys];
    const modules = children.modules.filter(
      ({ instance }) => key === undefined || String(instance?.key) === String(key),
    );
    const read = [...outputs].filter(([name]) => wanted === undefined || name === wanted);
    return gathered(modules, (module) =>
      gathered(read, async ([name, { output }]) =>
        through(
          `${module.addr.id}.${name}`,
          output.value.range,
          await this.trace([output.value, rest], { module }),
          output.sensitive,
        ),
      ),
    );
  }

  async #rootVariable(
    { variable }: NodeOf<'variable' | 'validation'>,
    part: Keys,
    module: ModuleInstance,
  ): Promise<readonly Cause[]> {
    const evidence = this.#evidence;
    const { name, range, sensitive, ephemeral } = variable;
    const isSecret = sensitive || ephemeral;
    const stop = part.indexOf(undefined);
    const keys = [name, ...part.slice(0, isSecret ? 0 : stop < 0 ? part.length : stop)];
    const label = `var${formatKeys(keys)}`;
    const origin = evidence.plan.variableOrigins?.get(name);
    // No plan records where an ephemeral variable came from.
    const isDefault = origin === undefined && !ephemeral;
    const after = evidence.rootVariable(keys);
    const isScalar = !isSecret && after?.isPresent && !after.isMapping && !after.isSequence;
    const edit = { kind: 'literal', id: label, text: isScalar ? textOf(after) : undefined, isGiven: true } as const;
    const source = origin === undefined ? 'its default' : `set by ${origin}`;
    const optional = await this.#optional(variable, label, part, module);
    const own = isDefault
      ? through(`the default of ${label}`, range, await this.#default(variable, keys.slice(1), module), isSecret)
      : [
          {
            subject: `${label} (${source}) may have changed, and is now`,
            range,
            after: after ?? Value.NULL,
            isSecret,
            isGuess: true,
            edit,
          },
        ];
    const guesses = [...own, ...optional];
    if (this.#reach === 'faithful') return keys.length > part.length ? guesses : [];

    const witnesses = (await (this.#witnesses ??= findWitnesses(evidence))).get(name) ?? [];
    const found = verdict(witnesses, keys);
    // It still shows which references lead to the new value.
    if (found === 'unchanged') return [{ subject: '', isGuess: true, edit: { ...edit, isUnchanged: true } }];
    const shared = found && sharedReferences(witnesses, found.keys);
    // Without -var or a file to speak for the variable, a new reference to it is as likely.
    if (!found || (isDefault && shared!.length > 0)) return guesses;
    // What has changed may not be the part that was given.
    if ((await this.#optional(variable, label, found.keys.slice(1), module)).length > 0) return guesses;
    const lines = [...new Set(shared!.map(describeRange))];
    const because = [
      { subject: `the old value is what the state holds for ${found.attribute}` },
      ...(lines.length > 0 ? [{ subject: `unless the reference to it is new, at ${lines.join(' or ')}` }] : []),
    ];
    const written = isDefault ? writtenArgument(module.config.module, variable, 'default') : undefined;
    const place = (written && narrowed([written, found.keys.slice(1)])?.[0].range) ?? range;
    const { before, after: now } = found;
    return [
      {
        subject: `var${formatKeys(found.keys)} (${source}) changed`,
        range: place,
        before,
        after: now,
        isSecret,
        because,
      },
    ];
  }
}

function outsideInput({ name, range }: CallExpression): Cause[] {
  if (NEVER_THE_SAME.has(name)) return [{ subject: `${name}() gives a new value in every run`, range }];
  const readsFiles = name.startsWith('file') || name === 'templatefile';
  return readsFiles
    ? [{ subject: `${name}() reads from disk, where something may have changed`, range, isGuess: true }]
    : [];
}

import type { Schemas } from '../eval/index.ts';
import type { InstanceAddr } from '../../model/addrs/index.ts';
import type { Plan, ResourceChange } from '../../model/plan/index.ts';
import {
  copiedSecrets,
  isRemoteState,
  MIN_LENGTH_INSIDE,
  REMOTE_STATE,
  SecretTexts,
  TERRAFORM_DATA,
} from '../../model/provider/index.ts';
import { isSingle, nestsOf, type BlockSchema } from '../../model/schema/index.ts';
import { State, type StoredInstance, type StoredObject, type StoredOutput } from '../../model/state/index.ts';
import {
  attrStep,
  impliedValue,
  isJsonArray,
  markPaths,
  parseJson,
  quoteText,
  SENSITIVE,
  stepKey,
  valueAtPath,
  ValueError,
  Value,
  type Path,
} from '../../language/values/index.ts';
import { decodeObject } from './objects.ts';

/** The field of a stored object or output that lists the secrets in it whose source no longer has them. */
export const FORMER_SECRETS = 'loam_former_secrets';

export function addNotedSecrets(search: SecretTexts, { otherFields }: StoredObject | StoredOutput): void {
  const note = otherFields?.get(FORMER_SECRETS);
  if (!isJsonArray(note)) return;
  for (const text of note) if (typeof text === 'string') search.add(Value.string(text), true);
}

/**
 * No state holds the hidden mark. So where only a state tells of a value, the secrets that went through
 * `terraform_data` or `terraform_remote_state`, or that a provider copied, are found by their content.
 */
export class SecretSearch extends SecretTexts {
  /** Without `schemas`, it also takes for a secret what a provider calls sensitive and yet shows in another attribute. */
  constructor(
    state: State,
    schemas?: Schemas,
    changes: readonly Pick<ResourceChange, 'addr' | 'before' | 'after'>[] = [],
  ) {
    super();
    for (const instance of state.instances()) {
      if (instance.current) this.#addStored(instance, instance.current, schemas);
      if (instance.deposed.size > 0)
        for (const object of instance.deposed.values()) this.#addStored(instance, object, schemas);
    }
    for (const output of state.outputs.values()) addNotedSecrets(this, output);
    for (const { addr, before, after } of changes) {
      // In a run over many root modules, a remote state's outputs may be in the plan alone.
      if (isRemoteState(addr)) this.add(after.get('outputs') ?? Value.NULL);
      else {
        this.addPassed(addr, before);
        this.addPassed(addr, after);
      }
    }
  }

  /** Takes the secrets that a remote state or a `terraform_data` passes on without their mark. */
  addPassed(addr: InstanceAddr, object: Value): void {
    if (isRemoteState(addr)) this.add(object);
    if (addr.resource.type === 'terraform_data') this.add(object.withoutMarkDeep('hidden'));
  }

  /** Finds every secret in the values, and each long word of one: a message may quote the token of "Bearer TOKEN". */
  static ofValues(values: Iterable<Value>): SecretSearch {
    const search = new SecretSearch(new State()).#addAll(values);
    for (const text of search.all())
      for (const word of text.split(/[\s"',:;=@&?/\\]+/)) if (word.length >= MIN_LENGTH_INSIDE) search.addText(word);
    return search;
  }

  /** The same for all that a plan holds. `secrets` are its variables' values, which have no marks there. */
  static ofPlan({ priorState, changes, drift }: Plan, secrets: readonly Value[]): SecretSearch {
    const values = [...changes, ...drift].flatMap(({ before, after }) => [before, after]);
    return new SecretSearch(priorState).#addAll([...values, ...secrets.map((value) => value.withMarks([SENSITIVE]))]);
  }

  #addAll(values: Iterable<Value>): this {
    for (const value of values) this.add(value);
    // As a message quotes them.
    for (const text of this.all()) this.addText(quoteText(text).slice(1, -1));
    return this;
  }

  #addStored({ addr, provider }: StoredInstance, object: StoredObject, schemas: Schemas | undefined): void {
    addNotedSecrets(this, object);
    const { mode, type } = addr.resource;
    const isRemote = type === 'terraform_remote_state' && object.private !== undefined;
    if (!(object.sensitivePaths.length > 0 || isRemote) || typeof object.attributes !== 'string') return;
    const schema = isRemote ? REMOTE_STATE : type === 'terraform_data' ? TERRAFORM_DATA : undefined;
    try {
      if (schema) this.add(decodeObject({ ...object, hiddenPaths: undefined }, schema).state);
      else
        this.#addCopied(
          object.attributes,
          object.sensitivePaths,
          schemas?.get(provider.source)?.resource(mode, type)?.block,
        );
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
    }
  }

  #addCopied(attributes: string, sensitivePaths: readonly Path[], block: BlockSchema | undefined): void {
    const given = sensitivePaths.filter((path) => !block || !isSensitiveInSchema(block, path));
    if (given.length === 0) return;
    const secrets = copiedSecrets(attributesValue(attributes, given), block);
    if (secrets) this.hasSources = true;
    for (const secret of new Set(secrets)) this.add(Value.string(secret), true);
  }
}

/** A stored object's attributes with their marks, as far as they can be read without a schema. */
export function attributesValue(attributes: string, sensitivePaths: readonly Path[]): Value {
  const object = impliedValue(parseJson(attributes));
  const paths = sensitivePaths.map((path) => pathInJson(object, path));
  return markPaths(object, paths, SENSITIVE);
}

function isSensitiveInSchema(block: BlockSchema, [step, ...rest]: Path): boolean {
  if (!step) return false;
  const name = String(stepKey(step));
  if (block.attributes.get(name)?.sensitive) return true;
  const nest = nestsOf(block).get(name);
  return nest !== undefined && isSensitiveInSchema(nest.block, isSingle(nest.nesting) ? rest : rest.slice(1));
}

/** A state stores a value of any type under `value`, beside its `type`. */
function pathInJson(object: Value, path: Path): Path {
  let result: Path = [];
  for (const step of path) {
    const part = valueAtPath(object, result);
    const isWrapped = part?.isPresent && part.isMapping && part.length === 2 && part.get('type') && part.get('value');
    const isInside = isWrapped && (!part.get(String(stepKey(step))) || valueAtPath(isWrapped, [step]));
    result = isInside ? [...result, attrStep('value'), step] : [...result, step];
  }
  return result;
}

/** A state's outputs, with the secrets that can be found in them marked as hidden. */
export function outputsToShow(state: State): Map<string, StoredOutput> {
  const search = new SecretSearch(state);
  return new Map(Array.from(state.outputs, ([name, one]) => [name, { ...one, value: search.hide(one.value) }]));
}

// A secret is found through its source, which holds only the newest one. After a rotation, an object that was left out
// or ignores the change still has the old one. So the state notes that text on the object, for as long as it has it.
import { Value, ValueError, walk, type Path } from '../../language/values/index.ts';
import { isDistinctive, isRemoteState, SecretTexts } from '../../model/provider/index.ts';
import { State, type StoredInstance, type StoredObject, type StoredOutput } from '../../model/state/index.ts';
import { addNotedSecrets, attributesValue, FORMER_SECRETS, SecretSearch } from './secret-search.ts';

/** Brings the notes in `after` up to date. */
export function noteFormerSecrets(before: State, after: State): void {
  const former = formerSecrets(before, after);
  if (!former.hasSources) return;
  const instances = [...after.instances()];
  const givenBy = (source: StoredInstance): string[] => {
    const texts = wholeTexts(valueOf(source.current));
    if (isRemoteState(source.addr)) return texts;
    const own = secretsOf(source);
    return texts.filter((text) => own.occursIn(text));
  };
  const current = new Set(instances.filter(isSource).flatMap(givenBy));
  const noted = <T extends StoredObject | StoredOutput>(holder: T, value: Value): T => {
    const texts = [...new Set(former.foundIn(value))].filter((text) => !current.has(text)).sort();
    if (texts.length === 0 && !holder.otherFields?.has(FORMER_SECRETS)) return holder;
    const fields = new Map(holder.otherFields).set(FORMER_SECRETS, texts);
    if (texts.length === 0) fields.delete(FORMER_SECRETS);
    return { ...holder, otherFields: fields.size > 0 ? fields : undefined };
  };
  // What is sensitive needs no note, and a tool that blanks it in a state would miss one.
  for (const instance of instances) {
    for (const [key, object] of [[undefined, instance.current] as const, ...instance.deposed]) {
      const changed = object && noted(object, valueOf(object, object.sensitivePaths));
      if (changed !== object) after.setObject(instance.addr, key, instance, changed);
    }
  }
  for (const [name, output] of after.outputs)
    after.outputs.set(name, noted(output, output.sensitive ? Value.NULL : output.value.unmarkedDeep()));
}

function formerSecrets(before: State, after: State): SecretTexts {
  // A note of a common word would outlast its reason, since some object always has that word.
  const former = new SecretTexts(isDistinctive);
  for (const output of before.outputs.values()) addNotedSecrets(former, output);
  for (const instance of before.instances()) {
    if (instance.current) addNotedSecrets(former, instance.current);
    for (const object of instance.deposed.values()) addNotedSecrets(former, object);
    if (!isSource(instance)) continue;
    const successor = after.get(instance.addr.id)?.current;
    if (successor?.attributes === instance.current?.attributes) continue;
    // What the source still has is either still a secret, or meant to be seen now.
    const kept = new Set(wholeTexts(valueOf(successor)));
    for (const text of secretsOf(instance).foundIn(valueOf(instance.current)))
      if (!kept.has(text)) former.add(Value.string(text), true);
  }
  return former;
}

function isSource({ addr, current }: StoredInstance): boolean {
  return isRemoteState(addr) || (addr.resource.type === 'terraform_data' && Boolean(current?.sensitivePaths.length));
}

/** Without those that its note lists. */
function secretsOf(source: StoredInstance): SecretTexts {
  const state = new State();
  state.setObject(source.addr, undefined, source, source.current && { ...source.current, otherFields: undefined });
  return new SecretSearch(state);
}

/** A secret that is only part of one of these is not found through it. */
function wholeTexts(value: Value): string[] {
  const texts: string[] = [];
  walk(value, (_, part) => {
    if (part.isPresent && part.kind === 'string') texts.push(part.asString());
  });
  return texts;
}

function valueOf(object: StoredObject | undefined, sensitivePaths: readonly Path[] = []): Value {
  try {
    return typeof object?.attributes === 'string' ? attributesValue(object.attributes, sensitivePaths) : Value.NULL;
  } catch (error) {
    if (error instanceof ValueError) return Value.NULL;
    throw error;
  }
}

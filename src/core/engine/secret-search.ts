import type { InstanceAddr } from '../../model/addrs/index.ts';
import { entryOf } from '../../base/index.ts';
import type { Plan, ResourceChange } from '../../model/plan/index.ts';
import { REMOTE_STATE, TERRAFORM_DATA } from '../../model/provider/index.ts';
import { State, type StoredObject, type StoredOutput } from '../../model/state/index.ts';
import {
  containsSecret,
  formatNumber,
  HIDDEN,
  isSecret,
  mapMembers,
  quoteText,
  SENSITIVE,
  ValueError,
  type Value,
} from '../../language/values/index.ts';
import { decodeObject } from './objects.ts';

/** A shorter secret turns up inside other texts by chance, so it is hidden only where it is the whole value. */
const MIN_LENGTH_INSIDE = 8;
/** A shorter number is too often equal to another by chance. */
const MIN_DIGITS = 6;
/** Hiding each letter or space that some secret consists of would leave nothing to read. */
const SHORT_LENGTHS = [3, 4, 5, 6, 7];

/**
 * No state holds the hidden mark. So where only a state tells of a value, the secrets that went through
 * `terraform_data` or `terraform_remote_state` are found by their content.
 */
export class SecretSearch {
  readonly #texts = new Set<string>();
  /** By their first characters. Many secrets share those, as keys and URLs do, but they have few lengths. */
  readonly #lengths = new Map<string, Set<number>>();
  /** Whether any secret went that way, even one that cannot be searched for. */
  hasSources = false;

  constructor(state: State, changes: readonly Pick<ResourceChange, 'addr' | 'before' | 'after'>[] = []) {
    for (const { addr, current, deposed } of state.instances()) {
      if (current) this.#addStored(addr, current);
      if (deposed.size > 0) for (const object of deposed.values()) this.#addStored(addr, object);
    }
    for (const { addr, before, after } of changes) {
      if (addr.resource.type !== 'terraform_data') continue;
      this.#add(before.withoutMarkDeep('hidden'), false);
      this.#add(after.withoutMarkDeep('hidden'), false);
    }
  }

  /** Finds every secret in the values, and each long word of one: a message may quote the token of "Bearer TOKEN". */
  static ofValues(values: Iterable<Value>): SecretSearch {
    const search = new SecretSearch(new State()).#addAll(values);
    for (const text of Array.from(search.#texts))
      for (const word of text.split(/[\s"',:;=@&?/\\]+/)) if (word.length >= MIN_LENGTH_INSIDE) search.#addText(word);
    return search;
  }

  /** The same for all that a plan holds. `secrets` are its variables' values, which have no marks there. */
  static ofPlan({ priorState, changes, drift }: Plan, secrets: readonly Value[]): SecretSearch {
    const values = [...changes, ...drift].flatMap(({ before, after }) => [before, after]);
    return new SecretSearch(priorState).#addAll([...values, ...secrets.map((value) => value.withMarks([SENSITIVE]))]);
  }

  /** For prose that may quote a secret. A short one counts only if `findsShort`, and where it is a word of its own. */
  redact(text: string, findsShort: boolean): string {
    const isInWord = (at: number): boolean => /\w\w/.test(text.slice(Math.max(at - 1, 0), at + 1));
    let result = '';
    let hiddenUntil = 0;
    for (let at = 0; at < text.length; at++) {
      const short = !findsShort || isInWord(at) ? [] : SHORT_LENGTHS.filter((length) => !isInWord(at + length));
      const lengths = [...(this.#lengths.get(text.slice(at, at + MIN_LENGTH_INSIDE)) ?? []), ...short];
      const longest = Math.max(0, ...lengths.filter((length) => this.#texts.has(text.slice(at, at + length))));
      if (at >= hiddenUntil) result += longest > 0 ? '(sensitive value)' : text[at];
      hiddenUntil = Math.max(hiddenUntil, at + longest);
    }
    return result;
  }

  occursIn(text: string): boolean {
    if (this.#texts.has(text)) return true;
    if (this.#lengths.size === 0) return false;
    for (let at = 0; at + MIN_LENGTH_INSIDE <= text.length; at++) {
      for (const length of this.#lengths.get(text.slice(at, at + MIN_LENGTH_INSIDE)) ?? []) {
        if (this.#texts.has(text.slice(at, at + length))) return true;
      }
    }
    return false;
  }

  /** Marks each part that holds a secret as hidden. */
  hide(value: Value): Value {
    if (this.#texts.size === 0 || !value.isPresent || isSecret(value)) return value;
    const texts = value.isMapping ? [...value.entries().keys()] : [textOf(value)];
    if (texts.some((text) => this.occursIn(text))) return value.withMarks([HIDDEN]);
    return mapMembers(value, (member) => this.hide(member));
  }

  #addAll(values: Iterable<Value>): this {
    for (const value of values) this.#add(value, false);
    // As a message quotes them.
    for (const text of Array.from(this.#texts)) this.#addText(quoteText(text).slice(1, -1));
    return this;
  }

  #addStored({ resource: { type } }: InstanceAddr, object: StoredObject): void {
    const isData = type === 'terraform_data' && object.sensitivePaths.length > 0;
    const isRemote = type === 'terraform_remote_state' && object.private !== undefined;
    if (!(isData || isRemote) || typeof object.attributes !== 'string') return;
    try {
      this.#add(
        decodeObject({ ...object, hiddenPaths: undefined }, isData ? TERRAFORM_DATA : REMOTE_STATE).state,
        false,
      );
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
    }
  }

  #add(value: Value, insideSecret: boolean): void {
    if (!value.isPresent || !(insideSecret || containsSecret(value))) return;
    this.hasSources = true;
    if (value.isSequence || value.isMapping) {
      const members = value.isSequence ? value.items() : value.entries().values();
      for (const member of members) this.#add(member, insideSecret || isSecret(value));
      return;
    }
    const text = textOf(value);
    this.#addText(text);
    if (text.length < MIN_LENGTH_INSIDE) return;
    this.#addText(Buffer.from(text).toString('base64'));
    this.#addText(new URLSearchParams({ '': text }).toString().slice(1));
  }

  #addText(secret: string): void {
    if (secret) this.#texts.add(secret);
    if (secret.length < MIN_LENGTH_INSIDE) return;
    entryOf(this.#lengths, secret.slice(0, MIN_LENGTH_INSIDE), () => new Set<number>()).add(secret.length);
  }
}

/** A state's outputs, with the secrets that can be found in them marked as hidden. */
export function outputsToShow(state: State): Map<string, StoredOutput> {
  const search = new SecretSearch(state);
  return new Map(Array.from(state.outputs, ([name, one]) => [name, { ...one, value: search.hide(one.value) }]));
}

function textOf(value: Value): string {
  if (value.kind === 'string') return value.asString();
  const digits = value.kind === 'number' ? formatNumber(value.asNumber()) : '';
  return digits.length >= MIN_DIGITS ? digits : '';
}

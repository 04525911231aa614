import { gunzipSync } from 'node:zlib';
import { entryOf } from '../../base/index.ts';
import {
  containsSecret,
  DYNAMIC,
  formatNumber,
  HIDDEN,
  isCollection,
  isSecret,
  mapMembers,
  Value,
  type Type,
} from '../../language/values/index.ts';

/** A shorter secret turns up inside other texts by chance, so it is hidden only where it is the whole value. */
export const MIN_LENGTH_INSIDE = 8;
/** A shorter number is too often equal to another by chance. */
const MIN_DIGITS = 6;
/** Hiding each letter or space that some secret consists of would leave nothing to read. */
const SHORT_LENGTHS = [3, 4, 5, 6, 7];
/** Up to three words or numbers, like `production`, `us-east-1` or an account's id. Only such a text turns up by chance. */
const COMMON_TEXT = /^(?=.{1,20}$)(?:(?:[A-Z]?[a-z]+|[A-Z]+|\d+)(?:[-_. ]|$)){1,3}$/;
const MAX_UNPACKED_BYTES = 16 << 20;

/** Whether a text is unlikely to turn up by chance. */
export function isDistinctive(text: string): boolean {
  return text.length >= MIN_LENGTH_INSIDE && !COMMON_TEXT.test(text);
}

/** The texts of some secrets, by which their copies are found. */
export class SecretTexts {
  readonly #isWanted: (text: string) => boolean;
  readonly #texts = new Set<string>();
  /** By their first characters. Many secrets share those, as keys and URLs do, but they have few lengths. */
  readonly #lengths = new Map<string, Set<number>>();
  /** Whether any secret was added, even one that cannot be searched for. */
  hasSources = false;

  constructor(isWanted: (text: string) => boolean = () => true) {
    this.#isWanted = isWanted;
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

  occursIn(text: string, except?: ReadonlySet<string>): boolean {
    for (const secret of this.#matches(text)) if (!except?.has(secret)) return true;
    return false;
  }

  /** Marks each part that holds a secret as hidden. The attribute names in `declared`, a schema's type, are not searched. */
  hide(value: Value, declared: Type = DYNAMIC, except?: ReadonlySet<string>): Value {
    if (this.#texts.size === 0 || !value.isPresent || isSecret(value)) return value;
    if (ownTexts(value, declared).some((text) => this.occursIn(text, except))) return value.withMarks([HIDDEN]);
    return mapMembers(value, (member, key) => this.hide(member, memberType(declared, key), except));
  }

  /** The secrets that are in the parts without a mark. */
  *foundIn(value: Value, declared: Type = DYNAMIC): Generator<string> {
    if (this.#texts.size === 0 || !value.isPresent || isSecret(value)) return;
    for (const text of ownTexts(value, declared)) yield* this.#matches(text);
    const members = value.isSequence ? value.items().entries() : value.isMapping ? value.entries() : [];
    for (const [key, member] of members) yield* this.foundIn(member, memberType(declared, key));
  }

  /** Those of them that are common words or names. */
  commonIn(value: Value, declared?: Type): Set<string> {
    return new Set(Array.from(this.foundIn(value, declared)).filter((text) => COMMON_TEXT.test(text)));
  }

  /** The common words that a provider's object has for a plain reason: its arguments show them, or they say where it is. */
  explainedIn(object: Value, declared: Type, config: Value | undefined): Set<string> {
    return new Set([...this.commonIn(config ?? Value.NULL, declared), ...this.commonIn(locationOf(object))]);
  }

  hideUnexplained(object: Value, declared: Type, config: Value | undefined): Value {
    return this.#texts.size === 0 ? object : this.hide(object, declared, this.explainedIn(object, declared, config));
  }

  *#matches(text: string): Generator<string> {
    if (this.#texts.has(text)) yield text;
    if (this.#lengths.size === 0) return;
    for (const form of [text, unpacked(text)]) {
      for (let at = 0; at + MIN_LENGTH_INSIDE <= form.length; at++) {
        for (const length of this.#lengths.get(form.slice(at, at + MIN_LENGTH_INSIDE)) ?? []) {
          const part = form.slice(at, at + length);
          if (this.#texts.has(part)) yield part;
        }
      }
    }
  }

  /** Takes the parts that are marked. */
  add(value: Value, insideSecret: boolean = false): void {
    if (!value.isPresent || !(insideSecret || containsSecret(value))) return;
    this.hasSources = true;
    if (value.isSequence || value.isMapping) {
      const members = value.isSequence ? value.items() : value.entries().values();
      for (const member of members) this.add(member, insideSecret || isSecret(value));
      return;
    }
    const text = textOf(value);
    if (!this.#isWanted(text)) return;
    this.addText(text);
    if (text.length < MIN_LENGTH_INSIDE) return;
    this.addText(Buffer.from(text).toString('base64'));
    this.addText(new URLSearchParams({ '': text }).toString().slice(1));
    const inJson = JSON.stringify(text).slice(1, -1);
    this.addText(inJson);
    // As Go writes JSON.
    this.addText(inJson.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`));
  }

  /** Takes the texts of `other` too, and gives those that were new. */
  include(other: SecretTexts): SecretTexts {
    const added = new SecretTexts();
    for (const text of other.#texts) {
      if (this.#texts.has(text)) continue;
      for (const one of [this, added]) {
        one.addText(text);
        one.hasSources = true;
      }
    }
    return added;
  }

  protected addText(secret: string): void {
    if (secret) this.#texts.add(secret);
    if (secret.length < MIN_LENGTH_INSIDE) return;
    entryOf(this.#lengths, secret.slice(0, MIN_LENGTH_INSIDE), () => new Set<number>()).add(secret.length);
  }

  protected all(): string[] {
    return Array.from(this.#texts);
  }
}

/** What a text in base64 holds, with or without gzip, as `cloudinit_config` renders it. Empty for any other text. */
function unpacked(text: string): string {
  if (text.length % 4 !== 0 || /[^A-Za-z0-9+/=]/.test(text)) return '';
  const bytes = Buffer.from(text, 'base64');
  if (!text.startsWith('H4sI')) return bytes.toString();
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
  } catch {
    return '';
  }
}

/** Its region and account, which come from the provider's settings. The rest of an ARN may be made from an argument. */
function locationOf(object: Value): Value {
  const [region = '', arn = ''] = ['region', 'arn'].map((name) => {
    const member = object.isPresent ? object.get(name) : undefined;
    return member?.isPresent ? textOf(member) : '';
  });
  return Value.tuple([region, ...arn.split(':').slice(3, 5)].map((text) => Value.string(text)));
}

export function memberType(type: Type, key: string | number): Type {
  if (type.kind === 'object') return type.attributes.get(String(key)) ?? DYNAMIC;
  return isCollection(type) ? type.element : DYNAMIC;
}

function ownTexts(value: Value, declared: Type): string[] {
  if (declared.kind === 'object') return [];
  return value.isMapping ? [...value.entries().keys()] : [textOf(value)];
}

function textOf(value: Value): string {
  if (value.kind === 'string') return value.asString();
  const digits = value.kind === 'number' ? formatNumber(value.asNumber()) : '';
  return digits.length >= MIN_DIGITS ? digits : '';
}

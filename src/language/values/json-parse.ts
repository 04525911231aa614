import { ValueError } from './errors.ts';
import { type Json, JsonNumber } from './json.ts';

/** Everything that works on values recurses, so deeper data is refused where it comes in. */
export const DEEPEST_NESTING = 1000;

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const LONE_SURROGATE = /[\ud800-\udfff]/gu;

export class JsonSyntaxError extends ValueError {
  /** In UTF-16 units from the start of the text. */
  readonly offset: number;

  /** The text before the offset is a whole document. */
  readonly followsValue: boolean;

  constructor(problem: string, text: string, offset: number, followsValue: boolean = false) {
    const before = text.slice(0, offset);
    super(`${problem} at line ${before.split('\n').length}, column ${offset - before.lastIndexOf('\n')}`);
    this.offset = offset;
    this.followsValue = followsValue;
  }
}

export function startsComment(text: string, at: number): boolean {
  return /^(?:#|\/[/*])/.test(text.slice(at, at + 2));
}

/** Decides between two values for one key. Without it, the later wins. */
type DuplicateRule = (earlier: Json, later: Json) => Json;

/** Objects become Maps, and numbers other than safe integers keep their text. Throws JsonSyntaxError. */
export function parseJson(text: string, onDuplicate?: DuplicateRule): Json {
  return new JsonParser(text, onDuplicate).document();
}

class JsonParser {
  private readonly text: string;
  private readonly onDuplicate: DuplicateRule | undefined;
  private at = 0;

  constructor(text: string, onDuplicate: DuplicateRule | undefined) {
    this.text = text;
    this.onDuplicate = onDuplicate;
  }

  document(): Json {
    const json = this.value(0);
    this.peek();
    if (this.at < this.text.length)
      throw new JsonSyntaxError(this.cause() ?? 'unexpected text after the JSON value', this.text, this.at, true);
    return json;
  }

  private value(depth: number): Json {
    const code = this.peek();
    if (code === 0x22) return this.string();
    if (code === 0x7b || code === 0x5b) {
      if (depth >= DEEPEST_NESTING) this.fail(`JSON is nested more than ${DEEPEST_NESTING} levels deep`);
      this.at++;
      return code === 0x7b ? this.object(depth + 1) : this.array(depth + 1);
    }
    if (code === 0x6e) return this.word('null', null);
    if (code === 0x74) return this.word('true', true);
    return code === 0x66 ? this.word('false', false) : this.number();
  }

  private object(depth: number): Json {
    const members = new Map<string, Json>();
    if (this.take(0x7d)) return members;
    do {
      if (this.peek() !== 0x22) this.fail('expected a quoted JSON key');
      const key = this.string();
      if (!this.take(0x3a)) this.fail('expected ":" after a JSON key');
      const member = this.value(depth);
      members.set(key, this.onDuplicate && members.has(key) ? this.onDuplicate(members.get(key)!, member) : member);
    } while (this.take(0x2c));
    if (!this.take(0x7d)) this.fail('expected "," or "}" in a JSON object');
    return members;
  }

  private array(depth: number): Json {
    const items: Json[] = [];
    if (this.take(0x5d)) return items;
    do items.push(this.value(depth));
    while (this.take(0x2c));
    if (!this.take(0x5d)) this.fail('expected "," or "]" in a JSON array');
    return items;
  }

  private string(): string {
    const { text, at: start } = this;
    let hasEscapes = false;
    let at = start + 1;
    for (let code = text.charCodeAt(at); code !== 0x22; code = text.charCodeAt(++at)) {
      if (code === 0x5c) {
        hasEscapes = true;
        at++;
      } else if (!(code >= 0x20)) {
        this.at = Math.min(at, text.length);
        this.fail('a JSON string holds a line break or control character');
      }
    }
    const result = hasEscapes ? this.unescape(text.slice(start, at + 1)) : text.slice(start + 1, at);
    this.at = at + 1;
    return result;
  }

  private unescape(literal: string): string {
    try {
      return (JSON.parse(literal) as string).replace(LONE_SURROGATE, '\ufffd');
    } catch {
      return this.fail('a JSON string holds an invalid escape');
    }
  }

  private number(): Json {
    NUMBER.lastIndex = this.at;
    if (!NUMBER.test(this.text)) this.fail('expected a JSON value');
    const text = this.text.slice(this.at, NUMBER.lastIndex);
    this.at = NUMBER.lastIndex;
    const n = Number(text);
    return Number.isSafeInteger(n) && String(n) === text ? n : new JsonNumber(text);
  }

  private word(word: string, json: Json): Json {
    if (!this.text.startsWith(word, this.at)) this.fail('expected a JSON value');
    this.at += word.length;
    return json;
  }

  private take(code: number): boolean {
    if (this.peek() !== code) return false;
    this.at++;
    return true;
  }

  /** Skips white space. Gives -1 at the end. */
  private peek(): number {
    const { text } = this;
    for (let at = this.at; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09) {
        this.at = at;
        return code;
      }
    }
    this.at = text.length;
    return -1;
  }

  private fail(problem: string): never {
    const { text, at } = this;
    const before = text.slice(0, at).trimEnd();
    if (before.endsWith(',') && (text[at] === '}' || text[at] === ']'))
      throw new JsonSyntaxError('JSON allows no comma after the last item, and there is one', text, before.length - 1);
    throw new JsonSyntaxError(this.cause() ?? problem, text, at);
  }

  /** What is at this place, where that says more than what was expected. */
  private cause(): string | undefined {
    if (this.at >= this.text.length) return 'unexpected end of JSON';
    if (this.text[this.at] === '\ufeff')
      return 'JSON allows no byte order mark, which editors do not show, and there is one';
    return startsComment(this.text, this.at) ? 'JSON allows no comments, and one starts' : undefined;
  }
}

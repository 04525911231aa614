import { didYouMean, type Diagnostics, type SourceFile, type Summary } from '../../base/index.ts';
import { parseNumber, startsComment, Value } from '../values/index.ts';
import type { Body } from './body.ts';
import { MAX_NESTING, NestingError } from './cursor.ts';
import { conflictHint, describeCharacter, reportEncoding } from './invalid-text.ts';
import { JsonBody } from './json-body.ts';
import { emptyBody } from './native-body.ts';
import { withinLimits } from './parse.ts';
import type { JsonExpression, JsonProperty, JsonString } from './syntax.ts';

const NUMBER_LIKE = /[-+.\deE]+/y;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?$/;
const WORD = /[A-Za-z_]+/y;

/** Parsing stops at the first syntax error, and the body is then empty. */
export function parseJsonFile(file: SourceFile, sink: Diagnostics): Body {
  const stray = file.text.search(/\p{Surrogate}/u);
  if (stray >= 0) {
    reportEncoding(file.range(stray, stray + 1), sink);
    return emptyBody(file.range(0, 0));
  }
  const root = withinLimits(sink, () => new JsonParser(file, sink).document());
  if (root?.kind === 'json-object' || root?.kind === 'json-array') {
    file.blockAt = (offset) => pathAt(root, offset);
    return new JsonBody(root);
  }
  if (root)
    sink.error('Root value must be object', 'The file must hold an object, or an array of objects.', root.range);
  return emptyBody(file.range(0, 0));
}

/** The path of the innermost object or array around an offset, like `resource.a.b`. */
function pathAt(root: JsonExpression, offset: number): string | undefined {
  const holds = (node: JsonExpression): boolean =>
    'items' in node && node.range.start <= offset && offset < node.range.end;
  let path = '';
  for (let node: JsonExpression | undefined = root; node;) {
    if (node.kind === 'json-object') {
      const property: JsonProperty | undefined = node.items.find(({ value }) => holds(value));
      if (property) path += `.${property.key.text}`;
      node = property?.value;
    } else if (node.kind === 'json-array') {
      const index: number = node.items.findIndex(holds);
      if (index >= 0) path += `[${index}]`;
      node = node.items[index];
    } else break;
  }
  return path.replace(/^\./, '') || undefined;
}

/** Unlike `JSON.parse`, keeps ranges, repeated keys and exact numbers. Each method gives undefined after an error. */
class JsonParser {
  readonly #file: SourceFile;
  readonly #text: string;
  readonly #sink: Diagnostics;
  #at = 0;

  constructor(file: SourceFile, sink: Diagnostics) {
    this.#file = file;
    this.#text = file.text;
    this.#sink = sink;
  }

  document(): JsonExpression | undefined {
    const root = this.#value(0);
    if (root && this.#peek() !== '')
      return this.#fail('Extraneous data after value', 'The JSON is complete before this.');
    return root;
  }

  #peek(): string {
    const text = this.#text;
    let code = text.charCodeAt(this.#at);
    while (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) code = text.charCodeAt(++this.#at);
    return text.charAt(this.#at);
  }

  #take(character: string): boolean {
    if (this.#peek() !== character) return false;
    this.#at++;
    return true;
  }

  #fail(summary: Summary, detail: string, start: number = this.#at, end: number = start + 1): undefined {
    const range = this.#file.range(start, Math.min(end, this.#text.length));
    const codePoint = this.#text.codePointAt(start) ?? 0;
    const cause = codePoint >= 0x80 ? `This is ${describeCharacter(codePoint)}.` : conflictHint(range);
    const comment = startsComment(this.#text, start) && 'JSON allows no comments. Delete this one.';
    this.#sink.error(summary, cause || comment || detail, range);
    return undefined;
  }

  #value(depth: number): JsonExpression | undefined {
    const next = this.#peek();
    if (depth > MAX_NESTING) throw new NestingError(this.#file.range(this.#at, this.#at));
    if (next === '"') return this.#string();
    if (next === '{') return this.#object(depth);
    if (next === '[') return this.#array(depth);
    if (next === '') return this.#fail('Missing value', 'The file ends where a value should start.');
    if (next === '}') return this.#fail('Missing JSON value', 'A value should start here.');
    if (next === ']') return this.#fail('Missing array element value', 'A value should start here.');
    return this.#scalar();
  }

  #scalar(): JsonExpression | undefined {
    const start = this.#at;
    const word = this.#match(WORD);
    const text = word ?? this.#match(NUMBER_LIKE);
    if (text === undefined)
      return this.#fail('Invalid start of value', 'No JSON value starts like this. Strings go in double quotes.');
    const range = this.#file.range(start, this.#at);
    if (word === undefined) {
      const number = NUMBER.test(text) ? parseNumber(text) : undefined;
      if (number !== undefined) return { kind: 'json-scalar', value: Value.number(number), range };
      return this.#fail('Invalid JSON number', 'This is not a number as JSON writes them.', start, this.#at);
    }
    if (word === 'null') return { kind: 'json-scalar', value: Value.NULL, range };
    if (word === 'true' || word === 'false') return { kind: 'json-scalar', value: Value.bool(word === 'true'), range };
    const detail = `Text needs double quotes in JSON.${didYouMean(word, ['true', 'false', 'null'])}`;
    return this.#fail('Invalid JSON keyword', detail, start, this.#at);
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #string(): JsonString | undefined {
    const source = this.#text;
    const start = this.#at;
    let hasEscapes = false;
    let at = start + 1;
    for (let code = source.charCodeAt(at); code !== 0x22; code = source.charCodeAt(++at)) {
      if (!(code >= 0x20))
        return this.#fail(
          'Invalid JSON string',
          'The string has no closing quote on its line, or holds a raw tab. Write \\n and \\t.',
          start,
          at,
        );
      if (code === 0x5c) {
        hasEscapes = true;
        at++;
      }
    }
    this.#at = at + 1;
    const text = hasEscapes ? unescape(source.slice(start, at + 1)) : source.slice(start + 1, at);
    if (text === undefined)
      return this.#fail(
        'Invalid JSON string',
        'The string has an escape that JSON does not know. For a backslash, write two.',
        start,
        at + 1,
      );
    return { kind: 'json-string', text, range: this.#file.range(start, at + 1), template: undefined };
  }

  #object(depth: number): JsonExpression | undefined {
    const start = this.#at++;
    const items: JsonProperty[] = [];
    while (!this.#take('}')) {
      if (items.length > 0 && !this.#separator('}', start)) return undefined;
      const key = this.#value(depth + 1);
      if (!key) return undefined;
      if (key.kind !== 'json-string')
        return this.#fail(
          'Invalid object property name',
          'A property name is a quoted string.',
          key.range.start,
          key.range.end,
        );
      if (!this.#take(':')) {
        const summary =
          this.#peek() === '}' || this.#peek() === ',' ? 'Missing object value' : 'Missing property value colon';
        return this.#fail(summary, 'A colon and a value must follow the name.');
      }
      const value = this.#value(depth + 1);
      if (!value) return undefined;
      items.push({ key, value });
    }
    return { kind: 'json-object', items, range: this.#file.range(start, this.#at) };
  }

  #array(depth: number): JsonExpression | undefined {
    const start = this.#at++;
    const items: JsonExpression[] = [];
    while (!this.#take(']')) {
      if (items.length > 0 && !this.#separator(']', start)) return undefined;
      const item = this.#value(depth + 1);
      if (!item) return undefined;
      items.push(item);
    }
    return { kind: 'json-array', items, range: this.#file.range(start, this.#at) };
  }

  #separator(closer: '}' | ']', opener: number): true | undefined {
    const next = this.#peek();
    const comma = this.#at;
    const inObject = closer === '}';
    if (this.#take(',')) {
      if (this.#peek() !== closer) return true;
      return this.#fail(
        { code: 'trailing-comma', summary: `Trailing comma in ${inObject ? 'object' : 'array'}` },
        'JSON allows no comma after the last item.',
        comma,
      );
    }
    if (next === '') return this.#fail('Unclosed object', 'The file ends before this bracket is closed.', opener);
    if (next === '}' || next === ']')
      return this.#fail(inObject ? 'Mismatched braces' : 'Mismatched brackets', `A ${closer} must come first.`);
    if (next === ':' && !inObject)
      return this.#fail('Invalid array value', 'An array has no keys. Use braces for an object.');
    // The misspelling is Terraform's, and tools match on it.
    return this.#fail('Missing attribute seperator comma', 'Put a comma before this.');
  }
}

function unescape(quoted: string): string | undefined {
  try {
    return String(JSON.parse(quoted)).replace(/\p{Surrogate}/gu, '\ufffd');
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

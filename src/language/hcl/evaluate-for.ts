import type { Diagnostics, Summary } from '../../base/index.ts';
import {
  BOOL,
  isSecret,
  mergeMarks,
  quoteText,
  STRING,
  tryConvert,
  Value,
  type Mark,
  type Type,
} from '../values/index.ts';
import { describeKind, valueOf } from './evaluate.ts';
import { isInSecretLoop, LoopScope, type Scope } from './scope.ts';
import type { Expression, ForExpression } from './syntax.ts';
import { report } from './value-notes.ts';

const INVALID_CONDITION = "Invalid 'for' condition";

const MOST_VISITED = 100_000_000;
const MOST_MADE = 5_000_000;

/** What the outermost loop and all those inside it have done so far. Evaluation is synchronous, so one tally serves. */
const tally = { depth: 0, visited: 0, made: 0 };
const isPastLimit = (): boolean => tally.visited > MOST_VISITED || tally.made > MOST_MADE;

export function evaluateFor(loop: ForExpression, scope: Scope | undefined, sink: Diagnostics): Value {
  if (tally.depth++ === 0) tally.visited = tally.made = 0;
  try {
    const value = runLoop(loop, scope, sink);
    if (tally.depth > 1 || !isPastLimit()) return value;
    const [verb, most] = tally.made > MOST_MADE ? ['make', MOST_MADE] : ['visit', MOST_VISITED];
    const detail = `A loop and those inside it may ${verb} at most ${most.toLocaleString('en')} elements together. Look for a loop over the wrong collection, or look elements up by key.`;
    report({ summary: 'Loop is too large', detail }, loop, undefined, sink);
    return Value.DYNAMIC;
  } finally {
    tally.depth--;
  }
}

function runLoop(loop: ForExpression, scope: Scope | undefined, sink: Diagnostics): Value {
  const collection = valueOf(loop.collection, scope, sink);
  if (collection.isNull) {
    const detail = 'A loop cannot run over null. Give it a fallback, as in coalesce(x, []).';
    report({ summary: 'Iteration over null value', detail }, loop.collection, scope, sink);
    return Value.DYNAMIC;
  }
  if (collection.kind === 'dynamic') return Value.DYNAMIC.withMarks(collection.marks);
  if (!collection.isSequence && !collection.isMapping) {
    const detail = `A loop runs over a list, set, tuple, map or object, and this is ${describeKind(collection)}.`;
    report({ summary: 'Iteration over non-iterable value', detail }, loop.collection, scope, sink);
    return Value.DYNAMIC;
  }
  const run = new LoopRun(loop, collection, scope, sink);
  const trial = run.tryCondition();
  if (!trial) return Value.DYNAMIC;
  if (!collection.isKnown) return Value.DYNAMIC.withMarks(collection.marks).withMarks(trial.marks);
  tally.visited += collection.length;
  if (collection.isMapping) {
    for (const [name, element] of collection.entries()) {
      if (isPastLimit()) break;
      run.visit(Value.normalString(name), element);
    }
  } else {
    const items = collection.items();
    const isKeyed = loop.keyName !== undefined && collection.kind !== 'set';
    for (let at = 0; at < items.length && !isPastLimit(); at++)
      run.visit(isKeyed ? Value.integer(at) : items[at]!, items[at]!);
  }
  return isPastLimit() ? Value.DYNAMIC : run.result();
}

class LoopRun {
  readonly #loop: ForExpression;
  /** One scope serves every turn: nothing keeps it once an element is done. */
  readonly #scope: Scope;
  readonly #variables = new Map<string, Value>();
  readonly #sink: Diagnostics;

  readonly #items: Value[] = [];
  readonly #entries = new Map<string, Value>();
  readonly #groups = new Map<string, Value[]>();
  #marks: readonly Mark[];
  #isKnown = true;

  constructor(loop: ForExpression, collection: Value, scope: Scope | undefined, sink: Diagnostics) {
    this.#loop = loop;
    this.#scope = new LoopScope(scope, this.#variables, isSecret(collection));
    this.#sink = sink;

    this.#marks = collection.marks;
  }

  /** Tries the condition on unknowns, so that one that can never work is caught even when there are no elements. */
  tryCondition(): Value | undefined {
    const { condition } = this.#loop;
    if (!condition) return Value.TRUE;
    const errors = this.#sink.errorCount;
    const scope = this.#bind(Value.DYNAMIC, Value.DYNAMIC);
    const value = valueOf(condition, scope, this.#sink);
    if (value.isNull || !tryConvert(value, BOOL)) {
      const detail = `The condition must be true or false, and it is ${describeKind(value)}.`;
      report({ summary: value.isNull ? 'Condition is null' : INVALID_CONDITION, detail }, condition, scope, this.#sink);
    }
    return this.#sink.errorCount === errors ? value : undefined;
  }

  visit(key: Value, element: Value): void {
    const loop = this.#loop;
    const scope = this.#bind(key, element);
    if (loop.condition && !this.#control(loop.condition, BOOL, INVALID_CONDITION, scope)?.asBool()) return;
    tally.made++;
    if (!loop.key) {
      this.#items.push(valueOf(loop.value, scope, this.#sink));
      return;
    }
    const name = this.#control(loop.key, STRING, 'Invalid object key', scope);
    if (!name) return;
    const value = valueOf(loop.value, scope, this.#sink);
    if (loop.groups) {
      const group = this.#groups.get(name.asString());
      if (group) group.push(value);
      else this.#groups.set(name.asString(), [value]);
    } else if (!this.#entries.has(name.asString())) {
      this.#entries.set(name.asString(), value);
    } else {
      const which = isSecret(name) || isInSecretLoop(scope) ? 'the same key' : `the key ${quoteText(name.asString())}`;
      const detail = `Two elements give ${which}. To collect their values in a list, put ... after the value.`;
      report({ summary: 'Duplicate object key', detail }, loop.key, scope, this.#sink);
    }
  }

  result(): Value {
    if (!this.#isKnown) return Value.DYNAMIC.withMarks(this.#marks);
    if (!this.#loop.key) return Value.tuple(this.#items).withMarks(this.#marks);
    for (const [name, group] of this.#groups) this.#entries.set(name, Value.tuple(group));
    return Value.object(this.#entries).withMarks(this.#marks);
  }

  #bind(key: Value, element: Value): Scope {
    const { keyName, valueName } = this.#loop;
    if (keyName !== undefined) this.#variables.set(keyName, key);
    this.#variables.set(valueName, element);
    return this.#scope;
  }

  /** Evaluates the condition or the key. They decide the result's shape, so their marks and unknowns apply to all of it. */
  #control(expression: Expression, type: Type, summary: Summary, scope: Scope): Value | undefined {
    const given = valueOf(expression, scope, this.#sink);
    this.#marks = mergeMarks(this.#marks, given.marks);
    const value = given.isPresent ? tryConvert(given, type) : undefined;
    if (value) return value;
    if (given.isKnown && this.#isKnown) {
      report(
        { summary, detail: `A ${type.kind} is needed, and this is ${describeKind(given)}.` },
        expression,
        scope,
        this.#sink,
      );
    }
    this.#isKnown = false;
    return undefined;
  }
}

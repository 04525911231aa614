// Writes the arguments that would give an existing object.
import { Diagnostics, SourceFile } from '../../base/index.ts';
import { isIdentifier, parseFile, quoteString, valueToHcl } from '../../language/hcl/index.ts';
import {
  decodeBody,
  nestedObjects,
  proposedNew,
  type AttributeSchema,
  type BlockSchema,
} from '../../model/schema/index.ts';
import { formatPath, impliedValue, jsonText, parseJson, ValueError, type Value } from '../../language/values/index.ts';
import type { RemoteObject } from '../../model/provider/index.ts';
import { withoutFaults } from './generated-arguments.ts';
import { sameValue } from './objects.ts';
import { accept } from './report.ts';
import { errorTexts } from './retry.ts';
import { about, type Subject } from './site.ts';
import type { Walk } from './walk.ts';

/**
 * How strings are written, the easiest to read first. That has `jsonencode` for all JSON, and null for an optional empty
 * string. `exact` has `jsonencode` only where it gives the same bytes back, and `literal` changes nothing.
 */
const STYLES = ['readable', 'exact', 'literal'] as const;
type Style = (typeof STYLES)[number];

type Found = Pick<RemoteObject, 'state'> & Partial<RemoteObject>;

/** The inside of a resource block, indented once. The provider chooses the arguments if it can. */
export async function generatedBody(walk: Walk, subject: Subject, found: Found): Promise<string | undefined> {
  const { state } = found;
  const { addr, home, schema, provider } = subject;
  const { type } = addr.resource;
  let object = state;
  if (walk.graph.schemas.get(home.provider.source)!.capabilities.generateResourceConfig) {
    const response = await provider.generateResourceConfig({ type, state });
    if (!accept(response, about(subject, state), walk.sink)) return undefined;
    object = response.config;
  }
  const textOf = (value: Value, style: Style): string => bodyText(schema.block, value, '  ', style, true);
  const whole = await readGenerated(walk, subject, textOf(object, 'exact'), new Diagnostics());
  if (!whole) return textOf(object, 'literal');
  const { config: valid, leftOut } = await withoutFaults(schema.block, whole, async (config) => {
    const { diagnostics } = await provider.validateResourceConfig({ type, config });
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    return errors.map(({ summary, detail, path = [] }) => `${summary} ${detail} ${formatPath(path)}`);
  });
  const notes = leftOut.map((name) => `  # ${name} has a value, but is left out: the provider refuses it here.\n`);
  const chosen = valid === whole ? object : valid;
  const texts = [...new Set(STYLES.map((style) => textOf(chosen, style)))];
  const best = texts.length > 1 ? await leastChanging(walk, subject, found, texts) : undefined;
  return notes.join('') + (best ?? textOf(chosen, 'exact'));
}

/** The first of those texts whose plan changes the fewest attributes. Undefined if the provider refuses them all. */
async function leastChanging(
  walk: Walk,
  subject: Subject,
  found: Found,
  texts: readonly string[],
): Promise<string | undefined> {
  const { addr, schema, provider, providerMeta } = subject;
  const prior = found.state.unmarkedDeep();
  const changesOf = async (text: string): Promise<number> => {
    const config = (await readGenerated(walk, subject, text, new Diagnostics()))?.unmarkedDeep();
    if (!config) return Infinity;
    const request = { type: addr.resource.type, config };
    if (errorTexts(await provider.validateResourceConfig(request)).length > 0) return Infinity;
    const proposed = proposedNew(schema.block, prior, config);
    const known = { prior, private: found.private, identity: found.identity };
    const response = await provider.planResourceChange({ ...request, ...known, proposed, providerMeta });
    if (errorTexts(response).length > 0 || !response.planned.isPresent) return Infinity;
    return [...prior.entries()].filter(([name, value]) => !sameValue(value, response.planned.get(name)!)).length;
  };
  let best: string | undefined;
  let least = Infinity;
  for (const text of texts) {
    const changes = await changesOf(text);
    if (changes < least) [best, least] = [text, changes];
    if (least === 0) break;
  }
  return best;
}

/** What a plan would make of the text. */
export async function readGenerated(
  { evaluator }: Walk,
  { schema }: Subject,
  text: string,
  sink: Diagnostics,
): Promise<Value | undefined> {
  return evaluator.within(
    { module: evaluator.root },
    (scope, found) => decodeBody(parseFile(new SourceFile('generated', text), found), schema.block, scope, found),
    sink,
  );
}

function bodyText(block: BlockSchema, object: Value, indent: string, style: Style, isTop: boolean): string {
  let text = '';
  for (const [name, attribute] of block.attributes) {
    const value = object.get(name)!;
    const isProviders = attribute.computed && (!attribute.optional || value.isNull || (isTop && name === 'id'));
    if (isProviders || attribute.deprecated) continue;
    text += `${indent}${name} = ${attributeText(attribute, value, indent, style)}\n`;
  }
  for (const [name, nested] of block.blocks) {
    if (nested.block.deprecated) continue;
    for (const [key, inner] of nestedObjects(nested.nesting, object.get(name)!)) {
      const label = typeof key === 'string' ? ` ${quoteString(key)}` : '';
      text += `${indent}${name}${label} {\n${bodyText(nested.block, inner, `${indent}  `, style, false)}${indent}}\n`;
    }
  }
  return text;
}

function attributeText(attribute: AttributeSchema, value: Value, indent: string, style: Style): string {
  if (attribute.sensitive || attribute.writeOnly) return 'null # sensitive';
  const { nested } = attribute;
  if (!nested || value.isNull) return plainText(attribute, value.unmarkedDeep(), style).replaceAll('\n', `\n${indent}`);
  const deeper = nested.nesting === 'single' ? indent : `${indent}  `;
  const objects = Array.from(nestedObjects(nested.nesting, value), ([key, inner]) => {
    const text = `{\n${bodyText(nested, inner, `${deeper}  `, style, false)}${deeper}}`;
    return typeof key === 'string' ? `${isIdentifier(key) && key !== 'for' ? key : quoteString(key)} = ${text}` : text;
  });
  if (nested.nesting === 'single') return objects[0]!;
  if (nested.nesting === 'map') return `{\n${objects.map((text) => `${deeper}${text}\n`).join('')}${indent}}`;
  return `[\n${objects.map((text) => `${deeper}${text},\n`).join('')}${indent}]`;
}

function plainText(attribute: AttributeSchema, value: Value, style: Style): string {
  if (value.kind !== 'string' || value.isNull || style === 'literal') return valueToHcl(value);
  const text = value.asString();
  // The legacy SDK stores an unset string as an empty one.
  if (text === '' && attribute.optional) return 'null';
  if (!/^\s*[[{]/.test(text)) return valueToHcl(value);
  try {
    const decoded = impliedValue(parseJson(text));
    return style === 'readable' || jsonText(decoded) === text
      ? `jsonencode(${valueToHcl(decoded)})`
      : valueToHcl(value);
  } catch (error) {
    if (error instanceof ValueError) return valueToHcl(value);
    throw error;
  }
}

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
import { withoutFaults } from './generated-arguments.ts';
import { sameValue } from './objects.ts';
import { accept } from './report.ts';
import { about, type Subject } from './site.ts';
import type { Walk } from './walk.ts';

/** Which JSON strings are written with `jsonencode`: all, or those that it gives back byte for byte. */
type Encoding = 'all' | 'exact';

/** The inside of a resource block, indented once. The provider chooses the arguments if it can. */
export async function generatedBody(walk: Walk, subject: Subject, state: Value): Promise<string | undefined> {
  const { addr, home, schema, provider } = subject;
  const { type } = addr.resource;
  let object = state;
  if (walk.graph.schemas.get(home.provider.source)!.capabilities.generateResourceConfig) {
    const response = await provider.generateResourceConfig({ type, state });
    if (!accept(response, about(subject, state), walk.sink)) return undefined;
    object = response.config;
  }
  const textOf = (value: Value, encoding: Encoding): string => bodyText(schema.block, value, '  ', encoding, true);
  const whole = await readGenerated(walk, subject, textOf(object, 'exact'), new Diagnostics());
  if (!whole) return textOf(object, 'exact');
  const { config: valid, leftOut } = await withoutFaults(schema.block, whole, async (config) => {
    const { diagnostics } = await provider.validateResourceConfig({ type, config });
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    return errors.map(({ summary, detail, path = [] }) => `${summary} ${detail} ${formatPath(path)}`);
  });
  const notes = leftOut.map((name) => `  # ${name} has a value, but is left out: the provider refuses it here.\n`);
  const chosen = valid === whole ? object : valid;
  const [readable, exact] = [textOf(chosen, 'all'), textOf(chosen, 'exact')];
  const isSafe = readable === exact || (await planAlike(walk, subject, state, [readable, exact]));
  return notes.join('') + (isSafe ? readable : exact);
}

/** `jsonencode` changes spacing and the order of keys. Only the provider knows whether that changes the object. */
async function planAlike(walk: Walk, subject: Subject, state: Value, texts: readonly string[]): Promise<boolean> {
  const { addr, schema, provider, providerMeta } = subject;
  const prior = state.unmarkedDeep();
  const plans: Value[] = [];
  for (const text of texts) {
    const config = (await readGenerated(walk, subject, text, new Diagnostics()))?.unmarkedDeep();
    if (!config) return false;
    const proposed = proposedNew(schema.block, prior, config);
    const request = { type: addr.resource.type, config, prior, proposed, providerMeta };
    const { planned, diagnostics } = await provider.planResourceChange(request);
    if (diagnostics.some(({ severity }) => severity === 'error')) return false;
    plans.push(planned);
  }
  return plans.every((planned) => sameValue(planned, plans[0]!));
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

function bodyText(block: BlockSchema, object: Value, indent: string, encoding: Encoding, isTop: boolean): string {
  let text = '';
  for (const [name, attribute] of block.attributes) {
    const value = object.get(name)!;
    const isProviders = attribute.computed && (!attribute.optional || value.isNull || (isTop && name === 'id'));
    if (isProviders || attribute.deprecated) continue;
    text += `${indent}${name} = ${attributeText(attribute, value, indent, encoding)}\n`;
  }
  for (const [name, nested] of block.blocks) {
    if (nested.block.deprecated) continue;
    for (const [key, inner] of nestedObjects(nested.nesting, object.get(name)!)) {
      const label = typeof key === 'string' ? ` ${quoteString(key)}` : '';
      text += `${indent}${name}${label} {\n${bodyText(nested.block, inner, `${indent}  `, encoding, false)}${indent}}\n`;
    }
  }
  return text;
}

function attributeText(attribute: AttributeSchema, value: Value, indent: string, encoding: Encoding): string {
  if (attribute.sensitive || attribute.writeOnly) return 'null # sensitive';
  const { nested } = attribute;
  if (!nested || value.isNull)
    return plainText(attribute, value.unmarkedDeep(), encoding).replaceAll('\n', `\n${indent}`);
  const deeper = nested.nesting === 'single' ? indent : `${indent}  `;
  const objects = Array.from(nestedObjects(nested.nesting, value), ([key, inner]) => {
    const text = `{\n${bodyText(nested, inner, `${deeper}  `, encoding, false)}${deeper}}`;
    return typeof key === 'string' ? `${isIdentifier(key) ? key : quoteString(key)} = ${text}` : text;
  });
  if (nested.nesting === 'single') return objects[0]!;
  if (nested.nesting === 'map') return `{\n${objects.map((text) => `${deeper}${text}\n`).join('')}${indent}}`;
  return `[\n${objects.map((text) => `${deeper}${text},\n`).join('')}${indent}]`;
}

function plainText(attribute: AttributeSchema, value: Value, encoding: Encoding): string {
  if (value.kind !== 'string' || value.isNull) return valueToHcl(value);
  const text = value.asString();
  // The legacy SDK stores an unset string as an empty one.
  if (text === '' && attribute.optional) return 'null';
  if (!/^\s*[[{]/.test(text)) return valueToHcl(value);
  try {
    const decoded = impliedValue(parseJson(text));
    return encoding === 'all' || jsonText(decoded) === text ? `jsonencode(${valueToHcl(decoded)})` : valueToHcl(value);
  } catch (error) {
    if (error instanceof ValueError) return valueToHcl(value);
    throw error;
  }
}

// Writes the arguments that would give an existing object.
import { Diagnostics, SourceFile } from '../../base/index.ts';
import { isIdentifier, parseFile, quoteString, valueToHcl } from '../../language/hcl/index.ts';
import { decodeBody, nestedObjects, type AttributeSchema, type BlockSchema } from '../../model/schema/index.ts';
import { formatPath, impliedValue, parseJson, ValueError, type Value } from '../../language/values/index.ts';
import { withoutFaults } from './generated-arguments.ts';
import { accept } from './report.ts';
import { about, type Subject } from './site.ts';
import type { Walk } from './walk.ts';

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
  const textOf = (value: Value): string => bodyText(schema.block, value, '  ', true);
  const whole = await readGenerated(walk, subject, textOf(object), new Diagnostics());
  if (!whole) return textOf(object);
  const { config: valid, leftOut } = await withoutFaults(schema.block, whole, async (config) => {
    const { diagnostics } = await provider.validateResourceConfig({ type, config });
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    return errors.map(({ summary, detail, path = [] }) => `${summary} ${detail} ${formatPath(path)}`);
  });
  const notes = leftOut.map((name) => `  # ${name} has a value, but is left out: the provider refuses it here.\n`);
  return notes.join('') + textOf(valid === whole ? object : valid);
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

function bodyText(block: BlockSchema, object: Value, indent: string, isTop: boolean): string {
  let text = '';
  for (const [name, attribute] of block.attributes) {
    const value = object.get(name)!;
    const isProviders = attribute.computed && (!attribute.optional || value.isNull || (isTop && name === 'id'));
    if (isProviders || attribute.deprecated) continue;
    text += `${indent}${name} = ${attributeText(attribute, value, indent)}\n`;
  }
  for (const [name, nested] of block.blocks) {
    if (nested.block.deprecated) continue;
    for (const [key, inner] of nestedObjects(nested.nesting, object.get(name)!)) {
      const label = typeof key === 'string' ? ` ${quoteString(key)}` : '';
      text += `${indent}${name}${label} {\n${bodyText(nested.block, inner, `${indent}  `, false)}${indent}}\n`;
    }
  }
  return text;
}

function attributeText(attribute: AttributeSchema, value: Value, indent: string): string {
  if (attribute.sensitive || attribute.writeOnly) return 'null # sensitive';
  const { nested } = attribute;
  if (!nested || value.isNull) return plainText(attribute, value.unmarkedDeep()).replaceAll('\n', `\n${indent}`);
  const deeper = nested.nesting === 'single' ? indent : `${indent}  `;
  const objects = Array.from(nestedObjects(nested.nesting, value), ([key, inner]) => {
    const text = `{\n${bodyText(nested, inner, `${deeper}  `, false)}${deeper}}`;
    return typeof key === 'string' ? `${isIdentifier(key) ? key : quoteString(key)} = ${text}` : text;
  });
  if (nested.nesting === 'single') return objects[0]!;
  if (nested.nesting === 'map') return `{\n${objects.map((text) => `${deeper}${text}\n`).join('')}${indent}}`;
  return `[\n${objects.map((text) => `${deeper}${text},\n`).join('')}${indent}]`;
}

function plainText(attribute: AttributeSchema, value: Value): string {
  if (value.kind !== 'string' || value.isNull) return valueToHcl(value);
  const text = value.asString();
  // The legacy SDK stores an unset string as an empty one.
  if (text === '' && attribute.optional) return 'null';
  try {
    return /^\s*[[{]/.test(text) ? `jsonencode(${valueToHcl(impliedValue(parseJson(text)))})` : valueToHcl(value);
  } catch (error) {
    if (error instanceof ValueError) return valueToHcl(value);
    throw error;
  }
}

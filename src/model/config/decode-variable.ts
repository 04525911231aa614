import { Diagnostics, type Range } from '../../base/index.ts';
import { applyDefaults, asKeyword, evaluate, parseTypeConstraint, traversalsOf } from '../../language/hcl/index.ts';
import type { Attribute, Block, Expression, TypeConstraint } from '../../language/hcl/index.ts';
import { convert, DYNAMIC, listOf, mapOf, Value, ValueError } from '../../language/values/index.ts';
import { bodySchema, decodeConditions, fixedBool, fixedString, nameLabel } from './decode-basics.ts';
import type { Variable } from './model.ts';
import { type Declaration } from './declarations.ts';

const VARIABLE = bodySchema(
  ['type', 'default', 'description', 'sensitive', 'ephemeral', 'nullable', 'const', 'deprecated'],
  ['validation'],
);
export const RESERVED_NAMES: ReadonlySet<string> = new Set([
  'source',
  'version',
  'providers',
  'provider',
  'count',
  'for_each',
  'depends_on',
  'lifecycle',
  'locals',
  '_',
]);
const INVALID_DEFAULT = 'Invalid default value for variable';

/** `overriddenAt` is the header of the last override, which takes the blame when the merged parts do not fit. */
export function decodeVariable({ block, overriddenAt, original }: Declaration, sink: Diagnostics): Variable {
  const name = nameLabel(block, 0, 'Invalid variable name', sink);
  if (RESERVED_NAMES.has(name)) {
    sink.error(
      'Invalid variable name',
      `"${name}" has a meaning of its own in a module block. Choose another name.`,
      block.labelRanges[0],
    );
  }
  const content = block.body.content(VARIABLE, sink);
  const { attributes } = content;
  const typeExpression = attributes.get('type')?.expression;
  const declared: TypeConstraint = typeExpression ? decodeType(typeExpression, sink) : { type: DYNAMIC };
  const constraint = original ? { ...declared, defaults: firstDefaults(original) } : declared;
  const nullable = fixedBool(attributes.get('nullable'), sink) ?? true;
  const given = attributes.get('default');
  const isSensitive = fixedBool(attributes.get('sensitive'), sink) ?? false;
  const variable: Variable = {
    name,
    range: block.range,
    type: constraint.type,
    hasType: typeExpression !== undefined,
    typeDefaults: constraint.defaults,
    default:
      given &&
      decodeDefault(
        given,
        {
          ownDefaults: given.range.file === typeExpression?.range.file ? declared.defaults : undefined,
          constraint,
          nullable,
          isSensitive,
          blame: overriddenAt ?? given.expression.range,
        },
        sink,
      ),
    description: fixedString(attributes.get('description'), sink),
    sensitive: isSensitive,
    ephemeral: fixedBool(attributes.get('ephemeral'), sink) ?? false,
    nullable,
    const: fixedBool(attributes.get('const'), sink) ?? false,
    deprecated: fixedString(attributes.get('deprecated'), sink),
    validations: decodeConditions(content, 'validation', sink),
  };
  checkVariable(variable, sink);
  return variable;
}

/** In both peers, the defaults of optional attributes stay those of the first declaration when an override changes the type. */
function firstDefaults({ body }: Block): TypeConstraint['defaults'] {
  const unheard = new Diagnostics();
  const type = body.content(VARIABLE, unheard).attributes.get('type');
  return type && decodeType(type.expression, unheard).defaults;
}

function decodeType(expression: Expression, sink: Diagnostics): TypeConstraint {
  if (expression.kind === 'literal' && expression.value.kind === 'string') {
    const isOldForm = ['string', 'list', 'map'].includes(expression.value.asString());
    const summary = isOldForm ? 'Invalid quoted type constraints' : 'Invalid legacy variable type hint';
    sink.error(
      summary,
      'A type takes no quotes: string, list(string), map(string). "loam fmt" rewrites the old forms.',
      expression.range,
    );
    return { type: DYNAMIC };
  }
  const keyword = asKeyword(expression);
  if (keyword === 'list') return { type: listOf(DYNAMIC) };
  return keyword === 'map' ? { type: mapOf(DYNAMIC) } : parseTypeConstraint(expression, sink);
}

interface DefaultRules {
  readonly constraint: TypeConstraint;
  /** Of a type that is written beside the default. */
  readonly ownDefaults: TypeConstraint['defaults'];
  readonly nullable: boolean;
  readonly isSensitive: boolean;
  readonly blame: Range;
}

function decodeDefault({ expression }: Attribute, rules: DefaultRules, sink: Diagnostics): Value {
  const refuse = (detail: string): Value => {
    sink.add({
      severity: 'error',
      summary: INVALID_DEFAULT,
      detail,
      range: rules.blame,
      hideSource: rules.isSensitive,
    });
    return Value.DYNAMIC;
  };
  const value = evaluate(expression, undefined, sink);
  if (value.isNull && !rules.nullable) return refuse('The default cannot be null while nullable is false.');
  try {
    return convert(
      applyDefaults(applyDefaults(value, rules.ownDefaults), rules.constraint.defaults),
      rules.constraint.type,
    );
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return refuse(
      `The default does not fit the variable's type: ${rules.isSensitive ? error.message : error.describe()}.`,
    );
  }
}

function checkVariable(variable: Variable, sink: Diagnostics): void {
  for (const flag of ['sensitive', 'ephemeral'] as const) {
    if (!variable.const || !variable[flag]) continue;
    const detail = `A const variable may end up in a module's source address, which is shown and stored. Remove const or ${flag}.`;
    sink.error(`Const variable cannot be ${flag}`, detail, variable.range);
  }
  for (const { condition } of variable.validations) {
    const usesItself = traversalsOf(condition).some(
      ({ root, steps: [step] }) => root === 'var' && step?.kind === 'attr' && step.name === variable.name,
    );
    if (!usesItself)
      sink.error(
        'Invalid variable validation condition',
        `The condition must test var.${variable.name}.`,
        condition.range,
      );
  }
}

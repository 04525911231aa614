import { compareText, didYouMean, type Diagnostics } from '../../base/index.ts';
import type { InputValue } from '../../core/eval/index.ts';
import { identical, tryConvert } from '../../language/values/index.ts';
import type { Module, Variable } from '../../model/config/index.ts';
import type { Plan } from '../../model/plan/index.ts';
import { givenValue, readGivenVariables, type GivenVariable } from './given-variables.ts';
import { RootModule } from './root-module.ts';

const MAX_UNDECLARED_NAMED = 2;

/** The root variables from every source, on top of those `known` already. With `ask`, one that is missing is asked for, or is an error. */
export async function rootVariables(
  root: RootModule,
  module: Module,
  missing: 'ask' | 'leave',
  known: ReadonlyMap<string, InputValue> = new Map(),
): Promise<Map<string, InputValue>> {
  const { session, sink } = root;
  const { given, isWhole } = readChecked(root, module);
  const values = new Map(known);
  for (const [name, variable] of [...module.variables].sort(([a], [b]) => compareText(a, b))) {
    const isNeeded = isWhole && !given.has(name) && !known.has(name) && !variable.default && missing === 'ask';
    const isSecret = variable.sensitive || variable.ephemeral;
    const text =
      isNeeded && !sink.hasErrors
        ? await session.ask?.({ title: `var.${name}`, description: variable.description ?? '', isSecret })
        : undefined;
    const source = text === undefined ? given.get(name) : ({ origin: 'flag', text } as const);
    if (source) values.set(name, inputOf(source, variable, sink));
    else if (isNeeded) reportMissing(variable, sink);
  }
  return values;
}

/** A saved plan fixes its variables, but for the ephemeral ones, which it cannot hold. */
export function applyTimeVariables(root: RootModule, module: Module, plan: Plan): Map<string, InputValue> {
  const { sink } = root;
  const { given, isWhole } = readChecked(root, module);
  const values = new Map<string, InputValue>();
  for (const [name, variable] of isWhole ? module.variables : []) {
    const source = given.get(name);
    const input = source && inputOf(source, variable, sink);
    if (variable.ephemeral && input) values.set(name, input);
    else if (plan.applyTimeVariables.includes(name)) reportMissing(variable, sink);
    else if (source && input && !isAsPlanned(input, variable, plan)) {
      const isTyped = isExplicit(root, source);
      const detail = `The plan was made with another value for var.${name}, and a saved plan keeps its values. To use the new one, plan again.`;
      if (isTyped) sink.error("Can't change variable when applying a saved plan", detail);
      else if (!wasOverridden(name, input, plan)) sink.warn('Ignoring variable when applying a saved plan', detail);
    }
  }
  return values;
}

/** A broken file may well hold what seems to be missing, and what was read of it may be no variable at all. */
function readChecked(root: RootModule, module: Module): { given: Map<string, GivenVariable>; isWhole: boolean } {
  const errors = root.sink.errorCount;
  const given = readGivenVariables(root, root.sink);
  const isWhole = root.sink.errorCount === errors;
  if (isWhole) reportUndeclared(root, given, module);
  return { given, isWhole };
}

/** Whether it was given for this very request, and not by the environment or an automatic file. */
export function isExplicit({ options }: RootModule, given: GivenVariable): boolean {
  if (given.origin !== 'file') return given.origin !== 'environment';
  return (
    options.variables?.some(
      (source) => source.kind === 'file' && !source.isStanding && source.path === given.range.file.name,
    ) ?? false
  );
}

/** A file that loads by itself lost to another source when the plan was made, so it says nothing new now. */
function wasOverridden(name: string, { range }: InputValue, { variableOrigins }: Plan): boolean {
  const origin = variableOrigins?.get(name);
  return range !== undefined && origin !== undefined && !origin.startsWith(`${range.file.name}:`);
}

function isAsPlanned({ value }: InputValue, { name, type }: Variable, plan: Plan): boolean {
  const [now, then] = [value, plan.variables.get(name)].map((one) => one && (tryConvert(one, type) ?? one));
  return then !== undefined && identical(now!, then);
}

export function inputOf(source: GivenVariable, variable: Variable, sink: Diagnostics): InputValue {
  const value = givenValue(source, variable, sink);
  if (source.origin === 'file') return { value, range: source.expression.range };
  const origins = { flag: '-var', program: 'the variables option', environment: `TF_VAR_${variable.name}` };
  return { value, origin: origins[source.origin] };
}

function reportMissing({ name, range }: Variable, sink: Diagnostics): void {
  const detail = `var.${name} has no value. Give it one with -var '${name}=…', in a .tfvars file, or in TF_VAR_${name}.`;
  sink.error('No value for required variable', detail, range);
}

/** One file or environment often serves several projects, so only a flag is held to the declarations. */
function reportUndeclared(
  { sink, options }: RootModule,
  given: ReadonlyMap<string, GivenVariable>,
  module: Module,
): void {
  let inFiles = 0;
  for (const [name, source] of given) {
    if (module.variables.has(name) || source.origin === 'environment') continue;
    if (source.origin === 'flag' && options.sharesVariables) continue;
    const place =
      source.origin === 'file'
        ? source.range.file.name
        : source.origin === 'flag'
          ? 'A -var option'
          : 'The variables option';
    const detail = `${place} sets "${name}", but the root module declares no such variable.${didYouMean(name, module.variables.keys())}`;
    if (source.origin === 'flag') sink.error('Value for undeclared variable', detail);
    else if (++inFiles <= MAX_UNDECLARED_NAMED) sink.warn('Value for undeclared variable', detail);
  }
  const more = inFiles - MAX_UNDECLARED_NAMED;
  if (more > 0)
    sink.warn(
      'Values for undeclared variables',
      `The variable files set ${more} more that the root module does not declare.`,
    );
}

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type * as Api from './api.d.ts';
import { callForDocument, callStreaming, type Place } from './call.ts';
import { refusal } from './loam-error.ts';

export { LoamError } from './loam-error.ts';

const MODES = ['normal', 'destroy', 'refresh-only'];

export const open: typeof Api.open = (folder, { env = process.env } = {}) => {
  const place: Place = { folder: resolve(folder), env };
  return {
    init: (options = {}) => init(place, options),
    validate: (options = {}) => validate(place, options),
    plan: (options = {}) => plan(place, options),
    apply: (planned, options = {}) => apply(place, planned, options),
    outputs: (options = {}) => outputs(place, options),
  };
};

function init(place: Place, options: Api.InitOptions): Promise<void> {
  const { upgrade, backend, lockfile, backendConfig = {} } = options;
  const settings = Object.entries(backendConfig).map(([name, value]) => `${name}=${value}`);
  const words = ['init', '-json', ...flags({ upgrade, backend, lockfile, 'backend-config': settings })];
  return withScratch((scratch) => callStreaming(place, [...words, ...variableFlags(options, scratch)], options));
}

async function validate(place: Place, { signal }: Api.CallOptions): Promise<Api.Validation> {
  const { valid, diagnostics } = await callForDocument<Api.Validation>(place, ['validate', '-json'], signal);
  return { valid, diagnostics };
}

function plan(place: Place, options: Api.PlanOptions): Promise<Api.Plan> {
  return withScratch(async (scratch) => {
    const { mode = 'normal', refresh, targets, replace } = options;
    if (!MODES.includes(mode)) throw refusal('Invalid plan mode', `It must be one of ${MODES.join(', ')}.`);
    if (targets?.length === 0)
      throw refusal('Invalid target', 'The list of targets is empty. To plan everything, leave it out.');
    const out = join(scratch, 'plan');
    const variables = variableFlags(options, scratch);
    const modes = { destroy: mode === 'destroy', 'refresh-only': mode === 'refresh-only' };
    const words = flags({ out, ...modes, refresh, target: targets, replace, 'lock-timeout': lockTimeout(options) });
    await callStreaming(place, ['plan', '-json', ...words, ...variables], options);
    const json = await callForDocument<Api.PlanJson>(place, ['show', '-json', ...variables, out], options.signal);
    return { hasChanges: json.applyable === true, json, file: readFileSync(out) };
  });
}

function apply(place: Place, planned: Pick<Api.Plan, 'file'>, options: Api.ApplyOptions): Promise<Api.Outputs> {
  return withScratch(async (scratch) => {
    if (!(planned?.file instanceof Uint8Array))
      throw refusal('Plan required', 'apply takes what plan gave: await project.apply(await project.plan())');
    const path = join(scratch, 'plan');
    const variables = variableFlags(options, scratch);
    writeFileSync(path, planned.file);
    await callStreaming(
      place,
      ['apply', '-json', ...flags({ 'lock-timeout': lockTimeout(options) }), ...variables, path],
      options,
    );
    // The apply is done, so a signal that comes now must not make it look failed.
    return outputs(place, { variables: options.variables }).catch(async () => {
      // The backend may be set up from variables that only the plan has.
      const stored = await storedVariables(place, path, variables);
      return outputs(place, { variables: { ...stored, ...options.variables } });
    });
  });
}

async function storedVariables(place: Place, planPath: string, variableWords: readonly string[]) {
  type Shown = { variables?: Record<string, { value: Api.JsonValue }> };
  const { variables = {} } = await callForDocument<Shown>(
    place,
    ['show', '-json', ...variableWords, planPath],
    undefined,
  );
  return Object.fromEntries(Object.entries(variables).map(([name, { value }]) => [name, value]));
}

function outputs(place: Place, options: Api.CallOptions & Api.VariableOptions): Promise<Api.Outputs> {
  return withScratch((scratch) =>
    callForDocument(place, ['output', '-json', ...variableFlags(options, scratch)], options.signal),
  );
}

function flags(values: Record<string, string | boolean | readonly string[] | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => [value ?? []].flat().map((one) => `-${name}=${one}`));
}

function lockTimeout({ lockTimeoutMs }: Api.LockOptions): string | undefined {
  return lockTimeoutMs === undefined ? undefined : `${lockTimeoutMs}ms`;
}

/** A file, because `-var` would turn every value into a string where the variable has no type. */
function variableFlags({ variables }: Api.VariableOptions, scratch: string): string[] {
  if (!variables) return [];
  const path = join(scratch, 'variables.tfvars.json');
  const refuseLossy = (name: string, value: unknown): unknown => {
    const isLossy =
      typeof value === 'number'
        ? !Number.isFinite(value)
        : value instanceof Map || value instanceof Set || typeof value === 'bigint';
    if (isLossy) throw refusal('Invalid value for input variable', `JSON cannot hold the value of "${name}".`);
    return value;
  };
  writeFileSync(path, JSON.stringify(variables, refuseLossy));
  return [`-var-file=${path}`];
}

/** A folder that only this user can read. */
async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'loam-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

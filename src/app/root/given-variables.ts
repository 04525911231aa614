import { posix } from 'node:path';
import { Diagnostics, Failure, type Range, SourceFile, messageOf } from '../../base/index.ts';
import {
  type Attribute,
  type Expression,
  evaluate,
  NativeBody,
  parseExpression,
  parseFile,
  parseJsonFile,
} from '../../language/hcl/index.ts';
import { Value } from '../../language/values/index.ts';
import type { Variable } from '../../model/config/index.ts';
import { isFile } from '../../system/files/index.ts';
import { RootModule, type VariableSource } from './root-module.ts';

/** A value for a root variable, not yet read: how to read text depends on the variable's type. */
export type GivenVariable =
  | { readonly origin: 'environment' | 'flag'; readonly text: string }
  | { readonly origin: 'program'; readonly value: Value }
  | { readonly origin: 'file'; readonly expression: Expression; readonly range: Range };

/** From the environment, the automatic files, then `sources` in order. The last for each name wins. */
export function readGivenVariables(
  root: RootModule,
  sink: Diagnostics,
  sources: readonly VariableSource[] = root.options.variables ?? [],
): Map<string, GivenVariable> {
  const given = new Map<string, GivenVariable>();
  for (const [name, text] of Object.entries(root.env)) {
    if (name.startsWith('TF_VAR_') && text !== undefined)
      given.set(name.slice('TF_VAR_'.length), { origin: 'environment', text });
  }
  const addFile = (path: string) => {
    for (const [name, { expression, nameRange }] of readVariableFile(root, path, sink)) {
      given.set(name, { origin: 'file', expression, range: nameRange });
    }
  };
  for (const path of automaticFiles(root, '.')) addFile(path);
  for (const source of sources) {
    if (source.kind === 'file') addFile(source.path);
    else if (source.kind === 'text') given.set(source.name, { origin: 'flag', text: source.text });
    else given.set(source.name, { origin: 'program', value: source.value });
  }
  return given;
}

/** The variable files of a folder that are read without being named, in the order that they are read. */
export function automaticFiles(root: RootModule, folder: string): string[] {
  const names = root.namesIn(folder);
  const automatic = names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name));
  const paths = ['terraform.tfvars', 'terraform.tfvars.json', ...automatic].map((name) => posix.join(folder, name));
  return paths.filter((path) => isFile(root.path(path)) || root.options.editor?.parsed(path));
}

/** Not yet converted to the variable's type. Text is an expression only for a type that is not a primitive. */
export function givenValue(given: GivenVariable, variable: Variable, sink: Diagnostics): Value {
  if (given.origin === 'program') return given.value;
  if (given.origin === 'file') return withoutSource(sink, true, (own) => evaluate(given.expression, undefined, own));
  if (!variable.hasType || ['string', 'number', 'bool'].includes(variable.type.kind)) return Value.string(given.text);
  return valueOfExpression(given.text, variable, sink);
}

export function valueOfExpression(text: string, variable: Variable, sink: Diagnostics): Value {
  return withoutSource(sink, variable.sensitive || variable.ephemeral, (own) => {
    const expression = parseExpression(new SourceFile(`<value for var.${variable.name}>`, text), own);
    return own.hasErrors ? Value.DYNAMIC : evaluate(expression, undefined, own);
  });
}

export function readVariableFile(root: RootModule, path: string, sink: Diagnostics): Iterable<[string, Attribute]> {
  const file = readRequired(root, path);
  return withoutSource(sink, true, (own) => {
    const body = (/\.json$/i.test(path) ? parseJsonFile : parseFile)(file, own);
    const declaration = body instanceof NativeBody && body.blocks.find(({ type }) => type === 'variable');
    if (!declaration) return body.justAttributes(own);
    const detail = `Variables are declared in .tf files. This file only gives them values, like: ${declaration.labels[0] ?? 'name'} = "value"`;
    own.error('Variable declaration in .tfvars file', detail, declaration.range);
    return [];
  });
}

function readRequired(root: RootModule, path: string): SourceFile {
  let reason = 'it does not exist';
  try {
    const file = root.source(path);
    if (file) return file;
  } catch (error) {
    reason = messageOf(error);
  }
  throw new Failure('Failed to read variables file', `Cannot read ${path}: ${reason}.`);
}

/** Values may be secrets, so what goes wrong with them is reported without a snippet. */
function withoutSource<T>(sink: Diagnostics, hideSource: boolean, work: (own: Diagnostics) => T): T {
  const own = new Diagnostics();
  const result = work(own);
  sink.addAll(own.list.map((each) => ({ ...each, hideSource })));
  return result;
}

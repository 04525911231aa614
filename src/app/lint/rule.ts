import { Diagnostics, entryOf, type Range, type SourceFile, type Summary } from '../../base/index.ts';
import { NativeBody, parseFile, parseJsonFile, type Body, type Expression } from '../../language/hcl/index.ts';
import type { Config } from '../../model/config/index.ts';
import type { Plan } from '../../model/plan/index.ts';
import type { RootModule } from '../root/root-module.ts';

export interface LintRule {
  readonly id: string;
  readonly group: string;
  /** It ends in the id, in brackets. */
  readonly summary: Summary;
  find(input: { root: RootModule; config: Config; plan: Plan | undefined }): { detail: string; range: Range }[];
}

/** Every expression in a body and its blocks, whatever the schema. In JSON, a block reads as an object. */
export function expressionsIn(body: Body, isWanted: (name: string) => boolean = () => true): Expression[] {
  const own = [...body.justAttributes(new Diagnostics()).values()].filter(({ name }) => isWanted(name));
  const blocks = body instanceof NativeBody ? body.blocks.filter(({ type }) => isWanted(type)) : [];
  return [...own.map(({ expression }) => expression), ...blocks.flatMap((block) => expressionsIn(block.body))];
}

const parsed = new WeakMap<SourceFile, Expression[]>();

export function expressionsOfFile(file: SourceFile): Expression[] {
  const parse = file.name.endsWith('.json') ? parseJsonFile : parseFile;
  return entryOf(parsed, file, () => expressionsIn(parse(file, new Diagnostics())));
}

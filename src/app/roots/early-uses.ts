// What a configuration reads, as far as its variables and locals can tell without any provider or state.
import { resolve, posix, join } from 'node:path';
import type { Resource } from '../../model/config/index.ts';
import { within } from '../../model/addrs/index.ts';
import { Diagnostics, entryOf } from '../../base/index.ts';
import { expand } from '../../core/eval/index.ts';
import {
  type CallExpression,
  type Expression,
  type Scope,
  evaluate,
  parseFile,
  childScope,
  functionCallsOf,
  traversalsOf,
  NativeBody,
} from '../../language/hcl/index.ts';
import { Value } from '../../language/values/index.ts';
import {
  type Config,
  allConfigs,
  type Module,
  type EarlyConfig,
  earlyScope,
  type Repetition,
} from '../../model/config/index.ts';
import { type RemoteStateRequest, isRemoteState, remoteStateRequest } from '../../model/provider/index.ts';
import { isFolder, namesIn, isFile, readText } from '../../system/files/index.ts';
import { earlyInputs } from '../root/load-options.ts';
import { RootModule } from '../root/root-module.ts';

/** A `terraform_remote_state` instance. It has no request if only a plan can tell which state it reads. */
export interface EarlyRead {
  readonly blockId: string;
  readonly request: RemoteStateRequest | undefined;
}

const FILE_FUNCTION = /^(core::)?(file\w*|templatefile)$/;
const CALLS_FILE_FUNCTION = /\b(file\w*|templatefile)\s*\(/;
const READ_ARGUMENTS = ['backend', 'config', 'workspace'];
/** Past this, a repeated block counts as one with unknown keys. */
const MAX_INSTANCES = 1000;

export function earlyReads(root: RootModule, top: Config): EarlyRead[] {
  const readsIn = (config: Config): Resource[] =>
    [...config.module.resources.values()].filter(({ addr }) => isRemoteState({ resource: addr }));
  const hasReads = (config: Config): boolean => allConfigs(config).some((one) => readsIn(one).length > 0);
  return moduleInstances(root, top, hasReads).flatMap(({ config, scope }) =>
    readsIn(config).flatMap((resource) => {
      const { attributes } = resource.body.partialContent(
        { attributes: READ_ARGUMENTS.map((name) => ({ name })) },
        new Diagnostics(),
      );
      return repetitions(resource, scope).map((repetition) => {
        const inner = childScope(scope, repetition);
        const values = Value.object(
          Array.from(attributes, ([name, { expression }]) => [name, quietly(expression, inner)]),
        );
        const isText = (name: string): boolean =>
          values.get(name)?.isPresent !== true || values.get(name)!.kind === 'string';
        const isUsable = values.isWhollyKnown && isText('backend') && isText('workspace');
        return {
          blockId: within(config.path, resource.addr.id),
          request: isUsable ? remoteStateRequest(values) : undefined,
        };
      });
    }),
  );
}

/** The files and folders that expressions name. Undefined if one of them could be any. */
export function earlyFiles(root: RootModule, top: Config): string[] | undefined {
  const paths = new Set<string | undefined>();
  const pathOf = (expression: Expression, scope: Scope): string | undefined => {
    const value = quietly(expression, scope).unmarked();
    if (value.isKnown) return value.kind === 'string' && !value.isNull ? root.path(value.asString()) : undefined;
    // Of "${path.module}/policies/${each.key}.json", the folder is known.
    const prefix = value.refinements?.prefix;
    return prefix?.includes('/') ? root.path(prefix.slice(0, prefix.lastIndexOf('/') + 1)) : undefined;
  };
  const expressions = new Map<Module, readonly Expression[] | undefined>();
  for (const { config, scope } of moduleInstances(root, top, () => true)) {
    const all = entryOf(expressions, config.module, () => expressionsIn(config.module));
    if (!all) return undefined;
    for (const expression of all) {
      for (const { name, args } of functionCallsOf(expression).filter((call) => FILE_FUNCTION.test(call.name))) {
        const path = args[0] && pathOf(args[0], scope);
        paths.add(name.endsWith('fileset') && path && args[1] ? globFolder(path, quietly(args[1], scope)) : path);
        if (name.endsWith('templatefile') && path && templatesReadFiles(path)) return undefined;
      }
      // A provider may read it, as in source_dir = "${path.module}/../lambda".
      const isPath = expression.kind === 'template' && traversalsOf(expression).some((one) => one.root === 'path');
      if (isPath) paths.add(pathOf(expression, scope) ?? root.dir);
    }
  }
  return paths.has(undefined) ? undefined : ([...paths] as string[]);
}

/** The calls that take the content of one file, where its path can be told. */
export function fileReads(root: RootModule, top: Config): { call: CallExpression; path: string }[] {
  const expressions = new Map<Module, readonly Expression[] | undefined>();
  return moduleInstances(root, top, () => true).flatMap(({ config: { module }, scope }) =>
    (entryOf(expressions, module, () => expressionsIn(module)) ?? []).flatMap(functionCallsOf).flatMap((call) => {
      const isRead = FILE_FUNCTION.test(call.name) && !/file(set|exists)$/.test(call.name);
      const value = isRead && call.args[0] ? quietly(call.args[0], scope).unmarked() : undefined;
      return value?.isPresent && value.kind === 'string' ? { call, path: root.path(value.asString()) } : [];
    }),
  );
}

/** A pattern may leave its folder, as in "../shared/*.json". */
function globFolder(folder: string, pattern: Value): string | undefined {
  const text = pattern.isPresent && pattern.kind === 'string' ? pattern.unmarked().asString() : undefined;
  return text === undefined ? undefined : resolve(folder, posix.dirname(`${text.split(/[*?[{]/)[0]}x`));
}

function templatesReadFiles(path: string): boolean {
  const files = isFolder(path) ? namesIn(path).map((name) => join(path, name)) : [path];
  return files.some((file) => isFile(file) && CALLS_FILE_FUNCTION.test(readText(file)!));
}

/** Undefined if a JSON file calls a function that reads files: without schemas, its expressions cannot be told from text. */
function expressionsIn({ files }: Module): Expression[] | undefined {
  const [json, native] = [true, false].map((isJson) => files.filter(({ name }) => name.endsWith('.json') === isJson));
  if (json!.some(({ text }) => CALLS_FILE_FUNCTION.test(text))) return undefined;
  const inBody = ({ attributes, blocks }: NativeBody): Expression[] => [
    ...Array.from(attributes.values(), ({ expression }) => expression),
    ...blocks.flatMap(({ body }) => inBody(body)),
  ];
  return native!.flatMap((file) => inBody(parseFile(file, new Diagnostics())));
}

function moduleInstances(
  root: RootModule,
  top: Config,
  isWanted: (config: Config) => boolean,
): { config: Config; scope: Scope }[] {
  const inputs = earlyInputs(root);
  const visit = (config: Config, early: EarlyConfig): { config: Config; scope: Scope }[] => {
    const scope = earlyScope(early, inputs, () => undefined, new Diagnostics());
    const below = [...config.children.values()]
      .filter(isWanted)
      .flatMap((child) =>
        repetitions(child.call!, scope).flatMap((repetition) =>
          visit(child, { module: child.module, call: child.call, parent: early, repetition }),
        ),
      );
    return [{ config, scope }, ...below];
  };
  return visit(top, { module: top.module, call: undefined, parent: undefined });
}

/** The values of `each` or `count` for each instance of a block. */
function repetitions(block: Repetition, scope: Scope): Map<string, Value>[] {
  const { instances } = expand(block, true, scope, new Diagnostics()) ?? {};
  if (!instances || instances.length > MAX_INSTANCES) return [new Map()];
  return instances.map(({ key, eachValue }) => {
    if (typeof key === 'number') return new Map([['count', Value.object([['index', Value.number(key)]])]]);
    return new Map(
      key === undefined
        ? []
        : [
            [
              'each',
              Value.object([
                ['key', Value.string(key)],
                ['value', eachValue ?? Value.DYNAMIC],
              ]),
            ],
          ],
    );
  });
}

function quietly(expression: Expression, scope: Scope): Value {
  const sink = new Diagnostics();
  const value = evaluate(expression, scope, sink);
  return sink.hasErrors ? Value.DYNAMIC : value;
}

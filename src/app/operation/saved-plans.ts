import { posix } from 'node:path';
import { Failure, messageOf, type Diagnostics } from '../../base/index.ts';
import type { EngineContext } from '../../core/engine/index.ts';
import type { InputValue } from '../../core/eval/index.ts';
import { ValueError } from '../../language/values/index.ts';
import { sourceParts } from '../../model/addrs/index.ts';
import { allConfigs, loadConfig, type Config } from '../../model/config/index.ts';
import {
  decodeSavedPlan,
  encodeSavedPlan,
  generatedBlocks,
  type Plan,
  type SavedPlan,
  isPlanBundle,
} from '../../model/plan/index.ts';
import { decrypted, rootCipher } from '../backend/cipher.ts';
import { bookmarkIn } from '../remote/run-bookmark.ts';
import { commonLoadOptions } from '../root/load-options.ts';
import { RootModule } from '../root/root-module.ts';
import { withEngine } from './engine.ts';
import type { Operation } from './operation.ts';
import { diagnosticsToSave } from './saved-diagnostics.ts';

const GENERATED_FILE = '(generated).tf';

/** A saved plan's bytes, and what to call it in messages. */
export interface PlanFile {
  readonly name: string;
  readonly bytes: Uint8Array;
}

export async function encodePlanFile(
  { root, config, stored, workspace, settings, installed }: Operation,
  plan: Plan,
  variables: ReadonlyMap<string, InputValue>,
): Promise<Uint8Array> {
  const configs = [...allConfigs(config)];
  const files = new Map(configs.flatMap(({ module }) => module.files.map(({ name, text }) => [name, text])));
  // The plan may change what it imports, and applying that needs the blocks.
  const generated = generatedBlocks(plan.changes);
  if (generated.length > 0) files.set(GENERATED_FILE, `${generated.join('\n')}\n`);
  const saved: SavedPlan = {
    plan,
    workspace,
    lineage: stored.file?.lineage ?? '',
    serial: stored.file?.serial ?? 0,
    files,
    modules: new Map(configs.map(({ key, module, version }) => [key, { dir: module.dir, version }])),
    providers: new Map(Array.from(installed.values(), ({ source, version }) => [source, version ?? ''])),
    backend: settings,
    diagnostics: diagnosticsToSave(root.sink.list, { env: root.env, config, variables, plan }),
  };
  const cipher = await rootCipher(root, config.module, { kind: 'plan' });
  return cipher.seal(encodeSavedPlan(saved));
}

export async function decodePlanFile(root: RootModule, { name, bytes }: PlanFile): Promise<SavedPlan> {
  if (isPlanBundle(bytes))
    throw new Failure(
      'Not available for a recursive plan',
      `${name} is the plan of many root modules, which "loam show", "loam why" and "loam apply" can use.`,
    );
  if (bookmarkIn(bytes)) {
    const detail = `${name} only names a run of the service, which "loam show" and "loam apply" can use.`;
    throw new Failure('Not available for a remote plan', detail);
  }
  try {
    return decodeSavedPlan(await decrypted(root, 'plan', bytes));
  } catch (cause) {
    throw cause instanceof Failure ? cause : unusablePlanFile(name, cause);
  }
}

export function unusablePlanFile(name: string, cause: unknown): Failure {
  const reason = cause instanceof ValueError ? cause.describe() : messageOf(cause);
  const detail = `Cannot use ${name}: ${reason}. To make one, run: loam plan -out=FILE`;
  return new Failure({ code: 'failed-to-load-plan-file', summary: `Failed to load "${name}" as a plan file` }, detail, {
    cause,
  });
}

/** Gives a saved plan its configuration and schemas, for showing or explaining it. Undefined after an error. */
export async function withSavedPlan<T>(
  root: RootModule,
  file: PlanFile,
  use: (saved: SavedPlan, context: EngineContext) => Promise<T> | T,
): Promise<T | undefined> {
  const saved = await decodePlanFile(root, file);
  const config = await savedConfig(root, saved, root.sink);
  if (root.sink.hasErrors) return undefined;
  const request = { config, state: saved.plan.priorState, workspace: saved.workspace, onlySchemas: true };
  return withEngine(root, request, ({ context }) => use(saved, context));
}

/** The configuration as it was when the plan was made, whatever is on disk now. */
export async function savedConfig(root: RootModule, saved: SavedPlan, sink: Diagnostics): Promise<Config> {
  const { files, modules, providers, plan } = saved;
  const hosts = new Map(
    Array.from(providers.keys(), sourceParts).map(({ host, namespace, type }) => [`${namespace}/${type}`, host]),
  );
  const usual = commonLoadOptions(root);
  return loadConfig(
    {
      ...usual,
      files: {
        list: (dir) =>
          [...files.keys()].filter((path) => posix.dirname(path) === dir).map((path) => posix.basename(path)),
        read: (path) => Buffer.from(files.get(path) ?? ''),
      },
      locate: ({ key }) => Promise.resolve(modules.get(key)),
      defaultHost: (provider) => hosts.get(provider) ?? usual.defaultHost(provider),
      rootVariable: ({ name }) => plan.variables.get(name),
    },
    sink,
  );
}

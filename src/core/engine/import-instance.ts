// The `import` command: one object goes into the state, with no plan.
import type { InstanceAddr } from '../../model/addrs/index.ts';
import { Diagnostics } from '../../base/index.ts';
import { checkProviderReferences } from '../../model/config/index.ts';
import { nodesOf, type InputValue } from '../eval/index.ts';
import type { State } from '../../model/state/index.ts';
import type { EngineContext } from './context.ts';
import { fetchImport } from './fetch-import.ts';
import { inspect } from './inspect.ts';
import { encodeObject, NO_BOOKKEEPING } from './objects.ts';
import type { Subject } from './site.ts';
import type { Walk } from './walk.ts';

export interface ImportOptions {
  readonly addr: InstanceAddr;
  readonly id: string;
  readonly variables: ReadonlyMap<string, InputValue>;
}

/** The state with the object in it. Undefined after an error. */
export async function importInstance(
  context: EngineContext,
  state: State,
  { addr, id, variables }: ImportOptions,
): Promise<State | undefined> {
  if (state.get(addr.id)?.current) {
    const detail = `The state already has an object at ${addr.id}. To put another there, first run: loam state rm '${addr.id}'`;
    return void context.sink.error('Resource already managed by Terraform', detail);
  }
  checkProviderReferences(context.config, context.sink);
  if (context.sink.hasErrors) return undefined;
  const walk = inspect(context, state, { variables, opensEphemerals: true, readsData: true });
  const next = await walk?.run(async () => {
    const subject = await findSubject(walk, addr);
    const object = subject && (await fetchImport(walk, subject, { id, identity: undefined }));
    if (!object) return undefined;
    const changed = state.clone();
    const kept = { ...NO_BOOKKEEPING, skipDestroy: subject.node?.resource.destroy === false };
    changed.setObject(addr, undefined, subject.home, encodeObject(object, subject.schema, kept));
    return changed;
  });
  if (next) await updateOutputs(context, next, variables);
  return next;
}

async function findSubject(walk: Walk, addr: InstanceAddr): Promise<Subject | undefined> {
  const { graph, sink, evaluator } = walk;
  const node = graph.resources.get(addr.blockId);
  if (!node) {
    const isInModule = [...graph.modules.keys()].some(({ path }) => path === addr.module.path);
    if (!isInModule)
      return void sink.error(
        'Import to non-existent module',
        `The configuration has no ${addr.module.path}. Add its module block first.`,
      );
    const block = `  resource "${addr.resource.type}" "${addr.resource.name}" {\n  }`;
    const detail = `First add this to ${addr.module.path || 'the root module'}:\n\n${block}`;
    return void sink.error(
      {
        code: 'resource-address-does-not-exist-in-the-configuration',
        summary: `resource address "${addr.id}" does not exist in the configuration.`,
      },
      detail,
    );
  }
  const absent = (): undefined =>
    void sink.error(
      'Configuration for import target does not exist',
      `The configuration declares no instance ${addr.id}. Check its keys against count or for_each.`,
      node.range,
    );
  if (node.provider.key) {
    const site = await walk.siteAt(addr);
    if (site === 'deferred')
      sink.error(
        'Invalid for_each argument',
        `The provider of ${addr.id} depends on values that are known only after an apply.`,
        node.range,
      );
    return site === 'absent' ? absent() : typeof site === 'object' ? site : undefined;
  }
  const module = await evaluator.findModule(addr.module);
  if (module === 'absent') return absent();
  // Keys that cannot be known yet are taken on trust, or such a resource could never be imported.
  const instances = module && (await walk.expand(node, module))?.expansion.instances;
  if (sink.hasErrors) return undefined;
  if (instances?.every(({ key }) => key !== addr.key)) return absent();
  const subject = await walk.subject(addr, { provider: node.provider.addr, providerKey: undefined });
  return typeof subject === 'object' ? subject : undefined;
}

/** Outputs that the state now decides take their values. One that fails is left for the next plan to report. */
async function updateOutputs(
  context: EngineContext,
  state: State,
  variables: ImportOptions['variables'],
): Promise<void> {
  const walk = inspect({ ...context, sink: new Diagnostics() }, state, { variables });
  await walk?.run(async () => {
    for (const [name, node] of nodesOf(walk.graph, walk.graph.root).outputs) {
      const { status, value } = await walk.evaluator.outcome(node, walk.evaluator.root);
      if (status !== 'ok' || !value?.isWhollyKnown || value.isNull || value.containsMark('ephemeral')) continue;
      const sensitive = node.output.sensitive || value.containsMark('sensitive');
      state.outputs.set(name, { ...state.outputs.get(name), value: value.unmarkedDeep(), sensitive });
    }
  });
}

import { Diagnostics } from '../../base/index.ts';
import { Value } from '../../language/values/index.ts';
import { within } from '../../model/addrs/index.ts';
import type { RemoteObject } from '../../model/provider/index.ts';
import { impliedType } from '../../model/schema/index.ts';
import { markSecrets, secretPaths } from './objects.ts';
import { accept, blameProvider } from './report.ts';
import { retrying } from './retry.ts';
import { about, during, type Site } from './site.ts';
import type { Walk } from './walk.ts';

/** Reads a data source. Inside a `check` block, or if it `mayFail`, its errors are only warnings. */
export async function readData(
  walk: Walk,
  site: Site,
  config: Value,
  mayFail = false,
): Promise<RemoteObject | undefined> {
  const { check } = site.node.resource;
  if (check === undefined && !mayFail) return read(walk, site, config, walk.sink);
  const found = new Diagnostics();
  const object = await read(walk, site, config, found);
  const checked = check && within(site.addr.module.id, `check.${check}`);
  for (const each of found.list)
    walk.sink.add(each.severity === 'error' ? { ...each, severity: 'warning', checked } : each);
  return object;
}

async function read(
  { context }: Walk,
  site: Site,
  config: Value,
  sink: Diagnostics,
): Promise<RemoteObject | undefined> {
  const { emit } = context;
  const { provider, addr, providerMeta } = site;
  const { block } = site.schema;
  const { type } = addr.resource;
  if (!accept(await provider.validateDataConfig({ type, config }), about(site, config), sink)) return undefined;

  const nothing = Value.null(impliedType(block));
  emit({ type: 'apply-start', addr, step: 'read', value: nothing });
  const response = await retrying(context, addr, () =>
    provider.readDataSource({ type, config, address: addr.id, providerMeta }),
  );
  const { state } = response;
  const when = during('When reading', site);
  const isClean =
    accept(response, about(site, config), sink) &&
    blameProvider('Provider produced null object', state.isNull ? ['it returned no object'] : [], when, sink) &&
    blameProvider(
      'Provider produced invalid object',
      state.isWhollyKnown ? [] : ['it left values unknown'],
      when,
      sink,
    );
  const value = isClean ? markSecrets(state, block, { ...secretPaths(config), private: response.private }) : undefined;
  emit({ type: value ? 'apply-complete' : 'apply-errored', addr, step: 'read', value: value ?? nothing });
  return value && { state: value, private: response.private };
}

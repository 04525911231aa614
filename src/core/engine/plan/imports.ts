import type { Diagnostics } from '../../../base/index.ts';
import { Value, ValueError } from '../../../language/values/index.ts';
import { moduleAddr, type InstanceAddr } from '../../../model/addrs/index.ts';
import type { Import } from '../../../model/config/index.ts';
import { coerceValue } from '../../../model/schema/index.ts';
import type { Expansion, ResourceNode } from '../../eval/index.ts';
import { fetchImport } from '../fetch-import.ts';
import { encodeObject, type Bookkeeping, type LiveObject } from '../objects.ts';
import type { Subject } from '../site.ts';
import type { Draft, ImportRequest } from './draft.ts';

/** The import to carry out for an instance: none once the state has its object. */
export function pendingImport({ imports, inputs }: Draft, addr: InstanceAddr): ImportRequest | undefined {
  return imports.size === 0 || inputs.stored.get(addr.id)?.current ? undefined : imports.get(addr.id);
}

export async function importObject(
  draft: Draft,
  subject: Subject,
  request: ImportRequest,
  kept: Bookkeeping,
): Promise<LiveObject | undefined> {
  const { addr, home, schema } = subject;
  if (request.identity) {
    request.identity = fittedIdentity(request.identity, subject, request.block, draft.walk.sink);
    if (!request.identity) return undefined;
  }
  const object = await fetchImport(draft.walk, subject, request);
  if (object) draft.prior.setObject(addr, undefined, home, encodeObject(object, schema, kept));
  // The plan shows the identity as the provider has completed it.
  request.identity &&= object?.identity ?? request.identity;
  return object;
}

function fittedIdentity(given: Value, { schema, addr }: Subject, block: Import, sink: Diagnostics): Value | undefined {
  const refuse = (detail: string): undefined =>
    void sink.error('Invalid import identity argument', detail, block.identity!.range);
  if (!schema.identity) return refuse(`${addr.resource.type} has no identity. Import it by its id instead.`);
  if (!given.isWhollyKnown || given.isNull)
    return refuse('The identity must be an object that is wholly known during the plan.');
  try {
    return coerceValue(schema.identity.block, given.unmarkedDeep());
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return refuse(`It does not fit the identity of ${addr.resource.type}: ${error.describe()}.`);
  }
}

/** An import into a repeated resource must say which instance. */
export function checkImportKeys(
  { imports, walk }: Draft,
  node: ResourceNode,
  resourceId: string,
  { kind }: Expansion,
): boolean {
  const keyless = kind === 'count' || kind === 'for_each' ? imports.get(resourceId) : undefined;
  const detail = `${node.id} has ${kind}, so the address needs an instance key in square brackets.`;
  if (keyless) walk.sink.error("Invalid import 'to' expression", detail, keyless.block.to.range);
  return !keyless;
}

/** An import that matched no instance must not pass in silence: the user believes that the object is managed. */
export async function checkImportsLanded(draft: Draft): Promise<void> {
  const { walk, inputs } = draft;
  for (const { addr } of draft.imports.values()) {
    const isPlanned = draft.changeOf(addr) !== undefined && draft.changeOf(addr)?.action !== 'delete';
    if (isPlanned || !inputs.selection.hasInstance(addr) || (await walk.siteAt(addr)) !== 'absent') continue;
    if (inputs.stored.get(addr.id) && isInOverriddenModule(draft, addr)) continue;
    walk.sink.error(
      'Configuration for import target does not exist',
      `The configuration declares no instance ${addr.id}. Check its keys against count or for_each.`,
    );
  }
}

/** A test plans nothing in such a module. */
function isInOverriddenModule({ walk }: Draft, { module: { steps } }: InstanceAddr): boolean {
  return steps.some((_, depth) => walk.context.test?.moduleOutputs(moduleAddr(steps.slice(0, depth + 1))));
}

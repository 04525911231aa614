import { stringifyJson, plainJson, type Value } from '../../language/values/index.ts';
import type { Importing } from '../../model/plan/index.ts';
import { hideImportId } from './hidden.ts';
import { markSecrets, type LiveObject } from './objects.ts';
import { readObject } from './refresh.ts';
import { accept } from './report.ts';
import { retrying } from './retry.ts';
import { about, type Subject } from './site.ts';
import type { Walk } from './walk.ts';

/** Asks the provider for an existing object by its id or identity, and reads it. Nothing is written. */
export async function fetchImport(
  walk: Walk,
  subject: Subject,
  { id, identity, isSecret = false }: Importing,
): Promise<LiveObject | undefined> {
  const { addr, provider, schema } = subject;
  const { type } = addr.resource;
  const name = id ?? stringifyJson(plainJson(identity!));
  walk.context.emit({ type: 'import-prepare', addr, id: name, isSecret });
  const response = await retrying(walk.context, addr, () => provider.importResource({ type, id, identity }));
  const scrub = (text: string): string => (isSecret ? text.replaceAll(name, '(sensitive value)') : text);
  const diagnostics = response.diagnostics.map((one) => ({
    ...one,
    summary: scrub(one.summary),
    detail: scrub(one.detail),
  }));
  if (!accept({ diagnostics }, { address: undefined, given: about(subject).given }, walk.sink)) return undefined;

  const [found, ...others] = response.objects.filter((object) => object.type === type && !object.state.isNull);
  if (others.length > 0) {
    const detail = `The provider found ${others.length + 1} objects for ${addr.id}, and an address holds only one.`;
    return void walk.sink.error('Multiple import states not supported', detail);
  }
  const hide = (state: Value): Value => (isSecret ? hideImportId(state, name) : state);
  const stub = found && { ...found, state: hide(markSecrets(found.state, schema.block)), tainted: false };
  const object = stub && (await readObject(walk, subject, undefined, stub));
  if (stub && !object) return undefined;
  if (object && !object.state.isNull) return { ...object, state: hide(object.state) };
  const detail = `The provider finds nothing for ${addr.id} under ${scrub(name)}. Check it, and the provider's region or endpoint. To create the object instead, remove the import.`;
  return void walk.sink.error('Cannot import non-existent remote object', detail);
}

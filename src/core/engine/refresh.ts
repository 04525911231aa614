// Brings a stored object up to the provider's schema, and then up to date with the real one.
import { SENSITIVE, unknownAsNull, Value, ValueError } from '../../language/values/index.ts';
import type { RawState, ObjectResponse, RemoteObject } from '../../model/provider/index.ts';
import { normalizeLegacyObject } from '../../model/schema/index.ts';
import type { StoredInstance, StoredObject } from '../../model/state/index.ts';
import { decodeIdentity, markSecrets, secretPaths, type LiveObject } from './objects.ts';
import { leakedWriteOnly } from './propose.ts';
import { accept, blameProvider, type About } from './report.ts';
import { calmly, retrying } from './retry.ts';
import { about, during, type Subject } from './site.ts';
import type { Walk } from './walk.ts';

/** `origin` is the entry as stored, before any `moved` block. A move to another type is the provider's work. */
export async function upgradeObject(
  walk: Walk,
  subject: Subject,
  stored: StoredObject,
  origin: Pick<StoredInstance, 'addr' | 'provider'>,
): Promise<LiveObject | undefined> {
  const isRetyped = origin.addr.resource.type !== subject.addr.resource.type;
  const object = isRetyped ? await retype(walk, subject, stored, origin) : await upgrade(walk, subject, stored);
  if (!object) return undefined;
  if (object.state.isNull) {
    const summary = 'Invalid resource state upgrade';
    return void blameProvider(summary, ['it returned no object'], during('When upgrading', subject), walk.sink);
  }
  const { block } = subject.schema;
  const state = markSecrets(normalizeLegacyObject(unknownAsNull(object.state), block), block, stored);
  return { state, private: object.private, identity: object.identity, tainted: stored.tainted };
}

async function upgrade({ sink }: Walk, subject: Subject, stored: StoredObject): Promise<RemoteObject | undefined> {
  const { provider, schema, addr, home } = subject;
  const { type } = addr.resource;
  const isIdentityNewer =
    stored.identity !== undefined && stored.identitySchemaVersion > (schema.identity?.version ?? Infinity);
  if (stored.schemaVersion > schema.version || isIdentityNewer) {
    const detail = `${addr.id} was stored by a newer version of ${home.provider.source} than the one in use. Select that version or a later one, and run: loam init -upgrade`;
    return void sink.error('Resource instance managed by newer provider version', detail);
  }
  const response = await calmly(subject, () =>
    provider.upgradeState({ type, version: stored.schemaVersion, raw: rawState(stored) }),
  );
  if (!accept(response, aboutStored(subject, stored), sink)) return undefined;
  const object = { state: response.state, private: stored.private };
  if (stored.identity === undefined || !schema.identity) return object;
  // Providers refuse to upgrade an identity that is current.
  if (stored.identitySchemaVersion === schema.identity.version) {
    try {
      return { ...object, identity: decodeIdentity(stored, schema) };
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const detail = `The stored identity of ${addr.id} does not fit what ${home.provider.source} now declares: ${error.describe()}. Use the provider version that stored it, or remove the object from the state and import it again.`;
      return void sink.error('Failed to decode resource identity', detail);
    }
  }
  const request = { type, version: stored.identitySchemaVersion, json: stored.identity };
  const upgraded = await calmly(subject, () => provider.upgradeIdentity(request));
  return accept(upgraded, about(subject), sink) ? { ...object, identity: upgraded.identity } : undefined;
}

async function retype(
  { sink, graph }: Walk,
  subject: Subject,
  stored: StoredObject,
  origin: Pick<StoredInstance, 'addr' | 'provider'>,
): Promise<RemoteObject | undefined> {
  const { provider, addr, home } = subject;
  if (!graph.schemas.get(home.provider.source)?.capabilities.moveResourceState) {
    const detail = `${home.provider.source} cannot turn ${origin.addr.id} into ${addr.id}. Use a removed block and an import block instead.`;
    return void sink.error('Unsupported `moved` across resource types', detail);
  }
  const request = {
    sourceProvider: origin.provider.source,
    sourceType: origin.addr.resource.type,
    sourceVersion: stored.schemaVersion,
    sourceState: rawState(stored),
    sourcePrivate: stored.private,
    sourceIdentity:
      stored.identity === undefined ? undefined : { version: stored.identitySchemaVersion, json: stored.identity },
    targetType: addr.resource.type,
  };
  const response = await calmly(subject, () => provider.moveResourceState(request));
  return accept(response, { ...aboutStored(subject, stored), source: undefined }, sink) ? response : undefined;
}

/** Without its old schema, nothing tells which strings of a stored object are secret, so all count. */
function aboutStored(subject: Subject, { attributes }: StoredObject): About {
  const usual = about(subject);
  const given = (): Value[] => {
    const texts: string[] = [];
    JSON.stringify(typeof attributes === 'string' ? JSON.parse(attributes) : [...attributes.values()], (_, one) => {
      if (typeof one === 'string') texts.push(one);
      return one;
    });
    return [...usual.given!(), ...texts.map((text) => Value.string(text).withMarks([SENSITIVE]))];
  };
  return { ...usual, given };
}

function rawState({ attributes }: StoredObject): RawState {
  return typeof attributes === 'string' ? { json: attributes } : { flatmap: attributes };
}

/** Its `state` is null if the object is gone. */
export async function readObject(
  { context, sink }: Walk,
  subject: Subject,
  deposed: string | undefined,
  known: LiveObject,
): Promise<LiveObject | undefined> {
  const { emit } = context;
  const { provider, addr, providerMeta } = subject;
  const { block } = subject.schema;
  emit({ type: 'refresh-start', addr, deposed, value: known.state });
  const { state: before, private: data, identity } = known;
  const read = (): Promise<ObjectResponse> =>
    provider.readResource({ type: addr.resource.type, state: before, private: data, identity, providerMeta });
  // Some providers take any refusal to mean that the object is gone, and some warn and leave a part of it out.
  const isDoubtful = ({ state, diagnostics }: ObjectResponse): boolean => state.isNull || diagnostics.length > 0;
  const response = await retrying(context, addr, () => calmly(subject, read, isDoubtful));
  const fail = (): undefined => void emit({ type: 'refresh-errored', addr, deposed, value: before });
  if (!accept(response, about(subject, before), sink)) return fail();
  const problems = leakedWriteOnly(block, response.state);
  if (!blameProvider('Provider produced invalid object', problems, during('When refreshing', subject), sink))
    return fail();

  const value = normalizeLegacyObject(unknownAsNull(response.state), block);
  const state = markSecrets(value, block, secretPaths(before));
  emit({ type: 'refresh-complete', addr, deposed, value: state });
  return { state, private: response.private, identity: response.identity, tainted: known.tainted };
}

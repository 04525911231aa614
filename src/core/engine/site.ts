import { formatKey, type InstanceAddr } from '../../model/addrs/index.ts';
import type { Place, ResourceNode } from '../eval/index.ts';
import type { Provider } from '../../model/provider/index.ts';
import type { ResourceSchema } from '../../model/schema/index.ts';
import type { ProviderPlace } from '../../model/state/index.ts';
import type { Value } from '../../language/values/index.ts';
import type { Turn } from './pace/slots.ts';
import { markSecrets } from './objects.ts';
import type { About } from './report.ts';

/** A resource instance with the provider that manages it. It may no longer be in the configuration. */
export interface Subject {
  readonly addr: InstanceAddr;
  readonly schema: ResourceSchema;
  readonly home: ProviderPlace;
  readonly provider: Provider;
  readonly providerMeta: Value | undefined;
  /** Its block, if that is still there. */
  readonly node: ResourceNode | undefined;
  /** Set during a turn that may be one of more than `-parallelism`. */
  readonly turn?: Turn | undefined;
  /** The block that was generated for it, if it has none of its own. */
  readonly generated?: About['source'];
}

/** An instance that the configuration declares, with all its inputs ready. */
export interface Site extends Subject {
  readonly node: ResourceNode;
  readonly place: Place;
}

export function about(
  { addr, node, schema, generated }: Pick<Subject, 'addr' | 'node' | 'schema' | 'generated'>,
  given?: Value,
): About {
  const source = node && { body: node.resource.body, schema: schema.block, range: node.resource.range };
  return { address: addr.id, source: source ?? generated, given: given && (() => markSecrets(given, schema.block)) };
}

export function providerName({ provider, providerKey }: ProviderPlace): string {
  return provider.id + formatKey(providerKey);
}

/** For `blameProvider`. */
export function during(when: string, { addr, home }: Subject): { address: string; provider: string; when: string } {
  return { address: addr.id, provider: providerName(home), when };
}

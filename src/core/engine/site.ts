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
  /** The provider's own configuration, with every secret marked. Any of its messages may quote that. */
  readonly providerSettings?: Value | undefined;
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

/** `sent` are the objects that went to the provider with the call. */
export function about(
  subject: Pick<Subject, 'addr' | 'node' | 'schema' | 'generated' | 'providerSettings'>,
  ...sent: Value[]
): About {
  const { addr, node, schema, generated, providerSettings } = subject;
  const source = node && { body: node.resource.body, schema: schema.block, range: node.resource.range };
  const given = (): Value[] => sent.map((value) => markSecrets(value, schema.block)).concat(providerSettings ?? []);
  return { address: addr.id, source: source ?? generated, given };
}

export function providerName({ provider, providerKey }: ProviderPlace): string {
  return provider.id + formatKey(providerKey);
}

/** For `blameProvider`. */
export function during(when: string, { addr, home }: Subject): { address: string; provider: string; when: string } {
  return { address: addr.id, provider: providerName(home), when };
}

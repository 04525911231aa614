import type { Place, ResourceNode } from '../eval/index.ts';
import { unknownObject, type InstanceResult } from './block-value.ts';
import { checkPostconditions, checkPreconditions, evaluateConfig } from './resource-config.ts';
import type { Walk } from './walk.ts';

/** Opens one instance for the rest of the walk. It stays unknown while its configuration is. */
export async function openEphemeral(walk: Walk, node: ResourceNode, place: Place): Promise<InstanceResult> {
  const site = await walk.site(node, place);
  if (typeof site !== 'object') return site;
  return walk.turns.run(async () => {
    const config = (await checkPreconditions(walk, site)) ? await evaluateConfig(walk, node, place) : undefined;
    if (!config?.isWhollyKnown) return config && unknownObject(node);
    const value = await walk.leases.open(site, config);
    return value && (await checkPostconditions(walk, site, value)) ? value : undefined;
  });
}

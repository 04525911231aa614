// The file that `-generate-config-out` writes.
import { BUILTIN_PROVIDER, compareInstances } from '../addrs/index.ts';
import type { ResourceChange } from './plan.ts';

const HEADER = '# __generated__ by loam\n# Review these blocks, then move them into your own files.\n';

/** Terraform writes them as its providers answer, so all that is steady in its order is that built-in types lead. */
export function generatedBlocks(
  changes: readonly Pick<ResourceChange, 'addr' | 'provider' | 'generatedConfig'>[],
): string[] {
  const rank = ({ provider }: Pick<ResourceChange, 'provider'>): number => Number(provider.source !== BUILTIN_PROVIDER);
  return changes
    .filter(({ generatedConfig }) => generatedConfig !== undefined)
    .sort((a, b) => rank(a) - rank(b) || compareInstances(a.addr, b.addr))
    .map(({ generatedConfig }) => generatedConfig!);
}

export function generatedFileText(blocks: readonly string[]): string {
  return [HEADER, ...blocks.map((block) => `${block}\n`)].join('\n');
}

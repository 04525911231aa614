import { didYouMean, Failure, type Diagnostics, type Range } from '../../base/index.ts';
import type { BackendType } from './backend.ts';

const TYPES = new Map<string, () => Promise<{ backendType: BackendType }>>([
  ['local', () => import('./local-type.ts')],
  ['cloud', async () => ({ backendType: (await import('./cloud/cloud-backend.ts')).cloudType })],
  ['remote', async () => ({ backendType: (await import('./cloud/cloud-backend.ts')).remoteType })],
  ['azurerm', () => import('./azure/azure-backend.ts')],
  ['consul', () => import('./consul/consul-backend.ts')],
  ['gcs', () => import('./gcs/gcs-backend.ts')],
  ['kubernetes', () => import('./kubernetes/kubernetes-backend.ts')],
  ['http', () => import('./http/http-backend.ts')],
  ['cos', () => import('./cos/cos-backend.ts')],
  ['oci', () => import('./oci/oci-backend.ts')],
  ['oss', () => import('./oss/oss-backend.ts')],
  ['pg', () => import('./pg/pg-backend.ts')],
  ['s3', () => import('./s3/s3-backend.ts')],
]);

export const backendNames = (): string[] => [...TYPES.keys()].filter((type) => type !== 'cloud').sort();

const REMOVED = new Set(['artifactory', 'azure', 'etcd', 'etcdv3', 'manta', 'swift']);

export async function backendType(name: string, range?: Range): Promise<BackendType> {
  const load = TYPES.get(name);
  if (load) return (await load()).backendType;
  throw new Failure('Unsupported backend type', whyUnsupported(name), { range });
}

/** For `validate`, which opens no backend. */
export function checkBackendType(name: string, range: Range, sink: Diagnostics): void {
  if (TYPES.has(name)) return;
  sink.add({
    severity: 'error',
    summary: 'Unsupported backend type',
    detail: whyUnsupported(name),
    range,
  });
}

export function whyNoBackend(name: string): string | undefined {
  return TYPES.has(name) ? undefined : whyUnsupported(name);
}

function whyUnsupported(name: string): string {
  if (REMOVED.has(name)) {
    return `The "${name}" backend was removed in Terraform 1.3. Move the state to another backend with Terraform 1.2 first.`;
  }
  const names = backendNames();
  return `loam has no backend named "${name}".${didYouMean(name, names)} It has: ${names.join(', ')}.`;
}

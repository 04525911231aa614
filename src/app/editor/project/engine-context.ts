import { builtinProvisioners } from '../../../adapters/provision/index.ts';
import type { Diagnostics } from '../../../base/index.ts';
import { ProviderPool, type EngineContext } from '../../../core/engine/index.ts';
import { peerOf } from '../../root/peer.ts';
import { currentWorkspace } from '../../root/workspace.ts';
import type { Snapshot } from './snapshot.ts';

/** It has no backend, and providers that can only validate. */
export function engineContext({ root, config, providers, functions }: Snapshot, sink: Diagnostics): EngineContext {
  return {
    config,
    schemas: providers.schemas,
    providers: new ProviderPool(providers.factories),
    provisioners: builtinProvisioners(root.machine),
    workspace: currentWorkspace(root),
    cwd: root.dir,
    functions: () => functions,
    peer: peerOf(root),
    keepsGoing: true,
    // Each provider limits its own calls.
    parallelism: Number.MAX_SAFE_INTEGER,
    stop: new AbortController().signal,
    emit: () => undefined,
    sink,
  };
}

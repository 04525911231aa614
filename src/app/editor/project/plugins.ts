import { setTimeout as sleep } from 'node:timers/promises';
import type { Requirement } from '../../../adapters/install/index.ts';
import { entryOf } from '../../../base/index.ts';
import type { ProviderFactory } from '../../../model/provider/index.ts';
import type { ProviderSchema } from '../../../model/schema/index.ts';
import { diagnosticOf } from '../../errors.ts';
import type { Repository } from '../../root/repository.ts';
import type { RootModule } from '../../root/root-module.ts';
import type { Session } from '../../session.ts';
import { LiveProvider } from './live-provider.ts';
import { Patience } from './patience.ts';
import { trustedProvider, type Refusal } from './trust.ts';

/** Long enough for a cached schema, or for a small provider to describe itself. */
const SCHEMA_PATIENCE_MS = 300;

export interface ReadyProvider {
  readonly schema: ProviderSchema;
  readonly factory: ProviderFactory;
}

/** The providers that may run: one process for each package, whichever root modules use it. */
export class Plugins {
  readonly #session: Session;
  readonly #patience: Patience;
  readonly #live = new Map<string, LiveProvider>();
  /** Those that have been waited for in vain. */
  readonly #slow = new Set<string>();

  constructor(session: Session, onNews: () => void) {
    this.#session = session;
    this.#patience = new Patience(onNews);
  }

  /** Undefined while it is still being checked, or is describing itself. */
  async find(
    root: RootModule,
    need: Requirement,
    repository: Repository,
  ): Promise<ReadyProvider | Refusal | undefined> {
    const key = `${root.dir}\0${need.source}`;
    if (this.#slow.has(key)) return undefined;
    const finding = this.#find(root, need, repository).catch((error: unknown): Refusal => {
      const { code, summary, detail } = diagnosticOf(error, root);
      return { summary: { code, summary }, detail };
    });
    const found = await Promise.race([finding, sleep(SCHEMA_PATIENCE_MS)]);
    if (found) return found;
    this.#slow.add(key);
    this.#patience.follow(finding.then(() => this.#slow.delete(key)));
    return undefined;
  }

  /** Resolves when no provider has anything more to add. */
  settled(): Promise<void> {
    return this.#patience.settled();
  }

  forgetFailures(): void {
    for (const provider of this.#live.values()) provider.forgetFailures();
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#live.values(), (provider) => provider.stop()));
  }

  async #find(root: RootModule, need: Requirement, repository: Repository): Promise<ReadyProvider | Refusal> {
    const trusted = await trustedProvider(root, need, repository);
    if ('summary' in trusted) return trusted;
    const make = (): LiveProvider => new LiveProvider(this.#session.env, root.cacheDir, this.#patience);
    const live = entryOf(this.#live, trusted.packageHash, make);
    const schema = await live.schema(trusted);
    return { schema, factory: live.factory(trusted, schema) };
  }
}

import type { RenewResponse } from '../../model/provider/index.ts';
import { markedPaths, markPaths, SENSITIVE, type Value } from '../../language/values/index.ts';
import type { EngineContext } from './context.ts';
import { accept } from './report.ts';
import { about, type Site } from './site.ts';

/** Longer delays overflow a timer, which then fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

interface Lease {
  readonly site: Site;
  readonly config: Value;
  private: Uint8Array | undefined;
  timer?: ReturnType<typeof setTimeout>;
  renewal?: Promise<void>;
}

/** The ephemeral resources that one walk has opened. They are renewed as needed, and closed newest first. */
export class Leases {
  readonly #context: EngineContext;
  readonly #open: Lease[] = [];

  constructor(context: EngineContext) {
    this.#context = context;
  }

  async open(site: Site, config: Value): Promise<Value | undefined> {
    const { provider, addr } = site;
    const request = { type: addr.resource.type, config };
    if (!accept(await provider.validateEphemeralConfig(request), about(site, config), this.#context.sink))
      return undefined;
    const response = await this.#step('open', { site, config }, () => provider.openEphemeral(request));
    if (!response) return undefined;
    const lease = { site, config, private: response.private };
    this.#open.push(lease);
    this.#renewLater(lease, response);
    // As in Terraform, the schema adds no marks: the whole value is ephemeral, which hides it already.
    return markPaths(response.result, markedPaths(config, 'sensitive'), SENSITIVE);
  }

  async closeAll(): Promise<void> {
    for (let lease = this.#open.pop(); lease; lease = this.#open.pop()) {
      await lease.renewal;
      clearTimeout(lease.timer);
      const { site } = lease;
      const request = { type: site.addr.resource.type, private: lease.private };
      await this.#step('close', lease, () => site.provider.closeEphemeral(request));
    }
  }

  #renewLater(lease: Lease, { renewAt }: RenewResponse): void {
    if (renewAt === undefined) return;
    const { site } = lease;
    const renew = async (): Promise<void> => {
      const request = { type: site.addr.resource.type, private: lease.private };
      const response = await this.#step('renew', lease, () => site.provider.renewEphemeral(request));
      if (!response) return;
      lease.private = response.private ?? lease.private;
      this.#renewLater(lease, response);
    };
    lease.timer = setTimeout(() => (lease.renewal = renew()), Math.min(renewAt - Date.now(), LONGEST_DELAY_MS));
  }

  async #step<T extends RenewResponse>(
    step: 'open' | 'renew' | 'close',
    { site, config }: Pick<Lease, 'site' | 'config'>,
    call: () => Promise<T>,
  ): Promise<T | undefined> {
    const { emit, sink } = this.#context;
    const { addr } = site;
    emit({ type: 'ephemeral-start', addr, step });
    const response = await call();
    const isClean = accept(response, about(site, config), sink);
    emit({ type: isClean ? 'ephemeral-complete' : 'ephemeral-errored', addr, step });
    return isClean ? response : undefined;
  }
}

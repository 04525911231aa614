import type { Diagnostics, Peer, Range, Semaphore } from '../../base/index.ts';
import type { Value } from '../../language/values/index.ts';
import type { AttributePattern, InstanceAddr, ModuleAddr, ProviderConfigAddr } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import type { Provider, Provisioners, ObjectResponse } from '../../model/provider/index.ts';
import type { ProviderPlace } from '../../model/state/index.ts';
import type { Evaluator, Schemas, Surroundings } from '../eval/index.ts';
import type { EngineEvent } from './events.ts';
import type { Pacing } from './pace/pacing.ts';
import type { ProviderPool } from './provider-pool.ts';

/** What every operation of the engine works with. Nothing else reaches the outside. */
export interface EngineContext {
  readonly config: Config;
  readonly schemas: Schemas;
  readonly providers: ProviderPool;
  readonly provisioners: Provisioners;
  readonly workspace: string;
  readonly cwd: string;
  /** `pure` makes `timestamp`, `uuid` and `bcrypt` unknown. Without a timestamp, `plantimestamp` is unknown too. */
  functions(options: { pure: boolean; planTimestamp: string | undefined }): Surroundings['functions'];
  readonly deprecations?: Surroundings['deprecations'];
  /** Which tool to follow where they differ. By default, Terraform. */
  readonly peer?: Peer | undefined;
  /** For an editor: one mistake hides no other. */
  readonly keepsGoing?: boolean | undefined;
  /** For an editor: validation passes over the bodies of these modules' resources. */
  readonly isPassedOver?: ((config: Config) => boolean) | undefined;
  readonly parallelism: number;
  readonly pacing?: Pacing | undefined;
  readonly stop: AbortSignal;
  readonly emit: (event: EngineEvent) => void;
  readonly sink: Diagnostics;
  readonly test?: TestHooks | undefined;
  readonly stopwatch?: Stopwatch | undefined;
  readonly upstreams?: Upstreams | undefined;
  readonly rails?: Rails | undefined;
  /** Sees a provider's settings, with their marks, before the provider does. False once the sink has a refusal. */
  readonly admitProvider?:
    | ((home: ProviderPlace, config: Value, range: Range | undefined) => Promise<boolean>)
    | undefined;
}

/** What the `resources` blocks of `loam.hcl` ask of the engine. */
export interface Rails {
  ignored(addr: InstanceAddr): readonly AttributePattern[];
  /** Always in the same order, so that taking them in turn cannot deadlock. */
  limits(addr: InstanceAddr): readonly Semaphore[];
  /** Undefined unless each of the errors may be tried again after so many attempts. */
  retry(addr: InstanceAddr, errors: readonly string[], attempt: number): NextTry | undefined;
  /** Ends early after an interrupt. */
  pause(ms: number): Promise<void>;
}

export interface NextTry {
  /** The pattern that matched. The error itself may quote a secret. */
  readonly cause: string;
  readonly attempt: number;
  readonly attempts: number;
  readonly pauseMs: number;
}

/** The other root modules of a run, as one root module's plan sees them. */
export interface Upstreams {
  /**
   * What a `terraform_remote_state` will give once the other plan is applied, which may be partly unknown.
   * Undefined if the stored state has the answer, and `failed` once the sink has the reason.
   */
  plannedRead(addr: InstanceAddr, config: Value): Promise<ObjectResponse | 'failed' | undefined>;
  /** The outputs that those blocks have read and that are not known yet, for a message. */
  unknownOutputs(blockIds: ReadonlySet<string>): string[];
}

/** For `-profile`. */
export interface Stopwatch {
  /** A phase has ended. */
  lap(name: string): void;
  /** An instance's turn begins. Gives what to call at its end. */
  turn(addr: InstanceAddr, dependencies: readonly string[]): () => void;
}

/** What a test puts in place of real things, and how it looks at the results. */
export interface TestHooks {
  /** A provider that only pretends, for an object that is mocked or overridden. */
  provider(addr: InstanceAddr, home: ProviderConfigAddr): Promise<Provider> | undefined;
  /** The settings of a provider that the test file configures. */
  providerConfig(home: ProviderConfigAddr, sink: Diagnostics): Value | undefined;
  moduleOutputs(addr: ModuleAddr): Value | undefined;
  /** Called for each pass. The last one's values are those of the plan or the apply. */
  evaluating(evaluator: Evaluator): void;
}

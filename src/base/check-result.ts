export type CheckStatus = 'pass' | 'fail' | 'error' | 'unknown';

/** The verdict on the conditions of one block, and on each of its instances. */
export interface CheckResult {
  readonly kind: 'resource' | 'output' | 'check' | 'var';
  /** Without instance keys, like `module.a.output.id`. */
  readonly configAddr: string;
  readonly status: CheckStatus;
  readonly objects: readonly {
    readonly addr: string;
    readonly status: CheckStatus;
    readonly messages: readonly string[];
  }[];
}

// What front ends are told of the root modules of a recursive command.
import type { Schemas } from '../core/eval/index.ts';
import type { Config } from '../model/config/index.ts';
import type { Plan, BundledRoot, PlanBundle, SavedDiagnostic } from '../model/plan/index.ts';

/** Where one root module of a recursive run stands. */
export type RootStatus = 'planned' | 'waiting' | 'remote' | 'applied' | 'unchanged' | 'passed' | 'failed' | 'skipped';

export interface RootReport {
  /** Its folder, and after a colon its environment, if it has one. */
  readonly name: string;
  readonly status: RootStatus;
  readonly dependsOn: readonly string[];
  /** Why it waits or was skipped. */
  readonly reason?: string | undefined;
  readonly planned?: { readonly plan: Plan; readonly schemas: Schemas; readonly workspace: string } | undefined;
}

/** One root module of a saved recursive plan, ready to be shown. */
export interface SavedRoot extends BundledRoot {
  readonly planned:
    | {
        readonly plan: Plan;
        readonly config: Config;
        readonly schemas: Schemas;
        readonly workspace: string;
        readonly diagnostics: readonly SavedDiagnostic[] | undefined;
        /** For each block, the blocks that it needs directly. */
        readonly dependencies: ReadonlyMap<string, readonly string[]>;
      }
    | undefined;
}

export interface SavedRoots extends PlanBundle {
  readonly roots: readonly SavedRoot[];
}

export interface ListedRoot {
  readonly name: string;
  readonly path: string;
  readonly environment: string | undefined;
  readonly dependsOn: readonly string[];
  /** Counted from 1. A wave needs only earlier ones. */
  readonly wave: number;
  /** The `terraform_remote_state` blocks that read a state of no root module here, and those that only a plan can resolve. */
  readonly outsideReads: readonly string[];
  readonly unresolvedReads: readonly string[];
}

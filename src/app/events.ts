import type { Diagnostic } from '../base/index.ts';
import type { EngineEvent } from '../core/engine/index.ts';
import type { Schemas } from '../core/eval/index.ts';
import type { Profile } from '../core/profile/index.ts';
import type { Status, TestFile, TestEvent, FileResult } from '../core/test-runner/index.ts';
import type { Plan, PlanMode } from '../model/plan/index.ts';
import type { StoredOutput } from '../model/state/index.ts';
import type { RootReport } from './root-reports.ts';

export type InitStep =
  | 'copying-configuration'
  | 'upgrading-modules'
  | 'modules'
  | 'backend'
  | 'providers'
  | 'lock-file-created'
  | 'lock-file-changed'
  | 'empty'
  | 'done';

export type ProgressPhase = 'refresh' | 'apply';

/** Everything that the application tells a front end while it works. */
export type AppEvent =
  | { readonly type: 'diagnostic'; readonly diagnostic: Diagnostic }
  /** A line of progress. */
  | { readonly type: 'log'; readonly message: string }
  /** Something that the user must know and that no program reads. */
  | { readonly type: 'notice'; readonly message: string; readonly isTextOnly?: boolean }
  /** A line of the log that `TF_LOG` turns on. */
  | { readonly type: 'debug'; readonly line: string }
  | { readonly type: 'init'; readonly step: InitStep }
  | { readonly type: 'download'; readonly label: string; readonly received: number; readonly total: number | undefined }
  | { readonly type: 'download-end'; readonly label: string }
  | { readonly type: 'engine'; readonly event: EngineEvent }
  /** The engine's events until `progress-end` are of this many steps, if that is known. */
  | { readonly type: 'progress-start'; readonly phase: ProgressPhase; readonly total: number | undefined }
  | { readonly type: 'progress-end' }
  /** A saved plan was shown when it was made, so people need not see it again. */
  | { readonly type: 'planned'; readonly plan: Plan; readonly schemas: Schemas; readonly isSaved?: boolean }
  /** The plan has passed the gate. */
  | { readonly type: 'applying' }
  | { readonly type: 'applied'; readonly mode: PlanMode }
  | { readonly type: 'outputs'; readonly outputs: ReadonlyMap<string, StoredOutput> }
  /** An event of one root module in a recursive run. */
  | { readonly type: 'root'; readonly name: string; readonly event: AppEvent }
  /** These have the root modules in the order in which they are applied. */
  | { readonly type: 'roots-planned' | 'roots-applied' | 'roots-tested'; readonly roots: readonly RootReport[] }
  | { readonly type: 'profile'; readonly profile: Profile }
  /** From a remote run's log: a message for programs, the text that people see in its place, or both. */
  | { readonly type: 'remote-message'; readonly json?: string; readonly text?: string | Diagnostic | undefined }
  /** What a remote run planned, for people. Programs have had its messages. */
  | { readonly type: 'remote-plan'; readonly plan: Plan; readonly schemas: Schemas }
  | { readonly type: 'tests-start'; readonly files: readonly TestFile[]; readonly schemas: Schemas }
  /** `savedAs` names the file that has the state of a `left-behind` event. */
  | { readonly type: 'test'; readonly event: TestEvent; readonly savedAs: string | undefined }
  | { readonly type: 'tests-end'; readonly results: readonly FileResult[]; readonly status: Status };

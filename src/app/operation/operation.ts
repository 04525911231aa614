import { Failure } from '../../base/index.ts';
import type { EngineEvent } from '../../core/engine/index.ts';
import type { InputValue } from '../../core/eval/index.ts';
import { profileOf, Timings } from '../../core/profile/index.ts';
import type { Config } from '../../model/config/index.ts';
import type { SavedPlan, Plan } from '../../model/plan/index.ts';
import { hasConfigFiles, loadRootConfig } from '../root/configuration.ts';
import { RootModule } from '../root/root-module.ts';
import { checkReadingFitsState, noteTofuFiles } from '../root/tofu-files.ts';
import { type StateAccess, withState } from '../state/access.ts';
import { checkImports } from '../state/recovery.ts';
import { refuseUnfinishedMove } from '../state/unfinished-move.ts';
import { type EngineAccess, type EngineOptions, withEngine, type EngineRequest } from './engine.ts';
import { widthOf } from './pacing.ts';
import type { PlanRequest } from './plan-request.ts';
import { planWithSetAside } from './set-aside-imports.ts';

/** Work on the configuration, the state and the providers together. */
export interface Operation extends StateAccess, EngineAccess {
  readonly root: RootModule;
  readonly config: Config;
}

export interface OperationOptions extends EngineOptions {
  /** Reports at the end where the time went. */
  readonly profile?: boolean | undefined;
}

export interface RunOptions extends OperationOptions {
  /** Names of the front end's own options that were given, and that a remote run would have to refuse. */
  readonly localOnlyOptions?: readonly string[] | undefined;
}

export interface OperationRequest extends OperationOptions, Pick<EngineRequest, 'upstreams' | 'readRemoteState'> {
  readonly config: Config;
  readonly lockFor: string | undefined;
  readonly saved?: SavedPlan | undefined;
  /** Leaves out the engine's progress. */
  readonly isQuiet?: boolean | undefined;
}

/** Undefined after an error. A destroy may run in a folder with no files, since the state says what to do. */
export async function loadForOperation(root: RootModule, mayBeEmpty: boolean): Promise<Config | undefined> {
  if (!mayBeEmpty && !hasConfigFiles(root)) {
    const detail =
      'This folder has no .tf files, and planning without any would destroy everything. Change to the right folder, or if that is what you want, run: loam destroy';
    throw new Failure('No configuration files', detail);
  }
  const config = await loadRootConfig(root, {}, root.sink);
  noteTofuFiles(root, config);
  return root.sink.hasErrors ? undefined : config;
}

/** Opens the state and starts the providers for `use`, and lets go of both afterwards. Undefined after an error. */
export async function withOperation<T>(
  root: RootModule,
  request: OperationRequest,
  use: (operation: Operation) => Promise<T>,
): Promise<T | undefined> {
  const { config, lockFor, saved, profile, parallelism } = request;
  const timings = profile ? startTimings() : undefined;
  timings?.lap('start and load');
  try {
    return await withState(root, { config, lockFor, saved: saved?.backend, workspace: saved?.workspace }, (access) => {
      timings?.lap('lock and read state');
      return withOperationOn(root, access, { ...request, timings }, use);
    });
  } finally {
    timings?.lap('print and close');
    if (timings) root.session.notify({ type: 'profile', profile: profileOf(timings, widthOf(parallelism)) });
  }
}

/** Like `withOperation`, for a state that is open already. */
export function withOperationOn<T>(
  root: RootModule,
  access: StateAccess,
  request: Omit<OperationRequest, 'lockFor'> & Pick<EngineRequest, 'timings' | 'onlySchemas'>,
  use: (operation: Operation) => Promise<T>,
): Promise<T | undefined> {
  const { config, saved, isQuiet } = request;
  const emit = isQuiet ? undefined : (event: EngineEvent): void => root.session.notify({ type: 'engine', event });
  const state = saved?.plan.priorState ?? access.stored.file?.state;
  return withEngine(root, { ...request, state, emit }, (engine) => use({ ...access, ...engine, root, config }));
}

/** Undefined after an error that leaves nothing to show. */
export async function makePlan(
  operation: Operation,
  request: PlanRequest,
  variables: ReadonlyMap<string, InputValue>,
): Promise<Plan | undefined> {
  const { context, root, config } = operation;
  if (context.sink.hasErrors) return undefined;
  refuseUnfinishedMove(operation.stored.file?.state);
  const timestamp = new Date().toISOString().replace(/\.\d+Z$/, 'Z');
  root.session.notify({ type: 'progress-start', phase: 'refresh', total: objectsToRefresh(operation, request) });
  const made = await planWithSetAside(context, operation, { ...request, variables, timestamp }).finally(() =>
    root.session.notify({ type: 'progress-end' }),
  );
  context.stopwatch?.lap('plan');
  const imported = made?.changes.flatMap(({ addr, importing }) => (importing && made.priorState.get(addr.id)) || []);
  checkImports(operation, imported ?? []);
  return made && checkReadingFitsState(root, config, made) ? made : undefined;
}

/** Undefined where only the plan will tell which of them it reads. */
function objectsToRefresh(
  { stored }: Operation,
  { refresh, targets, excludes, invoke }: PlanRequest,
): number | undefined {
  if (refresh !== 'all' || targets.length + excludes.length > 0 || invoke) return undefined;
  let count = 0;
  for (const { addr, current, deposed } of stored.file?.state.instances() ?? [])
    if (addr.resource.mode === 'managed') count += Number(current !== undefined) + deposed.size;
  return count;
}

function startTimings(): Timings {
  const cpu = (): number => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  };
  return new Timings({ now: () => process.uptime() * 1000, cpu });
}

import { type RemoteRuns, type RemoteRun, remoteRunsOf } from '../../adapters/backend/index.ts';
import { Failure } from '../../base/index.ts';
import { valueToHcl } from '../../language/hcl/index.ts';
import { isPattern } from '../../model/addrs/index.ts';
import type { Config, Module } from '../../model/config/index.ts';
import { openBackend } from '../backend/open-backend.ts';
import { DEFAULT_PARALLELISM } from '../operation/pacing.ts';
import type { RunOptions } from '../operation/operation.ts';
import type { PlanRequest } from '../operation/plan-request.ts';
import { readGivenVariables } from '../root/given-variables.ts';
import { RootModule } from '../root/root-module.ts';
import { rootVariables, isExplicit } from '../root/variables.ts';
import { currentWorkspace } from '../root/workspace.ts';
import { encodeBookmark, type RunBookmark } from './run-bookmark.ts';
import { RunFollower } from './run-follower.ts';
import { modeOf, showPlan } from './run-log.ts';

type Request = PlanRequest & RunOptions & { readonly writeMoves?: boolean | undefined };

/** Undefined if the workspace only keeps state. */
export async function openRunner(root: RootModule, config: Config | undefined): Promise<RemoteRunner | undefined> {
  const { backend } = await openBackend(root, { config, stateFiles: {} });
  const workspace = currentWorkspace(root);
  // Naming the store refuses a workspace that this backend cannot have.
  backend.store(workspace);
  const runs = await remoteRunsOf(backend, workspace);
  return runs && new RemoteRunner(root, runs, config?.module);
}

/** Has the service plan and apply for one workspace. Each method gives undefined if it failed or was declined. */
export class RemoteRunner {
  readonly host: string;
  readonly #root: RootModule;
  readonly #runs: RemoteRuns;
  readonly #module: Module | undefined;

  constructor(root: RootModule, runs: RemoteRuns, module: Module | undefined) {
    this.host = runs.place.api.host;
    this.#root = root;
    this.#runs = runs;
    this.#module = module;
  }

  async plan(request: Request, save?: (bytes: Uint8Array) => void): Promise<{ hasChanges: boolean } | undefined> {
    const run = await this.#start(request, save ? 'save' : 'plan');
    if (!run) return undefined;
    await new RunFollower(this.#root, run, true).plan();
    save?.(Buffer.from(encodeBookmark({ host: this.host, runId: run.id })));
    return { hasChanges: run.current.is('has-changes') };
  }

  async apply(request: Request, isApproved: boolean): Promise<object | undefined> {
    if (!isApproved && !this.#root.session.ask)
      throw new Failure(
        'error asking for approval',
        'Input is turned off. To apply without being asked, add -auto-approve.',
      );
    const run = await this.#start(request, 'apply');
    if (!run) return undefined;
    const follower = new RunFollower(this.#root, run, !isApproved);
    await follower.plan();
    return this.#outcome(await follower.apply(isApproved));
  }

  async applySaved(
    { runId }: RunBookmark,
    request: Request & { autoApprove?: boolean | undefined },
  ): Promise<object | undefined> {
    const root = this.#root;
    refuseLocalOptions(root, request);
    const run = await this.#runs.resume(runId);
    if (root.options.variables?.length)
      throw new Failure(
        "Can't set variables when applying a saved plan",
        'A saved run keeps its values. To use others, plan again.',
      );
    if (request.mode !== 'normal' && request.mode !== modeOf(run)) {
      const detail = `You asked for -${request.mode}, but this run was not made with it. Plan again with -${request.mode}.`;
      throw new Failure('Saved plan has another mode', detail);
    }
    if (run.status === 'planned_and_finished') root.log('The saved plan has no changes, so there is nothing to apply.');
    else if (!run.current.is('actions', 'is-confirmable'))
      throw new Failure(
        'Saved plan cannot be applied',
        `Its run is ${run.status.replaceAll('_', ' ')}. Plan again, or see ${run.url}`,
      );
    return this.#outcome(await new RunFollower(root, run, !request.autoApprove).apply(true));
  }

  /** The text that `show -json` prints. */
  async planJson({ runId }: RunBookmark): Promise<string> {
    const run = await this.#runs.resume(runId);
    const json = await run.planJson('json-output');
    if (json === undefined) throw this.#cannotShow(run);
    return json.trim();
  }

  async showPlan({ runId }: RunBookmark): Promise<void> {
    const run = await this.#runs.resume(runId);
    if (!(await showPlan(this.#root, run))) throw this.#cannotShow(run);
  }

  async #start(request: Request, purpose: 'plan' | 'save' | 'apply'): Promise<RemoteRun | undefined> {
    const root = this.#root;
    refuseLocalOptions(root, request);
    const variables = await runVariables(root, this.#module!);
    if (root.sink.hasErrors) return undefined;
    const attributes = {
      variables,
      'is-destroy': request.mode === 'destroy',
      'refresh-only': request.mode === 'refresh-only',
      refresh: request.refresh !== 'none',
      'target-addrs': idsOf(request.targets),
      'replace-addrs': idsOf(request.replace),
    };
    const run = await this.#runs.start({ cwd: root.dir, purpose, attributes });
    const name = request.isRefreshCommand ? 'refresh' : purpose === 'apply' ? 'apply' : 'plan';
    root.log(`Running ${name} in ${this.host}. To follow it in a browser, visit:\n${run.url}\n`);
    return run;
  }

  #outcome(isApplied: boolean): object | undefined {
    if (!isApplied) this.#root.log('Apply discarded.');
    return isApplied ? {} : undefined;
  }

  #cannotShow({ url }: RemoteRun): Failure {
    const detail = `${this.host} did not hand it over in a form that loam can show. Its JSON needs admin access to the workspace. See ${url}`;
    return new Failure('Cannot show the remote plan', detail);
  }
}

/** These have no counterpart at the service. */
function refuseLocalOptions({ options: { stateFiles }, settings }: RootModule, request: Request): void {
  const [rail] = settings.rails;
  if (rail || settings.policies.length > 0) {
    const detail = `The service plans and applies this workspace, and does not read loam.hcl, so its ${rail ? 'resources blocks' : 'policies'} would guard nothing. Move them to a loam.hcl that does not cover this folder, or set the workspace's execution mode to local.`;
    throw new Failure('Not available in a remote run', detail, { range: rail?.range });
  }
  const isUsed = {
    '-exclude': request.excludes.length,
    '-protect': request.protect?.length,
    '-allow-destroy': request.allowDestroy?.length,
    '-policies': request.policies?.length,
    '-override-policy': request.overridePolicies?.length,
    '-lint': request.lint,
    '-write-moves': request.writeMoves,
    '-invoke': request.invoke,
    '-converge': request.allowDeferral,
    '-minimal-refresh': request.refresh === 'changed',
    '-generate-config-out': request.generateConfigOut,
    '-parallelism': (request.parallelism ?? DEFAULT_PARALLELISM) !== DEFAULT_PARALLELISM,
    '-profile': request.profile,
    '-deprecation': request.deprecations,
    '-state': stateFiles?.state,
    '-state-out': stateFiles?.stateOut,
    '-backup': stateFiles?.backup,
    'An address with a wildcard': [...request.targets, ...request.replace].some(isPattern),
  };
  const what = Object.entries(isUsed).find(([, value]) => value)?.[0] ?? request.localOnlyOptions?.[0];
  if (!what) return;
  const detail = `${what} works only where loam itself plans. Leave it out, or set the workspace's execution mode to local.`;
  throw new Failure('Not available in a remote run', detail);
}

function idsOf(addresses: readonly { id: string }[]): string[] | undefined {
  return addresses.length > 0 ? addresses.map(({ id }) => id) : undefined;
}

/**
 * Those given for this run, and with a cloud block those from the environment: under the remote backend a stray TF_VAR_
 * must not beat the workspace's value. The automatic files travel in the upload, where the workspace's variables beat them.
 */
async function runVariables(root: RootModule, module: Module): Promise<{ key: string; value: string }[]> {
  const values = await rootVariables(root, module, 'leave');
  if (root.sink.hasErrors) return [];
  const sources = readGivenVariables(root, root.sink);
  return [...values].flatMap(([key, { value }]) => {
    const source = sources.get(key)!;
    const isSent = source.origin === 'environment' ? module.backend?.type === 'cloud' : isExplicit(root, source);
    return isSent ? { key, value: valueToHcl(value) } : [];
  });
}

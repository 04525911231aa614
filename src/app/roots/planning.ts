// One round of plans, in which each root module is planned against the planned outputs of those that it reads.
import { type Diagnostic, type DiagnosticCode, Failure, entryOf, compareText } from '../../base/index.ts';
import type { Upstreams } from '../../core/engine/index.ts';
import { Value } from '../../language/values/index.ts';
import type { InstanceAddr } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import type { Plan, PlanMode, SavedDiagnostic } from '../../model/plan/index.ts';
import { remoteStateRequest, type ObjectResponse, readRemoteState } from '../../model/provider/index.ts';
import { readRecord, hasSettingsOf } from '../backend/backend-record.ts';
import { remoteStateReader } from '../backend/remote-state.ts';
import { diagnosticOf } from '../errors.ts';
import { makeGuardedPlan } from '../guards/guard.ts';
import type { EngineOptions } from '../operation/engine.ts';
import type { Candidate } from '../operation/candidate.ts';
import { withOperationOn, loadForOperation } from '../operation/operation.ts';
import type { PlanRequest } from '../operation/plan-request.ts';
import { diagnosticsToSave, type SecretSources } from '../operation/saved-diagnostics.ts';
import { encodePlanFile } from '../operation/saved-plans.ts';
import { remoteRunner } from '../remote/entry.ts';
import type { RootStatus, RootReport } from '../root-reports.ts';
import { RootModule } from '../root/root-module.ts';
import { rootVariables } from '../root/variables.ts';
import { listed } from '../state/listing.ts';
import type { StateAccess } from '../state/place.ts';
import { type Member, settledBackend, wavesOf, upstreamNames } from './graph.ts';
import { storedReads, plannedOutputs, deletedWhileInUse } from './reads.ts';
import { Scheduler } from './scheduler.ts';
import type { SelectedRoots } from './selection.ts';
import { openUnit, type Unit } from './units.ts';

export interface MemberPlan extends Candidate {
  /** The member that each pending read waits for, by the read's address. */
  readonly sources: ReadonlyMap<string, string>;
  /** The saved plan, if one was asked for. */
  readonly bytes?: Uint8Array | undefined;
}

export interface Outcome {
  readonly status: RootStatus;
  readonly reason?: string | undefined;
  readonly planned?: MemberPlan | undefined;
  /** For a saved run: what has been reported by now, and is not in the member's own saved plan. */
  readonly unsaved?: (() => SavedDiagnostic[]) | undefined;
}

export interface Round {
  readonly roots: SelectedRoots;
  /** Those to plan, upstreams first. */
  readonly members: readonly Member[];
  /** What became of the others, in earlier rounds. */
  readonly finished: ReadonlyMap<Member, Outcome>;
  readonly request: (member: Member) => PlanRequest & EngineOptions;
  /** Lends a member's state, under its lock. */
  readonly withAccess: <T>(
    member: Member,
    root: RootModule,
    config: Config,
    use: (access: StateAccess) => Promise<T>,
  ) => Promise<T>;
}

const UNKNOWN_EXPANSION: readonly DiagnosticCode[] = [
  'invalid-count-argument',
  'invalid-for-each-argument',
  'invalid-for-each-set-argument',
  'invalid-import-id-argument',
];

export async function planRound(round: Round): Promise<Map<Member, Outcome>> {
  const scheduler: Scheduler<Outcome> = new Scheduler((member) => new MemberPlanner(round, member, scheduler).run());
  const outcomes = await scheduler.runAll(round.members, round.roots.slots, ({ upstreams }) => upstreams);
  warnOfDeletions(outcomes);
  return outcomes;
}

/** Plans one member, and answers its engine's questions about the others. */
class MemberPlanner implements Upstreams {
  readonly #round: Round;
  readonly #member: Member;
  readonly #scheduler: Scheduler<Outcome>;
  readonly #root: RootModule;
  readonly #request: PlanRequest & EngineOptions;
  readonly #sources = new Map<string, string>();
  readonly #unknown = new Map<string, string[]>();
  #config: Config | undefined;
  #secrets: Pick<SecretSources, 'variables' | 'plan'> = {};
  /** How many diagnostics its saved plan holds. */
  #saved = 0;
  /** Set once an upstream has made this plan pointless. Whatever it reports from then on is dropped. */
  #abandoned: Outcome | undefined;

  constructor(round: Round, member: Member, scheduler: Scheduler<Outcome>) {
    this.#round = round;
    this.#member = member;
    this.#scheduler = scheduler;
    const request = round.request(member);
    const own = request.allowDestroy?.filter(({ root }) => root === member.name);
    this.#request = {
      ...request,
      rootName: member.name,
      allowDestroy: own?.map(({ target }) => ({ root: undefined, target })),
    };
    this.#root = openUnit(round.roots.outer, member, {}, () => this.#abandoned !== undefined);
  }

  async run(): Promise<Outcome> {
    const root = this.#root;
    if (root.session.trapInterrupts().stop.aborted) return { status: 'skipped', reason: 'the run was interrupted' };
    const outcome = await this.#plan().catch((error: unknown) => void root.sink.add(diagnosticOf(error, root)));
    if (this.#abandoned) return this.#abandoned;
    this.#explainUnknowns();
    const status = outcome && !root.sink.hasErrors ? outcome.status : 'failed';
    return { ...outcome, status, unsaved: () => this.#unsaved() };
  }

  /** They are stored in the clear, so where plans are encrypted, they go without what may quote a value. */
  #unsaved(): SavedDiagnostic[] {
    const { sink, env } = this.#root;
    const isEncrypted = Boolean(this.#config?.module.encryption ?? env.TF_ENCRYPTION);
    const bare = (one: Diagnostic): Diagnostic => ({
      ...one,
      summary: one.code === 'provider-diagnostic' ? "A provider's message" : one.summary,
      detail: "Plans are encrypted here, so the details are only in the run's own output.",
    });
    const late = sink.list.slice(this.#saved);
    return diagnosticsToSave(isEncrypted ? late.map(bare) : late, { ...this.#secrets, env, config: this.#config });
  }

  async #plan(): Promise<Outcome | undefined> {
    const [root, member, request] = [this.#root, this.#member, this.#request];
    // First, so that a mistake in one that has to wait still stops the run before any change.
    const config = (this.#config = await loadMemberConfig(root, member, request.mode === 'destroy'));
    if (!config) return undefined;
    for (const upstream of request.mode === 'normal' ? member.writtenUpstreams : []) {
      // What it reads of that one does not pass through a state, so it cannot be known before that is applied.
      if ((await this.#planOf(upstream))?.applyable)
        this.#abandon('waiting', `${upstream.name} has to be applied first`);
    }
    if (this.#abandoned) return undefined;
    if (await remoteRunner(root, config)) return { status: 'remote', reason: 'its workspace runs remotely' };
    const { graph } = this.#round.roots;
    return this.#round.withAccess(member, root, config, async (access) => {
      // A destroy needs its order even where the configuration no longer has the read.
      for (const { addr, object } of request.mode === 'destroy' ? storedReads(access.stored.state) : [])
        await graph.link(member, addr.blockId, remoteStateRequest(object));
      return withOperationOn(
        root,
        access,
        { ...request, config, upstreams: this, readRemoteState: graph.reader(root, config) },
        async (operation): Promise<Outcome | undefined> => {
          const variables = await rootVariables(root, config.module, 'ask');
          this.#secrets = { variables };
          const plan = await makeGuardedPlan(operation, request, variables);
          this.#secrets = { variables, plan };
          if (!plan) return undefined;
          graph.noteSecrets(member, plan);
          const { stored, installed, workspace, context } = operation;
          const bytes = request.isSaved ? await encodePlanFile(operation, plan, variables) : undefined;
          this.#saved = root.sink.list.length;
          const planned = {
            root,
            stored,
            installed,
            workspace,
            plan,
            config,
            variables,
            bytes,
            schemas: context.schemas,
            sources: this.#sources,
          };
          return { status: 'planned', planned };
        },
      );
    });
  }

  async plannedRead(addr: InstanceAddr, config: Value): Promise<ObjectResponse | 'failed' | undefined> {
    try {
      const request = remoteStateRequest(config, addr.id);
      const upstream = await this.#round.roots.graph.link(this.#member, addr.blockId, request);
      // A destroy needs the outputs that are about to go, and a refresh changes no object.
      if (!upstream || this.#request.mode !== 'normal') return undefined;
      const plan = await this.#planOf(upstream);
      if (this.#abandoned) throw new Failure('Operation cancelled', 'The plan of an upstream root module is missing.');
      if (!plan) return undefined;
      // The real read is made all the same, so that a lack of access shows now and not in the apply.
      const stored = await remoteStateReader(this.#root, this.#config!)(request);
      if (stored && plan.outputs.every(({ action }) => action === 'no-op')) return undefined;
      const outputs = plannedOutputs(plan);
      const unknown = [...outputs].flatMap(([name, { value }]) =>
        value.isWhollyKnown ? [] : `output.${name} of ${upstream.name}`,
      );
      entryOf(this.#unknown, addr.blockId, (): string[] => []).push(...unknown);
      this.#sources.set(addr.id, upstream.name);
      return await readRemoteState(config.unmarkedDeep(), async () => outputs, addr.id);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#root.sink.add({ ...error.diagnostic, address: addr.id });
      return 'failed';
    }
  }

  unknownOutputs(blockIds: ReadonlySet<string>): string[] {
    return [...new Set([...this.#unknown].flatMap(([id, names]) => (blockIds.has(id) ? names : [])))].sort(compareText);
  }

  /** Undefined if this round does not plan it. A failed upstream never falls back to its stored outputs. */
  async #planOf(upstream: Member): Promise<Plan | undefined> {
    const { members, finished, roots } = this.#round;
    if (roots.inOtherShards.has(upstream)) {
      const detail = `${this.#member.name} turns out to read ${upstream.name}, which another shard has. To keep them together, add to loam.hcl:\n  root "${this.#member.path}" { after = ["${upstream.path}"] }`;
      throw new Failure('A read crosses shards', detail);
    }
    const outcome = members.includes(upstream)
      ? await this.#scheduler.need(this.#member, upstream)
      : finished.get(upstream);
    if (outcome?.status === 'failed' || outcome?.status === 'skipped')
      this.#abandon('skipped', `it depends on ${upstream.name}`);
    else if (outcome?.status === 'waiting' || outcome?.planned?.plan.deferred.length)
      this.#abandon('waiting', `${upstream.name} needs another round`);
    return outcome?.status === 'planned' ? outcome.planned!.plan : undefined;
  }

  #abandon(status: 'skipped' | 'waiting', reason: string): void {
    if (this.#abandoned?.status !== 'skipped') this.#abandoned = { status, reason };
  }

  #explainUnknowns(): void {
    const { sink } = this.#root;
    const outputs = this.unknownOutputs(new Set(this.#unknown.keys()));
    if (outputs.length === 0 || !sink.list.some(({ code }) => UNKNOWN_EXPANSION.includes(code))) return;
    const detail = `These are known only after their root modules are applied:\n${listed(outputs)}\n\nIf the error above comes from one of them, add -converge to apply in rounds.`;
    sink.error('Upstream output is not known yet', detail);
  }
}

/** Undefined after an error. */
export async function loadMemberConfig(root: RootModule, unit: Unit, mayBeEmpty: boolean): Promise<Config | undefined> {
  const config = await loadForOperation(root, mayBeEmpty);
  const [wanted, record] = [config && (await settledBackend(root, config.module, unit)), readRecord(root)];
  if (!wanted || !record || hasSettingsOf(record, wanted)) return config;
  const detail =
    'Its backend_config in loam.hcl has changed since the last init. To use the new place, run: loam init -recursive -reconfigure';
  throw new Failure('Backend configuration changed', detail);
}

function warnOfDeletions(outcomes: ReadonlyMap<Member, Outcome>): void {
  for (const [member, { planned }] of outcomes) {
    for (const upstream of planned?.plan.mode === 'normal' ? member.upstreams : []) {
      const plan = outcomes.get(upstream)?.planned?.plan;
      const addresses = plan ? deletedWhileInUse(plan, planned!.plan) : [];
      if (addresses.length === 0) continue;
      const detail = `${upstream.name} is applied first, and deletes these while ${member.name} still uses them:\n${listed(addresses)}\n\nIf the service refuses to delete what is in use, work in two steps: first stop using them, and then delete them.`;
      planned!.root.sink.warn('An upstream object is deleted while in use', detail);
    }
  }
}

export function reportsOf(outcomes: ReadonlyMap<Member, Outcome>, mode: PlanMode): RootReport[] {
  const ordered = wavesOf([...outcomes.keys()].sort((a, b) => compareText(a.name, b.name)));
  return (mode === 'destroy' ? ordered.reverse() : ordered)
    .flat()
    .map((member) => ({ name: member.name, dependsOn: upstreamNames(member), ...outcomes.get(member)! }));
}

import { Diagnostics, entryOf, plural } from '../../../base/index.ts';
import { Value } from '../../../language/values/index.ts';
import { instanceAddr, isPattern, parseTargetText, selects, type Selector } from '../../../model/addrs/index.ts';
import { isReplace, type Deferral, type OutputChange, type Plan } from '../../../model/plan/index.ts';
import type { InputValue } from '../../eval/index.ts';
import type { EngineContext } from '../context.ts';
import { inspect } from '../inspect.ts';
import { driftCauses, referenceCauses, type Inquiry, type ExplainUpstream } from './attributes.ts';
import { gathered, type Cause } from './cause.ts';
import { changeCause } from './changes.ts';
import { deferralCause } from './deferrals.ts';
import { Evidence } from './evidence.ts';
import { ExpressionTracer } from './expressions.ts';
import { explainingLines, steadyPlaces } from './other-attributes.ts';
import { clueOf, knownOrSuspected, NO_CLUE, type FindEdits, type Means } from './suspects.ts';

const MOST_ANSWERS = 20;

/** Asks about every replacement, however many there are. */
export const REPLACEMENTS = { id: 'replacements' } as const;

export type Question = Selector | typeof REPLACEMENTS;

/** What only the caller can know. */
export interface Help {
  readonly ofUpstream?: ExplainUpstream | undefined;
  readonly findEdits?: FindEdits | undefined;
}

/** Traces each change at an address to its first causes. None if the plan does not know the address. */
export async function explain(
  context: EngineContext,
  plan: Plan,
  question: Question,
  help: Help = {},
): Promise<Cause[]> {
  const replacements = plan.changes.filter(({ action }) => isReplace(action));
  if (question === REPLACEMENTS && replacements.length === 0) return [];
  const variables = new Map<string, InputValue>();
  for (const name of context.config.module.variables.keys()) {
    variables.set(name, { value: plan.variables.get(name) ?? Value.DYNAMIC, isPlanned: true });
  }
  // The plan has reported what there was to report.
  const walk = inspect({ ...context, sink: new Diagnostics() }, plan.priorState, { variables, plan });
  if (!walk) return [];
  return walk.run(async () => {
    await walk.evaluateAll(({ kind }) => kind !== 'import' && kind !== 'check');
    const inquiry = newInquiry(new Evidence(plan, walk), help);
    return question === REPLACEMENTS
      ? gathered(replacements, (change) => inquiry.ofChange(change))
      : answer(inquiry, question as Selector);
  });
}

function newInquiry(evidence: Evidence, { ofUpstream, findEdits }: Help): Inquiry {
  const steady = new Map<string, Promise<Set<string>>>();
  let explained: Promise<Map<string, number>> | undefined;
  const means: Means = {
    steady: (reach) => entryOf(steady, reach, () => steadyPlaces(evidence, reach)),
    explained: () => (explained ??= explainingLines(evidence)),
    findEdits,
  };
  const explainTrace: Inquiry['explain'] = (causes, clue, here) => knownOrSuspected(causes, clue, here, means);
  const ofDeferred = (address: string): Promise<readonly Cause[]> =>
    evidence.once(`deferred ${address}`, async () => {
      const deferral = evidence.deferralOf(address);
      return deferral ? [await deferralCause(inquiry, deferral)] : [];
    });
  const inquiry: Inquiry = {
    evidence,
    tracer: new ExpressionTracer(evidence, {
      ofDeferred,
      explain: explainTrace,
      ofReference: (...reference) => referenceCauses(inquiry, ...reference),
    }),
    ofChange: (change) =>
      evidence.once(`change ${change.addr.id} ${change.deposed}`, async () => [await changeCause(inquiry, change)]),
    ofDeferred,
    explain: explainTrace,
    ofUpstream,
  };
  return inquiry;
}

async function answer(inquiry: Inquiry, selector: Selector): Promise<Cause[]> {
  const { evidence } = inquiry;
  const { changes, drift, deferred, outputs, priorState } = evidence.plan;
  const output = outputs.find(({ name }) => selector.id === `output.${name}`);
  if (output) return [await outputCause(inquiry, output)];

  const matching = changes.filter(({ addr }) => selects(selector, addr));
  const planned = new Set(matching.map(({ addr }) => addr.id));
  const eventful = matching.filter(
    ({ addr, action, previousAddr, importing }) =>
      action !== 'no-op' || previousAddr || importing || evidence.driftOf(addr),
  );
  const causes: Cause[] = [
    ...(await gathered(eventful.slice(0, MOST_ANSWERS), (change) => inquiry.ofChange(change))),
    ...(await gathered(
      deferred.filter((one) => concerns(selector, one)),
      ({ address }) => inquiry.ofDeferred(address),
    )),
    ...drift
      .filter(({ addr }) => selects(selector, addr) && !planned.has(addr.id))
      .map((change) => ({
        subject: `${change.addr.id} changes only in the state`,
        because: driftCauses(evidence, change, []),
      })),
  ];
  const more = eventful.length - MOST_ANSWERS;
  if (more > 0) causes.push({ subject: `${plural(more, 'more change')} not shown. Name one to see its causes.` });
  const isKnown = matching.length > 0 || [...priorState.instances()].some(({ addr }) => selects(selector, addr));
  return causes.length > 0 || !isKnown
    ? causes
    : [{ subject: `${selector.id} ${unchanged(evidence.plan, matching.length > 0)}` }];
}

function unchanged({ complete }: Plan, isPlanned: boolean): string {
  return isPlanned || complete
    ? 'has no change in this plan'
    : 'has no change here, but this plan is incomplete and may not have reached it';
}

/** The instances of what is deferred are not known, so an address inside it counts too. */
function concerns(selector: Selector, { address }: Deferral): boolean {
  const { module, resource } = parseTargetText(address)!;
  if (resource && selects(selector, instanceAddr(module, resource, undefined))) return true;
  const isInside = (inner: string, outer: string): boolean =>
    inner.startsWith(outer) && /^(?:$|[.[])/.test(inner.slice(outer.length));
  return (
    isInside(selector.id, address) || (isPattern(selector) ? selector.id === '**' : isInside(address, selector.id))
  );
}

async function outputCause(inquiry: Inquiry, { name, action, before, after, sensitive }: OutputChange): Promise<Cause> {
  if (action === 'no-op') return { subject: `output.${name} has no change in this plan` };
  const { evidence, tracer } = inquiry;
  const { root } = evidence.walk.evaluator;
  const node = root.nodes.outputs.get(name);
  const causes = node && action === 'update' ? await tracer.trace([node.output.value, []], { module: root }) : [];
  const subject = `output.${name} ${{ create: 'is new', update: 'changes', delete: 'is removed' }[action]}`;
  const range = node?.output.value.range;
  const because = await inquiry.explain(causes, sensitive ? NO_CLUE : clueOf(before, after), range);
  return { subject, range, before, after, isSecret: sensitive, because };
}

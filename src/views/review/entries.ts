// A plan as a list for a reviewer: the one source of the summary, the pull-request comment and the page.
import { compareText, groupBy, printable, printableLine } from '../../base/index.ts';
import { SecretSearch, type Cause } from '../../core/engine/index.ts';
import { formatPath, type Value } from '../../language/values/index.ts';
import { withoutSecretKeys } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import {
  changedAttributes,
  isReplace,
  type Plan,
  type PlanBundle,
  type ResourceChange,
  type SavedDiagnostic,
} from '../../model/plan/index.ts';
import { causesText } from '../causes-text.ts';
import { actionSymbol, reasonNote } from '../change-header.ts';
import { changeText, diffChange, invocationText, outputChangesText } from '../change-text.ts';
import { NO_COLORS, type Colors } from '../colors.ts';
import { DEFERRAL_WORDS } from '../deferral-words.ts';
import type { Folding, Pen } from '../diff/pen.ts';
import { guardNotes, type GuardNote } from '../guard-notes.ts';
import { objectName } from '../object-name.ts';
import { planPen, type TextOptions } from '../object-text.ts';
import { movedBlocks } from '../rename-text.ts';
import { isWorthShowing, shownDrift } from '../shown-changes.ts';
import { planTotals, countAllChanges } from '../totals.ts';
import type { Schemas } from '../view.ts';
import { KIND_TITLES, type Entry, type Kind, type Review } from './entry.ts';
import { failedCheckEntries, isProblem, problemCount, problemEntries } from './problems.ts';

const MOST_ATTRIBUTES = 4;
const NOT_ALL_PLANNED = 'Some root modules are not planned here. Each is listed as deferred, with the reason.';

const STOPPED = 'This plan stopped at an error. It may be incomplete, and cannot be applied.';
const NO_RECORD = 'The release that saved this plan kept none of its warnings or errors.';
/** A comment has little room, and the page can unfold. */
const FOLDING: Folding = { sameLines: 10, sameCharacters: 120, newLines: 200, oldLines: 50, characters: 1000 };

/** What is known of a plan that was saved. */
export interface PlanRecord {
  readonly config: Config;
  readonly diagnostics: readonly SavedDiagnostic[] | undefined;
  /** Of its replacements. */
  readonly causes?: readonly Cause[] | undefined;
}

export interface ReviewedRoot {
  readonly name: string;
  readonly reason?: string | undefined;
  readonly planned?: { readonly plan: Plan; readonly schemas: Schemas; readonly workspace?: string } | undefined;
  readonly record?: PlanRecord | undefined;
  /** Those that are not in its record. */
  readonly diagnostics?: readonly SavedDiagnostic[];
}

export function reviewOf(plan: Plan, options: TextOptions, record?: PlanRecord): Review {
  const entries = reviewEntries(plan, options, record);
  return {
    headline: headline([plan], entries, plan.errored),
    caveats: [...problemCount(entries), ...caveats(plan, record)],
    entries,
    moved: movedBlocks(plan).join('\n'),
  };
}

/** Each address and module begins with the name of its root module. */
export function reviewOfRoots(
  roots: readonly ReviewedRoot[],
  colors: Colors,
  { diagnostics, errored }: Omit<PlanBundle, 'roots'> = { diagnostics: [], errored: false },
): Review {
  const reviews = roots.map(({ name, planned, record, reason = '', diagnostics: more = [] }) => {
    const root = printableLine(withWorkspace(name, planned?.workspace));
    const own = planned ? reviewEntries(planned.plan, { schemas: planned.schemas, colors }, record) : [];
    const entries: Entry[] = [...own, ...problemEntries(more)].map((entry) => ({
      ...entry,
      address: `${root}: ${entry.address}`,
      module: `${root} ${entry.module}`.trim(),
      ...(entry.blockId && {
        blockId: `${name}: ${entry.blockId}`,
        steps: [{ name, key: undefined }, ...entry.steps!],
      }),
    }));
    const waits = !planned && !entries.some(({ kind }) => kind === 'error');
    if (waits) entries.push({ kind: 'defer', symbol: '?', address: root, module: root, note: printable(reason) });
    const moved = planned ? movedBlocks(planned.plan).join('\n') : '';
    return {
      entries,
      caveats: planned ? caveats(planned.plan, record) : waits ? [NOT_ALL_PLANNED] : [],
      moved: moved ? `# In ${root}\n${moved}` : [],
    };
  });
  const entries = byKind([...problemEntries(diagnostics), ...reviews.flatMap((review) => review.entries)]);
  const plans = roots.flatMap(({ planned }) => planned?.plan ?? []);
  return {
    headline: headline(plans, entries, errored),
    caveats: [
      ...new Set([
        ...problemCount(entries),
        ...(errored ? [STOPPED] : []),
        ...reviews.flatMap((review) => review.caveats),
      ]),
    ],
    entries,
    moved: reviews.flatMap(({ moved }) => moved).join('\n'),
  };
}

/** A folder works in whichever workspace was last selected there, which whoever approves has to see. */
export function withWorkspace(name: string, workspace = 'default'): string {
  return workspace === 'default' || name.endsWith(`:${workspace}`) ? name : `${name} (workspace ${workspace})`;
}

function byKind(entries: readonly Entry[]): Entry[] {
  const groups = groupBy(entries, ({ kind }): string => kind);
  return Object.keys(KIND_TITLES).flatMap(
    (kind) => groups.get(kind)?.sort((a, b) => compareText(a.module, b.module)) ?? [],
  );
}

function reviewEntries(plan: Plan, options: TextOptions, record: PlanRecord | undefined): Entry[] {
  const pen = { ...planPen(plan, options), folding: FOLDING };
  const entries = [
    ...(record ? (record.diagnostics ? problemEntries(record.diagnostics) : failedCheckEntries(plan)) : []),
    ...changeEntries(plan, options, pen, record),
    ...driftEntries(plan, options, pen),
    ...invocationEntries(plan, options, pen),
    ...deferralEntries(plan),
    ...outputEntries(plan, options, pen),
    ...guardNotes(plan).map(guardEntry),
  ].map((entry) => withKeysHidden(entry, pen));
  return byKind(entries);
}

function withKeysHidden(entry: Entry, { secretKeys }: Pen): Entry {
  if (!secretKeys?.length) return entry;
  const hide = (text: string): string => withoutSecretKeys(text, secretKeys);
  const { address, note, diff, wholeDiff } = entry;
  return {
    ...entry,
    address: hide(address),
    note: hide(note),
    ...(diff && { diff: () => hide(diff()) }),
    ...(wholeDiff && { wholeDiff: () => hide(wholeDiff()) }),
  };
}

function changeEntries(plan: Plan, options: TextOptions, pen: Pen, record: PlanRecord | undefined): Entry[] {
  const causes = new Map(record?.causes?.map((cause) => [(cause.subject as ResourceChange).addr.id, cause]));
  // A provider may keep an unmarked copy of a secret, as in tags_all. No plan shows it while it stays the same.
  let search: SecretSearch | undefined;
  const secrets = (): SecretSearch => (search ??= SecretSearch.ofPlan(plan, secretVariables(plan, record)));
  return plan.changes.filter(isWorthShowing).map((change) => {
    const kind = kindOf(change);
    const cause = kind === 'replace' && causes.get(change.addr.id);
    const draw = (how: Pen): string => changeText(change, diffChange(change, options), false, how);
    const alsoKinds = [change.importing && 'import', change.previousAddr && 'move'] as const;
    return {
      kind,
      alsoKinds: alsoKinds.flatMap((other) => (other && other !== kind ? other : [])),
      ...placeOf(change),
      note: noteOn(change, pen),
      diff: () => draw(pen),
      wholeDiff: () =>
        draw({ ...pen, secrets: secrets(), trustsNewValues: false, showsUnchanged: true, folding: undefined }),
      ...(cause && { cause: () => causesText([cause], plan, options, secrets()) }),
    };
  });
}

function secretVariables({ variables }: Plan, record: PlanRecord | undefined): Value[] {
  return [...variables].flatMap(([name, value]) => (record?.config.module.variables.get(name)?.sensitive ? value : []));
}

function driftEntries(plan: Plan, options: TextOptions, pen: Pen): Entry[] {
  return shownDrift(plan, options).map(({ change, diff }) => ({
    kind: 'drift',
    ...placeOf(change),
    note: change.action === 'delete' ? 'deleted' : noteOn(change, pen),
    diff: () => changeText(change, diff, true, pen),
    wholeDiff: () => changeText(change, diff, true, { ...pen, folding: undefined }),
  }));
}

function invocationEntries({ invocations }: Plan, options: TextOptions, pen: Pen): Entry[] {
  return invocations.map((invocation) => ({
    kind: 'invoke',
    symbol: '>',
    address: invocation.addr.id,
    module: invocation.addr.module.path,
    note: invocation.trigger ? `${invocation.trigger.event} of ${invocation.trigger.resource.id}` : '',
    diff: () => invocationText(invocation, options, pen),
  }));
}

function deferralEntries({ deferred }: Plan): Entry[] {
  return deferred.map(({ address, reason }) => ({
    kind: 'defer',
    symbol: '?',
    address,
    module: '',
    note: DEFERRAL_WORDS[reason],
  }));
}

function outputEntries({ outputs }: Plan, options: TextOptions, pen: Pen): Entry[] {
  return outputs
    .filter(({ action }) => action !== 'no-op')
    .map((output) => ({
      kind: 'output',
      symbol: actionSymbol(output.action, NO_COLORS).trim(),
      address: `output.${printable(output.name)}`,
      module: '',
      note: '',
      diff: () => outputChangesText([output], options, pen),
      wholeDiff: () => outputChangesText([output], options, { ...pen, folding: undefined }),
    }));
}

function guardEntry({ kind, address, note, message }: GuardNote): Entry {
  return { kind, symbol: '!', address, module: '', note, ...(message && { diff: () => `${message}\n` }) };
}

function placeOf(change: ResourceChange): Pick<Entry, 'symbol' | 'address' | 'module' | 'blockId' | 'steps'> {
  const { addr, action } = change;
  const symbol = actionSymbol(action, NO_COLORS).trim() || '=';
  return {
    symbol,
    address: objectName(change),
    module: addr.module.path,
    blockId: addr.blockId,
    steps: [...addr.module.steps, { name: addr.resource.id, key: addr.key }],
  };
}

export function isDestructive({ kind }: Entry): boolean {
  return kind === 'destroy' || kind === 'replace';
}

function headline(plans: readonly Plan[], entries: readonly Entry[], hasFailed: boolean): string {
  if (hasFailed || plans.some(({ errored }) => errored)) return 'Planning failed.';
  return entries.every((entry) => entry.kind === 'policy' || entry.kind === 'rail' || isProblem(entry))
    ? 'No changes.'
    : `Plan: ${planTotals(countAllChanges(plans))}`;
}

function caveats(
  { errored, targets, excludes, deferred, mode, invocations, verdicts, allowedDeletions }: Plan,
  record: PlanRecord | undefined,
): string[] {
  return [
    (verdicts ?? []).some(({ result }) => result === 'overridden') && 'This plan overrides a policy.',
    allowedDeletions !== undefined && 'This plan destroys protected objects, because -allow-destroy names them.',
    errored && STOPPED,
    record !== undefined && !record.diagnostics && NO_RECORD,
    targets.length + excludes.length > 0 &&
      mode !== 'refresh-only' &&
      'This plan was made with -target or -exclude, so more changes may be due.',
    deferred.length > 0 && 'This plan is one round. The deferred blocks can be planned only after it is applied.',
    mode === 'refresh-only' && invocations.length === 0 && 'This plan changes the state, and no real object.',
  ].filter((text) => text !== false);
}

function kindOf({ action, importing }: ResourceChange): Kind {
  if (action === 'no-op') return importing ? 'import' : 'move';
  if (action === 'delete') return 'destroy';
  return isReplace(action) ? 'replace' : (action as Kind);
}

function noteOn(change: ResourceChange, { secretKeys }: Pen): string {
  const { action, previousAddr, importing } = change;
  const notes = [
    isReplace(action) && replacementNote(change),
    action === 'update' && someOf(changedAttributes(change)),
    reasonNote(change, secretKeys),
    previousAddr && `moved from ${previousAddr.id}`,
    importing && action !== 'no-op' && 'imported',
  ];
  return notes.filter(Boolean).join('; ');
}

function replacementNote({ reason, replacePaths = [] }: ResourceChange): string {
  if (reason === 'replace_because_tainted') return 'tainted';
  if (reason === 'replace_by_request') return 'as requested';
  if (reason === 'replace_by_triggers') return 'by replace_triggered_by';
  // Deeper steps could be the keys of a sensitive map.
  return `forced by ${someOf([...new Set(replacePaths.map((path) => formatPath(path.slice(0, 1)).slice(1)))])}`;
}

function someOf(names: readonly string[]): string {
  const more = names.length - MOST_ATTRIBUTES;
  return more > 1 ? `${names.slice(0, MOST_ATTRIBUTES).join(', ')} and ${more} more` : names.join(', ');
}

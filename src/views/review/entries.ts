// A plan as a list for a reviewer: the one source of the summary, the pull-request comment and the page.
import { compareText, groupBy, printable, printableLine } from '../../base/index.ts';
import { formatPath } from '../../language/values/index.ts';
import { withoutSecretKeys } from '../../model/addrs/index.ts';
import { changedAttributes, isReplace, type Plan, type ResourceChange } from '../../model/plan/index.ts';
import { actionSymbol, reasonNote } from '../change-header.ts';
import { changeText, diffChange, invocationText, outputChangesText } from '../change-text.ts';
import { NO_COLORS, type Colors } from '../colors.ts';
import { DEFERRAL_WORDS } from '../deferral-words.ts';
import type { Pen } from '../diff/pen.ts';
import { guardNotes, type GuardNote } from '../guard-notes.ts';
import { objectName } from '../object-name.ts';
import { planPen, type TextOptions } from '../object-text.ts';
import { movedBlocks } from '../rename-text.ts';
import { isWorthShowing, shownDrift } from '../shown-changes.ts';
import { planTotals, countAllChanges } from '../totals.ts';
import type { Schemas } from '../view.ts';

/** In the order in which they are listed. */
export const KIND_TITLES = {
  policy: 'Policies',
  destroy: 'Destroy',
  replace: 'Replace',
  forget: 'Forget',
  update: 'Update',
  create: 'Create',
  import: 'Import',
  move: 'Move',
  read: 'Read',
  invoke: 'Invoke',
  defer: 'Deferred',
  output: 'Outputs',
  drift: 'Changed outside',
  rail: 'Guard rails',
} as const;

export type Kind = keyof typeof KIND_TITLES;

export interface Entry {
  readonly kind: Kind;
  readonly symbol: string;
  readonly address: string;
  /** The module's path, without keys; empty for the root. */
  readonly module: string;
  readonly blockId?: string;
  /** One short line, which never holds a value. */
  readonly note: string;
  readonly diff?: () => string;
}

const MOST_ATTRIBUTES = 4;
const NOT_ALL_PLANNED = 'Some root modules are not planned here. Each is listed as deferred, with the reason.';

/** What a reviewer is shown of one plan, or of the plans of many root modules. */
export interface Review {
  /** Like "Plan: 1 to add, 0 to change, 0 to destroy." */
  readonly headline: string;
  /** What one must know before trusting the list. None holds a user's text. */
  readonly caveats: readonly string[];
  readonly entries: readonly Entry[];
  /** The `moved` blocks that would turn a replacement into a rename. */
  readonly moved: string;
}

export interface ReviewedRoot {
  readonly name: string;
  readonly reason?: string | undefined;
  readonly planned?: { readonly plan: Plan; readonly schemas: Schemas; readonly workspace?: string } | undefined;
}

export function reviewOf(plan: Plan, options: TextOptions): Review {
  const entries = reviewEntries(plan, options);
  return { headline: headline([plan], entries), caveats: caveats(plan), entries, moved: movedBlocks(plan).join('\n') };
}

/** Each address and module begins with the name of its root module. */
export function reviewOfRoots(roots: readonly ReviewedRoot[], colors: Colors): Review {
  const reviews = roots.map(({ name, planned, reason = '' }) => {
    const root = printableLine(withWorkspace(name, planned?.workspace));
    const own = planned && reviewOf(planned.plan, { schemas: planned.schemas, colors });
    const entries: Entry[] = own?.entries.map((entry) => ({
      ...entry,
      address: `${root}: ${entry.address}`,
      module: `${root} ${entry.module}`.trim(),
      ...(entry.blockId && { blockId: `${name}: ${entry.blockId}` }),
    })) ?? [{ kind: 'defer', symbol: '?', address: root, module: root, note: printable(reason) }];
    return {
      entries,
      caveats: own?.caveats ?? [NOT_ALL_PLANNED],
      moved: own?.moved ? `# In ${root}\n${own.moved}` : [],
    };
  });
  const entries = byKind(reviews.flatMap((review) => review.entries));
  return {
    headline: headline(
      roots.flatMap(({ planned }) => planned?.plan ?? []),
      entries,
    ),
    caveats: [...new Set(reviews.flatMap((review) => review.caveats))],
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

function reviewEntries(plan: Plan, options: TextOptions): Entry[] {
  const pen = planPen(plan, options);
  const entries = [
    ...changeEntries(plan, options, pen),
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
  const { address, note, diff } = entry;
  return { ...entry, address: hide(address), note: hide(note), ...(diff && { diff: () => hide(diff()) }) };
}

function changeEntries({ changes }: Plan, options: TextOptions, pen: Pen): Entry[] {
  return changes.filter(isWorthShowing).map((change) => ({
    kind: kindOf(change),
    ...placeOf(change),
    note: noteOn(change, pen),
    diff: () => changeText(change, diffChange(change, options), false, pen),
  }));
}

function driftEntries(plan: Plan, options: TextOptions, pen: Pen): Entry[] {
  return shownDrift(plan, options).map(({ change, diff }) => ({
    kind: 'drift',
    ...placeOf(change),
    note: change.action === 'delete' ? 'deleted' : noteOn(change, pen),
    diff: () => changeText(change, diff, true, pen),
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
    }));
}

function guardEntry({ kind, address, note, message }: GuardNote): Entry {
  return { kind, symbol: '!', address, module: '', note, ...(message && { diff: () => `${message}\n` }) };
}

function placeOf(change: ResourceChange): Pick<Entry, 'symbol' | 'address' | 'module' | 'blockId'> {
  const { addr, action } = change;
  const symbol = actionSymbol(action, NO_COLORS).trim() || '=';
  return { symbol, address: objectName(change), module: addr.module.path, blockId: addr.blockId };
}

export function isDestructive({ kind }: Entry): boolean {
  return kind === 'destroy' || kind === 'replace';
}

function headline(plans: readonly Plan[], entries: readonly Entry[]): string {
  if (plans.some(({ errored }) => errored)) return 'Planning failed.';
  return entries.every(({ kind }) => kind === 'policy' || kind === 'rail')
    ? 'No changes.'
    : `Plan: ${planTotals(countAllChanges(plans))}`;
}

function caveats({
  errored,
  targets,
  excludes,
  deferred,
  mode,
  invocations,
  verdicts,
  allowedDeletions,
}: Plan): string[] {
  return [
    (verdicts ?? []).some(({ result }) => result === 'overridden') && 'This plan overrides a policy.',
    allowedDeletions !== undefined && 'This plan destroys protected objects, because -allow-destroy names them.',
    errored && 'This plan stopped at an error. It may be incomplete, and cannot be applied.',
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

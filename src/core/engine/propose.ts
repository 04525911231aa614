// What one object should become. The plan asks this, and the apply asks again once everything is known.
import { compareText } from '../../base/index.ts';
import {
  formatPath,
  HIDDEN,
  identical,
  markedPaths,
  markPaths,
  pathsEqual,
  Value,
  valueAtPath,
  type Path,
} from '../../language/values/index.ts';
import type { AttributePattern } from '../../model/addrs/index.ts';
import type { ResourceChange } from '../../model/plan/index.ts';
import type { PlanRequest, PlanResponse, Provider, ProviderResponse } from '../../model/provider/index.ts';
import {
  attributeAtPath,
  impliedType,
  planValidityErrors,
  proposedNew,
  writeOnlyPaths,
  type BlockSchema,
} from '../../model/schema/index.ts';
import { ignoreChanges, ignoreLegacyChanges } from './ignore-changes.ts';
import { restorePattern } from './ignore-patterns.ts';
import { markSecrets, sameSensitivity, sameValue, secretPaths, type LiveObject } from './objects.ts';
import { accept, blameProvider } from './report.ts';
import { calmly, retrying } from './retry.ts';
import { about, during, type Subject } from './site.ts';
import type { Walk } from './walk.ts';

export interface Proposal {
  readonly action: 'no-op' | 'create' | 'update' | 'replace';
  /** What the provider is shown when it applies: unmarked, and as written, whatever `ignore_changes` says. */
  readonly config: Value;
  /** With its sensitive marks. */
  readonly planned: Value;
  readonly replacePaths: readonly Path[];
  readonly private: Uint8Array | undefined;
  readonly identity: Value | undefined;
  /** The patterns that held a change back. */
  readonly ignored?: readonly AttributePattern[] | undefined;
}

interface ProposeOptions {
  readonly forceReplace?: boolean;
  readonly plannedPrivate?: Uint8Array | undefined;
  /** From `loam.hcl`. */
  readonly ignores?: readonly AttributePattern[] | undefined;
}

/** For the apply, which asks as the plan did. */
export function asPlanned(change: ResourceChange): ProposeOptions {
  return { plannedPrivate: change.private, ignores: change.ignores };
}

export async function propose(
  walk: Walk,
  site: Subject,
  config: Value,
  prior: LiveObject | undefined,
  { forceReplace = false, plannedPrivate, ignores = [] }: ProposeOptions,
): Promise<Proposal | undefined> {
  const { schema, node } = site;
  let verdict = await validated(site, config);
  if (verdict.isUnanswered)
    verdict = await calmly(site, () => site.provider.validateResourceConfig({ type: site.addr.resource.type, config }));
  if (!accept(verdict, about(site, config), walk.sink)) return undefined;

  if (!prior || prior.tainted) {
    const created = await ask(walk, site, config, undefined, { plannedPrivate });
    return created && { ...created, action: prior ? 'replace' : 'create', replacePaths: [] };
  }
  const own = ignoreChanges(node?.resource.ignoreChanges ?? [], prior.state, config, schema.block);
  const restore = (value: Value, pattern: AttributePattern): Value =>
    pattern.length === 0
      ? ignoreChanges('all', prior.state, value, schema.block)
      : restorePattern(prior.state, value, pattern);
  const kept = ignores.reduce(restore, own);
  const updated = await ask(walk, site, kept, prior, { private: prior.private, plannedPrivate }, ignores);
  if (!updated) return undefined;

  const replacePaths = changedPaths(updated.requiresReplace, prior.state, updated.planned, schema.block);
  if (forceReplace || replacePaths.length > 0) {
    const created = await ask(walk, site, config, undefined, { private: updated.private });
    return created && { ...created, action: 'replace', replacePaths };
  }
  const isSame = sameValue(prior.state, updated.planned) && sameSensitivity(prior.state, updated.planned);
  const written = kept === config || !config.isWhollyKnown ? updated.config : config.unmarkedDeep();
  const proposed = (value: Value): Value => proposedNew(schema.block, prior.state.unmarkedDeep(), value.unmarkedDeep());
  const asWritten = ignores.length > 0 ? proposed(own) : own;
  const ignored = ignores.filter((pattern) => !identical(asWritten, proposed(restore(own, pattern))));
  return { ...updated, config: written, action: isSame ? 'no-op' : 'update', replacePaths, ignored };
}

const lastVerdicts = new WeakMap<object, { provider: Provider; config: Value; response: Promise<ProviderResponse> }>();

/** The instances of a block often have one and the same configuration. */
function validated({ provider, addr, node }: Subject, config: Value): Promise<ProviderResponse> {
  const last = node && lastVerdicts.get(node);
  if (last?.provider === provider && identical(last.config, config)) return last.response;
  const response = provider.validateResourceConfig({ type: addr.resource.type, config });
  if (node) lastVerdicts.set(node, { provider, config, response });
  return response;
}

type Answer = Pick<Proposal, 'config' | 'planned' | 'private' | 'identity'> & Pick<PlanResponse, 'requiresReplace'>;

async function ask(
  walk: Walk,
  site: Subject,
  marked: Value,
  prior: LiveObject | undefined,
  data: Pick<PlanRequest, 'private' | 'plannedPrivate'>,
  ignores: readonly AttributePattern[] = [],
): Promise<Answer | undefined> {
  const { block } = site.schema;
  const config = marked.unmarkedDeep();
  const before = prior?.state.unmarkedDeep() ?? Value.null(impliedType(block));
  const deferralAllowed = walk.evaluator.phase.unknownExpansion === 'defer';
  const response = await retrying(walk.context, site.addr, () =>
    calmly(site, () =>
      site.provider.planResourceChange({
        deferralAllowed,
        type: site.addr.resource.type,
        config,
        prior: before,
        proposed: proposedNew(block, before, config),
        private: data.private,
        plannedPrivate: data.plannedPrivate,
        identity: prior?.identity,
        providerMeta: site.providerMeta,
      }),
    ),
  );
  if (!accept(response, about(site, marked, ...(prior ? [prior.state] : [])), walk.sink)) return undefined;
  if (response.deferred && deferralAllowed) return void walk.postponed.add(site.addr.id);
  const problems = response.deferred
    ? ['it deferred the change, which was not allowed']
    : problemsWith(response, block, before, config);
  if (!blameProvider('Provider produced invalid plan', problems, during('When planning', site), walk.sink))
    return undefined;

  const ignored = site.node?.resource.ignoreChanges ?? [];
  const planned =
    response.legacyTypeSystem && prior
      ? ignores.reduce(
          (value, pattern) => restorePattern(before, value, pattern),
          ignoreLegacyChanges(ignored, before, response.planned),
        )
      : response.planned;
  return {
    config,
    planned: keepHidden(markSecrets(planned, block, secretPaths(marked)), prior?.state),
    private: response.private,
    identity: response.identity,
    requiresReplace: response.requiresReplace,
  };
}

/** What was hidden stays so for as long as it keeps its value. */
function keepHidden(planned: Value, prior: Value | undefined): Value {
  if (!prior?.containsMark('hidden')) return planned;
  const isKept = (path: Path): boolean =>
    sameValue(valueAtPath(prior, path)!, valueAtPath(planned, path) ?? Value.NULL);
  return markPaths(planned, markedPaths(prior, 'hidden').filter(isKept), HIDDEN);
}

function problemsWith(
  { planned, legacyTypeSystem }: PlanResponse,
  block: BlockSchema,
  prior: Value,
  config: Value,
): string[] {
  if (!planned.isPresent) return ['it planned no object'];
  return [
    ...leakedWriteOnly(block, planned),
    ...(legacyTypeSystem ? [] : planValidityErrors(block, prior, config, planned)),
  ];
}

/** A write-only value that came back would end up in the plan or the state. */
export function leakedWriteOnly(block: BlockSchema, value: Value): string[] {
  return writeOnlyPaths(block, value)
    .filter((path) => valueAtPath(value, path)?.isNull === false)
    .map((path) => `it returned a value for the write-only attribute ${formatPath(path).slice(1)}`);
}

/** Providers may name paths whose value stays the same; those force nothing. */
function changedPaths(paths: readonly Path[], prior: Value, planned: Value, block: BlockSchema): Path[] {
  const hasChanged = (path: Path): boolean => {
    if (attributeAtPath(block, path)?.writeOnly) return true;
    const [before, after] = [valueAtPath(prior, path), valueAtPath(planned, path)];
    return before && after ? !sameValue(before, after) : (before ?? after)?.isNull === false;
  };
  return paths
    .filter((path, index) => hasChanged(path) && paths.findIndex((other) => pathsEqual(other, path)) === index)
    .sort((a, b) => compareText(formatPath(a), formatPath(b)));
}

import { Failure, didYouMean } from '../base/index.ts';
import { type Cause, type EngineContext, explain, type FindEdits } from '../core/engine/index.ts';
import type { Schemas } from '../core/eval/index.ts';
import { parseSelector, selects, withoutSecretKeys, type Selector } from '../model/addrs/index.ts';
import type { Plan } from '../model/plan/index.ts';
import { parseOrFail } from './addresses.ts';
import { gitEdits } from './git-edits.ts';
import type { EngineOptions } from './operation/engine.ts';
import { loadForOperation, withOperation, makePlan } from './operation/operation.ts';
import type { PlanRequest } from './operation/plan-request.ts';
import { type PlanFile, withSavedPlan } from './operation/saved-plans.ts';
import { remoteRunner } from './remote/entry.ts';
import { RootModule } from './root/root-module.ts';
import { rootVariables } from './root/variables.ts';

export interface Explanation {
  readonly causes: readonly Cause[];
  readonly plan: Plan;
  readonly schemas: Schemas;
}

/** Makes a plan, and traces its changes at an address back to their first causes. `since` is the commit that was last applied. Undefined after an error. */
export async function why(
  root: RootModule,
  address: string,
  request: PlanRequest & EngineOptions,
  since?: string,
): Promise<Explanation | undefined> {
  const findEdits = gitEdits(root, '.', since);
  const selector = parseOrFail(parseSelector, address, 'Invalid address');
  const config = await loadForOperation(root, request.mode === 'destroy');
  if (!config) return undefined;
  if (await remoteRunner(root, config)) {
    const detail =
      'This workspace plans remotely, with variables that are not here, so a local plan would explain other changes.';
    throw new Failure('Cannot explain a remote plan', detail);
  }
  return withOperation(root, { ...request, config, lockFor: 'OperationTypePlan', isQuiet: true }, async (operation) => {
    const variables = await rootVariables(root, config.module, 'ask');
    // No guard is held against it: a plan that one would refuse is just the one to explain.
    const plan = await makePlan(operation, { ...request, protect: [] }, variables);
    return plan && explainIn(operation.context, plan, selector, findEdits);
  });
}

export function whySaved(
  root: RootModule,
  address: string,
  file: PlanFile,
  since?: string,
): Promise<Explanation | undefined> {
  const findEdits = gitEdits(root, '.', since);
  const selector = parseOrFail(parseSelector, address, 'Invalid address');
  return withSavedPlan(root, file, ({ plan }, context) => explainIn(context, plan, selector, findEdits));
}

async function explainIn(
  context: EngineContext,
  plan: Plan,
  selector: Selector,
  findEdits: FindEdits,
): Promise<Explanation> {
  const causes = await explain(context, plan, selector, { findEdits });
  if (causes.length === 0 && !context.sink.hasErrors) {
    const hint = hintFor(selector, plan);
    const detail = `The plan holds nothing at ${selector.id}.${hint} To list its changes, run: loam plan -summary`;
    context.sink.error('Address is not in the plan', detail);
  }
  return { causes, plan, schemas: context.schemas };
}

/** An address with a hidden key is never suggested, or a near guess would show the key. */
function hintFor(selector: Selector, { changes, secretKeys }: Plan): string {
  const moved = changes.find(({ previousAddr }) => previousAddr && selects(selector, previousAddr));
  if (moved) return ` It moves to ${withoutSecretKeys(moved.addr.id, secretKeys)}.`;
  const ids = changes.flatMap(({ addr }) => [addr.id, addr.resourceId]);
  return didYouMean(
    selector.id,
    ids.filter((id) => withoutSecretKeys(id, secretKeys) === id),
  );
}

import type { Peer } from '../base/index.ts';
import type { Schemas } from '../core/eval/index.ts';
import type { Config } from '../model/config/index.ts';
import { generatedBlocks, type Plan } from '../model/plan/index.ts';
import { makeGuardedPlan } from './guards/guard.ts';
import { writeMoves } from './moves/write.ts';
import { checkGeneratedFile, writeGeneratedFile } from './operation/generated-file.ts';
import { type RunOptions, loadForOperation, withOperation } from './operation/operation.ts';
import type { PlanRequest } from './operation/plan-request.ts';
import { encodePlanFile } from './operation/saved-plans.ts';
import { remoteRunner } from './remote/entry.ts';
import { RootModule } from './root/root-module.ts';
import { rootVariables } from './root/variables.ts';

export interface PlanCommand extends PlanRequest, RunOptions {
  /** Takes the bytes of the saved plan. Without it, the plan is only shown. */
  readonly save?: ((bytes: Uint8Array) => void) | undefined;
  /** A new file, for the resource block of each import that has none. */
  readonly generateConfigOut?: string | undefined;
  /** Writes the `moved` blocks that the plan suggests. */
  readonly writeMoves?: boolean | undefined;
}

export interface Planned {
  readonly hasChanges: boolean;
  /** Absent if the plan was made by a remote run. */
  readonly local?:
    | { readonly plan: Plan; readonly config: Config; readonly schemas: Schemas; readonly peer: Peer | undefined }
    | undefined;
}

/** Plans one root module, and changes nothing. Undefined after an error that leaves no plan. */
export async function plan(root: RootModule, command: PlanCommand): Promise<Planned | undefined> {
  const { save, generateConfigOut } = command;
  if (generateConfigOut !== undefined) checkGeneratedFile(root, generateConfigOut);
  const request = {
    ...command,
    isOnlyShown: !save,
    isSaved: save !== undefined,
  };
  const config = await loadForOperation(root, request.mode === 'destroy');
  if (!config) return undefined;
  const remote = await remoteRunner(root, config);
  if (remote) return remote.plan(request, save);

  return withOperation(root, { ...request, config, lockFor: 'OperationTypePlan' }, async (operation) => {
    const variables = await rootVariables(root, config.module, 'ask');
    const made = await makeGuardedPlan(operation, request, variables);
    if (!made) return undefined;
    save?.(await encodePlanFile(operation, made, variables));
    const generated = generatedBlocks(made.changes);
    if (generateConfigOut && generated.length > 0) writeGeneratedFile(root, generateConfigOut, generated);
    const { schemas } = operation.context;
    root.session.notify({ type: 'planned', plan: made, schemas });
    if (command.writeMoves) writeMoves(root, [{ root, plan: made }]);
    return {
      hasChanges: made.applyable || made.deferred.length > 0,
      local: { plan: made, config, schemas, peer: operation.context.peer },
    };
  });
}

import { unknownAsNull, Value } from '../../../language/values/index.ts';
import type { ResourceChange } from '../../../model/plan/index.ts';
import type { ApplyResponse } from '../../../model/provider/index.ts';
import { impliedType } from '../../../model/schema/index.ts';
import type { StoredObject } from '../../../model/state/index.ts';
import { encodeObject, markSecrets, type LiveObject } from '../objects.ts';
import { destroyProvisioning, provision } from '../provision.ts';
import { readObject } from '../refresh.ts';
import { accept, blameProvider } from '../report.ts';
import { nextTry, waitFor } from '../retry.ts';
import { about, during, type Subject } from '../site.ts';
import { invokeAll } from './invoke.ts';
import type { Run } from './run.ts';

export async function deleteObject(run: Run, change: ResourceChange): Promise<boolean> {
  const { walk, state } = run;
  const { addr, before } = change;
  const deposed = change.action === 'create-then-delete' ? run.deposedKeys.get(addr.id) : change.deposed;
  if (change.action === 'create-then-delete' && deposed === undefined) return false;
  const subject = await walk.subject(addr, change);
  const stored = state.object(addr.id, deposed);
  if (typeof subject !== 'object' || !stored) return false;
  if (!(await invokeAll(run, run.invocations('before_destroy', addr, change.deposed)))) return false;

  const isDone = await walk.turns.take('delete', subject, async () => {
    const { emit, stop } = walk.context;
    emit({ type: 'apply-start', addr, deposed, step: 'delete', value: before });
    const farewell = deposed !== undefined || stored.tainted ? undefined : destroyProvisioning(walk, addr, before);
    const isProvisioned = !farewell || (await provision(walk, addr, farewell));
    const isGone = isProvisioned && !stop.aborted && (await askToDelete(run, subject, change, deposed, stored));
    emit({
      type: isGone ? 'apply-complete' : 'apply-errored',
      addr,
      deposed,
      step: 'delete',
      value: isGone ? Value.null(before.type) : before,
    });
    return isGone;
  });
  return isDone === true && invokeAll(run, run.invocations('after_destroy', addr, change.deposed));
}

async function askToDelete(
  run: Run,
  subject: Subject,
  change: ResourceChange,
  deposed: string | undefined,
  stored: StoredObject,
): Promise<boolean> {
  const { addr, provider, schema, providerMeta } = subject;
  const { walk } = run;
  const nothing = Value.null(impliedType(schema.block));
  const store = (object: StoredObject | undefined): Promise<void> =>
    run.store(addr, deposed, run.state.get(addr.id)!, object);
  let known: LiveObject = {
    state: change.before,
    private: change.action === 'delete' ? change.private : stored.private,
    identity: change.beforeIdentity,
    tainted: stored.tainted,
  };
  for (let attempt = 1; ; attempt++) {
    if (!(await run.recorder.starting(addr, 'delete'))) return false;
    const response = await provider.applyResourceChange({
      type: addr.resource.type,
      prior: known.state,
      planned: nothing,
      config: nothing,
      private: known.private,
      identity: known.identity,
      providerMeta,
    });
    const next = nextTry(walk.context, addr, response, attempt);
    if (!next && isDeleted(run, subject, response)) return store(undefined).then(() => true);

    // After an error, no object in the answer does not mean that it is gone.
    if (response.state.isPresent) {
      const state = markSecrets(unknownAsNull(response.state), schema.block, stored);
      known = { ...known, state, private: response.private, identity: response.identity ?? known.identity };
    }
    await store(response.state.isPresent ? encodeObject(known, schema, stored) : stored);
    if (!next) return false;
    const found = (await waitFor(walk.context, addr, next))
      ? await readObject(walk, subject, deposed, known)
      : undefined;
    if (found?.state.isNull) return store(undefined).then(() => true);
    if (!found || walk.context.stop.aborted) return isDeleted(run, subject, response);
    known = found;
  }
}

/** Reports the answer's errors. */
function isDeleted({ walk: { sink } }: Run, subject: Subject, response: ApplyResponse): boolean {
  const remains = response.state.isNull ? [] : ['it returned an object that it should have deleted'];
  return (
    accept(response, about(subject), sink) &&
    blameProvider(
      'Provider returned invalid result object after apply',
      remains,
      during('When deleting', subject),
      sink,
    )
  );
}

export async function forgetObject(run: Run, { addr, deposed, ...change }: ResourceChange): Promise<boolean> {
  if (run.walk.context.stop.aborted) return false;
  await run.store(addr, deposed, change, undefined);
  return true;
}

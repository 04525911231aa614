// Trying a provider's call again, where `loam.hcl` says so or a crowd of other calls may have spoilt it.
import type { InstanceAddr } from '../../model/addrs/index.ts';
import type { ProviderResponse } from '../../model/provider/index.ts';
import type { EngineContext, NextTry } from './context.ts';
import type { Subject } from './site.ts';

type Answer = ProviderResponse & { readonly isUnanswered?: boolean };

const THROTTLING = /\b429\b|throttl|too ?many ?requests|rate.?(limit|exceeded)|RequestLimitExceeded|slow ?down/i;

/** Asks again, at no more than `-parallelism`, if the call failed in a crowd. */
export function calmly<Response extends Answer>(
  { turn, provider }: Pick<Subject, 'turn' | 'provider'>,
  call: () => Promise<Response>,
  isDoubtful?: (response: Response) => boolean,
): Promise<Response> {
  if (!turn) return call();
  let tries = 0;
  const ask = (): Promise<Response> => {
    // Some providers crash on a call that their API refuses.
    if (tries++ > 0) provider.restartIfLost?.();
    return call();
  };
  return turn.call(ask, (response) => {
    // A crash quotes a stack trace, in which any word or number may stand.
    if (response.diagnostics.some(({ summary }) => summary === 'Plugin did not respond')) return 'suspect';
    const errors = errorTexts(response);
    if (errors.some((text) => THROTTLING.test(text))) return 'throttled';
    return errors.length > 0 || isDoubtful?.(response) ? 'suspect' : 'none';
  });
}

/** For a call that changes nothing. Gives its last answer. */
export function retrying<Response extends Answer>(
  context: EngineContext,
  addr: InstanceAddr,
  call: () => Promise<Response>,
): Promise<Response> {
  if (!context.rails) return call();
  const attemptFrom = async (attempt: number): Promise<Response> => {
    const response = await call();
    const next = nextTry(context, addr, response, attempt);
    return next && (await waitFor(context, addr, next)) ? attemptFrom(attempt + 1) : response;
  };
  return attemptFrom(1);
}

/** Undefined if the call succeeded, or must not be made again. */
export function nextTry(
  { rails, stop }: EngineContext,
  addr: InstanceAddr,
  response: Answer,
  attempt: number,
): NextTry | undefined {
  if (!rails || response.isUnanswered || stop.aborted) return undefined;
  const errors = errorTexts(response);
  return errors.length > 0 ? rails.retry(addr, errors, attempt) : undefined;
}

export function errorTexts({ diagnostics }: ProviderResponse): string[] {
  return diagnostics
    .filter(({ severity }) => severity === 'error')
    .map(({ summary, detail }) => `${summary}\n${detail}`);
}

/** False if an interrupt came. */
export async function waitFor(
  { rails, emit, stop }: EngineContext,
  addr: InstanceAddr,
  next: NextTry,
): Promise<boolean> {
  emit({ type: 'retry', addr, ...next });
  await rails!.pause(next.pauseMs);
  return !stop.aborted;
}

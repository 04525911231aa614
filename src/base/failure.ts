import { type Diagnostic, Diagnostics, type Summary, headingOf } from './diagnostics.ts';
import type { Range } from './source.ts';

/** A failure of the world (disk, network, a provider process) or of usage. It is shown as a diagnostic. */
export class Failure extends Error {
  readonly diagnostic: Diagnostic;

  constructor(title: Summary, detail: string, options: { range?: Range | undefined; cause?: unknown } = {}) {
    const { code, summary } = headingOf(title);
    super(detail ? `${summary}: ${detail}` : summary, { cause: options.cause });
    this.diagnostic = { severity: 'error', code, summary, detail, range: options.range };
  }
}

/** The last of a step's errors, thrown because nothing can follow them. */
class Stopped extends Failure {
  override readonly diagnostic: Diagnostic;

  constructor(diagnostic: Diagnostic) {
    super(diagnostic, diagnostic.detail);
    this.diagnostic = diagnostic;
  }
}

/** Reports the errors among `diagnostics`, and throws the last one. */
export function stopAt(diagnostics: readonly Diagnostic[], sink: Diagnostics): never {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  sink.addAll(errors.slice(0, -1));
  throw new Stopped(errors.at(-1)!);
}

/** For what can only be our own bug. */
export function assert(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`assertion failed: ${message}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, like `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** For `catch`, where a failure only means that there is no answer. A bug goes on up. */
export function unlessFailure(error: unknown): undefined {
  if (error instanceof Failure) return undefined;
  throw error;
}

import { describeRange, Failure, type Diagnostics, type Range, type Summary } from '../../base/index.ts';
import type { Body } from '../../language/hcl/index.ts';
import { markedPaths, valueAtPath, type Value } from '../../language/values/index.ts';
import type { ProviderResponse } from '../../model/provider/index.ts';
import { attributeRange, innermostRange, type BlockSchema } from '../../model/schema/index.ts';
import { reportDeprecations } from '../eval/index.ts';
import { SecretSearch } from './secret-search.ts';

interface Source {
  readonly body: Body;
  readonly schema: BlockSchema;
  readonly range: Range;
}

/** What a provider's diagnostics are about. */
export interface About {
  readonly address: string | undefined;
  readonly source?: Source | undefined;
  /** What the provider was given, with every secret marked. It may quote that. */
  readonly given?: (() => readonly Value[]) | undefined;
}

/** Passes on a provider's diagnostics, pointing each at its attribute. False if one is an error. */
export function accept(
  { diagnostics }: ProviderResponse,
  { address, source, given }: About,
  sink: Diagnostics,
): boolean {
  let isClean = true;
  for (const { severity, summary, detail, path } of diagnostics) {
    const range = source && ((path && attributeRange(source.body, source.schema, path)) ?? source.range);
    const closer = source && path && innermostRange(source.body, source.schema, path);
    const pointer = closer && closer !== range ? `This is about what is written at ${describeRange(closer)}.` : '';
    sink.add({
      severity,
      code: 'provider-diagnostic',
      summary,
      detail: [detail, pointer].filter(Boolean).join('\n\n'),
      range,
      address,
      redact: given && ((text) => SecretSearch.ofValues(given()).redact(text, true)),
    });
    if (severity === 'error') isClean = false;
  }
  return isClean;
}

/** Warns of each deprecated value in a block's arguments, where it is written. */
export function reportDeprecatedArguments(config: Value, { body, schema, range }: Source, sink: Diagnostics): Value {
  for (const path of markedPaths(config, 'deprecated')) {
    reportDeprecations(valueAtPath(config, path)!, attributeRange(body, schema, path) ?? range, sink);
  }
  return config.withoutMarkDeep('deprecated');
}

/** Reports a provider's breach of the protocol. False if there was one. */
export function blameProvider(
  summary: Summary,
  problems: readonly string[],
  what: { readonly address: string; readonly provider: string; readonly when: string },
  sink: Diagnostics,
): boolean {
  for (const problem of problems) {
    const detail = `${what.when} ${what.address}, ${what.provider} gave an answer that breaks the provider protocol: ${problem}.\n\nThis is a fault in the provider, unless a file or other input changed since the plan. Plan again, and if it persists, report it to the provider's maintainers.`;
    sink.add({ severity: 'error', summary, detail, address: what.address });
  }
  return problems.length === 0;
}

/** Turns a failure of the world into a diagnostic. Anything else is a bug, and goes on up. */
export function reportFailure(error: unknown, sink: Diagnostics): undefined {
  if (!(error instanceof Failure)) throw error;
  sink.add(error.diagnostic);
  return undefined;
}

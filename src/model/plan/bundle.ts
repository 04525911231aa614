// The saved plan of many root modules: a header line, a line of JSON that lists them, and then each one's own saved
// plan, under its own encryption. The list holds no value of any plan.
import { createHash } from 'node:crypto';
import { stringifyJson, ValueError, parseJson } from '../../language/values/index.ts';
import { JsonReader } from '../state/index.ts';
import { diagnosticsIn, diagnosticsToJson, type SavedDiagnostic } from './saved-diagnostics.ts';

/** A run that failed is saved as format 2, which a release that would apply the rest of it refuses. */
const FORMAT = 2;
const HEADER = /^loam root plans (\d+)\n/;

export interface BundledRoot {
  readonly name: string;
  readonly path: string;
  readonly dependsOn: readonly string[];
  /** The root module that each pending read waits for, by the read's address. */
  readonly sources: ReadonlyMap<string, string>;
  /** Absent if it was not planned, and then `reason` says why. */
  readonly bytes: Uint8Array | undefined;
  readonly reason: string | undefined;
  /** Those that its own saved plan does not hold. */
  readonly diagnostics: readonly SavedDiagnostic[];
}

export interface PlanBundle {
  readonly roots: readonly BundledRoot[];
  /** Those about the run as a whole. */
  readonly diagnostics: readonly SavedDiagnostic[];
  /** It can be reviewed, but not applied. */
  readonly errored: boolean;
}

export function isPlanBundle(bytes: Uint8Array): boolean {
  return HEADER.test(Buffer.from(bytes.subarray(0, 32)).toString('latin1'));
}

export function encodePlanBundle({ roots, diagnostics, errored }: PlanBundle): Uint8Array {
  const list = roots.map(({ name, path, dependsOn, sources, bytes, reason, diagnostics: own }) => ({
    name,
    path,
    depends_on: dependsOn,
    sources: new Map(sources),
    size: bytes?.length ?? 0,
    sha256: bytes && digestOf(bytes),
    reason,
    diagnostics: diagnosticsToJson(own),
  }));
  const json = stringifyJson({ roots: list, diagnostics: diagnosticsToJson(diagnostics), errored });
  return Buffer.concat([
    Buffer.from(`loam root plans ${errored ? FORMAT : 1}\n${json}\n`),
    ...roots.flatMap(({ bytes }) => bytes ?? []),
  ]);
}

/** Throws a `ValueError`. */
export function decodePlanBundle(source: Uint8Array): PlanBundle {
  const file = Buffer.from(source);
  const [header = '', format] = HEADER.exec(file.toString('latin1', 0, 32)) ?? [];
  if (Number(format) > FORMAT) throw new ValueError('it was saved by a later release of loam');
  let at = file.indexOf('\n', header.length) + 1;
  const list = new JsonReader(parseJson(file.toString('utf8', header.length, at)), 'the saved plan');
  const roots = list.objects('roots').map((root) => {
    const [digest, sources] = [root.optionalText('sha256'), root.object('sources')];
    const bytes = digest === undefined ? undefined : file.subarray(at, (at += root.number('size')));
    if (bytes && digestOf(bytes) !== digest) throw new ValueError('it is damaged or cut short');
    return {
      name: root.text('name'),
      path: root.text('path'),
      dependsOn: root.texts('depends_on'),
      sources: new Map(Array.from(sources.fields.keys(), (address) => [address, sources.text(address)])),
      bytes,
      reason: root.optionalText('reason'),
      diagnostics: diagnosticsIn(root) ?? [],
    };
  });
  return { roots, diagnostics: diagnosticsIn(list) ?? [], errored: list.flag('errored') };
}

function digestOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

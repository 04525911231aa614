// A saved plan is a header line and gzipped JSON. It holds all that applying it needs but the providers.
import { gunzipSync, gzipSync } from 'node:zlib';
import { LOAM_VERSION, messageOf } from '../../base/index.ts';
import { JsonReader } from '../state/index.ts';
import { parseJson, stringifyJson, ValueError, type Json } from '../../language/values/index.ts';
import { planFromJson } from './decode.ts';
import { planToJson } from './encode.ts';
import type { Plan } from './plan.ts';
import { diagnosticsIn, diagnosticsToJson, type SavedDiagnostic } from './saved-diagnostics.ts';

const FORMAT = 1;
const HEADER = /^loam plan (\d+)\n/;

export interface SavedPlan {
  readonly plan: Plan;
  readonly workspace: string;
  /** Of the state that it was made from. The lineage is empty if there was none. */
  readonly lineage: string;
  readonly serial: number;
  /** The text of each configuration file, by its path. */
  readonly files: ReadonlyMap<string, string>;
  /** Where each module call led, by its key. */
  readonly modules: ReadonlyMap<string, { readonly dir: string; readonly version: string | undefined }>;
  /** The version of each provider, by its source address. */
  readonly providers: ReadonlyMap<string, string>;
  /** The backend's type and settings, in the backend layer's own form. */
  readonly backend: Json;
  /** What was reported while it was made. Undefined if the release that saved it kept no record. */
  readonly diagnostics: readonly SavedDiagnostic[] | undefined;
}

export function isSavedPlan(bytes: Uint8Array): boolean {
  return headerOf(bytes) !== null;
}

function headerOf(bytes: Uint8Array): RegExpExecArray | null {
  return HEADER.exec(Buffer.from(bytes.subarray(0, 32)).toString('latin1'));
}

export function encodeSavedPlan(saved: SavedPlan): Uint8Array {
  const json = stringifyJson({
    loam_version: LOAM_VERSION,
    workspace: saved.workspace,
    lineage: saved.lineage,
    serial: saved.serial,
    files: new Map(saved.files),
    modules: new Map(Array.from(saved.modules, ([key, { dir, version }]) => [key, { dir, version }])),
    providers: new Map(saved.providers),
    backend: saved.backend,
    diagnostics: saved.diagnostics && diagnosticsToJson(saved.diagnostics),
    plan: planToJson(saved.plan),
  });
  return Buffer.concat([Buffer.from(`loam plan ${FORMAT}\n`), gzipSync(json, { level: 1 })]);
}

/** Throws a `ValueError`. */
export function decodeSavedPlan(bytes: Uint8Array): SavedPlan {
  const [header, format] = headerOf(bytes) ?? [];
  if (!header) {
    const isZip = bytes[0] === 0x50 && bytes[1] === 0x4b;
    throw new ValueError(
      isZip
        ? 'it was saved by Terraform or OpenTofu, and only the tool that saved a plan can use it'
        : 'it is not a saved plan',
    );
  }
  if (Number(format) > FORMAT) throw new ValueError('it was saved by a later release of loam');
  const file = new JsonReader(parseJson(unpack(bytes.subarray(header.length))), 'the saved plan');
  const texts = (name: string): Map<string, string> => {
    const object = file.object(name);
    return new Map(Array.from(object.fields.keys(), (key) => [key, object.text(key)]));
  };
  const modules = Array.from(file.object('modules').fields, ([key, json]) => {
    const module = new JsonReader(json, `the module "${key}"`);
    return [key, { dir: module.text('dir'), version: module.optionalText('version') }] as const;
  });
  return {
    plan: planFromJson(file.raw('plan')),
    workspace: file.text('workspace'),
    lineage: file.text('lineage'),
    serial: file.number('serial'),
    files: texts('files'),
    modules: new Map(modules),
    providers: texts('providers'),
    backend: file.raw('backend') ?? null,
    diagnostics: diagnosticsIn(file),
  };
}

function unpack(bytes: Uint8Array): string {
  try {
    return gunzipSync(bytes).toString();
  } catch (error) {
    throw new ValueError(`it is damaged (${messageOf(error)})`);
  }
}

import { readFileSync } from 'node:fs';
import { isEncrypted, readStateBytes } from '../../adapters/backend/index.ts';
import { decrypted } from '../../app/backend/cipher.ts';
import { withEngine } from '../../app/operation/engine.ts';
import { type PlanFile, withSavedPlan } from '../../app/operation/saved-plans.ts';
import { schemasForState } from '../../app/operation/schemas.ts';
import { savedRunner } from '../../app/remote/entry.ts';
import { bookmarkIn, type RunBookmark } from '../../app/remote/run-bookmark.ts';
import { loadRootConfig } from '../../app/root/configuration.ts';
import { RootModule } from '../../app/root/root-module.ts';
import { readState } from '../../app/state/read.ts';
import { Failure, messageOf } from '../../base/index.ts';
import { parseJson, stringifyJson, type Json } from '../../language/values/index.ts';
import { isSavedPlan, isPlanBundle } from '../../model/plan/index.ts';
import type { StateFile } from '../../model/state/index.ts';
import {
  configurationJson,
  moduleOutlineJson,
  planJson,
  stateJson,
  stateText,
  DEFAULT_COMMENT_BYTES,
  reviewText,
  rootsReviewText,
  type ReviewOptions,
} from '../../views/index.ts';
import { defineCommand, type Invocation } from '../command.ts';
import { JSON_INTO, VARS } from '../flag-groups.ts';
import { choiceFlag, integerFlag, switchFlag, textFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';

const FLAGS = {
  json: switchFlag('Print JSON, which holds sensitive values in the clear.'),
  ...JSON_INTO,
  summary: switchFlag('Show a saved plan as a line per change, with deletions and replacements first.'),
  format: choiceFlag(
    ['markdown', 'html'],
    'Show a saved plan as a pull-request comment, or as one web page. Neither holds secrets.',
  ),
  'max-bytes': integerFlag(
    `Cut the comment to this size, still naming every deletion. The default is ${DEFAULT_COMMENT_BYTES}.`,
    DEFAULT_COMMENT_BYTES,
  ),
  state: switchFlag('Show the current state. This is the default.'),
  plan: textFlag('FILE', 'Show this saved plan.'),
  config: switchFlag('Show the configuration. Needs -json.'),
  module: textFlag('DIR', 'Show one module folder, without its providers or children. Needs -json.'),
  'show-sensitive': switchFlag('Show sensitive values.'),
  ...VARS,
};

type Show = Invocation<typeof FLAGS>;

export const command = defineCommand({
  usage: '[FILE]',
  description: 'Shows the current state, or a saved plan or state file.',
  maxArgs: 1,
  flags: FLAGS,
  async run(caller) {
    const { flags, args } = caller;
    const root = openRoot(caller);
    if ([flags.state, flags.plan, flags.config, flags.module, args[0]].filter(Boolean).length > 1) {
      throw new Failure(
        'Conflicting object types to show',
        'Give only one of -state, -plan, -config, -module and a file.',
      );
    }
    checkFormat(caller);
    if (flags.config || flags.module) return showConfig(caller, root);
    const path = flags.plan ?? args[0];
    if (path === undefined) return showState(caller, root, await readState(root));
    const bytes = readShown(root, path);
    if (isPlanBundle(bytes)) return showBundle(caller, root, { name: path, bytes });
    const run = bookmarkIn(bytes);
    if (run) return showRemotePlan(caller, root, run);
    // An encrypted state keeps its lineage in the clear, and an encrypted plan has none.
    const isSealed = isEncrypted(bytes);
    const isPlan =
      flags.plan !== undefined ||
      (isSealed && !bytes.includes('"lineage"')) ||
      isSavedPlan(bytes) ||
      bytes.subarray(0, 2).toString() === 'PK';
    return isPlan
      ? showPlan(caller, root, { name: path, bytes })
      : showState(
          caller,
          root,
          readStateBytes(isSealed ? await decrypted(root, 'state', bytes) : bytes, { location: path }),
        );
  },
});

function checkFormat({ flags, given }: Show): void {
  const refuse = (detail: string): never => {
    throw new Failure('Conflicting output options', detail);
  };
  if ([flags.json, flags.summary, flags.format].filter(Boolean).length > 1)
    refuse('Choose one of -json, -summary and -format.');
  if (flags.format && flags['show-sensitive'])
    refuse(`-format=${flags.format} is for sharing, so it never shows sensitive values.`);
  if (flags.format !== 'markdown' && given.some(({ name }) => name === 'max-bytes'))
    refuse('-max-bytes works only with -format=markdown.');
}

function refusePlanViews({ flags }: Show): void {
  if (!flags.summary && !flags.format) return;
  const option = flags.summary ? '-summary' : `-format=${flags.format}`;
  throw new Failure(
    'A saved plan is required',
    `${option} shows a saved plan. Run: loam plan -out=tfplan && loam show ${option} tfplan`,
  );
}

function readShown(root: RootModule, path: string): Buffer {
  try {
    return readFileSync(root.path(path));
  } catch (cause) {
    throw new Failure(
      'Failed to read the given file as a state or plan file',
      `Cannot read ${path}: ${messageOf(cause)}`,
      { cause },
    );
  }
}

async function showRemotePlan({ flags, host, ui }: Show, root: RootModule, bookmark: RunBookmark): Promise<void> {
  if (flags.summary || flags.format)
    throw new Failure(
      'Not available for a remote plan',
      '-summary and -format need a plan that was made on this machine.',
    );
  const runner = await savedRunner(root, bookmark);
  const json = flags['json-into'] && (await runner.planJson(bookmark));
  if (json) ui.documentInto(() => parseJson(json));
  return flags.json ? host.stdout(`${await runner.planJson(bookmark)}\n`) : runner.showPlan(bookmark);
}

async function showPlan(caller: Show, root: RootModule, file: PlanFile): Promise<void> {
  const { flags, host, ui } = caller;
  await withSavedPlan(root, file, async (saved, context) => {
    if (flags.json) return printJson(caller, planJson(saved.plan, context));
    ui.documentInto(() => planJson(saved.plan, context));
    // Standard output is the document, so warnings stay out of it.
    if (flags.format) ui.takeDiagnostics();
    host.stdout(await reviewText(saved, context, reviewOptions(caller)));
  });
}

async function showBundle(caller: Show, root: RootModule, file: PlanFile): Promise<void> {
  const { flags, host, ui } = caller;
  const bundle = await (await import('../../app/roots/saved-roots.ts')).openBundle(root, file);
  if (!bundle) return;
  const causes =
    flags.format === 'html'
      ? await (await import('../../app/roots/why-roots.ts')).replacementsInBundle(root, file)
      : undefined;
  if (flags.format) ui.takeDiagnostics();
  const list = () =>
    bundle.roots.map(({ name, path, dependsOn, planned, reason }) => ({
      name,
      path,
      depends_on: dependsOn,
      plan: planned && planJson(planned.plan, planned),
      not_planned: reason,
    }));
  const document = (): Json => ({ format_version: '1.0', errored: bundle.errored, root_modules: list() });
  if (flags.json) return printJson(caller, document());
  ui.documentInto(document);
  host.stdout(await rootsReviewText(bundle, reviewOptions(caller), causes));
}

function reviewOptions({ flags, host, ui }: Show): ReviewOptions {
  const format = flags.format ?? (flags.summary ? 'summary' : 'text');
  return {
    format,
    colors: ui.colors,
    columns: host.columns(),
    showSensitive: flags['show-sensitive'],
    maxBytes: flags['max-bytes'],
  };
}

async function showState(caller: Show, root: RootModule, file: StateFile | undefined): Promise<void> {
  const { flags, host, ui } = caller;
  refusePlanViews(caller);
  if (!file) ui.documentInto(() => stateJson(undefined, new Map()));
  if (!file) return flags.json ? printJson(caller, stateJson(undefined, new Map())) : ui.print('No state.');
  const found = await schemasForState(root, file.state);
  if (!found) return;
  const { state, schemas } = found;
  ui.documentInto(() => stateJson(state, schemas, file.terraformVersion));
  if (flags.json) printJson(caller, stateJson(state, schemas, file.terraformVersion));
  else host.stdout(stateText(state, { schemas, colors: ui.colors, showSensitive: flags['show-sensitive'] }));
}

async function showConfig(caller: Show, root: RootModule): Promise<void> {
  const { flags, sink } = caller;
  if (!flags.json) throw new Failure('JSON output required for configuration', 'Add -json.');
  const alone = flags.module === undefined ? {} : { rootDir: flags.module, skipChildren: true };
  const config = await loadRootConfig(root, alone, sink);
  if (sink.hasErrors) return;
  if (flags.module !== undefined) return printJson(caller, moduleOutlineJson(config));
  await withEngine(root, { config, onlySchemas: true }, ({ context }) =>
    printJson(caller, configurationJson(config, context.schemas)),
  );
}

/** Programs read standard output, so warnings stay out of it. */
function printJson({ host, ui }: Show, json: Json): void {
  ui.takeDiagnostics();
  host.stdout(`${stringifyJson(json)}\n`);
}

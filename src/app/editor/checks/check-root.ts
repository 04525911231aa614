import { dirname, sep } from 'node:path';
import { checkBackendType } from '../../../adapters/backend/index.ts';
import { Diagnostics, rangeText, type Diagnostic, type DiagnosticCode } from '../../../base/index.ts';
import { validate } from '../../../core/engine/index.ts';
import { checkRunProviders } from '../../../core/test-runner/index.ts';
import { allConfigs, type Config } from '../../../model/config/index.ts';
import { asDiagnostic, NEEDS_INSTALLING } from '../../doctor/finding.ts';
import { examineChildBackends } from '../../doctor/portability.ts';
import { examineProviderSources } from '../../doctor/provider-sources.ts';
import { diagnosticOf } from '../../errors.ts';
import { lint } from '../../lint/lint.ts';
import { engineContext } from '../project/engine-context.ts';
import { kindOf } from '../project/file-kinds.ts';
import { covers, mentions } from '../project/parsed-file.ts';
import type { Snapshot } from '../project/snapshot.ts';
import type { Workspace } from '../project/workspace.ts';
import { checkVariableFile } from './check-variables.ts';

/** Without a choice of rules these are shown, as hints. */
const DEFAULT_LINT = ['core:unused-variable', 'core:unused-local'];
/** A declaration that a syntax error has swallowed shows as one of these. */
const ABOUT_DECLARATIONS: readonly DiagnosticCode[] = [
  'reference-to-undeclared-object',
  'unsupported-argument',
  'unsupported-attribute',
  'value-for-undeclared-variable',
];

export interface Remark extends Diagnostic {
  /** Nobody asked for it, so it should not count as a problem. */
  readonly isHint?: boolean;
}

/**
 * What `validate` would say if everything were saved, and what lint and `doctor` add. `open` are the documents in it.
 * With `focus` it is quicker, and complete only for that folder.
 */
export async function checkRoot(
  workspace: Workspace,
  snapshot: Snapshot,
  open: readonly string[],
  focus?: string,
): Promise<Remark[]> {
  const { root, config, suite } = snapshot;
  const sink = new Diagnostics();
  sink.addAll(snapshot.problems.map((one) => (isAboutInstalling(one) ? asWarning(one) : one)));
  const attempt = async (work: () => Promise<void> | void): Promise<void> => {
    try {
      await work();
    } catch (error) {
      // The engine takes a configuration's own checks for granted, and may trip over one that has failed them.
      if (!sink.hasErrors && snapshot.blindSpots.length === 0) sink.add(diagnosticOf(error, root));
    }
  };
  const { backend } = config.module;
  if (backend) checkBackendType(backend.type, backend.range, sink);
  const isPassedOver = (one: Config): boolean => focus !== undefined && snapshot.folderOf(one) !== focus;
  const helpers = suite.helpers.filter(({ module }) => !root.path(module.dir).startsWith(root.dataDir));
  for (const one of new Map([...helpers, config].map((tree) => [tree.module.dir, tree])).values())
    await attempt(() => validate({ ...engineContext(snapshot, sink), config: one, isPassedOver }));
  for (const file of suite.files) for (const run of file.runs) await attempt(() => checkRunProviders(file, run, sink));
  for (const path of open.filter((one) => kindOf(one) === 'variables'))
    await attempt(() => checkVariableFile(snapshot, path, sink));

  const documents = open.flatMap((path) => workspace.files.parsed(path) ?? []);
  const files = [...new Set([...snapshot.files, ...documents])];
  const syntaxErrors = files.flatMap((file) => file.syntaxErrors);
  const remarks: Remark[] = [];
  // What a broken file reads or declares cannot be told.
  if (syntaxErrors.length === 0) await attempt(() => void remarks.push(...advice(workspace, snapshot, open)));
  const broken = files.flatMap((file) => file.broken);
  const isSound = ({ code, range }: Diagnostic): boolean => {
    // The call has its own error for that.
    if (code === 'required-variable-not-set') return false;
    if (!range) return true;
    const isInside = [...broken, ...snapshot.blindSpots].some(
      (spot) => spot.file.name === range.file.name && covers(spot, range.start) && range.start < spot.end,
    );
    return !isInside && !(ABOUT_DECLARATIONS.includes(code) && mayBeSwallowed(rangeText(range), broken.map(rangeText)));
  };
  const isOwn = ({ range, severity }: Diagnostic): boolean =>
    severity === 'error' || !range?.file.name.includes(`${sep}.terraform${sep}`);
  return [...syntaxErrors, ...sink.list.filter(isSound), ...remarks].filter(isOwn);
}

function isAboutInstalling({ code }: Diagnostic): boolean {
  return NEEDS_INSTALLING.includes(code) && code !== 'unreadable-module-directory';
}

function asWarning(diagnostic: Diagnostic): Diagnostic {
  return { ...diagnostic, severity: 'warning' };
}

function mayBeSwallowed(reference: string, brokenTexts: readonly string[]): boolean {
  const steps = reference.split('.');
  const name = /^[\p{ID_Continue}-]*/u.exec(steps[steps[0] === 'data' ? 2 : 1] ?? steps[0]!)![0];
  const declared = (text: string): string => (text.match(/^[ \t]*[^\s=]+(?=[ \t]*=)|^\w+ +".*/gm) ?? []).join('\n');
  return name !== '' && brokenTexts.some((text) => mentions(declared(text), name));
}

function advice({ options }: Workspace, snapshot: Snapshot, open: readonly string[]): Remark[] {
  const { root, config } = snapshot;
  const chosen = root.settings.lint ?? options.lint;
  const shown = new Set([config, ...open.flatMap((path) => snapshot.configAt(dirname(path)) ?? [])]);
  const before = root.sink.list.length;
  for (const one of shown) lint(root, one, chosen ?? DEFAULT_LINT);
  const linted = root.sink.list.splice(before).map((one) => ({ ...one, isHint: !chosen }));
  const isWhole = allConfigs(config).every(({ module, children }) => module.moduleCalls.size === children.size);
  const findings = [...(isWhole ? examineProviderSources(config).findings : []), ...examineChildBackends(config)];
  return [...linted, ...findings.map(asDiagnostic).map(asWarning)];
}

import {
  type InstallContext,
  LOCK_FILE,
  OTHER_BUILDS_FILE,
  type LockFile,
  type Requirements,
  allows,
  conflictingLocks,
  counterpartOf,
  formatLockFile,
  formatOtherBuilds,
  mergeLocks,
  parseLockFile,
  requirementsOf,
  sameSelections,
} from '../../adapters/install/index.ts';
import { Diagnostics, Failure } from '../../base/index.ts';
import { readText } from '../../system/files/index.ts';
import { type SourceOptions, loadSources, rootsOf, settleHosts } from '../init/sources.ts';
import { providersIfReadable } from '../init/state-providers.ts';
import { checkoutLocator } from '../root/configuration.ts';
import { RootModule } from '../root/root-module.ts';
import { examineBackend } from './backend-settings.ts';
import { examineDataFolder } from './data-folder.ts';
import { type FileChange, applyEdits } from './edits.ts';
import { type Finding, findingFrom } from './finding.ts';
import { examineLineEndings } from './line-endings.ts';
import { type LockCheckOptions, LockEntries } from './lock-entries.ts';
import { conflictFinding, spareFinding } from './lock-findings.ts';
import { examineChildBackends, examineSymlinks, railNotes } from './portability.ts';
import { examineProviderSources } from './provider-sources.ts';

export interface Examination {
  readonly findings: Finding[];
  /** What could not be checked. */
  readonly notes: string[];
  /** What `-fix` would write. */
  readonly changes: FileChange[];
}

/** Changes nothing. */
export async function examine(
  root: RootModule,
  options: SourceOptions & LockCheckOptions,
  context: InstallContext,
): Promise<Examination> {
  const lockText = readText(root.path(LOCK_FILE)) ?? '';
  let sides: LockFile[] | undefined;
  try {
    sides = assumeLockText(root, lockText);
  } catch (error) {
    if (error instanceof Failure) return unreadableLock(error);
    throw error;
  }

  const { config, requirements, errors } = await loadCheckout(root, options);
  const isLoaded = errors.length === 0;
  const findings = [
    ...(sides ? [conflictFinding(lockText, isLoaded)] : []),
    ...errors,
    ...examineChildBackends(config),
    ...examineSymlinks(root, config),
    ...(isLoaded ? examineLineEndings(root, config) : []),
    // After an error, a block that seems to be gone may only have failed to load.
    ...(isLoaded || config.module.backend ? await examineBackend(root, config.module) : []),
  ];
  if (!isLoaded)
    return { findings, notes: ['The providers are checked once the configuration loads without errors.'], changes: [] };

  if (sides) root.assumeLock(root.withOtherBuilds(settleConflict(sides, requirements)));
  const declarations = examineProviderSources(config);
  const entries = new LockEntries(root, requirements, options, context);
  const lock = await examineLock(root, requirements, entries, () => providersIfReadable(root, config));
  findings.push(...declarations.findings, ...lock.findings, ...(await examineDataFolder(root, config, requirements)));
  const changes = applyEdits(declarations.edits);
  if (sides || !sameSelections(root.lock, lock.mended)) {
    const before = readText(root.path(OTHER_BUILDS_FILE)) ?? '';
    const after = formatOtherBuilds(lock.mended, before);
    if (after !== before) changes.push({ path: OTHER_BUILDS_FILE, before, after });
    changes.push({ path: LOCK_FILE, before: lockText, after: formatLockFile(lock.mended, lockText) });
  }
  return { findings, notes: [...lock.notes, ...railNotes(root, config)], changes };
}

/** Goes on with the lock file as it is, or with both sides of a conflict merged. Gives those sides. */
function assumeLockText(root: RootModule, text: string): LockFile[] | undefined {
  const sides = conflictingLocks(text);
  root.assumeLock(root.withOtherBuilds(sides ? mergeLocks(sides, () => true) : parseLockFile(text)));
  return sides;
}

function unreadableLock({ diagnostic }: Failure): Examination {
  const remedy = 'Mend the lock file, or delete it and run "loam init".';
  return { findings: [{ ...findingFrom(diagnostic), check: 'lock-file', remedy }], notes: [], changes: [] };
}

async function loadCheckout(root: RootModule, options: SourceOptions) {
  const sink = new Diagnostics();
  const sourceOptions = { ...options, locator: checkoutLocator(root) };
  const sources = await settleHosts(root, await loadSources(root, sourceOptions, sink), [], sourceOptions);
  const requirements = requirementsOf(rootsOf(sources), [], sink);
  const errors = sink.list.filter(({ severity }) => severity === 'error').map(findingFrom);
  return { config: sources.config, requirements, errors };
}

function settleConflict(sides: readonly LockFile[], requirements: Requirements): LockFile {
  return mergeLocks(
    sides,
    (source, version) => !requirements.has(source) || allows(requirements.get(source)!, version),
  );
}

async function examineLock(
  root: RootModule,
  requirements: Requirements,
  entries: LockEntries,
  readState: () => Promise<readonly string[] | undefined>,
) {
  const mended = new Map(root.lock);
  const [findings, notes]: [Finding[], string[]] = [[], []];
  const verdicts = await Promise.all(
    [...requirements.values()].map(async (each) => [each.source, await entries.examine(each)] as const),
  );
  for (const [source, { findings: own, entry, note }] of verdicts) {
    findings.push(...own);
    if (entry) mended.set(source, entry);
    if (note) notes.push(note);
  }
  const spare = [...root.lock].filter(([source]) => !requirements.has(source));
  const inState = spare.length > 0 ? await readState() : [];
  for (const [source, entry] of spare) {
    if (inState?.includes(source) || inState?.includes(counterpartOf(source) ?? source)) continue;
    findings.push(spareFinding(source, entry, inState !== undefined));
    if (inState) mended.delete(source);
  }
  return { findings, notes, mended };
}

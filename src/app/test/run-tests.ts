import type { TestJournal } from '../../adapters/recovery/index.ts';
import { didYouMean } from '../../base/index.ts';
import type { Status } from '../../core/test-runner/index.ts';
import { type FileResult, type TestFile, FileRunner, worstOf, type TestEvent } from '../../core/test-runner/index.ts';
import { diagnosticOf } from '../errors.ts';
import { type EngineOptions, withEngine, type EngineAccess } from '../operation/engine.ts';
import { checkParallelism, DEFAULT_PARALLELISM } from '../operation/pacing.ts';
import { loadRootConfig } from '../root/configuration.ts';
import { RootModule } from '../root/root-module.ts';
import { DEFAULT_TEST_DIRECTORY } from '../root/test-modules.ts';
import { newTestJournal, recoverKilledTests, saveLeftovers } from './leftovers.ts';
import { outsideVariables } from './outside-variables.ts';
import { ProviderLender } from './provider-lender.ts';
import { loadSuite, normalPath } from './suite.ts';

export interface TestRequest extends EngineOptions {
  readonly testDirectory?: string | undefined;
  /** Only these test files. Empty means all. */
  readonly filter?: readonly string[] | undefined;
  /** How many parallel runs may be under way. */
  readonly runParallelism?: number | undefined;
}

export interface TestOutcome {
  readonly results: readonly FileResult[];
  readonly status: Status;
}

const INTERRUPTED = 'Interrupt received. Destroying what the tests created; a second interrupt would leave it behind.';

/** Runs the test files in order, reporting as it goes. Undefined if they could not be started. */
export async function runTests(root: RootModule, request: TestRequest): Promise<TestOutcome | undefined> {
  const { testDirectory = DEFAULT_TEST_DIRECTORY, runParallelism = DEFAULT_PARALLELISM, parallelism } = request;
  checkParallelism(runParallelism);
  await recoverKilledTests(root);
  const config = await loadRootConfig(root, {}, root.sink);
  const suite = await loadSuite(root, config, testDirectory, root.sink);
  if (root.sink.hasErrors) return undefined;
  const files = chosenFiles(root, suite.files, request.filter ?? []);
  return withEngine(root, { config, alsoFor: suite.helpers, parallelism }, (engine) =>
    runFiles(root, engine, files, runParallelism),
  );
}

function chosenFiles(root: RootModule, files: readonly TestFile[], filter: readonly string[]): readonly TestFile[] {
  const wanted = filter.map(normalPath);
  const paths = files.map(({ path }) => path);
  for (const path of wanted.filter((one) => !paths.includes(one))) {
    const message = `Warning: -filter=${JSON.stringify(path)} matches no test file.${didYouMean(path, paths)}`;
    // Terraform's JSON stream has no message for this.
    root.session.notify({ type: 'notice', message, isTextOnly: true });
  }
  return wanted.length === 0 ? files : files.filter(({ path }) => wanted.includes(path));
}

async function runFiles(
  root: RootModule,
  { context, factories }: EngineAccess,
  files: readonly TestFile[],
  runParallelism: number,
): Promise<TestOutcome | undefined> {
  const variables = files.map((file) => outsideVariables(root, file));
  if (root.sink.hasErrors) return undefined;

  const lender = new ProviderLender(context.providers, factories);
  const { stop, cancel } = root.session.trapInterrupts();
  stop.addEventListener('abort', () => root.log(INTERRUPTED));
  root.session.notify({ type: 'tests-start', files, schemas: context.schemas });

  const results: FileResult[] = [];
  for (const [index, file] of files.entries()) {
    const journals: TestJournal[] = [];
    const runner = new FileRunner(file, {
      context,
      cancel,
      explain: (error) => diagnosticOf(error, root),
      runParallelism,
      variables: variables[index]!,
      withProviders: (use) => lender.lend(use),
      report: (event) => report(root, event),
      newJournal: () => journals[journals.push(newTestJournal(root)) - 1]!,
    });
    results.push(await runner.run());
    for (const journal of journals) await journal.discard();
  }
  await lender.close();

  const worst = worstOf(['pass', ...results.map(({ status }) => status)]);
  const outcome = { results, status: stop.aborted && worst === 'pass' ? 'skip' : worst } as const;
  root.session.notify({ type: 'tests-end', ...outcome });
  return outcome;
}

/** It never throws, since that would keep the runner from cleaning up. */
function report(root: RootModule, event: TestEvent): void {
  const guarded = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      return void root.sink.add(diagnosticOf(error, root));
    }
  };
  const savedAs = event.type === 'left-behind' ? guarded(() => saveLeftovers(root, event.state)) : undefined;
  guarded(() => root.session.notify({ type: 'test', event, savedAs }));
}

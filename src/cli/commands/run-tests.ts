import { PARALLELISM } from '../plan-flags.ts';
import { runTests } from '../../app/test/run-tests.ts';
import { Failure } from '../../base/index.ts';
import { junitXml } from '../../views/test/junit.ts';
import { defineCommand } from '../command.ts';
import { writeOutputFile } from '../file-arguments.ts';
import { JSON_INTO, TEST_DIRECTORY, VARS, WARN } from '../flag-groups.ts';
import { integerFlag, listFlag, switchFlag, textFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';
import { CHANGED_SINCE, SHARD, recursiveSelection } from '../root-flags.ts';

const FLAGS = {
  filter: listFlag('FILE', 'Run only this test file. Repeatable.'),
  verbose: switchFlag('Print the plan or the state of each run.'),
  json: switchFlag('Print a stream of JSON messages.'),
  ...JSON_INTO,
  'junit-xml': textFlag('FILE', 'Also write a JUnit report to this file.'),
  parallelism: PARALLELISM,
  'run-parallelism': integerFlag('Have at most this many parallel runs under way. The default is 10.', 10),
  'cloud-run': textFlag('SOURCE', undefined),
  ...TEST_DIRECTORY,
  ...VARS,
  ...WARN,
  recursive: switchFlag('Test every module in or under the folders that has tests. It needs no init.'),
  ...CHANGED_SINCE,
  ...SHARD,
};

export const command = defineCommand({
  description:
    'Runs the tests in .tftest.hcl files. Unless they mock their providers or only plan, they create real objects, and destroy them afterwards. The real state is never touched.',
  jsonStream: true,
  usage: '[DIR...]',
  maxArgs: Infinity,
  flags: FLAGS,
  async run(invocation) {
    const { flags } = invocation;
    if (flags['cloud-run'] !== undefined) {
      const detail = "loam does not run tests on a private registry's workers. Leave the option out to run them here.";
      throw new Failure('Unsupported option -cloud-run', detail);
    }
    const [root, selection] = [openRoot(invocation), recursiveSelection(invocation)];
    const request = {
      testDirectory: flags['test-directory'],
      filter: flags.filter,
      parallelism: flags.parallelism,
      runParallelism: flags['run-parallelism'],
    };
    const outcome = await (selection
      ? (await import('../../app/roots/test-roots.ts')).testRoots(root, selection, request)
      : runTests(root, request));
    if (outcome && flags['junit-xml'])
      writeOutputFile(
        invocation.host,
        flags['junit-xml'],
        junitXml(outcome.results),
        'Failed to write the JUnit report',
      );
    return outcome?.status === 'pass' ? 0 : 1;
  },
});

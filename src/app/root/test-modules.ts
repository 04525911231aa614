import { posix } from 'node:path';
import { type CallRequest, type Locator, forwardSlashes, locateOrReport } from '../../adapters/install/index.ts';
import { compareText, type Diagnostics, SourceFile } from '../../base/index.ts';
import { type Attribute, evaluate, parseFile, parseJsonFile } from '../../language/hcl/index.ts';
import type { Config } from '../../model/config/index.ts';
import { loadRootConfig } from './configuration.ts';
import { RootModule } from './root-module.ts';
import { visibleNames } from './tofu-files.ts';

/** The module that a test's `run` block names. */
export interface TestModule {
  /** Like `test.tests.main`. The run's key in `modules.json` is this, a dot and its name. */
  readonly fileKey: string;
  readonly path: string;
  readonly run: string;
  readonly config: Config;
}

export const DEFAULT_TEST_DIRECTORY = 'tests';
const TEST_FILE = /^([^.].*)\.(tftest|tofutest)\.(hcl|json)$/;
const RUN_BLOCKS = { blocks: [{ type: 'run', labels: ['name'] }] };
const MODULE_BLOCKS = { blocks: [{ type: 'module' }] };
const MODULE_SCHEMA = { attributes: [{ name: 'source', required: true }, { name: 'version' }] };

/** Reads only as much of the test files as installing needs. */
export async function loadTestModules(
  root: RootModule,
  testDirectory: string,
  locator: Locator,
  sink: Diagnostics,
): Promise<TestModule[]> {
  const calls = testFiles(root, testDirectory).flatMap((path) => moduleCallsIn(root, path, sink));
  const loaded = calls.map(async ({ request, ...names }) => {
    const located = await locateOrReport(locator, request, sink);
    if (!located) return [];
    const under = (key: string) => (key ? `${request.key}.${key}` : request.key);
    const inner: Locator = (call) => locator({ ...call, key: under(call.key), parentKey: under(call.parentKey) });
    return [{ ...names, config: await loadRootConfig(root, { rootDir: located.dir, locator: inner }, sink) }];
  });
  return (await Promise.all(loaded)).flat();
}

/** In the order that they run. */
export function testFiles(root: RootModule, testDirectory: string, dir = '.'): string[] {
  const folders = new Set(['.', posix.join(forwardSlashes(testDirectory), '.').replace(/\/$/, '')]);
  return [...folders]
    .flatMap((folder) => {
      const names = visibleNames(root, root.path(dir, folder)).filter((name) => TEST_FILE.test(name));
      const isReplaced = (name: string) =>
        name.includes('.tftest.') && names.includes(name.replace('.tftest.', '.tofutest.'));
      return names.filter((name) => !isReplaced(name)).map((name) => posix.join(folder, name));
    })
    .sort(compareText);
}

function moduleCallsIn(root: RootModule, path: string, sink: Diagnostics) {
  const file = root.source(path) ?? new SourceFile(path, '');
  const body = (path.endsWith('.json') ? parseJsonFile : parseFile)(file, sink);
  const fileKey = `test.${path.replace(/\.\w+\.\w+$/, '').replaceAll('/', '.')}`;
  return body
    .partialContent(RUN_BLOCKS, sink)
    .blocks.flatMap(({ labels: [run = ''], body: runBody, range: runRange }) => {
      const block = runBody.partialContent(MODULE_BLOCKS, sink).blocks[0];
      const attributes = block?.body.content(MODULE_SCHEMA, sink).attributes;
      const source = attributes?.get('source');
      const text = literalText(source, sink);
      if (!block || !source || text === undefined) return [];
      if (!/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(run)) {
        sink.error(
          'Invalid run block name',
          'A name starts with a letter and holds only letters, digits, _ and -.',
          runRange,
        );
        return [];
      }
      const request: CallRequest = {
        key: `${fileKey}.${run}`,
        source: text,
        versionConstraint: literalText(attributes?.get('version'), sink),
        parentDir: '.',
        parentKey: '',
        range: block.range,
        sourceRange: source.expression.range,
      };
      return [{ fileKey, path, run, request }];
    });
}

function literalText(attribute: Attribute | undefined, sink: Diagnostics): string | undefined {
  const value = attribute && evaluate(attribute.expression, undefined, sink);
  if (!attribute || !value?.isKnown) return undefined;
  if (value.kind === 'string' && !value.isNull) return value.asString();
  sink.error('Unsuitable value type', `"${attribute.name}" must be a string.`, attribute.expression.range);
  return undefined;
}

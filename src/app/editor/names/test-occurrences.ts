import { childrenOf, NativeBody, type Block, type Body } from '../../../language/hcl/index.ts';
import { argumentOf, blocksIn, localFolder, plainText } from '../project/module-calls.ts';
import type { ParsedFile } from '../project/parsed-file.ts';
import { attributesOf, withoutQuotes } from './declarations.ts';
import type { Outlines } from './outlines.ts';
import { ReferenceReader, type Occurrence } from './reference-reader.ts';

/** The module that a run plans. Undefined if it is not a local one. */
export function moduleOfRun({ body }: Block, owner: string): string | undefined {
  const [module] = blocksIn(body, 'module');
  return module ? localFolder(owner, plainText(argumentOf(module.body, 'source'))) : owner;
}

/** What stands outside the runs holds for all of them, so it belongs to each of their modules that declares the name. */
export function readTestFile({ body }: ParsedFile, owner: string, outlines: Outlines, found: Occurrence[]): void {
  const runBlocks = blocksIn(body, 'run name');
  const runs = new Map(runBlocks.map((run) => [run.labels[0]!, moduleOfRun(run, owner)]));
  const modules = [...new Set(runs.values())].filter((folder) => folder !== undefined);
  const sharers = (id: string): string[] => {
    const declaring = modules.filter((folder) => outlines.of(folder).has(id));
    return declaring.length > 0 ? declaring : [owner];
  };
  const shared = new ReferenceReader({ outlines, found, runs, foldersOf: sharers });
  const declared = blocksIn(body, 'variable name');
  const fileVariables = new Set([
    ...blocksIn(body, 'variables').flatMap((block) => attributesOf(block.body).map(({ name }) => `var.${name}`)),
    ...declared.map(({ labels }) => `var.${labels[0]}`),
  ]);
  for (const { labels, labelRanges } of declared) shared.note(`var.${labels[0]}`, withoutQuotes(labelRanges[0]!));
  readBody(body, shared, shared);

  for (const run of runBlocks) {
    const folder = moduleOfRun(run, owner);
    const foldersOf = (id: string): string[] => {
      const isShared = fileVariables.has(id) || (id.startsWith('var.') && !(folder && outlines.of(folder).has(id)));
      return isShared ? sharers(id) : folder ? [folder] : [];
    };
    // The names in a run's `variables` are those of a module that is not local, whatever ours declares.
    const own = new ReferenceReader({
      outlines,
      found,
      runs,
      foldersOf: (id) => (folder || fileVariables.has(id) ? foldersOf(id) : []),
    });
    readBody(run.body, own, shared);
  }
}

/** `shared` reads the values in a `variables` block, which see only what is outside the run. */
function readBody(body: Body, reader: ReferenceReader, shared: ReferenceReader): void {
  if (!(body instanceof NativeBody)) return void reader.body(body);
  for (const { name, expression } of body.attributes.values()) {
    if (['target', 'replace', 'expect_failures'].includes(name))
      for (const address of expression.kind === 'tuple' ? childrenOf(expression) : [expression])
        reader.address(address, 'use');
    else if (name !== 'providers') reader.expression(expression);
  }
  for (const { type, body: inner } of body.blocks) {
    if (type === 'run') continue;
    if (type === 'provider') reader.body(inner);
    else if (type !== 'variables') readBody(inner, reader, shared);
    else {
      for (const { name, nameRange, expression } of inner.attributes.values()) {
        reader.note(`var.${name}`, nameRange);
        shared.expression(expression);
      }
    }
    const [target, outputs] = [argumentOf(inner, 'target'), argumentOf(inner, 'outputs')];
    if (type === 'override_module' && target && outputs) reader.outputsOf(target, outputs);
  }
}

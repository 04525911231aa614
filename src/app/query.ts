import { Failure } from '../base/index.ts';
import { validate, type Listing, query } from '../core/engine/index.ts';
import { checkGeneratedFile, writeGeneratedFile } from './operation/generated-file.ts';
import { withOperation } from './operation/operation.ts';
import { loadRootConfig } from './root/configuration.ts';
import { RootModule } from './root/root-module.ts';
import { rootVariables } from './root/variables.ts';

/** Asks the providers which objects exist. `path` is a new file for their resource and import blocks. */
export async function queryObjects(root: RootModule, path: string | undefined): Promise<Listing[] | undefined> {
  const { sink } = root;
  if (path !== undefined) checkGeneratedFile(root, path);
  const config = await loadRootConfig(root, { includeQueries: true }, sink);
  if (sink.hasErrors) return undefined;
  if (![...config.module.resources.values()].some(({ addr }) => addr.mode === 'list')) {
    throw new Failure('No resources to query', 'Write a list block in a file whose name ends in .tfquery.hcl.');
  }
  const listings = await withOperation(root, { config, lockFor: undefined }, async ({ context, stored }) => {
    const variables = await rootVariables(root, config.module, 'ask');
    if (!sink.hasErrors) await validate(context);
    const found = sink.hasErrors
      ? []
      : await query(context, stored.state, { variables, generateConfig: path !== undefined });
    if (context.stop.aborted) sink.error('Query interrupted', 'The results may be incomplete.');
    return found;
  });
  const blocks = (listings ?? []).flatMap(({ found }) =>
    found.flatMap(({ generated }) => (generated ? [generated.resource, generated.import] : [])),
  );
  if (path !== undefined && blocks.length > 0 && !sink.hasErrors) writeGeneratedFile(root, path, blocks);
  return listings;
}

import { Diagnostics, SourceFile } from '../../../base/index.ts';
import { formatText, parseFile } from '../../../language/hcl/index.ts';
import { generatedBlocks, generatedFileText } from '../../../model/plan/index.ts';
import type { NodeOf, ProviderNode } from '../../eval/index.ts';
import { generatedBody, readGenerated } from '../generated-config.ts';
import { NO_BOOKKEEPING } from '../objects.ts';
import { propose } from '../propose.ts';
import type { Subject } from '../site.ts';
import type { Draft, GeneratedResource, ImportRequest } from './draft.ts';
import { importObject, pendingImport } from './imports.ts';
import { unchanged } from './record.ts';

/** Writes a resource block for an import that has none. False if that fails or is not allowed. */
export async function generateResource(draft: Draft, node: NodeOf<'import'>, request: ImportRequest): Promise<boolean> {
  const { walk, options } = draft;
  const { addr, block } = request;
  const provider = node.edges.map(({ to }) => to).find((to): to is ProviderNode => to.kind === 'provider');
  const canGenerate = addr.key === undefined && addr.module.id === '' && !block.forEach && pendingImport(draft, addr);
  if (options.generateConfigOut === undefined || !canGenerate || !provider) {
    const remedy = canGenerate
      ? 'Write it, or have it written with: loam plan -generate-config-out=generated.tf'
      : 'Write it, or remove the import.';
    walk.sink.error(
      'Configuration for import target does not exist',
      `There is no resource block for ${addr.id}. ${remedy}`,
      block.to.range,
    );
    return false;
  }
  const subject = await walk.subject(addr, { provider: provider.provider.addr, providerKey: undefined });
  if (typeof subject !== 'object') return false;
  return (await walk.turns.run(() => importAndDescribe(draft, subject, request))) ?? false;
}

async function importAndDescribe(draft: Draft, subject: Subject, request: ImportRequest): Promise<boolean> {
  const { addr } = subject;
  const object = await importObject(draft, subject, request, NO_BOOKKEEPING);
  const body = object && (await generatedBody(draft.walk, subject, object));
  if (!object || body === undefined) return false;
  const reference = request.block.provider;
  const providerLine = reference ? `  provider = ${[reference.name, reference.alias].filter(Boolean).join('.')}\n` : '';
  const generatedConfig = formatText(
    `resource "${addr.resource.type}" "${addr.resource.name}" {\n${providerLine}${body}}`,
  );
  draft.generated.push({ subject, request, object, body, generatedConfig });
  return true;
}

/** Only once all the blocks are written is it known on which line of their file an error lies. */
export async function planGenerated(draft: Draft): Promise<void> {
  const { walk, options, generated } = draft;
  if (generated.length === 0) return;
  const texts = generatedBlocks(
    generated.map(({ subject: { addr, home }, generatedConfig }) => ({ addr, ...home, generatedConfig })),
  );
  const { blocks } = parseFile(new SourceFile(options.generateConfigOut!, generatedFileText(texts)), new Diagnostics());
  const byAddress = new Map(blocks.map((block) => [block.labels.join('.'), block]));
  await Promise.all(
    generated.map(({ subject, ...rest }) => {
      const block = byAddress.get(subject.addr.id);
      const source = block && { body: block.body, range: block.range, schema: subject.schema.block };
      return walk.turns.run(() => planOne(draft, { ...rest, subject: { ...subject, generated: source } }));
    }),
  );
}

async function planOne(
  draft: Draft,
  { subject, request, object, body, generatedConfig }: GeneratedResource,
): Promise<void> {
  const { walk } = draft;
  const config = await readGenerated(walk, subject, body, walk.sink);
  // The provider's defaults may change the object at once, and the next plan would show that.
  const proposal = config && (await propose(walk, subject, config, object, {}));
  // The text is written out even if the provider refuses it, so that the user can mend it.
  draft.add({
    ...unchanged(subject, object),
    ...(proposal && {
      action: proposal.action === 'replace' ? 'delete-then-create' : proposal.action,
      reason: proposal.action === 'replace' ? 'replace_because_cannot_update' : undefined,
      after: proposal.planned,
      afterIdentity: proposal.identity,
      replacePaths: proposal.replacePaths,
      private: proposal.private,
    }),
    importing: { id: request.id, identity: request.identity, isSecret: request.isSecret },
    generatedConfig,
  });
}

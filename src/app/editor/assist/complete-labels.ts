import { backendNames } from '../../../adapters/backend/index.ts';
import type { TypingContext } from '../../../language/hcl/index.ts';
import { sourceParts } from '../../../model/addrs/index.ts';
import type { SchemaMode } from '../../../model/schema/index.ts';
import type { Document } from './document.ts';
import type { Shape } from './shape.ts';
import { MODES, resourceShape } from './shapes-at.ts';
import { emptyOf, requiredLines, type Suggestion } from './suggestion.ts';

const MOCKED_MODES = new Map<string, SchemaMode>([
  ['mock_resource', 'managed'],
  ['mock_data', 'data'],
  ['mock_ephemeral', 'ephemeral'],
]);

/** For a block's first label. `shape` is that of the block around it. */
export function labelSuggestions(
  document: Document,
  { header, isQuoted }: TypingContext,
  shape: Shape | undefined,
): Suggestion[] {
  const names = header.length === 1 ? [...new Set(firstLabels(document, header[0]!, shape))] : [];
  return names.sort().map((label) => ({ label, kind: 'label', snippet: isQuoted ? undefined : `"${label}"` }));
}

function firstLabels({ snapshot, config }: Document, type: string, shape: Shape | undefined): string[] {
  const schemas = snapshot?.providers.schemas ?? new Map<never, never>();
  const mode = MODES.get(type) ?? MOCKED_MODES.get(type);
  if (mode) return [...schemas.values()].flatMap((schema) => [...schema.typeNames(mode)]);
  switch (type) {
    case 'provider':
    case 'mock_provider':
    case 'provider_meta':
      return [
        ...(config?.module.requiredProviders.keys() ?? []),
        ...Array.from(snapshot?.root.lock.keys() ?? [], (source) => sourceParts(source).type),
      ];
    case 'backend':
      return backendNames();
    case 'provisioner':
      return ['file', 'local-exec', 'remote-exec'];
    case 'dynamic':
      return [...(shape?.blocks ?? [])].flatMap(([name, { block }]) => (block.labels ? [] : name));
    default:
      return [];
  }
}

/** A resource type that finishes its block. */
export function withRequired(document: Document, type: string, suggestion: Suggestion): Suggestion {
  const shape = resourceShape(document, { type, labels: [suggestion.label] });
  if (!shape || type === 'action' || type === 'list') return { ...suggestion, snippet: `${suggestion.label}"` };
  let stops = 1;
  const lines = requiredLines(shape, new Set(), (one) => emptyOf(one, `$${++stops}`) ?? `$${stops}`);
  const body = [...lines, '$0'].map((line) => `  ${line}\n`).join('');
  return { ...suggestion, snippet: `${suggestion.label}" "$1" {\n${body}}` };
}

import type { Signature } from '../../../language/functions/index.ts';
import type { NativeBody } from '../../../language/hcl/index.ts';
import type { Type } from '../../../language/values/index.ts';
import type { Documentation } from '../../../model/schema/index.ts';
import type { ArgumentShape, Shape } from './shape.ts';

export interface Suggestion {
  readonly label: string;
  readonly kind: 'block' | 'argument' | 'label' | 'reference' | 'member' | 'function' | 'keyword' | 'folder';
  /** What to insert, if not the label. `$1`, `$2` and `$0` are where the user goes on typing. */
  readonly snippet?: string | undefined;
  readonly about?: Documentation | undefined;
  readonly argument?: ArgumentShape | undefined;
  readonly signature?: Signature | undefined;
}

/** An empty value of a type, with `inside` where its content goes. */
export function emptyOf({ kind }: Type, inside: string): string | undefined {
  if (kind === 'string') return `"${inside}"`;
  if (kind === 'list' || kind === 'set' || kind === 'tuple') return `[${inside}]`;
  return kind === 'map' || kind === 'object' ? `{${inside}}` : undefined;
}

/** What a block still lacks, a line each. `valueOf` gives each argument's value. */
export function requiredLines(shape: Shape, written: ReadonlySet<string>, valueOf: (type: Type) => string): string[] {
  const attributes = [...shape.attributes].filter(([name, { required }]) => required && !written.has(name));
  const blocks = [...shape.blocks].filter(([name, { minItems }]) => minItems > 0 && !written.has(name));
  const width = Math.max(0, ...attributes.map(([name]) => name.length));
  return [
    ...attributes.map(([name, { type }]) => `${name.padEnd(width)} = ${valueOf(type)}`),
    ...blocks.flatMap(([name, { block }]) => [
      `${name} {`,
      ...requiredLines(block, new Set(), valueOf).map((line) => `  ${line}`),
      '}',
    ]),
  ];
}

export function namesWritten(body: NativeBody | undefined): Set<string> {
  const blocks = body?.blocks.map(({ type, labels }) => (type === 'dynamic' ? (labels[0] ?? type) : type)) ?? [];
  return new Set([...(body?.attributes.keys() ?? []), ...blocks]);
}

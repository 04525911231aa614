import type { InstanceAddr } from '../model/addrs/index.ts';
import type { BlockSchema } from '../model/schema/index.ts';
import { DYNAMIC, quoteText, type Value } from '../language/values/index.ts';
import type { Colors } from './colors.ts';
import { diffResource } from './diff/block-diff.ts';
import type { Change } from './diff/change.ts';
import type { Diff } from './diff/model.ts';
import type { Folding, Pen } from './diff/pen.ts';
import { diffValue } from './diff/value-diff.ts';
import { SecretSearch } from '../core/engine/index.ts';
import type { Schemas } from './view.ts';
import { type Plan } from '../model/plan/index.ts';

export interface TextOptions {
  readonly schemas: Schemas;
  readonly colors: Colors;
  readonly showSensitive?: boolean | undefined;
}

/** Only what would scroll a change out of sight. */
const TERMINAL_FOLDING: Folding = {
  sameLines: 60,
  sameCharacters: 2000,
  newLines: Infinity,
  oldLines: Infinity,
  characters: Infinity,
};

/** Like `resource "aws_vpc" "main"`. */
export function blockHeader({ resource: { mode, type, name } }: InstanceAddr): string {
  return `${mode === 'managed' ? 'resource' : mode} ${quoteText(type)} ${quoteText(name)}`;
}

export function diffObject(change: Change, block: BlockSchema | undefined): Diff {
  return block ? diffResource(change, block) : diffValue(change, DYNAMIC);
}

export function revealed(value: Value, { showSensitive }: TextOptions): Value {
  return showSensitive ? value.unmarkedDeep() : value;
}

export function planPen(plan: Plan, options: TextOptions): Pen {
  return {
    ...newPen(options, new SecretSearch(plan.priorState, options.schemas, plan.changes)),
    trustsNewValues: plan.hasTracedSecrets,
    secretKeys: secretKeysOf(plan, options),
    folding: TERMINAL_FOLDING,
  };
}

export function newPen({ colors, showSensitive }: TextOptions, secrets: SecretSearch | undefined): Pen {
  const hidden = showSensitive ? undefined : secrets;
  return { colors, secrets: hidden, hasSymbols: true, depth: 0, showsUnchanged: false, showsNull: true };
}

export function secretKeysOf(plan: Plan, options: { readonly showSensitive?: boolean | undefined }): readonly string[] {
  return options.showSensitive ? [] : (plan.secretKeys ?? []);
}

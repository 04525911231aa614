import { didYouMean, type Diagnostics } from '../../base/index.ts';
import { applySteps, type TraversalStep } from '../../language/hcl/index.ts';
import { Value } from '../../language/values/index.ts';
import type { BlockSchema, NestedBlockSchema } from './model.ts';
import { isSingle } from './nesting.ts';

/** Reports steps that no object of this schema could have. */
export function checkTraversal(block: BlockSchema, steps: readonly TraversalStep[], sink: Diagnostics): void {
  const [step, ...rest] = steps;
  if (!step || block.isOpen) return;
  if (step.kind === 'index') {
    const detail = 'This is one object, not a collection. Name its attribute after a dot, like .id';
    sink.error('Invalid index operation', detail, step.range);
    return;
  }
  const attribute = block.attributes.get(step.name);
  const nested = block.blocks.get(step.name);
  if (attribute) applySteps(Value.unknown(attribute.type), rest, sink);
  else if (nested) checkNestedBlock(step.name, nested, rest, sink);
  else {
    const suggestion = didYouMean(step.name, [...block.attributes.keys(), ...block.blocks.keys()]);
    const detail = `This object has no argument, nested block, or exported attribute named "${step.name}".`;
    sink.error('Unsupported attribute', detail + suggestion, step.range);
  }
}

function checkNestedBlock(
  name: string,
  { nesting, block }: NestedBlockSchema,
  steps: readonly TraversalStep[],
  sink: Diagnostics,
): void {
  const [step, ...rest] = steps;
  if (!step) return;
  if (isSingle(nesting)) checkTraversal(block, steps, sink);
  else if (nesting === 'set') {
    const detail = `The "${name}" blocks form a set, which has no order. Pick from it with a for expression, or use one().`;
    sink.error('Cannot index a set value', detail, step.range);
  } else if (nesting === 'list' && step.kind === 'attr') {
    const detail = `The "${name}" blocks form a list. Pick one by its index, like ${name}[0].${step.name}`;
    sink.error('Invalid operation', detail, step.range);
  } else checkTraversal(block, rest, sink);
}

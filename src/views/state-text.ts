import { compareText, groupBy } from '../base/index.ts';
import type { State, StoredInstance } from '../model/state/index.ts';
import { SENSITIVE, type Type, type Value } from '../language/values/index.ts';
import { changeOf } from './diff/change.ts';
import { attributeName, drawBody, drawDiff } from './diff/draw.ts';
import type { Pen } from './diff/pen.ts';
import { diffValue } from './diff/value-diff.ts';
import { isEmptyState, objectsOf } from './json/state.ts';
import { blockHeader, diffObject, newPen, revealed, type TextOptions } from './object-text.ts';
import { SecretSearch } from '../core/engine/index.ts';
import { schemaOf, storedValue } from './stored-value.ts';
import { hidePassedSecrets } from '../model/provider/index.ts';
import { impliedType } from '../model/schema/index.ts';
import { formatKey, HIDDEN_KEY, type InstanceAddr } from '../model/addrs/index.ts';

/** What `show` prints for a state. */
export function stateText(state: State, options: TextOptions): string {
  if (isEmptyState(state)) return 'The state file is empty. No resources are represented.\n';
  const pen = statePen(state, options);
  const instances = state.sorted().toSorted((a, b) => compareText(a.addr.module.id, b.addr.module.id));
  const modules = [...groupBy(instances, ({ addr }) => addr.module.id).values()];
  const objects = modules
    .map((inside) => inside.flatMap((instance) => objectTexts(instance, options, pen)).join('\n'))
    .join('\n\n');
  const outputs = [...state.outputs]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, { value, sensitive }]) => {
      const shown = revealed(sensitive ? value.withMarks([SENSITIVE]) : hide(value, pen), options);
      return `${attributeName(name)} = ${drawDiff(diffValue(changeOf(shown, shown), value.type), pen)}\n`;
    });
  return outputs.length > 0 ? `${objects}\n\nOutputs:\n\n${outputs.join('')}` : objects;
}

/** What `state show` prints for one instance of a state. */
export function instanceText(instance: StoredInstance, state: State, options: TextOptions): string {
  const shown = instance.current ? { ...instance, deposed: new Map() } : instance;
  return objectTexts(shown, options, statePen(state, options)).join('\n');
}

function statePen(state: State, options: TextOptions): Pen {
  return { ...newPen(options, new SecretSearch(state, options.schemas)), hasSymbols: false, showsUnchanged: true };
}

function hide(value: Value, { secrets }: Pen, declared?: Type): Value {
  return secrets?.hide(value, declared) ?? value;
}

function withoutFoundKeys({ id, module, key }: InstanceAddr, { secrets }: Pen): string {
  return [...module.steps.map((step) => step.key), key].reduce<string>(
    (text, one) =>
      typeof one === 'string' && secrets?.occursIn(one) ? text.replaceAll(formatKey(one), HIDDEN_KEY) : text,
    id,
  );
}

function objectTexts(instance: StoredInstance, options: TextOptions, pen: Pen): string[] {
  const { addr } = instance;
  return objectsOf(instance).map(([deposedKey, object]) => {
    const { value, block } = storedValue(object, schemaOf(options.schemas, instance));
    const shown = revealed(
      hide(hidePassedSecrets(block, value, object.private), pen, block && impliedType(block)),
      options,
    );
    const note = deposedKey === undefined ? (object.tainted ? ' (tainted)' : '') : ` (deposed object ${deposedKey})`;
    return `# ${withoutFoundKeys(addr, pen)}:${note}\n${blockHeader(addr)} ${drawBody(diffObject(changeOf(shown, shown), block), pen)}\n`;
  });
}

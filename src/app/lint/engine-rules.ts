// The rules about what a plan will do, which loam adds.
import { parseModuleSource, readModuleLock } from '../../adapters/install/index.ts';
import { rangeText, parseConstraints } from '../../base/index.ts';
import { childrenOf, type Expression, functionCallsOf } from '../../language/hcl/index.ts';
import { allConfigs, type Config } from '../../model/config/index.ts';
import { expressionsIn, type LintRule } from './rule.ts';

/** A tag like v1.2.3, or a commit. Anything else is taken for a branch. */
const FIXED_REF = /\d+\.\d+|^v\d+$|^[0-9a-f]{7,64}$/;

export const ENGINE_RULES: readonly LintRule[] = [
  {
    id: 'loam:deferred-reads',
    group: 'plan',
    summary: 'Module depends_on defers its reads (loam:deferred-reads)',
    find: ({ config }) =>
      [...config.children.values()].flatMap((child) => {
        const awaited = child.call!.dependsOn.find(({ root }) => !['data', 'var', 'local', 'ephemeral'].includes(root));
        const [read] = allConfigs(child).flatMap(({ path, module }) =>
          [...module.resources.values()].flatMap(({ addr, check }) =>
            addr.mode === 'data' && !check ? `${path}.${addr.id}` : [],
          ),
        );
        if (!awaited || !read) return [];
        const detail = `Whenever ${rangeText(awaited.range)} changes, ${read} is read only during the apply. What uses it then shows as unknown, and may be replaced. Pass the module the value that it needs, and remove depends_on.`;
        return { range: awaited.range, detail };
      }),
  },
  {
    id: 'loam:count-over-list',
    group: 'plan',
    summary: 'Count over a list that can reorder (loam:count-over-list)',
    find: ({ config: { module } }) =>
      [...module.resources.values(), ...module.moduleCalls.values()].flatMap((block) => {
        const { count, body } = block;
        if (!count || ('addr' in block && block.addr.mode !== 'managed')) return [];
        const counted = functionCallsOf(count).flatMap(({ name, args: [list] }) =>
          name === 'length' && list ? rangeText(list.range) : [],
        );
        const list = expressionsIn(body)
          .flatMap(indexedByCount)
          .find((text) => counted.includes(text));
        if (list === undefined) return [];
        const detail = `If an item of ${list} is removed or inserted, each instance after it gets another's values, and may be replaced. Use for_each, and keep the objects with: loam plan -write-moves`;
        return { range: count.range, detail };
      }),
  },
  {
    id: 'loam:unmarked-secret',
    group: 'security',
    summary: 'Secret in an output that is not sensitive (loam:unmarked-secret)',
    find: ({ config, plan }) =>
      (plan?.outputs ?? []).flatMap(({ name, sensitive, after }) => {
        const range = config.module.outputs.get(name)?.range;
        const detail = `output.${name} is made from a secret that lost its mark on the way. Terraform prints it, and so does "output -json". Add: sensitive = true`;
        return range && !sensitive && after.containsMark('hidden') ? { range, detail } : [];
      }),
  },
  {
    id: 'loam:unpinned-module',
    group: 'security',
    summary: 'Remote module is not pinned (loam:unpinned-module)',
    find({ root, config }) {
      const locked = readModuleLock(root.dir);
      return [...config.children.values()].flatMap((child) => {
        const remedy = locked?.has(child.key) ? undefined : pinAdvice(child);
        const detail = `A new clone may get other code for ${child.path}. ${remedy}, or run: loam modules lock`;
        return remedy ? { range: child.call!.source.range, detail } : [];
      });
    },
  },
];

/** The text of each list that is read at `count.index`. */
function indexedByCount(expression: Expression): string[] {
  const [list, key] =
    expression.kind === 'index'
      ? [expression.source, expression.key]
      : expression.kind === 'call' && expression.name === 'element'
        ? expression.args
        : [];
  const own = list && key && rangeText(key.range) === 'count.index' ? [rangeText(list.range)] : [];
  return [...own, ...childrenOf(expression).flatMap(indexedByCount)];
}

function pinAdvice({ source: text, versionConstraint }: Config): string | undefined {
  const source = parseModuleSource(text, versionConstraint !== undefined);
  if (source.kind === 'registry') {
    const isBounded = parseConstraints(versionConstraint ?? '')?.some(({ operator }) =>
      ['=', '~>', '<', '<='].includes(operator),
    );
    return isBounded ? undefined : 'Give it a version with an upper bound';
  }
  if (source.kind !== 'remote' || !source.address.startsWith('git::')) return undefined;
  const ref = new URLSearchParams(source.address.split('?')[1]).get('ref') ?? '';
  return FIXED_REF.test(ref) ? undefined : 'Add ?ref= with a tag or a commit';
}

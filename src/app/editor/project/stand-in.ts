// Without a provider, a schema is made up from what the configuration writes. All that needs no provider is then checked.
import { Diagnostics, entryOf, groupBy, rangeBetween, rangeText, type Range } from '../../../base/index.ts';
import { NativeBody, type Body, type NativeBlock } from '../../../language/hcl/index.ts';
import { DYNAMIC } from '../../../language/values/index.ts';
import type { ProviderSource } from '../../../model/addrs/index.ts';
import type { Config } from '../../../model/config/index.ts';
import {
  blockSchema,
  type BlockSchema,
  type ProviderSchema,
  type ResourceSchema,
} from '../../../model/schema/index.ts';
import type { ReadyProvider } from './plugins.ts';
import { validatorOf } from './validator.ts';

const ANYTHING = { type: DYNAMIC, writeOnly: true };
const ANY_FUNCTION = {
  params: [],
  variadic: { name: 'arguments', type: DYNAMIC, allowNull: true, allowUnknown: true },
  returnType: DYNAMIC,
};
const CAPABILITIES = {
  planDestroy: false,
  moveResourceState: false,
  getProviderSchemaOptional: true,
  generateResourceConfig: false,
};

/** `blindSpots` gets the places that cannot be understood without the real schema. */
export function standIn(source: ProviderSource, configs: readonly Config[], blindSpots: Range[]): ReadyProvider {
  const own = <Item>(pick: (config: Config) => Iterable<Item>, nameOf: (item: Item) => string): Item[] => [
    ...new Set(
      configs.flatMap((config) => [...pick(config)].filter((item) => config.providerSource(nameOf(item)) === source)),
    ),
  ];
  const fitting = (blocks: readonly { body: Body }[]): BlockSchema =>
    schemaFitting(
      blocks.map(({ body }) => body),
      blindSpots,
    );
  const resources = own(
    ({ module }) => module.resources.values(),
    ({ provider }) => provider.name,
  );
  const byType = groupBy(resources, ({ addr }) => `${addr.mode} ${addr.type}`);
  const made = new Map<string, ResourceSchema>();
  const schema: ProviderSchema = {
    provider: fitting(
      own(
        ({ module }) => module.providers.values(),
        ({ name }) => name,
      ),
    ),
    providerMeta: fitting(
      own(
        ({ module }) => module.providerMetas.values(),
        ({ labels }) => labels[0]!,
      ),
    ),
    capabilities: CAPABILITIES,
    resource: (mode, type) =>
      entryOf(made, `${mode} ${type}`, () => ({ version: 0, block: fitting(byType.get(`${mode} ${type}`) ?? []) })),
    typeNames: () => [],
    function: () => ANY_FUNCTION,
    functionNames: () => [],
  };
  const validator = validatorOf(schema, () => Promise.resolve({ diagnostics: [] }));
  return { schema, factory: { schema: () => Promise.resolve(schema), start: () => Promise.resolve(validator) } };
}

function schemaFitting(bodies: readonly Body[], blindSpots: Range[]): BlockSchema {
  const attributes = bodies.flatMap((body) => [...body.justAttributes(new Diagnostics()).values()]);
  const nested = groupBy(
    bodies.flatMap((body) => (body instanceof NativeBody ? body.blocks : [])),
    ({ type, labels }) => (type === 'dynamic' ? (labels[0] ?? '') : type),
  );
  for (const { name, range, expression } of attributes) {
    // JSON does not tell a dynamic block from an object, and some arguments may be written as blocks too.
    const isUnclear = expression.kind.startsWith('json-') && rangeText(range).includes('"dynamic"');
    if (isUnclear || nested.has(name)) blindSpots.push(rangeBetween(range, expression.range));
  }
  const blocks = Array.from(nested, ([name, written]) => {
    const nesting = written.some(hasKey) ? ('map' as const) : ('list' as const);
    return [name, { nesting, block: schemaFitting(written.flatMap(contentOf), blindSpots) }] as const;
  });
  const sketch = {
    attributes: Object.fromEntries(
      attributes.filter(({ name }) => !nested.has(name)).map(({ name }) => [name, ANYTHING]),
    ),
    blocks: Object.fromEntries(blocks),
  };
  return { ...blockSchema(sketch), isOpen: true };
}

function hasKey({ type, labels, body }: NativeBlock): boolean {
  return type === 'dynamic' ? body.attributes.has('labels') : labels.length > 0;
}

function contentOf({ type, body }: NativeBlock): Body[] {
  return type === 'dynamic' ? body.blocks.map((content) => content.body) : [body];
}

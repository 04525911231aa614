import type { Type } from '../../language/values/index.ts';

export interface Documentation {
  readonly description?: string | undefined;
  /** The description is Markdown, not plain text. */
  readonly markdown?: boolean | undefined;
  readonly deprecated?: boolean | undefined;
  readonly deprecationMessage?: string | undefined;
}

/** Both maps are sorted by name. */
export interface BlockSchema extends Documentation {
  readonly attributes: ReadonlyMap<string, AttributeSchema>;
  readonly blocks: ReadonlyMap<string, NestedBlockSchema>;
  /** Of a nested block: the provider may fill it in where the configuration has none. */
  readonly computed?: boolean | undefined;
  /** It stands in for a schema that is not at hand, so its objects may have any attribute. */
  readonly isOpen?: boolean | undefined;
}

export interface AttributeSchema extends Documentation {
  /** Set for nested attributes too. It has no optional attributes. */
  readonly type: Type;
  readonly nested?: NestedAttributes | undefined;
  readonly required: boolean;
  readonly optional: boolean;
  readonly computed: boolean;
  readonly sensitive: boolean;
  readonly writeOnly: boolean;
}

/** A `group` is a `single` that is never null: when absent, it is an object of nulls. */
export type Nesting = 'single' | 'group' | 'list' | 'set' | 'map';

/** The objects inside an attribute. It is a block schema without blocks, so that one walk serves both. */
export interface NestedAttributes extends BlockSchema {
  readonly nesting: Exclude<Nesting, 'group'>;
}

export interface NestedBlockSchema {
  readonly nesting: Nesting;
  readonly block: BlockSchema;
  readonly minItems: number;
  /** Zero for no limit. */
  readonly maxItems: number;
}

/** In `block`, `required` and `optional` say what an import needs. */
export interface IdentitySchema {
  readonly version: number;
  readonly block: BlockSchema;
}

export interface ResourceSchema {
  readonly version: number;
  readonly block: BlockSchema;
  readonly identity?: IdentitySchema | undefined;
}

export type SchemaMode = 'managed' | 'data' | 'ephemeral' | 'list' | 'action';

export interface ParameterSchema {
  readonly name: string;
  readonly type: Type;
  readonly allowNull: boolean;
  readonly allowUnknown: boolean;
  readonly description?: string | undefined;
}

export interface FunctionSchema extends Documentation {
  readonly params: readonly ParameterSchema[];
  readonly variadic?: ParameterSchema | undefined;
  readonly returnType: Type;
  readonly summary?: string | undefined;
}

export interface ProviderCapabilities {
  /** Deletes are planned by the provider too. */
  readonly planDestroy: boolean;
  readonly moveResourceState: boolean;
  readonly getProviderSchemaOptional: boolean;
  readonly generateResourceConfig: boolean;
}

export interface ProviderSchema {
  readonly provider: BlockSchema;
  readonly providerMeta?: BlockSchema | undefined;
  readonly capabilities: ProviderCapabilities;
  /** Gives the same object on every call. */
  resource(mode: SchemaMode, type: string): ResourceSchema | undefined;
  typeNames(mode: SchemaMode): Iterable<string>;
  function(name: string): FunctionSchema | undefined;
  functionNames(): Iterable<string>;
}

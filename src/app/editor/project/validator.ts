import { Value } from '../../../language/values/index.ts';
import type { ConfigRequest, Provider, ProviderResponse } from '../../../model/provider/index.ts';
import type { BlockSchema, ProviderSchema, SchemaMode } from '../../../model/schema/index.ts';

export interface Question {
  /** With the configuration, it tells one question from another. */
  readonly subject: string;
  readonly block: BlockSchema;
  readonly config: Value;
  readonly ask: (provider: Provider, config: Value) => Promise<ProviderResponse>;
}

type Validator = Pick<Provider, Extract<keyof Provider, `validate${string}`> | 'callFunction' | 'close'>;

/**
 * A provider that can only validate: it has no method to be configured with, or to read anything.
 * Its functions give unknowns, because some of them run their arguments, and those come from the repository.
 */
export function validatorOf(
  schema: ProviderSchema,
  answer: (question: Question) => Promise<ProviderResponse>,
): Provider {
  const about =
    <Request extends ConfigRequest>(
      mode: SchemaMode,
      send: (provider: Provider, request: Request) => Promise<ProviderResponse>,
    ) =>
    (request: Request): Promise<ProviderResponse> =>
      answer({
        subject: `${mode} ${request.type} `,
        block: schema.resource(mode, request.type)!.block,
        config: request.config,
        ask: (provider, config) => send(provider, { ...request, config }),
      });
  const validator: Validator = {
    validateProviderConfig: ({ config }) =>
      answer({
        subject: 'provider ',
        block: schema.provider,
        config,
        ask: (provider, shown) => provider.validateProviderConfig({ config: shown }),
      }),
    validateResourceConfig: about('managed', (provider, request) => provider.validateResourceConfig(request)),
    validateDataConfig: about('data', (provider, request) => provider.validateDataConfig(request)),
    validateEphemeralConfig: about('ephemeral', (provider, request) => provider.validateEphemeralConfig(request)),
    validateActionConfig: about('action', (provider, request) => provider.validateActionConfig(request)),
    validateListConfig: about('list', (provider, request) => provider.validateListConfig(request)),
    callFunction: ({ name }) => Promise.resolve({ result: Value.unknown(schema.function(name)!.returnType) }),
    close: () => Promise.resolve(),
  };
  return validator as Provider;
}

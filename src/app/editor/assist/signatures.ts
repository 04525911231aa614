import { functionSignatures, type Signature } from '../../../language/functions/index.ts';
import { typingContext } from '../../../language/hcl/index.ts';
import { functionHost } from '../../root/function-host.ts';
import { topLevelBefore } from '../project/parsed-file.ts';
import type { Document } from './document.ts';
import { schemaOf } from './shapes-at.ts';

let builtins: ReadonlyMap<string, Signature> | undefined;

export function builtinSignatures(): ReadonlyMap<string, Signature> {
  return (builtins ??= functionSignatures(functionHost({ cwd: '.', home: '.', pure: true })));
}

export function signatureOf(document: Document, name: string): Signature | undefined {
  const parts = name.split('::');
  if (parts[0] !== 'provider') return builtinSignatures().get(name.replace(/^core::/, ''));
  const schema = schemaOf(document, parts[1] ?? '');
  const found = schema?.provider.isOpen ? undefined : schema?.function(parts.at(-1)!);
  return found && { ...found, description: found.summary || found.description || '' };
}

/** With those of the providers that the module declares. */
export function functionNames(document: Document): string[] {
  const providers = [...(document.config?.module.requiredProviders.keys() ?? [])];
  const provided = providers.flatMap((provider) =>
    Array.from(schemaOf(document, provider)?.functionNames() ?? [], (name) => `provider::${provider}::${name}`),
  );
  const prefix = document.file.kind?.startsWith('policy') ? 'core::' : '';
  return [...Array.from(builtinSignatures().keys(), (name) => prefix + name), ...provided];
}

export interface OpenCall {
  readonly name: string;
  readonly signature: Signature;
  /** The index of the parameter that is being typed. */
  readonly parameter: number;
}

export function callAt(document: Document, offset: number): OpenCall | undefined {
  const { file } = document;
  const { call } = typingContext(file.source.text, topLevelBefore(file, offset), offset);
  const signature = call && signatureOf(document, call.name);
  if (!signature) return undefined;
  const parameter = signature.variadic ? Math.min(call.argument, signature.params.length) : call.argument;
  return { name: call.name, signature, parameter };
}

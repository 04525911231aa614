import { SemanticTokensBuilder } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import { tokensIn, type TokenKind } from '../app/editor/assist/tokens.ts';
import { rangeOf } from './places.ts';
import type { Server } from './server.ts';

/** Themes know the types of terraform-ls, like `hcl-blockType`. An editor that lacks one gets this standard type. */
const FALLBACKS: Readonly<Record<TokenKind, string>> = {
  blockType: 'type',
  blockLabel: 'enumMember',
  attrName: 'property',
  bool: 'keyword',
  number: 'number',
  string: 'string',
  objectKey: 'parameter',
  keyword: 'variable',
  traversalStep: 'variable',
  typeCapsule: 'function',
  typePrimitive: 'keyword',
  functionName: 'function',
};
const KINDS = Object.keys(FALLBACKS) as TokenKind[];
/** They are sent as the bits of one integer. */
const MOST_MODIFIERS = 30;

function typeOf(client: lsp.ClientCapabilities, kind: TokenKind): string {
  return client.textDocument?.semanticTokens?.tokenTypes?.includes(`hcl-${kind}`) ? `hcl-${kind}` : FALLBACKS[kind];
}

export function legendFor(client: lsp.ClientCapabilities): lsp.SemanticTokensLegend {
  const modifiers = client.textDocument?.semanticTokens?.tokenModifiers ?? [];
  return {
    tokenTypes: [...new Set(KINDS.map((kind) => typeOf(client, kind)))],
    tokenModifiers: modifiers.filter((name) => name.startsWith('terraform-')).slice(0, MOST_MODIFIERS),
  };
}

export function serveSemanticTokens(server: Server): void {
  const handle = server.onFile(({ native }) => {
    const { tokenTypes, tokenModifiers } = legendFor(server.client);
    const types = new Map(KINDS.map((kind) => [kind, tokenTypes.indexOf(typeOf(server.client, kind))]));
    const bitOf = (block: string): number => {
      const at = tokenModifiers.indexOf(`terraform-${block === 'required_providers' ? 'requiredProviders' : block}`);
      return at < 0 ? 0 : 1 << at;
    };
    const builder = new SemanticTokensBuilder();
    let reached = 0;
    for (const { range, kind, within } of native ? tokensIn(native) : []) {
      const { start, end } = rangeOf(range);
      // Few editors take a token that spans lines or overlaps another.
      if (start.line !== end.line || range.start < reached) continue;
      reached = range.end;
      const bits = within.reduce((all, block) => all | bitOf(block), 0);
      builder.push(start.line, start.character, end.character - start.character, types.get(kind)!, bits);
    }
    return { data: builder.build().data };
  });
  server.connection.languages.semanticTokens.on(async (params) => (await handle(params)) ?? { data: [] });
}

import { TextDocumentSyncKind } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import { commandNames, extensionFlags } from './commands.ts';
import { FORMAT_ALL } from './edits.ts';
import { legendFor } from './semantic-tokens.ts';
import type { Server } from './server.ts';

export function capabilitiesOf(server: Server, options: unknown): lsp.ServerCapabilities {
  return {
    positionEncoding: 'utf-16',
    textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
    completionProvider: { triggerCharacters: ['.', '"', '[', '/'] },
    signatureHelpProvider: { triggerCharacters: ['(', ','] },
    hoverProvider: true,
    inlayHintProvider: true,
    definitionProvider: true,
    declarationProvider: true,
    referencesProvider: true,
    documentHighlightProvider: true,
    documentSymbolProvider: true,
    workspaceSymbolProvider: true,
    documentLinkProvider: {},
    codeLensProvider: {},
    foldingRangeProvider: true,
    semanticTokensProvider: { legend: legendFor(server.client), full: true },
    documentFormattingProvider: true,
    codeActionProvider: { codeActionKinds: ['quickfix', FORMAT_ALL] },
    renameProvider: server.client.textDocument?.rename?.prepareSupport ? { prepareProvider: true } : true,
    executeCommandProvider: { commands: commandNames(server, options) },
    workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
    experimental: extensionFlags(server),
  };
}

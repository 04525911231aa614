// Finding one's way: definitions, references, symbols, links, lenses and folds.
import { DocumentHighlightKind, SymbolKind } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import { linksIn } from '../app/editor/assist/dependencies.ts';
import { findItems, foldsIn, itemsIn, type Item } from '../app/editor/assist/structure.ts';
import { definitionsAt, highlightsAt, referenceCounts, referencesAt } from '../app/editor/names/navigation.ts';
import { plural } from '../base/index.ts';
import { textOf } from '../system/net/index.ts';
import { rangeOf } from './places.ts';
import type { Server } from './server.ts';

export function serveNavigation(server: Server): void {
  const { connection, workspace, uris } = server;
  const definitions = server.onPosition(async (file, offset) =>
    (await definitionsAt(workspace, file, offset)).map((range) => uris.location(range)),
  );
  connection.onDefinition(definitions);
  connection.onDeclaration(definitions);

  connection.onReferences(
    server.onPosition(async (file, offset, { context }: lsp.ReferenceParams) =>
      (await referencesAt(workspace, file, offset))
        .filter(({ role }) => context.includeDeclaration || role !== 'declaration')
        .map(({ range }) => uris.location(range)),
    ),
  );

  connection.onDocumentHighlight(
    server.onPosition((file, offset) =>
      highlightsAt(workspace, file, offset).map(({ range, role }) => ({
        range: rangeOf(range),
        kind: role === 'declaration' ? DocumentHighlightKind.Write : DocumentHighlightKind.Read,
      })),
    ),
  );

  const flat = (item: Item): lsp.SymbolInformation => ({
    name: item.name,
    kind: kindOf(item),
    location: uris.location(item.range),
  });
  connection.onDocumentSymbol(
    server.onFile((file) =>
      server.client.textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport
        ? itemsIn(file).map(nested)
        : itemsIn(file).map(flat),
    ),
  );
  connection.onWorkspaceSymbol(
    server.guarded(async ({ query }: lsp.WorkspaceSymbolParams) => {
      const symbols: lsp.SymbolInformation[] = [];
      await findItems(workspace, query, (item) => symbols.push(flat(item)));
      return symbols;
    }),
  );

  connection.onDocumentLinks(
    server.onFile(async (file) =>
      linksIn(await server.document(file)).map(({ range, url }) => ({ range: rangeOf(range), target: url })),
    ),
  );

  connection.onCodeLens(
    server.onFile(async (file): Promise<lsp.CodeLens[]> => {
      const command = textOf(server.client.experimental, 'showReferencesCommandId');
      if (!command) return [];
      const used = (await referenceCounts(workspace, file)).filter(([, count]) => count > 0);
      return used.map(([{ nameRange }, count]) => {
        const range = rangeOf(nameRange);
        return {
          range,
          command: {
            title: plural(count, 'reference'),
            command,
            arguments: [range.start, { includeDeclaration: false }],
          },
        };
      });
    }),
  );

  connection.onFoldingRanges(
    server.onFile(({ native }) =>
      (native ? foldsIn(native) : [])
        .map(rangeOf)
        // The closing bracket stays in sight.
        .map(({ start, end }) => ({ startLine: start.line, endLine: end.line - 1 }))
        .filter(({ startLine, endLine }) => startLine < endLine),
    ),
  );
}

function kindOf({ isBlock }: Item): lsp.SymbolKind {
  return isBlock ? SymbolKind.Class : SymbolKind.Property;
}

function nested(item: Item): lsp.DocumentSymbol {
  const { name, range, nameRange, children } = item;
  return {
    name,
    kind: kindOf(item),
    range: rangeOf(range),
    selectionRange: rangeOf(nameRange),
    children: children.map(nested),
  };
}

// What changes text: formatting, quick fixes and renaming.
import { LSPErrorCodes, MessageType, ResponseError, ShowMessageNotification } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import type { Edit } from '../app/doctor/edits.ts';
import { fixesFor } from '../app/editor/assist/fixes.ts';
import { checkRoot } from '../app/editor/checks/check-root.ts';
import { draftText } from '../app/editor/project/files.ts';
import type { ParsedFile } from '../app/editor/project/parsed-file.ts';
import { rename, renamedAt } from '../app/editor/rename/rename.ts';
import { Diagnostics, groupBy } from '../base/index.ts';
import { formatSource } from '../language/hcl/index.ts';
import type { Publisher } from './diagnostics.ts';
import { offsetOf, rangeOf } from './places.ts';
import type { Server } from './server.ts';

export const FORMAT_ALL = 'source.formatAll.terraform';

export function serveEdits(server: Server, publisher: Publisher): void {
  const { connection, workspace } = server;
  connection.onDocumentFormatting(server.onFile((file) => formatting(file).map(textEdit)));

  connection.onCodeAction(
    server.onFile(async (file, params: lsp.CodeActionParams): Promise<lsp.CodeAction[]> => {
      const { only } = params.context;
      const isWanted = (kind: string): boolean => only?.some((one) => `${kind}.`.startsWith(`${one}.`)) === true;
      const format = isWanted(FORMAT_ALL) ? formatting(file) : [];
      return [
        ...(format.length > 0
          ? [{ title: 'Format the file', kind: FORMAT_ALL, edit: workspaceEdit(server, format) }]
          : []),
        ...(!only || isWanted('quickfix') ? await quickFixes(server, publisher, file, params) : []),
      ];
    }),
  );

  connection.onPrepareRename(server.onPosition((file, offset) => rangeOf(renamedAt(workspace, file, offset).range)));

  connection.onRenameRequest(
    server.onPosition(async (file, offset, { newName }: lsp.RenameParams) => {
      const { edits, note } = await rename(workspace, file, offset, newName);
      if (note)
        void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Info, message: note });
      return workspaceEdit(server, edits);
    }),
  );
}

/** Nothing for a file that has a syntax error, which its diagnostic shows already. */
function formatting({ source, native }: ParsedFile): Edit[] {
  const text = native && formatSource(source, new Diagnostics());
  return text === undefined || text === source.text ? [] : [{ range: source.range(0, source.text.length), text }];
}

async function quickFixes(
  server: Server,
  publisher: Publisher,
  file: ParsedFile,
  params: lsp.CodeActionParams,
): Promise<lsp.CodeAction[]> {
  const { range: shown, context } = params;
  const [start, end] = [offsetOf(file.source, shown.start), offsetOf(file.source, shown.end)];
  // Editors ask whenever the cursor moves, and most lines have nothing to fix.
  if (!publisher.hasDiagnostics(file.path, shown) && context.diagnostics.length === 0) return [];
  const document = await server.document(file);
  const actions = new Map<string, lsp.CodeAction>();
  const { snapshot, owner } = document;
  for (const diagnostic of snapshot ? await checkRoot(server.workspace, snapshot, [file.path], owner) : []) {
    const { range } = diagnostic;
    if (range?.file.name !== file.path || range.file.text !== file.source.text) continue;
    const { source } = file;
    if (source.lineAt(range.end) < source.lineAt(start) || source.lineAt(range.start) > source.lineAt(end)) continue;
    const diagnostics = context.diagnostics.filter(
      (one) => one.code === diagnostic.code && offsetOf(source, one.range.start) === range.start,
    );
    for (const { title, edits, isPreferred } of await fixesFor(document, diagnostic)) {
      const isNew = edits.some((edit) => !server.workspace.files.stampOf(edit.range.file.name));
      if (isNew && !server.client.workspace?.workspaceEdit?.resourceOperations?.includes('create')) continue;
      const action = { title, kind: 'quickfix', diagnostics, isPreferred, edit: workspaceEdit(server, edits) };
      actions.set(`${title} ${edits[0]?.range.start}`, action);
    }
  }
  return [...actions.values()];
}

/** With versions where the editor takes them, so that it refuses edits to a text that has changed since. */
function workspaceEdit({ client, uris, documents, workspace }: Server, edits: readonly Edit[]): lsp.WorkspaceEdit {
  const files = Array.from(
    groupBy(edits, ({ range }) => range.file.name),
    ([path, own]) => {
      const uri = uris.uri(path);
      const isCurrent = draftText(documents.get(uri)?.getText() ?? own[0]!.range.file.text) === own[0]!.range.file.text;
      if (!isCurrent) throw new ResponseError(LSPErrorCodes.ContentModified, 'The file has changed meanwhile.');
      return { uri, isNew: !workspace.files.stampOf(path), edits: own.map(textEdit) };
    },
  );
  const { documentChanges, resourceOperations } = client.workspace?.workspaceEdit ?? {};
  if (!documentChanges && !resourceOperations?.length)
    return { changes: Object.fromEntries(files.map(({ uri, edits: own }) => [uri, own])) };
  return {
    documentChanges: files.flatMap(({ uri, isNew, edits: own }) => [
      ...(isNew ? [{ kind: 'create' as const, uri, options: { ignoreIfExists: true } }] : []),
      { textDocument: { uri, version: documents.get(uri)?.version ?? null }, edits: own },
    ]),
  };
}

/** In the file's own line endings. Whole lines that stay the same are left out, so that the cursor and marks stay too. */
function textEdit({ range, text }: Edit): lsp.TextEdit {
  const { file } = range;
  const isWhole = range.start === 0 && range.end === file.text.length;
  if (!isWhole)
    return { range: rangeOf(range), newText: file.text.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text };
  const [before, after] = [file.text.split(/(?<=\n)/), text.split(/(?<=\n)/)];
  while (before.length > 0 && before.at(-1) === after.at(-1)) for (const lines of [before, after]) lines.pop();
  const differing = before.findIndex((line, at) => line !== after[at]);
  const kept = differing < 0 ? before.length : differing;
  const changed = file.range(before.slice(0, kept).join('').length, before.join('').length);
  return { range: rangeOf(changed), newText: after.slice(kept).join('') };
}

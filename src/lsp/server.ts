import { ErrorCodes, LSPErrorCodes, ResponseError, TextDocuments } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { documentOf, type Document } from '../app/editor/assist/document.ts';
import { kindOf } from '../app/editor/project/file-kinds.ts';
import type { ParsedFile } from '../app/editor/project/parsed-file.ts';
import { Workspace } from '../app/editor/project/workspace.ts';
import { diagnosticOf } from '../app/errors.ts';
import type { Session } from '../app/session.ts';
import { Failure } from '../base/index.ts';
import { offsetOf, Uris } from './places.ts';
import { readSettings, type Settings } from './settings.ts';

type AboutFile = { readonly textDocument: lsp.TextDocumentIdentifier };
type AtPosition = AboutFile & { readonly position: lsp.Position };

/** What the handlers of one connection share. */
export class Server {
  readonly connection: lsp.Connection;
  readonly workspace: Workspace;
  readonly documents: TextDocuments<TextDocument> = new TextDocuments(TextDocument);
  readonly uris = new Uris();
  client: lsp.ClientCapabilities = {};
  settings: Settings = readSettings(undefined);

  constructor(connection: lsp.Connection, session: Session, onNews: () => void) {
    this.connection = connection;
    this.workspace = new Workspace(session, onNews);
  }

  configure(given: unknown): void {
    this.settings = readSettings(given);
    this.workspace.options = this.settings;
  }

  /** Undefined for a file that is none of loam's business. */
  pathOf(uri: string): string | undefined {
    const path = this.uris.path(uri);
    return path && kindOf(path) ? path : undefined;
  }

  /** A handler for a request about a file. It answers null for one that is not ours. */
  onFile<Params extends AboutFile, Result>(
    handle: (file: ParsedFile, params: Params) => Promise<Result> | Result,
  ): (params: Params) => Promise<Result | null> {
    return this.guarded(async (params) => {
      const path = this.pathOf(params.textDocument.uri);
      const file = path && this.workspace.files.parsed(path);
      return file ? handle(file, params) : null;
    });
  }

  onPosition<Params extends AtPosition, Result>(
    handle: (file: ParsedFile, offset: number, params: Params) => Promise<Result> | Result,
  ): (params: Params) => Promise<Result | null> {
    return this.onFile((file, params: Params) => handle(file, offsetOf(file.source, params.position), params));
  }

  document(file: ParsedFile): Promise<Document> {
    return documentOf(this.workspace, file);
  }

  /** Whatever is thrown fails that request alone. */
  guarded<Params, Result>(handle: (params: Params) => Promise<Result> | Result): (params: Params) => Promise<Result> {
    return async (params) => {
      try {
        return await handle(params);
      } catch (error) {
        if (error instanceof ResponseError) throw error;
        const code = error instanceof Failure ? LSPErrorCodes.RequestFailed : ErrorCodes.InternalError;
        throw new ResponseError(code, this.explain(error));
      }
    };
  }

  explain(error: unknown): string {
    const { summary, detail } = diagnosticOf(error, this.workspace.session);
    return `${summary}: ${detail}`;
  }
}

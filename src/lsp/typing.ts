// What helps while one types: completion, signatures, hovers and hints.
import { CompletionItemKind, CompletionItemTag, InsertTextFormat } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import { completionAt } from '../app/editor/assist/completion.ts';
import { hintsIn } from '../app/editor/assist/hints.ts';
import { hoverAt } from '../app/editor/assist/hover.ts';
import { callAt } from '../app/editor/assist/signatures.ts';
import type { Suggestion } from '../app/editor/assist/suggestion.ts';
import { offsetOf, positionOf, rangeOf } from './places.ts';
import type { Server } from './server.ts';
import {
  argumentDetail,
  documentation,
  hintText,
  hoverText,
  instancesText,
  parameterLabels,
  signatureLabel,
} from './wording.ts';

const KINDS: Readonly<Record<Suggestion['kind'], keyof typeof CompletionItemKind>> = {
  block: 'Class',
  argument: 'Property',
  label: 'Field',
  reference: 'Variable',
  member: 'Property',
  function: 'Function',
  keyword: 'EnumMember',
  folder: 'Folder',
};

export function serveTyping(server: Server): void {
  const { connection } = server;
  connection.onCompletion(
    server.onPosition(async (file, offset): Promise<lsp.CompletionList | null> => {
      if (!file.native) return null;
      const { snippetSupport = false, documentationFormat } =
        server.client.textDocument?.completion?.completionItem ?? {};
      const prefills = server.settings.prefills && snippetSupport;
      const { range, suggestions, isPartial } = await completionAt(await server.document(file), offset, prefills);
      const style = {
        range: rangeOf(range),
        snippetSupport,
        isMarkdown: documentationFormat?.includes('markdown') === true,
      };
      return { isIncomplete: isPartial, items: suggestions.map((one, at) => itemOf(one, at, style)) };
    }),
  );

  connection.onSignatureHelp(
    server.onPosition(async (file, offset): Promise<lsp.SignatureHelp | null> => {
      const call = file.native && callAt(await server.document(file), offset);
      if (!call) return null;
      const { name, signature, parameter } = call;
      const parameters = parameterLabels(signature).map((label) => ({ label }));
      const only = { label: signatureLabel(name, signature), documentation: signature.description, parameters };
      return { signatures: [only], activeSignature: 0, activeParameter: parameter };
    }),
  );

  connection.onHover(
    server.onPosition(async (file, offset): Promise<lsp.Hover | null> => {
      const hover = await hoverAt(await server.document(file), offset);
      const isMarkdown = server.client.textDocument?.hover?.contentFormat?.includes('markdown') === true;
      return hover ? { range: rangeOf(hover.range), contents: hoverText(hover, isMarkdown) } : null;
    }),
  );

  connection.languages.inlayHint.on(
    server.onFile(async (file, { range }: lsp.InlayHintParams): Promise<lsp.InlayHint[]> => {
      const { source } = file;
      const shown = source.range(offsetOf(source, range.start), offsetOf(source, range.end));
      return (await hintsIn(await server.document(file), shown)).map((hint) => ({
        position: positionOf(source, hint.offset),
        label: 'values' in hint ? hintText(hint.values) : instancesText(hint.instanceCounts),
        paddingLeft: true,
      }));
    }),
  );
}

function itemOf(
  { label, kind, snippet, about, argument, signature }: Suggestion,
  rank: number,
  { range, snippetSupport, isMarkdown }: { range: lsp.Range; snippetSupport: boolean; isMarkdown: boolean },
): lsp.CompletionItem {
  const isSnippet = snippetSupport && snippet !== undefined;
  const plain = kind === 'label' && snippet?.startsWith('"') ? snippet : label;
  return {
    label,
    kind: CompletionItemKind[KINDS[kind]],
    sortText: String(rank).padStart(3, '0'),
    detail: signature ? signatureLabel(label, signature) : argument && argumentDetail(argument),
    documentation: about?.description ? documentation(about, isMarkdown) : undefined,
    tags: about?.deprecated ? [CompletionItemTag.Deprecated] : undefined,
    insertTextFormat: isSnippet ? InsertTextFormat.Snippet : InsertTextFormat.PlainText,
    textEdit: { range, newText: isSnippet ? snippet : plain },
  };
}

import { isAbsolute, resolve } from 'node:path';
import { Diagnostics, rangeText } from '../../../base/index.ts';
import { evaluate, type Block, type Body, type Expression } from '../../../language/hcl/index.ts';
import { bodySchema } from '../../../model/config/index.ts';
import { realPath } from '../../../system/files/index.ts';
import type { ParsedFile } from './parsed-file.ts';

/** The blocks of some types, written like `module name`, in either syntax. */
export function blocksIn(body: Body, ...types: string[]): readonly Block[] {
  return body.partialContent(bodySchema([], types), new Diagnostics()).blocks;
}

export function argumentOf(body: Body, name: string): Expression | undefined {
  return body.partialContent(bodySchema([name]), new Diagnostics()).attributes.get(name)?.expression;
}

/** Undefined unless it is a string that needs no names. */
export function plainText(expression: Expression | undefined): string | undefined {
  const sink = new Diagnostics();
  const value = expression && evaluate(expression, undefined, sink);
  const text = value?.isPresent && value.kind === 'string' && !sink.hasErrors ? value.asString() : undefined;
  return text?.includes('${') ? undefined : text;
}

/** The folder that a source names, if it names one on this machine. */
export function localFolder(from: string, source: string | undefined): string | undefined {
  if (source === undefined || !(/^\.\.?[/\\]/.test(source) || isAbsolute(source))) return undefined;
  try {
    return realPath(resolve(from, source.replaceAll('\\', '/')));
  } catch {
    return undefined;
  }
}

/** An unclosed bracket or heredoc swallows the `source` that follows it, so broken text is searched for its look. */
const SOURCE_ARGUMENT = /(?:^|[{,])[ \t]*"?source"?[ \t]*[=:][ \t]*"([^"\r\n]*)/gm;

/** The sources of a file's calls. Undefined stands for one that is computed. */
export function sourcesIn({ kind, body, broken }: ParsedFile): (string | undefined)[] {
  const calls =
    kind === 'test'
      ? blocksIn(body, 'run name').flatMap((run) => blocksIn(run.body, 'module'))
      : blocksIn(body, 'module name');
  const guessed = broken.flatMap((range) =>
    Array.from(rangeText(range).matchAll(SOURCE_ARGUMENT), (match) => match[1]),
  );
  return [...calls.flatMap((call) => argumentOf(call.body, 'source') ?? []).map(plainText), ...guessed];
}

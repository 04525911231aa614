import { Diagnostics, type Range, type SourceFile } from '../../base/index.ts';
import { Cursor } from './cursor.ts';
import { NativeBody } from './native-body.ts';
import { readBody } from './parse-body.ts';
import { withinLimits } from './parse.ts';
import { scanCode } from './scanner.ts';
import * as T from './token.ts';

export interface Parts {
  readonly body: NativeBody;
  /** The parts that have a syntax error, whose blocks may lack something. */
  readonly broken: readonly Range[];
}

/** Reads a file that has syntax errors piece by piece, so that an unclosed bracket swallows nothing after the next start. */
export function parseParts(file: SourceFile, starts: readonly number[]): Parts {
  const parts = [0, ...starts].map((start, index) => {
    const range = file.range(start, starts[index] ?? file.text.length);
    const sink = new Diagnostics();
    const tokens = scanCode(file.text.slice(start, range.end));
    const body = withinLimits(sink, () => readBody(new Cursor(file, tokens, sink, start), T.END));
    return { range, body, isBroken: sink.hasErrors };
  });
  const attributes = new Map(parts.flatMap(({ body }) => [...(body?.attributes ?? [])]));
  const blocks = parts.flatMap(({ body }) => body?.blocks ?? []);
  return {
    body: new NativeBody(attributes, blocks, file.range(0, file.text.length)),
    broken: parts.filter(({ isBroken }) => isBroken).map(({ range }) => range),
  };
}

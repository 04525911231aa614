// Git on Windows turns line ends into CRLF on checkout, and a value that holds them then differs from machine to machine.
import { describeRange, Diagnostics, groupBy, type Range } from '../../base/index.ts';
import { childrenOf, parseFile, type Expression, type NativeBody } from '../../language/hcl/index.ts';
import { allConfigs, type Config } from '../../model/config/index.ts';
import { isFile, readText } from '../../system/files/index.ts';
import { git } from '../git.ts';
import type { RootModule } from '../root/root-module.ts';
import { fileReads } from '../roots/early-uses.ts';
import type { Finding } from './finding.ts';
import { isLocal } from './provider-sources.ts';

/** A text with line ends in it, and the file that they come from. */
interface Use {
  readonly path: string;
  readonly range: Range;
  readonly subject: string;
}

/** What they give is the same with either line end. */
const READS_LINES = /^(?:core::)?(?:jsondecode|yamldecode|csvdecode)$/;
const MOST_PLACES = 5;

/** One finding for each file, since one line of `.gitattributes` mends all of its uses. */
export function examineLineEndings(root: RootModule, config: Config): Finding[] {
  const files = new Set(allConfigs(config).flatMap((one) => (isLocal(one) ? one.module.files : [])));
  const exposed = [...files]
    .filter(({ name }) => !name.endsWith('.json'))
    .flatMap((file) => valuesIn(parseFile(file, new Diagnostics())))
    .flatMap(exposedParts);
  const exposedPlaces = new Set(exposed.map(({ range }) => `${range.file.name} ${range.start}`));
  const uses: Use[] = [
    ...exposed
      .filter(isHeredoc)
      .map(({ range }) => ({ path: root.path(range.file.name), range, subject: 'This heredoc' })),
    ...fileReads(root, config)
      .filter(({ call: { range } }) => exposedPlaces.has(`${range.file.name} ${range.start}`))
      .filter(({ path }) => isFile(path) && isTextWithLines(readText(path)!))
      .map(({ call, path }) => ({ path, range: call.range, subject: `What ${call.name}() reads here` })),
  ];
  const byFile = groupBy(uses, ({ path }) => path);
  const endings = gitEndings(root, [...byFile.keys()]);
  return [...byFile].flatMap(([path, [first, ...others]]) => {
    const hasReturns = readText(path)!.includes('\r\n');
    const ending = endings.get(path);
    // Outside git nothing converts a file, so only one that has CRLF already is suspect.
    if (ending === 'fixed' || (ending === undefined && !hasReturns)) return [];
    const places = [...new Set(others.map(({ range }) => describeRange(range)))].filter(
      (place) => place !== describeRange(first!.range),
    );
    const more =
      places.length > 0
        ? ` So it is at ${places.slice(0, MOST_PLACES).join(', ')}${places.length > MOST_PLACES ? ' and elsewhere' : ''}.`
        : '';
    return {
      check: 'line-endings' as const,
      summary: 'Value depends on line endings',
      problem: `${first!.subject} keeps its file's line ends, which are ${hasReturns ? 'CRLF' : 'LF'} here. A checkout that has ${hasReturns ? 'LF' : 'CRLF, as git makes on Windows,'} gets another value, and plans a change.${more}`,
      remedy:
        'Put "* text=auto eol=lf" in .gitattributes, and run "git add --renormalize ." Then check the files out again.',
      place: first!.range,
      hideSource: true,
    };
  });
}

/** All but the texts that only people read. */
function valuesIn({ attributes, blocks }: NativeBody, blockType = ''): Expression[] {
  const isProse = (name: string): boolean =>
    name === 'error_message' || (name === 'description' && ['variable', 'output'].includes(blockType));
  return [
    ...[...attributes.values()].flatMap(({ name, expression }) => (isProse(name) ? [] : expression)),
    ...blocks.flatMap(({ type, body }) => valuesIn(body, type)),
  ];
}

/** The expression and all inside it, but for what is decoded, or has its carriage returns replaced. */
function exposedParts(expression: Expression): Expression[] {
  if (expression.kind === 'call') {
    const sought = expression.name.endsWith('replace') && expression.args[1]?.range;
    const dropsReturns = sought && sought.file.text.slice(sought.start, sought.end).includes('\\r');
    if (dropsReturns || READS_LINES.test(expression.name)) return [];
  }
  return [expression, ...childrenOf(expression).flatMap(exposedParts)];
}

function isHeredoc(expression: Expression): boolean {
  const { file, start } = expression.range;
  return expression.kind === 'template' && expression.parts.length > 0 && file.text.startsWith('<<', start);
}

function isTextWithLines(text: string): boolean {
  return text.includes('\n') && !text.includes('\0');
}

/** For each of the files that git tracks or would track, whether its attributes give every checkout the same line ends. */
function gitEndings(root: RootModule, paths: readonly string[]): Map<string, 'fixed' | 'open'> {
  if (paths.length === 0) return new Map();
  const args = ['ls-files', '--eol', '-z', '--cached', '--others', '--exclude-standard', '--', ':/'];
  return new Map(
    Array.from((git(root, root.dir, args) ?? '').matchAll(/attr\/([^\t]*)\t([^\0]*)\0/g), ([, attributes, path]) => [
      root.path(path!),
      /eol=|-text/.test(attributes!) ? 'fixed' : 'open',
    ]),
  );
}

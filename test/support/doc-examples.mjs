// The examples of a page under docs/. A code block whose first line is a comment with only a path is that file. In a
// `console` block, `$` starts a command, the lines after it are its output, and `...` stands for any lines.
import { readFileSync } from 'node:fs';
import { marked } from 'marked';
import { writeFiles } from './project.mjs';
import { run } from './run.mjs';

export function blocksOf(page) {
  return marked
    .lexer(readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), 'utf8'))
    .filter(({ type, codeBlockStyle }) => type === 'code' && codeBlockStyle !== 'indented')
    .map(({ lang, text }) => ({ lang, text, path: /^(?:#|\/\/) (\S+\.\w+)\n/.exec(text)?.[1] }));
}

/** Each is `{ path, text }` or `{ command, shown }`, in the page's order. */
function stepsOf(page) {
  return blocksOf(page).flatMap(({ lang, text, path }) => {
    if (path) return { path, text: `${text}\n` };
    return (lang === 'console' ? text.split(/^\$ /m).slice(1) : []).map((step) => {
      const [command, ...shown] = step.trimEnd().split('\n');
      return { command, shown };
    });
  });
}

export function filesOf(page) {
  return Object.fromEntries(stepsOf(page).flatMap(({ path, text }) => (path ? [[path, text]] : [])));
}

/** A command that is shown without output may print anything. */
export async function followPage(expect, page, cwd, env) {
  const steps = stepsOf(page);
  expect(steps.some(({ command }) => command)).toBe(true);
  for (const { path, text, command, shown } of steps) {
    if (path) {
      writeFiles(cwd, { [path]: text });
      continue;
    }
    const { code, stdout } = await run('bash', ['-c', `exec 2>&1\n${command}`], { cwd, env });
    expect(code, `${command}\n${stdout}`).toBe(shown.some((line) => line.startsWith('Error:')) ? 1 : 0);
    const lines = shown.map((line) =>
      line === '...' ? '(?:.*\n)*?' : `${line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}\n`,
    );
    if (shown.length > 0) expect(`${stdout.trim()}\n`, command).toMatch(new RegExp(`^${lines.join('')}$`));
  }
}

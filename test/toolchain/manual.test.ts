import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { LOAM, requires } from '../lab.ts';
import { blocksOf, followPage } from '../support/doc-examples.mjs';
import { scratchFolder } from '../support/project.mjs';
import { run } from '../support/run.mjs';
import { startMoto, startSshd } from '../support/servers.mjs';
import { ROOT, withLoamOnPath } from './scratch.ts';

const PAGES = readdirSync(join(ROOT, 'docs')).flatMap((name) => /^(.*)\.md$/.exec(name)?.[1] ?? []);
/** Their examples install or configure other programs, so the tests of those programs run them. */
const RUN_ELSEWHERE = new Set(['ci', 'contributing', 'editors', 'install', 'library']);
const WITH_EXAMPLES = PAGES.filter((page) => !RUN_ELSEWHERE.has(page) && blocksOf(page).length > 0);
const SERVERS = {
  backends: { program: 'moto_server', start: startMoto, variable: 'AWS_ENDPOINT_URL' },
  provisioners: { program: 'sshd', start: startSshd, variable: 'TF_VAR_server' },
};
const COMMITTER = {
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
};

test.concurrent.for(WITH_EXAMPLES)('the examples of docs/%s.md print what they show', async (page, context) => {
  requires(context, 'providers', 'terraform', 'git', 'curl');
  const env = { ...withLoamOnPath(scratchFolder(context)), ...COMMITTER, NO_COLOR: '1', TF_INPUT: '0' };
  if (SERVERS[page]) {
    requires(context, SERVERS[page].program);
    const server = await SERVERS[page].start();
    context.onTestFinished(() => server.stop());
    env[SERVERS[page].variable] = server.url;
  }
  await followPage(context.expect, page, scratchFolder(context), env);
});

test('every example is a file or a session, so none escapes those tests', () => {
  const loose = (page) => blocksOf(page).filter(({ path, lang }) => !path && lang !== 'console');
  expect(WITH_EXAMPLES.flatMap((page) => loose(page).map(({ text }) => `${page}: ${text}`))).toEqual([]);
});

test.concurrent("the README's repository goes from nothing to applied with one approval", async (context) => {
  requires(context, 'providers', 'moto_server', 'curl');
  const [folder, aws] = [scratchFolder(context), await startMoto()];
  context.onTestFinished(() => aws.stop());
  cpSync(join(ROOT, 'examples', 'environments'), folder, { recursive: true });
  const env = { ...withLoamOnPath(scratchFolder(context)), NO_COLOR: '1', AWS_ENDPOINT_URL: aws.url };
  await followPage(context.expect, '../README', folder, env);
  const { code, stdout } = await run(LOAM, ['state', 'find', '-recursive', '/prod/subnets'], { cwd: folder, env });
  context.expect([code, stdout]).toEqual([0, 'app:prod: aws_ssm_parameter.subnets (arn, id, name)\n']);
});

test('every link in the manual leads to a file and a heading that exist', () => {
  const tokensOf = (path) => marked.lexer(readFileSync(path, 'utf8'));
  const anchor = ({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w\- ]/g, '')
      .replaceAll(' ', '-');
  const broken = [];
  for (const name of ['README.md', 'CHANGELOG.md', ...PAGES.map((page) => `docs/${page}.md`)]) {
    void marked.walkTokens(tokensOf(join(ROOT, name)), ({ href }) => {
      if (href === undefined || /^\w+:/.test(href)) return;
      const [file, heading] = href.split('#');
      const target = join(ROOT, file ? join(dirname(name), file) : name);
      const headings = () => tokensOf(target).filter(({ type }) => type === 'heading');
      if (!existsSync(target) || (heading && !headings().map(anchor).includes(heading)))
        broken.push(`${name}: ${href}`);
    });
  }
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
  expect(PAGES.filter((page) => !readme.includes(`(docs/${page}.md)`))).toEqual([]);
});

// A stand-in for the parts of GitHub that a release and the action use, and for the runner that runs their steps.
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { parse } from 'yaml';
import { run } from '../support/run.mjs';
import { ROOT } from './scratch.ts';

export const TOKEN = 'workflow-token';
export const REPOSITORY = 'acme/loam';
const BOT = { login: 'github-actions[bot]', type: 'Bot' };

/** It listens on a loopback port, and on a socket in `folder` for `gh`. */
export async function startGitHub(folder) {
  const github = { releases: [], assets: new Map(), comments: [], mayComment: true, socket: join(folder, 'api') };
  const assetsUrl = 'https://uploads.github.com/assets';
  const routes = {
    'POST /releases$': (body) => [
      201,
      { id: github.releases.push(JSON.parse(body)), upload_url: `${assetsUrl}{?name,label}` },
    ],
    'POST /assets$': (body, query) => (github.assets.set(query.get('name'), body), [201, {}]),
    'GET /user$': () => [403, { message: 'Resource not accessible by integration' }],
    'GET /issues/7/comments$': (_, query) => {
      const size = Number(query.get('per_page'));
      return [200, github.comments.slice((query.get('page') - 1) * size).slice(0, size)];
    },
    'POST /issues/7/comments$': (body) => write(github.comments.length, body),
    'PATCH /issues/comments/(\\d+)$': (body, _, id) => write(Number(id), body),
  };
  function write(id, body) {
    if (!github.mayComment) return [403, {}];
    github.comments[id] = { user: BOT, ...github.comments[id], ...JSON.parse(body), id };
    return [200, github.comments[id]];
  }
  async function answer(request) {
    const [{ pathname, searchParams }, body] = [new URL(request.url, 'http://github'), await buffer(request)];
    const [, tag, name] = /^\/acme\/loam\/releases\/download\/([^/]+)\/(.+)/.exec(pathname) ?? [];
    if (github.releases.some(({ tag_name }) => tag_name === tag) && github.assets.has(name))
      return [200, github.assets.get(name)];
    if (!name && !request.headers.authorization?.endsWith(` ${TOKEN}`)) return [401, {}];
    for (const [route, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${route.replace(' ', ' .*')}`).exec(`${request.method} ${pathname}`);
      if (match) return handle(body, searchParams, match[1]);
    }
    return [404, {}];
  }
  const listener = async (request, response) => {
    const [status, body] = await answer(request);
    response
      .writeHead(status, { 'content-type': 'application/json' })
      .end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  };
  const [web, local] = [createServer(listener), createServer(listener)];
  await new Promise((done) => web.listen(0, '127.0.0.1', done));
  await new Promise((done) => local.listen(github.socket, done));
  return Object.assign(github, {
    url: `http://127.0.0.1:${web.address().port}`,
    stop: () => [web.close(), local.close()],
  });
}

export const readYaml = (path) => parse(readFileSync(join(ROOT, path), 'utf8'));

/** Runs the steps of action.yml as a runner would. It knows only the expressions that the action has. */
export async function runAction(github, { cwd, temp, event, inputs = {} }) {
  const action = readYaml('action.yml');
  const values = { 'github.token': TOKEN, 'github.action_repository': REPOSITORY };
  const termOf = (term) =>
    term.includes(' == ')
      ? values[term.split(' == ')[0]] === term.split("'")[1]
      : term === '!cancelled()' || values[term];
  const evaluate = (text) =>
    text
      .trim()
      .split(' || ')
      .map((part) => part.split(' && ').reduce((all, term) => all && termOf(term), true))
      .find(Boolean) ?? '';
  const fill = (text) => text.replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner));
  for (const [name, input] of Object.entries(action.inputs))
    values[`inputs.${name}`] = inputs[name] ?? fill(input.default);

  const files = Object.fromEntries(
    ['PATH', 'OUTPUT', 'STEP_SUMMARY', 'EVENT_PATH'].map((name) => [`GITHUB_${name}`, join(temp, name)]),
  );
  for (const path of Object.values(files)) writeFileSync(path, '');
  writeFileSync(files.GITHUB_EVENT_PATH, JSON.stringify(event));
  const lines = (path) => readFileSync(path, 'utf8').split('\n').filter(Boolean);
  const result = { failed: false, log: '' };
  for (const step of action.runs.steps) {
    const condition = step.if?.replace(/^\$\{\{|\}\}$/g, '');
    if ((condition && !evaluate(condition)) || (result.failed && !condition?.includes('cancelled'))) continue;
    const env = {
      ...files,
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, fill(value)])),
      PATH: [...lines(files.GITHUB_PATH), process.env.PATH].join(delimiter),
      HOME: temp,
      RUNNER_OS: 'Linux',
      RUNNER_ARCH: process.arch.toUpperCase(),
      RUNNER_TEMP: temp,
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: github.url,
      GITHUB_SERVER_URL: github.url,
      GITHUB_REPOSITORY: 'acme/infrastructure',
      GITHUB_RUN_ID: '1',
    };
    const options = { cwd: resolve(cwd, fill(step['working-directory'] ?? '.')), env };
    const { code, stdout, stderr } = await run('bash', ['-eo', 'pipefail', '-c', step.run], options);
    result.failed ||= code !== 0;
    result.log += stdout + stderr;
    for (const line of lines(files.GITHUB_OUTPUT))
      values[`steps.${step.id}.outputs.${line.split('=')[0]}`] = line.replace(/^.*?=/, '');
  }
  const outputs = Object.entries(action.outputs).map(([name, { value }]) => [name, fill(value)]);
  return { ...result, outputs: Object.fromEntries(outputs), summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8') };
}

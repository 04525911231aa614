import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { LOAM, requires } from '../lab.ts';
import { filesOf, followPage } from '../support/doc-examples.mjs';
import { scratchFolder, writeFiles } from '../support/project.mjs';
import { run } from '../support/run.mjs';
import { startMoto } from '../support/servers.mjs';
import { commitAll, ROOT, scratch, shell, succeed } from './scratch.ts';

const WORKFLOW = '.github/workflows/infrastructure.yml';
const PAGES = [
  'testing',
  'reviewing-plans',
  'why',
  'converge',
  'patterns',
  'locking-modules',
  'roots',
  'guard-rails',
  'policies',
];
const COMMITTER = {
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
};

function withLoamOnPath(folder = scratch()) {
  symlinkSync(LOAM, join(folder, 'loam'));
  return {
    ...process.env,
    PATH: `${folder}${delimiter}${process.env.PATH}`,
    LOAM_CACHE_DIR: join(folder, 'cache'),
    PRE_COMMIT_HOME: folder,
  };
}

test.concurrent.for(PAGES)('the examples of docs/%s.md print what they show', async (page, context) => {
  requires(context, 'providers', 'terraform', 'git');
  const env = { ...withLoamOnPath(scratchFolder(context)), ...COMMITTER, NO_COLOR: '1', TF_INPUT: '0' };
  await followPage(context.expect, page, scratchFolder(context), env);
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

test("the project's workflows and the recipes pass actionlint", (context) => {
  requires(context, 'actionlint');
  const recipe = filesOf('ci')[WORKFLOW];
  const folder = scratch({
    'recipe.yml': recipe,
    'roots.yml': filesOf('roots')['.github/workflows/roots.yml'],
    'plan.yml': filesOf('ci')['.github/workflows/plan.yml'],
    'broken.yml': recipe.replace('runs-on', 'run-on'),
  });
  succeed(`actionlint recipe.yml roots.yml plan.yml "${ROOT}".github/workflows/*.yml`, folder);
  expect(shell('actionlint broken.yml', folder).status).toBe(1);
});

test("the recipe's steps deploy a project", (context) => {
  requires(context, 'providers');
  const { steps, env: settings } = parse(filesOf('ci')[WORKFLOW]).jobs.loam;
  const folder = scratch({ ...filesOf('testing'), 'terraform.tfvars': 'name = "real"\n' });
  const env = { ...withLoamOnPath(), ...settings };
  succeed('loam init && rm -r .terraform', folder, env);
  for (const { run } of steps) if (run?.startsWith('loam ')) succeed(run, folder, env);
  expect(readFileSync(join(folder, 'real.txt'), 'utf8')).toBe('Hello, real!');
  expect(existsSync(join(folder, 'tests.xml'))).toBe(true);
});

test('the hooks pass a clean repository, and each catches its own kind of fault', (context) => {
  requires(context, 'providers', 'pre-commit');
  // The install test has pre-commit install loam; here it is on the PATH already.
  const hooks = parse(readFileSync(join(ROOT, '.pre-commit-hooks.yaml'), 'utf8')).map((hook) => ({
    ...hook,
    language: 'system',
  }));
  expect(hooks.map(({ id }) => id)).toEqual(
    parse(filesOf('ci')['.pre-commit-config.yaml']).repos[0].hooks.map(({ id }) => id),
  );
  const folder = scratch({
    '.pre-commit-config.yaml': stringify({ repos: [{ repo: 'local', hooks }] }),
    '.gitignore': '.terraform\n',
    'envs/prod/main.tf': 'module "pet" { source = "../../modules/pet" }\n',
    'modules/pet/main.tf': 'resource "random_pet" "a" {}\n',
  });
  const env = withLoamOnPath();
  const verdicts = (files) =>
    shell('git add -A && pre-commit run --all-files', writeFiles(folder, files), env).stdout.match(
      /(?<=\.\.\.)(Passed|Failed)/g,
    );
  succeed('loam -chdir=envs/prod init', folder, env);
  commitAll(folder);
  expect(verdicts({})).toEqual(['Passed', 'Passed', 'Passed']);
  expect(verdicts({ 'modules/pet/main.tf': 'resource "random_pet"   "a" {}\n' })).toEqual([
    'Failed',
    'Passed',
    'Passed',
  ]);
  expect(verdicts({ 'modules/pet/main.tf': 'resource "random_pet" "a" { colour = 1 }\n' })).toEqual([
    'Passed',
    'Failed',
    'Passed',
  ]);
  expect(
    verdicts({ 'modules/pet/main.tf': 'resource "random_pet" "a" {}\nresource "null_resource" "b" {}\n' }),
  ).toEqual(['Passed', 'Passed', 'Failed']);
});

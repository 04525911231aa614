import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { requires } from '../lab.ts';
import { filesOf } from '../support/doc-examples.mjs';
import { writeFiles } from '../support/project.mjs';
import { commitAll, ROOT, scratch, shell, succeed, withLoamOnPath } from './scratch.ts';

const WORKFLOW = '.github/workflows/infrastructure.yml';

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

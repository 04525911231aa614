import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { writeFiles } from '../support/project.mjs';
import { succeed } from '../support/run.mjs';
import { neovim, repository } from './neovim.ts';

const crlf = (text) => text.replaceAll('\n', '\r\n');

const PROJECT = {
  'live/main.tf': crlf(`variable "size" {
  default = 1
}
locals {
  label = "🌱🌱\${var.size}"
  other = [for local in [{ label = 1 }] : local.label]
}
resource "terraform_data" "web" {
  count            = var.size
  triggers_replace = "🌱\${local.label}"
} # the web tier
resource "terraform_data" "after" {
  triggers_replace = [terraform_data.web[0].id, [for one in module.app : one.id], module.app["a"].id, values(module.app)[*].id]
  depends_on       = ["terraform_data.web", module.app]
  lifecycle {
    replace_triggered_by = [terraform_data.web[0]]
  }
}
resource "terraform_data" "each" {
  for_each         = module.app
  triggers_replace = each.value.id
}
module "app" {
  source   = "../modules/app"
  for_each = toset(["a", "b"])
  name     = each.key
}
moved {
  from = terraform_data.older
  to   = terraform_data.web
}
moved {
  from = terraform_data.inlined
  to   = module.app["b"].terraform_data.this
}
`),
  'live/override.tf':
    'resource "terraform_data" "web" {\n  input = "overridden"\n}\nmodule "app" {\n  name = each.key\n}\n',
  'live/terraform.tfvars': 'size = 2\n',
  'live/envs/big.tfvars.json': '{ "size": 9 }\n',
  'live/tests/a.tftest.hcl': `variables {
  size = 3
}
run "child" {
  module {
    source = "../modules/app"
  }
  variables {
    name = "x\${var.size}"
  }
  assert {
    condition     = output.id == terraform_data.this.id && var.name == "x3"
    error_message = "wrong"
  }
}
run "main" {
  command = plan
  override_module {
    target  = module.app
    outputs = { id = run.child.id }
  }
  assert {
    condition     = length(terraform_data.web) == var.size && module.app["a"].id == run.child.id
    error_message = "wrong"
  }
}
`,
  'modules/app/main.tf': `variable "name" {
  default = "none"
}
resource "terraform_data" "this" {
  triggers_replace = var.name
}
resource "terraform_data" "kept" {}
output "id" {
  value = terraform_data.this.id
}`,
  'second/main.tf':
    'module "one" {\n  source = "../modules/app"\n  name   = "one"\n}\nimport {\n  to = module.one.terraform_data.kept\n  id = "kept"\n}\n',
};

/** What a plan does, apart from moves, and how many objects move. */
async function planned(tool, where) {
  await tool('init', where);
  await tool('plan -out=plan', where);
  const changes = JSON.parse(await tool('show -json plan', where)).resource_changes;
  return {
    changed: changes
      .filter(({ change }) => change.actions[0] !== 'no-op' || change.importing)
      .map(({ address }) => address),
    moved: changes.filter((change) => change.previous_address).length,
  };
}

describe.concurrent('a rename', () => {
  test('of every kind leaves a plan with moves only, for loam and for Terraform', async (context) => {
    requires(context, 'terraform');
    const project = repository(context, PROJECT);
    for (const where of ['live', 'second']) {
      await project.loam('init', where);
      await project.loam('apply -auto-approve', where);
    }
    const editor = await neovim(context, project);
    const rename = async (path, marked, newName) => {
      await editor.open(path);
      await editor.rename(marked, newName);
      // Only the files that have been opened here tell the server of their changes.
      for (const edited of Object.keys(PROJECT)) await editor.open(edited);
    };
    await editor.open(
      'live/unsaved.tf',
      'output "unsaved" {\n  value = "🌱${terraform_data.web[1].id}${local.label}"\n}\n',
    );
    await rename('live/unsaved.tf', 'data.w|eb', 'front');
    await rename('live/main.tf', '"fro|nt"', 'édge');
    await rename('live/main.tf', '🌱${local.la|bel', 'title');
    await rename('live/terraform.tfvars', 'si|ze', 'replicas');
    await rename('live/main.tf', 'na|me     =', 'tenant');
    await rename('modules/app/main.tf', '"i|d"', 'key');
    await rename('modules/app/main.tf', '"th|is"', 'main');
    await rename('modules/app/main.tf', '"ke|pt"', 'adopted');
    await rename('live/main.tf', 'module "a|pp"', 'service');
    await editor.call('save');

    for (const tool of [project.loam, project.terraform])
      expect(await planned(tool, 'live')).toEqual({ changed: [], moved: 6 });
    expect(await planned(project.loam, 'second')).toEqual({ changed: [], moved: 2 });
    await project.loam('init', 'live');
    expect(await project.loam('test', 'live')).toContain('2 passed');
    const read = (path) => readFileSync(join(project.folder, path), 'utf8');
    expect(read('live/main.tf')).toContain(
      crlf('} # the web tier\n\nmoved {\n  from = terraform_data.front\n  to   = terraform_data.édge\n}\n'),
    );
    expect(read('live/main.tf')).toContain('local.label]');
    expect(read('live/main.tf')).not.toMatch(/[^\r]\n|\r\r/);
    expect(read('live/envs/big.tfvars.json')).toBe('{ "replicas": 9 }\n');
    expect(await editor.call('messages')).toEqual([
      expect.stringContaining('TF_VAR_size'),
      expect.stringContaining('loam init'),
    ]);
  });

  test('back to a former name suits the states with either name', async (context) => {
    const project = repository(context, { 'main.tf': 'resource "terraform_data" "a" {}\n' });
    await project.loam('apply -auto-approve');
    const editor = await neovim(context, project);
    await editor.open('main.tf');
    await editor.rename('"|a"', 'b');
    await editor.call('save');
    await project.loam('workspace new later');
    await project.loam('apply -auto-approve');
    await editor.rename('"|b"', 'a');
    await editor.call('save');
    expect(await planned(project.loam)).toEqual({ changed: [], moved: 1 });
    await project.loam('workspace select default');
    expect(await planned(project.loam)).toEqual({ changed: [], moved: 0 });
  });

  test('of a downloaded module keeps its pin, and is refused if the module knows its own path', async (context) => {
    requires(context, 'git');
    const project = repository(context, {});
    const upstream = writeFiles(join(project.outside, 'upstream'), {
      'reads/main.tf': 'resource "terraform_data" "a" {\n  triggers_replace = file("${path.module}/main.tf")\n}\n',
      'names/main.tf': 'resource "terraform_data" "a" {\n  triggers_replace = path.module\n}\n',
    });
    const script = 'git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a';
    await succeed('sh', ['-c', script], { cwd: upstream, env: project.env });
    const calls = ['reads', 'names'].map(
      (name) => `module "${name}" {\n  source = "git::file://${upstream}//${name}"\n}\n`,
    );
    writeFiles(project.folder, { 'main.tf': calls.join('') });
    const editor = await neovim(context, project);
    await editor.open('main.tf');
    await expect(editor.rename('"re|ads"', 'other')).rejects.toThrow('Run "loam init"');

    await editor.command('terraform.init');
    await project.loam('modules lock');
    await project.loam('apply -auto-approve');
    await expect(editor.rename('"na|mes"', 'other')).rejects.toThrow('uses path.module');
    await editor.rename('"re|ads"', 'other');
    await editor.call('save');
    writeFiles(upstream, { 'reads/main.tf': '' });
    await succeed('sh', ['-c', script], { cwd: upstream, env: project.env });
    expect(await planned(project.loam)).toEqual({ changed: [], moved: 1 });
  });

  test('of an output reaches the keys of import targets and providers', async (context) => {
    const main = (name) => `module "m" {
  source   = "./m"
  for_each = toset(["a"])
}
import {
  for_each = module.m
  to       = terraform_data.a[each.value.${name}]
  id       = "a"
}
resource "random_pet" "a" {
  for_each = module.m
  provider = random.by_key[each.value.${name}]
}
`;
    const project = repository(context, { 'main.tf': main('old'), 'm/main.tf': OUTPUT.replace('|', '') });
    const editor = await neovim(context, project);
    await editor.open('m/main.tf');
    await editor.rename('"o|ld"', 'new');
    await editor.call('save');
    expect(readFileSync(join(project.folder, 'main.tf'), 'utf8')).toBe(main('new'));
  });

  test('of a variable is refused if TF_CLI_ARGS sets it', async (context) => {
    const project = repository(context, { 'main.tf': VARIABLE.replace('|', '') });
    const editor = await neovim(context, { ...project, env: { ...project.env, TF_CLI_ARGS_plan: '-var old=2' } });
    await editor.open('main.tf');
    await expect(editor.rename('"o|ld"', 'new')).rejects.toThrow('TF_CLI_ARGS_plan');
  });

  const RESOURCE = 'resource "terraform_data" "o|ld" {}\n';
  const VARIABLE = 'variable "o|ld" {\n  default = 1\n}\n';
  const OUTPUT = 'output "o|ld" {\n  value = 1\n}\n';
  const CALL = 'module "m" {\n  source = "../m"\n}\n';
  const REFUSALS = [
    ['is in use already', RESOURCE, { 'm/b.tofu': 'resource "terraform_data" "new" {}\n' }],
    ['is in use already', VARIABLE, { 'm/a.tfvars': 'new = 2\n' }],
    ['is in use already', RESOURCE, { 'm/b.tf': 'removed {\n  from = terraform_data.new\n}\n' }],
    [
      'an older state',
      RESOURCE,
      { 'm/b.tf': 'moved {\n  from = terraform_data.new\n  to = terraform_data.third\n}\n' },
    ],
    [
      'an older state',
      RESOURCE,
      { 'r/a.tf': `${CALL}moved {\n  from = module.m.terraform_data.new\n  to = terraform_data.x\n}\n` },
    ],
    [
      'would no longer keep',
      'module "o|ld" {\n  source = "./c"\n}\nremoved {\n  from = module.old.terraform_data.a\n}\n',
      { 'm/c/a.tf': '' },
    ],
    ['syntax error at b.tf:1', RESOURCE, { 'm/b.tf': 'locals {{\n a = terraform_data.old\n' }],
    ['JSON', RESOURCE, { 'm/b.tf.json': '{"output": {"a": {"value": "${terraform_data.old.id}"}}}' }],
    [
      'fits only one',
      RESOURCE,
      { 'r/a.tf': CALL, 'loam.hcl': 'resources "module.*.terraform_data.o*" {\n  ignore_changes = all\n}\n' },
    ],
    ['is a link', RESOURCE, { 'r/shared.tf': { target: '../m/main.tf' } }],
    ['TF_VAR_', VARIABLE, { '.github/workflows/a.yml': 'env:\n  TF_VAR_old: 2\n' }],
    ['TF_VAR_', VARIABLE, { Makefile: 'plan:\n\tloam plan -var \\\n\t  old=2\n' }],
    ['TF_VAR_', VARIABLE, { 'loam.hcl': 'root "m" {\n  env = { TF_VAR_old = "2" }\n}\n' }],
    ['may set the variable', VARIABLE, { 'live/terragrunt.hcl': 'inputs = { old = 2 }\n' }],
    ['-var-file', VARIABLE, { 'm/env/prod.json': '{ "old": 2 }' }],
    ['-var-file', VARIABLE, { 'm/terraform.tfvars.tpl': 'old = ${OLD}\n' }],
    ['-var-file', VARIABLE, { 'm/my prod.txt': 'old = 2\na = 1\n', 'run.sh': 'loam plan -var-file="m/my prod.txt"\n' }],
    ['-var-file', VARIABLE, { 'all.vars': 'old = 2\na = 1\n', Makefile: 'plan:\n\tloam plan -var-file=../all.vars\n' }],
    [
      'renamed',
      VARIABLE,
      {
        'package.json': '{ "old": 2, "version": "1" }',
        'm/terraform.tfvars.example': 'old = 2\n',
        'm/.terraform.tfvars.swp': 'old = 2\n',
        'r/a.tf': 'variable "old" {}\n',
        'r/b.tf': 'variable "a" {\n  description = "Like TF_VAR_old"\n}\n',
        'ci.yml': 'variables:\n  a: 1\nscript: |\n  old=2\n',
        'r/prod.json': '{ "old": 2 }',
      },
    ],
    ['syntax error at ../r/a.tf', VARIABLE, { 'r/a.tf': 'module "m" {\n  a = [\n  source = "../m"\n  old = 2\n}\n' }],
    ['syntax error at ../r/a.tf', VARIABLE, { 'r/a.tf.json': '{"module": {"m" {"source": "../m", "old": 2}}}' }],
    [
      'syntax error at ../r/a.tf',
      RESOURCE,
      {
        'r/a.tf': 'module "m" {\n  a = <<EOT\n  source = "../m"\n}\n',
        'r/b.tf': 'import {\n  to = module.m.terraform_data.old\n  id = "a"\n}\n',
      },
    ],
    ['may set the variable', VARIABLE, { 'ci.yml': 'with:\r\n  variables: |\r\n    a = 1\r\n\r\n    old = 2\r\n' }],
    ['sets TF_VAR_old', VARIABLE, { 'ci/a.tf': 'locals {\n  name = "TF_VAR_old"\n}\n' }],
    ['sets TF_VAR_old', VARIABLE, { 'ci/a.tf': 'locals {\n  TF_VAR_old = 2\n}\n' }],
    ['may read the output', OUTPUT, { 'deploy.sh': 'terraform -chdir=m output -json | jq -r .old.value\n' }],
    ['renamed', OUTPUT, { 'deploy.sh': 'old=$(terraform output -raw older)\n' }],
    ['remote workspace', `${VARIABLE}terraform {\n  cloud {}\n}\n`, {}],
    ['not clear for which module', VARIABLE, { 'shared/prod.tfvars': 'old = 2\n' }],
    [
      'may serve',
      VARIABLE,
      {
        'm/a.tfvars': 'old = 2\n',
        'r/a.tf': 'variable "old" {}\n',
        'loam.hcl': 'root "r" {\n  var_files = ["../m/a.tfvars"]\n}\n',
      },
    ],
    ['computed', VARIABLE, { 'r/a.tf': 'module "m" {\n  source = "../${local.m}"\n  old = 2\n}\n' }],
    [
      'also stands for',
      VARIABLE,
      {
        'm/s/a.tf': 'variable "old" {}\n',
        'm/a.tftest.hcl': 'variables {\n  old = 2\n}\nrun "a" {}\nrun "b" {\n  module {\n    source = "./s"\n  }\n}\n',
      },
    ],
    ['used as one value', OUTPUT, { 'r/a.tf': CALL, 'r/b.tf': 'locals {\n  a = lookup(module.m, "o${"ld"}", 2)\n}\n' }],
    [
      'used as one value',
      OUTPUT,
      { 'r/a.tf': `${CALL}locals {\n  a = [for one in module.m[*] : jsonencode(one)]\n}\n` },
    ],
    ['from the state', OUTPUT, { 'r/a.tf': 'locals {\n  a = try(data.terraform_remote_state.m.outputs.old, 2)\n}\n' }],
  ];

  test('is refused whenever its outcome is not certain', async (context) => {
    const project = repository(context, {});
    const editor = await neovim(context, { ...project, folder: project.outside, hasRoot: false });
    for (const [at, [reason, marked, others]] of REFUSALS.entries()) {
      const links = Object.entries(others).filter(([, text]) => text.target);
      const plain = Object.entries(others).map(([path, text]) => (text.target ? [`${path}.txt`, ''] : [path, text]));
      const files = { '.git/HEAD': '', 'm/main.tf': marked.replace('|', ''), ...Object.fromEntries(plain) };
      const folder = writeFiles(join(project.outside, String(at)), files);
      for (const [path, { target }] of links) symlinkSync(target, join(folder, path));
      await editor.open(`${at}/m/main.tf`);
      const outcome = await editor.rename('"o|ld"', 'new').then(
        () => 'renamed',
        ({ message }) => message,
      );
      context.expect.soft(outcome, JSON.stringify(others)).toContain(reason);
    }
    await editor.open('0/m/main.tf');
    await expect(editor.rename('"o|ld"', 'a b')).rejects.toThrow('A name has letters');
    await expect(editor.rename('|resource', 'a')).rejects.toThrow('Only a resource');
    await editor.open('1/m/main.tf');
    await expect(editor.rename('"o|ld"', 'count')).rejects.toThrow('meaning of its own');
  });
});

// A secret may reach a value without a mark leading there, before the state knows of it or after the plan is made.
import { expect, test } from 'vitest';
import { LOAM, requires } from '../lab.ts';
import { workspace } from './workspace.ts';

const SOURCE = `variable "password" { sensitive = true }
  resource "terraform_data" "source" { input = var.password }`;
const READ = 'data "local_file" "read" { filename = "password.txt" }';
const user = (name) => `resource "null_resource" "${name}" {
  triggers = { url = "pg://app:\${data.local_file.read.content}@db" }
  provisioner "local-exec" { command = "echo \${data.local_file.read.content}" }
}`;
const password = (text) => ({ 'terraform.tfvars': `password = "${text}"`, 'password.txt': text });

async function initialized(context, files) {
  requires(context, 'providers');
  const folder = workspace(context.onTestFinished, {
    'providers.tf': 'provider "null" {}\nprovider "local" {}\nprovider "random" {}',
    'main.tf': SOURCE,
    ...password('Winter-2026'),
    ...files,
  });
  await folder.loam('init');
  return folder;
}

async function planAndApply(folder, ...flags) {
  const plan = await folder.loam('plan', '-out=saved', ...flags);
  return [plan, await folder.loam('show', '-format=markdown', 'saved'), await folder.loam('apply', 'saved')].join('\n');
}

test('a passphrase that a data source gives is hidden when it is new, and when it is rotated', async (context) => {
  const keyed = 'resource "null_resource" "keyed" { for_each = toset([data.local_file.read.content]) }';
  const folder = await initialized(context, { 'more.tf': `${READ}\n${user('first')}\n${keyed}` });
  const first = await planAndApply(folder);
  expect(first).toContain('"url" = (sensitive value)');
  expect(first).not.toContain('Winter');
  folder.write({ ...password('Spring-2027'), 'more.tf': `${READ}\n${user('second')}` });
  const second = await planAndApply(folder);
  expect(second).toContain('null_resource.second: Creation complete');
  expect(second).not.toMatch(/Winter|Spring/);
});

test('a new secret is hidden as a number and as the key of a map', async (context) => {
  const folder = await initialized(context, {
    ...password('48151623'),
    'more.tf': `${READ}
      resource "null_resource" "user" { triggers = { (data.local_file.read.content) = "admin" } }
      output "pin" { value = tonumber(data.local_file.read.content) }`,
  });
  const text = await planAndApply(folder);
  expect(text).toContain('pin = (sensitive value)');
  expect(text).not.toContain('48151623');
});

test('a new secret that is a common word leaves the first plan readable', async (context) => {
  const folder = await initialized(context, {
    ...password('production'),
    'more.tf': 'resource "null_resource" "policy" { triggers = { bucket = "production-logs" } }',
  });
  expect(await folder.loam('plan')).toContain('"bucket" = "production-logs"');
});

test('an apply hides what its plan found, and what providers give back meanwhile', async (context) => {
  const folder = await initialized(context);
  await folder.loam('apply', '-auto-approve');
  folder.write({
    'more.tf': `${READ}\n${user('user')}
      resource "random_pet" "named" { prefix = terraform_data.source.output }
      data "local_file" "later" {
        filename   = "password.txt"
        depends_on = [random_pet.named]
      }
      output "early" { value = upper("\${data.local_file.read.content}\${random_pet.named.length}\${null_resource.user.id}") }
      output "later" { value = upper(data.local_file.later.content) }`,
  });
  const text = await planAndApply(folder);
  expect(text).toContain('early = (sensitive value)');
  expect(text).not.toMatch(/winter/i);
  expect(await folder.loam('output', '-raw', 'later')).toBe('WINTER-2026');
});

test("a changing upstream's secret is hidden after Terraform has applied", async (context) => {
  requires(context, 'providers');
  requires(context, 'terraform');
  const backend = 'terraform {\n backend "local" {}\n}';
  const secret = 'data.terraform_remote_state.vault.outputs.password';
  const folder = workspace(context.onTestFinished, {
    'vault/main.tf': `${backend}\noutput "password" {\n value = "Winter-2026"\n sensitive = true\n}`,
    'app/main.tf': `${backend}
      data "terraform_remote_state" "vault" {
        backend = "local"
        config  = { path = "../vault/terraform.tfstate" }
      }
      resource "random_pet" "named" { prefix = ${secret} }`,
    'app/more.tf': `resource "null_resource" "gone" {
        for_each = toset([${secret}])
        triggers = { password = ${secret} }
      }
      resource "random_pet" "freed" { prefix = ${secret} }`,
  });
  await folder.loam('init', '-recursive');
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  await folder.terraform('-chdir=app', 'apply', '-auto-approve');
  folder.write({
    'vault/more.tf': 'output "more" { value = 1 }',
    'app/more.tf': `resource "null_resource" "user" { triggers = { name = random_pet.named.id } }
      resource "random_pet" "freed" { prefix = "plain" }`,
  });
  for (const flags of [[], ['-destroy'], ['-refresh-only']]) {
    const alone = await folder.loam('-chdir=app', 'plan', ...flags);
    expect(alone).toContain('null_resource.gone[(sensitive value)]: Refreshing state');
    expect(alone).not.toContain('Winter');
  }
  expect(await folder.loam('plan', '-recursive', '-out=saved')).not.toContain('Winter');
  const text = await folder.loam('show', 'saved');
  expect(text).toContain('null_resource.gone[(sensitive value)] will be destroyed');
  expect(text).not.toContain('Winter');
});

test.for([
  ['depends_on', 'depends_on = [terraform_data.user]'],
  ['count', 'count = length(terraform_data.user)'],
  ['a removed block', 'depends_on = [module.old]'],
])('a refresh does not wait for a remote state that now waits for it, by %s', async ([, link], context) => {
  const reader = (extra) => `module "reader" {\n source = "./reader"\n ${extra}\n}`;
  const folder = workspace(context.onTestFinished, {
    'vault/main.tf': 'output "name" { value = "a" }',
    'reader/main.tf': `data "terraform_remote_state" "vault" {
        backend = "local"
        config  = { path = "vault/terraform.tfstate" }
      }
      output "name" { value = data.terraform_remote_state.vault.outputs.name }`,
    'old/main.tf': 'variable "name" { default = "" }\nresource "terraform_data" "gone" { input = var.name }',
    'main.tf': `${reader('')}
      module "old" {\n source = "./old"\n name = module.reader.name\n}
      resource "terraform_data" "user" {\n count = 1\n input = module.reader.name\n}`,
  });
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  await folder.loam('init');
  await folder.loam('apply', '-auto-approve');
  folder.write({
    'old/main.tf': '',
    'main.tf': `${reader(link)}
      module "old" { source = "./old" }
      resource "terraform_data" "user" {\n count = 1\n input = "a"\n}`,
  });
  expect(await folder.loam('plan')).toContain('Plan: 0 to add, 0 to change, 1 to destroy.');
});

test("a remote state's former secret is hidden when it is rotated after Terraform has applied", async (context) => {
  requires(context, 'providers');
  requires(context, 'terraform');
  const backend = 'terraform {\n backend "local" {}\n}';
  const secret = 'data.terraform_remote_state.vault.outputs.password';
  const vault = (text) => `${backend}\noutput "password" {\n value = "${text}"\n sensitive = true\n}`;
  const folder = workspace(context.onTestFinished, {
    'vault/main.tf': vault('Winter-2026'),
    'app/main.tf': `${backend}
      data "terraform_remote_state" "vault" {
        backend = "local"
        config  = { path = "../vault/terraform.tfstate" }
        lifecycle {
          postcondition {
            condition     = self.outputs != null
            error_message = "Apply the vault first."
          }
        }
      }
      resource "random_pet" "named" { prefix = ${secret} }`,
    'app/more.tf': `resource "random_pet" "gone" {\n for_each = toset([${secret}])\n prefix = each.key\n}
      output "url" { value = "pg://app:\${${secret}}@db" }`,
  });
  await folder.loam('init', '-recursive');
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  await folder.terraform('-chdir=app', 'apply', '-auto-approve');
  folder.write({ 'vault/main.tf': vault('Spring-2027'), 'app/more.tf': '' });
  await folder.loam('plan', '-recursive', '-out=saved');
  expect(await folder.loam('show', 'saved')).not.toMatch(/Winter|Spring/);
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  for (const args of [['plan'], ['plan', '-destroy'], ['apply', '-refresh=false', '-auto-approve']]) {
    const text = await folder.loam('-chdir=app', ...args);
    expect(text).toContain('random_pet.gone[(sensitive value)] will be destroyed');
    expect(text).not.toMatch(/Winter|Spring/);
  }
});

test('a plan traces a new secret from the moment that terraform_data is planned', async (context) => {
  const folder = await initialized(context, {
    // Through a local, the read comes after the source's plan and yet does not wait for the apply.
    'more.tf': `locals { name = coalesce(terraform_data.source.triggers_replace, "password.txt") }
      data "local_file" "read" { filename = local.name }
      output "loud" { value = upper(data.local_file.read.content) }
      check "default" {
        assert {
          condition     = data.local_file.read.content == "other"
          error_message = "It is \${data.local_file.read.content}."
        }
      }`,
  });
  const text = await folder.loam('plan');
  expect(text).toContain('loud = (sensitive value)');
  expect(text).toContain('Check block assertion failed');
  expect(text).not.toMatch(/winter/i);
});

test("a destroy traces a remote state's secret to the outputs after Terraform has applied", async (context) => {
  requires(context, 'terraform');
  const folder = workspace(context.onTestFinished, {
    'vault/main.tf': 'output "password" {\n value = "Winter-2026"\n sensitive = true\n}',
    'main.tf': `data "terraform_remote_state" "vault" {
        backend = "local"
        config  = { path = "vault/terraform.tfstate" }
      }
      output "loud" { value = upper(data.terraform_remote_state.vault.outputs.password) }`,
  });
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  await folder.terraform('apply', '-auto-approve');
  expect(await folder.loam('plan', '-destroy')).toContain('loud = (sensitive value) -> null');
});

test('an apply that leaves the state as it is hides the same outputs', async (context) => {
  const folder = await initialized(context, {
    'more.tf': 'output "url" { value = "pg://app:${terraform_data.source.output}@db" }',
  });
  await folder.loam('apply', '-auto-approve');
  for (const args of [['apply', '-auto-approve'], ['apply', '-refresh-only', '-auto-approve'], ['refresh']])
    expect(await folder.loam(...args)).toContain('url = (sensitive value)');
  expect(await planAndApply(folder)).toContain('url = (sensitive value)');
});

test('an old value that was made from a secret stays hidden when its source becomes unknown', async (context) => {
  const folder = await initialized(context, {
    'more.tf': `resource "random_pet" "named" { prefix = terraform_data.source.output }
      data "local_file" "read" {
        filename   = "password.txt"
        depends_on = [random_pet.named]
      }
      resource "null_resource" "user" {
        triggers = { name = upper(random_pet.named.id), read = upper(data.local_file.read.content), plain = "ordinary" }
      }
      output "name" { value = upper(random_pet.named.id) }`,
  });
  await folder.loam('apply', '-auto-approve');
  folder.write(password('Spring-2027'));
  const text = await planAndApply(folder);
  expect(text).toContain('null_resource.user must be replaced');
  expect(text).not.toMatch(/winter|spring/i);
});

const vaultWith = (text) => `output "password" {\n value = "${text}"\n sensitive = true\n}`;

test("a module's keys that were made from a remote state's secret stay hidden when it goes", async (context) => {
  requires(context, 'terraform');
  const folder = workspace(context.onTestFinished, {
    'vault/main.tf': vaultWith('Winter-2026'),
    'users/main.tf': `variable "password" {}
      resource "terraform_data" "user" {\n for_each = toset([upper(var.password)])\n input = lower(var.password)\n}`,
    'main.tf': `variable "size" { default = 1 }
      data "terraform_remote_state" "vault" {
        backend = "local"
        config  = { path = "vault/terraform.tfstate" }
      }
      resource "terraform_data" "other" { input = sensitive("another-secret") }
      module "users" {
        source   = "./users"
        count    = var.size
        password = data.terraform_remote_state.vault.outputs.password
      }`,
  });
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  await folder.loam('init');
  await folder.terraform('apply', '-auto-approve');
  const text = await folder.loam('plan', '-var=size=0');
  expect(text).toContain('terraform_data.user[(sensitive value)] will be destroyed');
  expect(text).not.toMatch(/winter/i);
});

test("a remote state's former secret is hidden in what was read before that state", async (context) => {
  requires(context, 'providers', 'terraform');
  const folder = workspace(context.onTestFinished, {
    'vault/main.tf': vaultWith('Winter-2026'),
    'password.txt': 'Winter-2026',
    'main.tf': `${READ}
      data "terraform_remote_state" "vault" {
        backend = "local"
        config  = { path = data.local_file.read.id == "" ? "" : "vault/terraform.tfstate" }
      }`,
    'more.tf': 'resource "null_resource" "gone" { triggers = { url = "pg://${data.local_file.read.content}@db" } }',
  });
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  await folder.loam('init');
  await folder.terraform('apply', '-auto-approve');
  folder.write({ 'vault/main.tf': vaultWith('Spring-2027'), 'more.tf': user('added') });
  await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  const text = await planAndApply(folder);
  expect(text).toContain('Plan: 1 to add, 0 to change, 1 to destroy.');
  expect(text).not.toMatch(/Winter|Spring/);
});

test('a secret key is not in the profile, the graph or the hint for a mistyped address', async (context) => {
  const folder = await initialized(context);
  await folder.loam('apply', '-auto-approve');
  folder.write({
    'more.tf': 'resource "null_resource" "keyed" { for_each = toset([terraform_data.source.output, "other"]) }',
  });
  await folder.loam('plan', '-out=saved');
  const graph = await folder.loam('graph', '-plan=saved');
  expect(graph.match(/label = "null_resource.keyed\[\(sensitive value\)\]"/g)).toHaveLength(2);
  const profile = (await folder.attempt(LOAM, ['apply', '-profile', 'saved'])).stderr;
  expect(profile).toMatch(/\d s +null_resource.keyed\[\(sensitive value\)\]/);
  const hint = await folder.loam('taint', '-allow-missing', 'null_resource.keyed["typo"]');
  expect(hint).toContain('instances of that resource');
  expect(graph + profile + hint).not.toContain('Winter');
});

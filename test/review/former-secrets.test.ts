// After a rotation, some objects still have the secret that its source no longer has.
import { expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { workspace } from './workspace.ts';

const [OLD, NEW] = ['Zq8xOLDsecret91k', 'Zq8xNEWsecret77j'];
const SOURCES = {
  'a remote state': (text, sensitive = true) => ({
    'vault/main.tf': `output "password" {\n value = "${text}"\n sensitive = ${sensitive}\n}`,
    'source.tf': `data "terraform_remote_state" "vault" {
        backend = "local"
        config  = { path = "vault/terraform.tfstate" }
      }
      locals { password = data.terraform_remote_state.vault.outputs.password }`,
  }),
  terraform_data: (text, sensitive = true) => ({
    'vault/main.tf': 'output "unused" { value = 1 }',
    'source.tf': `resource "terraform_data" "source" { input = ${sensitive ? 'sensitive' : ''}("${text}") }
      locals { password = terraform_data.source.output }`,
  }),
};
const USERS = `resource "random_pet" "behind" { prefix = local.password }
  resource "random_pet" "fixed" {
    prefix = local.password
    lifecycle { ignore_changes = [prefix] }
  }
  output "behind" { value = random_pet.behind.id }
  output "fixed" { value = random_pet.fixed.id }`;

async function applied(context, source) {
  requires(context, 'providers', 'terraform');
  const folder = workspace(context.onTestFinished, {
    'main.tf': 'provider "random" {}\nprovider "null" {}\nresource "terraform_data" "ahead" { input = local.password }',
    'users.tf': USERS,
  });
  const rotate = async (...how) => {
    folder.write(SOURCES[source](...how));
    await folder.loam('-chdir=vault', 'apply', '-auto-approve');
  };
  await rotate(OLD);
  await folder.loam('init');
  await folder.loam('apply', '-auto-approve');
  return { ...folder, rotate };
}

test.for(Object.keys(SOURCES))(
  'the former secret of %s is hidden for as long as an object has it',
  async (source, context) => {
    const { loam, terraform, rotate, write } = await applied(context, source);
    await rotate(NEW);
    for (const command of [
      'apply -auto-approve -target=terraform_data.ahead',
      'output',
      'show',
      'plan -destroy',
      'apply -refresh-only -auto-approve',
      'plan -out=saved',
      'show -format=markdown saved',
      'apply saved',
    ])
      expect(await loam(...command.split(' ')), command).not.toContain('secret');
    expect(await loam('output')).toContain('fixed = (sensitive value)');
    expect(await terraform('plan')).toContain('No changes');
    write({ 'users.tf': '' });
    expect(await loam('apply', '-auto-approve')).not.toContain('secret');
    expect(await loam('state', 'pull')).not.toMatch(/OLD|former/);
  },
);

test.for(Object.keys(SOURCES))('a value that %s no longer calls sensitive is shown', async (source, context) => {
  const { loam, rotate } = await applied(context, source);
  await rotate(OLD, false);
  await loam('apply', '-auto-approve');
  expect(await loam('output')).toContain(`fixed = "${OLD}-`);
});

test.for(Object.keys(SOURCES))(
  'a former secret of %s is hidden although the new one contains it',
  async (source, context) => {
    const { loam, rotate } = await applied(context, source);
    await rotate(`${OLD}-2`);
    await loam('apply', '-auto-approve');
    expect(await loam('output')).toContain('fixed = (sensitive value)');
  },
);

test('a former secret is hidden while another remote state still has it in a text', async (context) => {
  const { loam, rotate, write } = await applied(context, 'a remote state');
  write({
    'db/main.tf': `output "url" { value = "pg://app:${OLD}@db" }`,
    'db.tf': 'data "terraform_remote_state" "db" {\n backend = "local"\n config = { path = "db/terraform.tfstate" }\n}',
  });
  await loam('-chdir=db', 'apply', '-auto-approve');
  await rotate(NEW);
  await loam('apply', '-auto-approve');
  expect(await loam('show')).not.toContain('secret');
});

test('a former secret that is sensitive wherever it stands is not noted', async (context) => {
  const { loam, rotate, write } = await applied(context, 'a remote state');
  write({
    'users.tf': `resource "null_resource" "fixed" {
      triggers = { password = sensitive(local.password) }
      lifecycle { ignore_changes = [triggers] }
    }`,
  });
  await loam('apply', '-auto-approve');
  await rotate(NEW);
  await loam('apply', '-auto-approve');
  const state = await loam('state', 'pull');
  expect(state).toContain(OLD);
  expect(state).not.toContain('former');
});

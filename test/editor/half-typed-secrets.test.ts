import { expect, test } from 'vitest';
import { LOAM } from '../lab.ts';
import { lspClient } from '../support/lsp-client.ts';
import { repository } from './neovim.ts';

const FILES = {
  'main.tf':
    'module "m" {\n  source = "./m"\n}\nlocals {\n  all = ["${var.password}!", module.m.token]\n  sum = 1 + 2\n}\n',
  'variables.tf': 'variable "password" {\n  sensitive = true\n}\n',
  'terraform.tfvars': 'password = "hunter1"\n',
  'm/main.tf': 'output "token" {\n  value     = "hunter2"\n  sensitive = true\n}\n',
};
const range = { start: { line: 0, character: 0 }, end: { line: 9, character: 0 } };

test('a secret stays hidden at each key that is typed into its block', async (context) => {
  const project = repository(context, FILES);
  const client = await lspClient([process.execPath, LOAM], project.folder, project.env);
  context.onTestFinished(async () => void (await client.end()));
  const hints = async () =>
    (await client.ask<{ label: string }[]>('inlayHint', 'main.tf', { range })).map(({ label }) => label).join('\n');
  await client.set('main.tf', FILES['main.tf']);

  for (const path of ['variables.tf', 'm/main.tf'] as const) {
    const text = FILES[path];
    const above = ['description = "abc', 'validation {', 'type = map(', 'ty'].map(
      (line) => `${line}\nsensitive = true`,
    );
    for (const flag of [...above, 'sensitive = tru', 'sensitive =', 'sensitiv = true']) {
      void client.set(path, text.replace('sensitive = true', flag));
      expect(await hints(), `${path}: ${flag}`).not.toContain('hunter');
    }
    void client.set(path, text);
    expect(await hints()).toBe('= [(sensitive value), (sensitive value)]\n= 3');
  }
  void client.set('outputs.tf', 'output "a" {\n  sensitive = true\n  value = local.\n}\n');
  expect(await hints()).toContain('= 3');
});

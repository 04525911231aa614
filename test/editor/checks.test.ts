import { describe, expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { neovim, repository } from './neovim.ts';

const PATIENT = { timeout: 8_000 };

describe.concurrent('diagnostics', () => {
  test('are those of validate, on unsaved text, after emoji and with CRLF', async (context) => {
    requires(context, 'providers');
    const broken = [
      'resource "random_pet" "a" {',
      '  prefix = "🌱🌱 ${var.nmae}"',
      '}',
      'resource "random_pet" "b" {',
      '  lenght = 2',
      '}',
      'resource "random_string" "c" {',
      '  length = 0',
      '}',
      'variable "name" {}',
    ];
    const project = repository(context, { 'main.tf': 'resource "random_pet" "a" {\r\n}\r\n' });
    await project.loam('init');
    const editor = await neovim(context, project);
    await editor.open('main.tf');
    expect(await editor.problems()).toEqual([]);

    await editor.call('replace', broken.join('\n'));
    const found = [
      'main.tf provider-diagnostic 0',
      'main.tf reference-to-undeclared-object var.nmae',
      'main.tf unsupported-argument lenght',
    ];
    await context.expect.poll(editor.problems, PATIENT).toEqual(found);
    await editor.call('save');
    const { diagnostics } = JSON.parse((await project.tryLoam('validate -json')).stdout);
    expect(diagnostics.map(({ code }) => code).sort()).toEqual(found.map((line) => line.split(' ')[1]));
  });

  test('a syntax error hides nothing elsewhere, and invents nothing', async (context) => {
    const project = repository(context, {
      'a.tf': '',
      'b.tf': 'output "b" {\n  value = [local.later, var.after, terraform_data.half.id]\n}\n',
      'c.tf':
        'resource "terraform_data" "c" {\n  input = terraform_data.half.id\n  wrong = 1\n}\nmodule "m" {\n  source = "./m"\n}\n',
      'm/main.tf': 'output "o" {\n  value = upper([])\n}\n',
    });
    const editor = await neovim(context, project);
    const halfTyped =
      'locals {\n  open = f(1,\n  later = 2\n}\nresource "terraform_data" "half" {\n  inp\n\nvariable "after" {}\n';
    await editor.open('a.tf', halfTyped);
    const problems = await editor.problems();
    expect(problems.filter((line) => !line.startsWith('a.tf'))).toEqual([
      'c.tf unsupported-argument wrong',
      'm/main.tf invalid-function-argument [',
    ]);
    expect(problems[0]).toMatch(/^a.tf missing-argument-separator/);
  });

  test('before init, all that needs no provider and no download is checked', async (context) => {
    const project = repository(context, {
      'main.tf': `
resource "aws_instance" "web" {
  ami  = local.missing
  tags = { Name = provider::aws::trim_iam_role_path(module.vpc.name) }
}
resource "aws_security_group" "all" {
  dynamic "ingress" {
    for_each = [1]
    content {
      from_port = ingress.value + "x"
      peer      = aws_instance.web.root_block_device[0].anything
    }
  }
}
module "vpc" {
  source = "terraform-aws-modules/vpc/aws"
  name   = var.absent
}
module "own" {
  source = "./own"
  colour = module.vpc.anything
}
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
`,
      'own/main.tf': 'variable "color" {\n  default = 1\n}\n',
    });
    const editor = await neovim(context, project);
    await editor.open('main.tf');
    expect(await editor.problems()).toEqual([
      'main.tf invalid-operand "x"',
      'main.tf missing-required-provider { source = "hashicorp/aws" }',
      'main.tf module-not-installed module "vpc"',
      'main.tf reference-to-undeclared-object local.missing',
      'main.tf reference-to-undeclared-object var.absent',
      'main.tf unsupported-argument colour',
    ]);
  });

  test('cover files that were never saved, variables, tests, policies, settings and lint', async (context) => {
    const project = repository(context, {
      'main.tf':
        'variable "size" {\n  type = number\n}\nvariable "idle" {}\noutput "size" {\n  value = [var.size, local.fresh]\n}\n',
      'job.nomad.hcl': 'job {{{',
    });
    const editor = await neovim(context, project);
    await editor.open('job.nomad.hcl');
    await editor.open('new.tofu', 'locals {\n  fresh = 1\n}\n');
    expect(await editor.remarks()).toMatchObject([{ file: 'main.tf', severity: 4, marked: 'variable "idle"' }]);

    await editor.open('envs/prod.tfvars', 'size = "large"\nsise = 1\n');
    await editor.open('tests/a.tftest.hcl', 'run "a" {\n  comand = plan\n}\n');
    await editor.open(
      'rules/a.policy.hcl',
      'resource_policy "*" "a" {\n  enforce {\n    condition = local.none\n  }\n}\n',
    );
    await editor.open('loam.hcl', 'lint = ["core:no-type-variable"]\n');
    await context.expect
      .poll(editor.problems, PATIENT)
      .toEqual([
        'envs/prod.tfvars invalid-value-for-input-variable "large"',
        'envs/prod.tfvars value-for-undeclared-variable sise',
        'main.tf variable-with-no-type-core-no-type-variable variable "idle"',
        'rules/a.policy.hcl invalid-reference local.none',
        'tests/a.tftest.hcl unsupported-argument comand',
      ]);
    await editor.call('replace', 'lnit = []\n');
    await context.expect.poll(editor.problems, PATIENT).toContain('loam.hcl unsupported-argument lnit');
  });

  test('in a large root module, those of other folders follow, and none is given twice', async (context) => {
    const many = Array.from({ length: 40 }, (_, at) => [`f${at}.tf`, `resource "terraform_data" "a${at}" {}\n`]);
    const project = repository(context, {
      ...Object.fromEntries(many),
      'main.tf':
        'module "m" {\n  source = "./m"\n}\nresource "terraform_data" "b" {\n  input = module.m.id\n  odd = 1\n}\n',
      'm/main.tf': 'output "id" {\n  value = 1\n}\n',
    });
    const editor = await neovim(context, project);
    await editor.open('m/main.tf');
    await context.expect.poll(editor.problems, PATIENT).toEqual(['main.tf unsupported-argument odd']);
    await editor.call('replace', 'variable "v" {}\nresource "terraform_data" "id" {\n  input = abs("a")\n}\n');
    expect(await editor.problems()).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^m.main.tf invalid-function/),
        'main.tf unsupported-argument odd',
      ]),
    );
    const codes = async () => (await editor.problems()).map((line) => line.split(' ')[1]);
    await context.expect
      .poll(codes, PATIENT)
      .toEqual([
        'invalid-function-argument',
        'missing-required-argument',
        'unsupported-argument',
        'unsupported-attribute',
      ]);
  });

  test('a shared module is checked through the caller that is initialised, with its providers and its values', async (context) => {
    requires(context, 'providers');
    const project = repository(context, {
      'envs/dev/main.tf': 'module "app" {\n  source = "../../modules/app"\n  words  = 1\n}\n',
      'envs/prod/main.tf': 'module "site" {\n  source = "../../modules/site"\n}\n',
      'modules/site/main.tf': 'module "app" {\n  source = "../app"\n  words  = 3\n}\n',
      'other/main.tf': 'module "itself" {\n  source = "./"\n}\n',
      'other/.terraform/environment': 'default',
      'modules/app/main.tf': `variable "words" {}
resource "random_password" "this" {
  length = var.words * 2
}
output "password" {
  value = random_password.this.result
}
`,
    });
    await project.loam('init', 'envs/prod');
    const editor = await neovim(context, project);
    await editor.open('modules/app/main.tf');
    expect(await editor.problems()).toEqual([]);
    await context.expect.poll(editor.hints, PATIENT).toEqual(['1 = 3', '3 = 6']);
    await editor.call('go', 'this.result|');
    await editor.call('type', 's');
    expect(await editor.problems()).toEqual(['modules/app/main.tf unsupported-attribute .results']);
  });
});

describe.concurrent('quick fixes', () => {
  test('mend a configuration until it is valid', async (context) => {
    requires(context, 'providers');
    const main = `resource "random_integer" "n" {}
resource "random_pet" "name" {
  lenght = lenght(var.zonse) # 🌱
  prefix = "\${var.prefix}\${local.suffix}\${random_integer.m.id}"
}
module "m" {
  source = "./m"
  extra  = 1
}
`;
    const project = repository(context, {
      'main.tf': 'resource "random_pet" "name" {}\r\n',
      'variables.tf': 'variable "zones" {}\r\n',
      'm/main.tf': 'variable "needed" {\n  type = string\n}\n',
    });
    await project.loam('init');
    const editor = await neovim(context, project);
    await editor.open('main.tf', main);
    await context.expect.poll(editor.problems, PATIENT).toContain('main.tf missing-required-argument');
    for (const title of [
      'Declare var.prefix',
      'Declare local.suffix',
      'Change to "random_integer.n"',
      'Change to "length"',
      'Change to "zones"',
      'Change to "length"',
      'Declare var.extra',
      'Add the required arguments',
      'Add the required arguments',
    ]) {
      await editor.fix('|resource', title);
      await editor.call('replace', (await editor.call('text')).replace('= null', '= ""'));
      for (const path of ['variables.tf', 'm/main.tf', 'main.tf']) await editor.open(path);
    }
    await editor.call('save');
    expect(await editor.call('text', 'variables.tf')).toBe('variable "zones" {}\n\nvariable "prefix" {\n}\n');
    expect(await editor.call('text')).toContain('"n" {\n  max = 0\n  min = 0\n}');
    await project.loam('init');
    expect(await project.loam('validate')).toContain('Success');
  });

  test('offer no name that the block already sets', async (context) => {
    const main = 'variable "a" {\n  default = 1\n  defualt = 2\n  typo = number\n}\n';
    const editor = await neovim(context, repository(context, { 'main.tf': main }));
    await editor.open('main.tf');
    await expect(editor.fix('|variable', 'Change to "default"')).rejects.toThrow(/^The fixes are: Change to "type"$/);
  });

  test("include doctor's, with the same result", async (context) => {
    const files = {
      'main.tf': `terraform {
  required_providers {
    db = {
      source = "cyrilgdn/db"
    }
  }
}
module "m" {
  source = "./m"
  providers = {
    db = db
  }
}
`,
      'm/main.tf': 'resource "db_role" "a" {}\n',
    };
    const editor = await neovim(context, repository(context, files));
    await editor.open('m/main.tf');
    await editor.fix('|resource', 'Declare the providers, as "loam doctor -fix" does');
    expect(await editor.call('text', 'm/versions.tf')).toContain('db = {\n      source = "cyrilgdn/db"\n    }');
  });
});

// Makes AWS objects in the emulator, imports them with generated configuration, and plans that.
// ALL_IMPORTS=1 takes all 20 types. The usual run takes those that are quick to make.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LOAM, requires } from '../lab.ts';
import { scratchFolder, writeFiles } from '../support/project.mjs';
import { run, succeed } from '../support/run.mjs';
import { startMoto } from '../support/servers.mjs';
import { AWS_TYPES } from './aws-types.ts';

const QUICK = ['aws_vpc', 'aws_subnet', 'aws_internet_gateway', 'aws_route_table', 'aws_ssm_parameter'];
const TYPES = process.env.ALL_IMPORTS ? Object.keys(AWS_TYPES) : QUICK;
/** Its value is required, and is a secret, which is never written. */
const NEEDS_A_SECRET = 'aws_ssm_parameter';
/** The provider does not read two of its arguments back, and then plans their defaults. */
const GAINS_DEFAULTS = 'aws_lb_target_group';
const PROVIDER = 'provider "aws" { s3_use_path_style = true }\n';

test('generated configuration plans as an import with no change', { timeout: 600_000 }, async (context) => {
  requires(context, 'moto_server', 'providers');
  const moto = await startMoto();
  context.onTestFinished(moto.stop);
  const made = TYPES.map((type) => `resource "${type}" "it" {\n${AWS_TYPES[type]}\n}\n`).join('');
  const cwd = scratchFolder(context, { 'main.tf': PROVIDER + made });
  // Bucket tags go to a host named after the account, and the proxy keeps them at the emulator.
  const options = { cwd, env: { ...process.env, NO_COLOR: '1', AWS_ENDPOINT_URL: moto.url, HTTP_PROXY: moto.url } };
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  await succeed(LOAM, ['init'], options);
  await succeed(LOAM, ['apply', '-auto-approve', '-parallelism=20'], options);
  const imports = JSON.parse(read('terraform.tfstate')).resources.map(({ type, instances: [{ attributes }] }) => {
    const id = attributes.id.replace(moto.url, 'https://sqs.us-east-1.amazonaws.com');
    return `import {\n  to = ${type}.it\n  id = "${id}"\n}\n`;
  });
  rmSync(join(cwd, 'terraform.tfstate'));
  writeFiles(cwd, { 'main.tf': PROVIDER + imports.join('') });

  const { stdout } = await run(LOAM, ['plan', '-json', '-generate-config-out=generated.tf'], options);
  const messages = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const errors = messages.flatMap(({ diagnostic }) => (diagnostic?.severity === 'error' ? diagnostic : []));
  expect([...new Set(errors.map(({ address, range }) => `${address} ${range.filename}`))]).toEqual([
    `${NEEDS_A_SECRET}.it generated.tf`,
  ]);
  const lines = read('generated.tf').split('\n');
  const { line } = errors.find(({ detail }) => detail.startsWith('"value":')).range.start;
  expect(lines[line - 1]).toMatch(/^ +value += null # sensitive$/);
  expect(lines.join()).not.toContain('a-parameter-value');
  expect(lines.join()).toMatch(/availability_zone += "us-east-1a"/);
  expect(lines).toContain('  # availability_zone_id has a value, but is left out: the provider refuses it here.');

  lines[line - 1] = 'value = "a-parameter-value"';
  writeFileSync(join(cwd, 'generated.tf'), lines.join('\n'));
  await succeed(LOAM, ['plan', '-out=saved'], options);
  const { resource_changes: changes } = JSON.parse(await succeed(LOAM, ['show', '-json', 'saved'], options));
  const untouched = changes.filter(({ type }) => type !== NEEDS_A_SECRET);
  const clean = untouched.filter(({ change }) => change.importing && change.actions[0] === 'no-op');
  expect(clean.map(({ type }) => type)).toEqual(
    TYPES.filter((type) => ![NEEDS_A_SECRET, GAINS_DEFAULTS].includes(type)).sort(),
  );
});

// What a release has stored must open in every later one, so these samples are never made anew.
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprint } from '../../src/adapters/recovery/index.ts';
import { LOAM } from '../lab.ts';
import { scratchFolder } from '../support/project.mjs';
import { run, succeed } from '../support/run.mjs';

function unpack(context, sample) {
  const cwd = scratchFolder(context);
  cpSync(new URL(`samples/${sample}`, import.meta.url), cwd, { recursive: true });
  renameSync(join(cwd, 'before.json'), join(cwd, 'terraform.tfstate'));
  return { cwd, env: { ...process.env, TF_DATA_DIR: 'data' } };
}

function objectsIn({ cwd }, file = 'terraform.tfstate') {
  const { resources } = JSON.parse(readFileSync(join(cwd, file), 'utf8'));
  return Object.fromEntries(resources.map(({ name, instances }) => [name, instances]));
}

test('a saved plan of format 1 is shown and applied, with no other file than its state', async (context) => {
  const options = unpack(context, 'plan-1');
  const shown = JSON.parse(await succeed(LOAM, ['show', '-json', 'saved.plan'], options));
  const changes = Object.fromEntries(shown.resource_changes.map((one) => [one.name, one]));
  expect(shown.resource_changes.map(({ address, change }) => `${address} ${change.actions}`).sort()).toEqual([
    'module.m["a"].terraform_data.created create',
    'terraform_data.deleted delete',
    'terraform_data.forgotten forget',
    'terraform_data.imported no-op',
    'terraform_data.new no-op',
    'terraform_data.replaced create,delete',
    'terraform_data.updated update',
  ]);
  expect(changes.new.previous_address).toBe('terraform_data.old');
  expect(changes.imported.change.importing).toEqual({ id: 'outside' });
  expect(changes.created.change.after_unknown.input).toBe(true);
  expect(changes.updated.change.after_sensitive.input.secret).toBe(true);
  for (const format of ['markdown', 'html'])
    expect(await succeed(LOAM, ['show', `-format=${format}`, 'saved.plan'], options)).toContain(
      'kept none of its warnings',
    );

  await succeed(LOAM, ['apply', 'saved.plan'], options);
  const objects = objectsIn(options);
  expect(Object.keys(objects).sort()).toEqual(['created', 'imported', 'new', 'replaced', 'updated']);
  expect(objects.updated[0].attributes.input.value).toMatchObject({ secret: 'hush', set: ['a'] });
  expect(await succeed(LOAM, ['state', 'pull'], options)).toContain('12345678901234567890.5');
  expect(await succeed(LOAM, ['output', '-raw', 'name'], options)).toBe(`id-${objects.replaced[0].attributes.id}`);
});

test('a saved plan of many root modules, of format 1 and without diagnostics, is shown and applied', async (context) => {
  const options = unpack(context, 'plan-1');
  const plan = readFileSync(join(options.cwd, 'saved.plan'));
  const sha256 = createHash('sha256').update(plan).digest('hex');
  const roots = [{ name: '.', path: '.', depends_on: [], sources: {}, size: plan.length, sha256 }];
  const head = Buffer.from(`loam root plans 1\n${JSON.stringify({ roots })}\n`);
  writeFileSync(join(options.cwd, 'roots.plan'), Buffer.concat([head, plan]));

  for (const format of ['markdown', 'html'])
    expect(await succeed(LOAM, ['show', `-format=${format}`, 'roots.plan'], options)).toContain(
      'kept none of its warnings',
    );
  await succeed(LOAM, ['apply', 'roots.plan'], options);
  expect(Object.keys(objectsIn(options)).sort()).toEqual(['created', 'imported', 'new', 'replaced', 'updated']);
});

test('a journal of format 1, torn in its last line, is found and recovered', async (context) => {
  const options = unpack(context, 'journal-1');
  const before = objectsIn(options);
  const { code, stdout, stderr } = await run(LOAM, ['state', 'list'], options);
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining("loam import 'terraform_data.last' ID")]);
  const after = objectsIn(options);
  expect(Object.keys(after).sort()).toEqual(['created', 'forgotten', 'old', 'replaced', 'updated']);
  expect(after.updated[0].attributes.input.value).toBe(2);
  expect(after.replaced.map(({ deposed, attributes }) => [deposed !== undefined, attributes.id])).toEqual([
    [false, expect.any(String)],
    [true, before.replaced[0].attributes.id],
  ]);
});

test('state mv into another file recovers the journal first', async (context) => {
  const options = unpack(context, 'journal-1');
  await succeed(LOAM, ['state', 'mv', '-state-out=other', 'terraform_data.created', 'terraform_data.moved'], options);
  expect(Object.keys(objectsIn(options, 'other'))).toEqual(['moved']);
  expect(objectsIn(options)).not.toHaveProperty('created');
});

test('a migration recovers the journal first', async (context) => {
  const options = unpack(context, 'journal-1');
  writeFileSync(join(options.cwd, 'main.tf'), 'terraform {\n  backend "local" { path = "other" }\n}\n');
  await succeed(LOAM, ['init', '-force-copy'], options);
  expect(objectsIn(options, 'other')).toHaveProperty('created');
});

test('workspace delete counts the objects that only the journal has', async (context) => {
  const options = unpack(context, 'journal-1');
  const [states, file] = [join(options.cwd, 'data/loam/states'), 'terraform.tfstate.d/old/terraform.tfstate'];
  renameSync(join(states, readdirSync(states)[0]), join(states, fingerprint(`old ${file}`)));
  const before = JSON.parse(readFileSync(join(options.cwd, 'terraform.tfstate'), 'utf8'));
  mkdirSync(join(options.cwd, file, '..'), { recursive: true });
  writeFileSync(join(options.cwd, file), JSON.stringify({ ...before, resources: [] }));
  expect((await run(LOAM, ['workspace', 'delete', 'old'], options)).code).toBe(1);
  const listed = await succeed(LOAM, ['recovery', 'list'], {
    ...options,
    env: { ...options.env, TF_WORKSPACE: 'old' },
  });
  expect(listed).toContain('terraform_data.created');
});

test('a history in the folder that its release named is listed and restored', async (context) => {
  const options = unpack(context, 'history-1');
  const counts = async () =>
    JSON.parse(await succeed(LOAM, ['state', 'history', '-json'], options))
      .snapshots.map(({ serial, instances }) => `${serial}:${instances}`)
      .sort();
  expect(await counts()).toEqual(['1:1', '2:2']);
  await succeed(LOAM, ['state', 'restore', '-force', '1'], options);
  expect(objectsIn(options).a).toHaveLength(1);
  expect(await counts()).toEqual(['1:1', '2:2', '3:1']);
});

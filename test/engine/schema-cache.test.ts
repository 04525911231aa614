import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { LOAM, requires } from '../lab.ts';
import { scratchFolder } from '../support/project.mjs';
import { succeed } from '../support/run.mjs';

test('the schema that init caches serves the next command, and another environment shares its file', async (context) => {
  requires(context, 'providers');
  const cwd = scratchFolder(context, { 'main.tf': 'resource "aws_vpc" "main" {}' });
  const env = { ...process.env, LOAM_CACHE_DIR: join(cwd, 'cache') };
  const cached = () => readdirSync(join(cwd, 'cache', 'schemas-2'));

  await succeed(LOAM, ['init'], { cwd, env });
  const warmed = cached();
  context.expect(warmed).toHaveLength(2);
  await succeed(LOAM, ['validate'], { cwd, env });
  context.expect(cached()).toEqual(warmed);

  await succeed(LOAM, ['validate'], { cwd, env: { ...env, ONE_MORE_VARIABLE: 'set' } });
  context.expect(cached()).toHaveLength(3);
  context.expect(cached().filter((name) => name.endsWith('.schema'))).toHaveLength(1);
});

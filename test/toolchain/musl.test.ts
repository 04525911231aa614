// No Node for musl is to be had from Debian or conda-forge, so this asks musl's own loader about the lock's addon.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { ROOT, scratch, shell } from './scratch.ts';

const LOADER = `/lib/ld-musl-${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}.so.1`;

test("musl has all that the lock's addon needs, but for what Node gives it", (context) => {
  requires(context, LOADER);
  const { stdout, stderr } = shell(`${LOADER} --list dist/native/lock-linux-${process.arch}.node`, ROOT);
  expect(stdout).toContain(`libc.so.6 => ${LOADER}`);
  expect(stderr).toContain('napi_create_function: symbol not found');
  expect(stderr.split('\n').filter((line) => line && !/: (napi|uv)_\w+: symbol not found$/.test(line))).toEqual([]);
});

test('where the addon does not load, an apply refuses and changes nothing', () => {
  const cwd = scratch({
    'main.tf': 'resource "terraform_data" "a" {\n provisioner "local-exec" { command = "touch ran" }\n}',
  });
  const copy = scratch({ [`dist/native/lock-${process.platform}-${process.arch}.node`]: 'for another system' });
  for (const path of ['bin', 'dist/cli.cjs']) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  const { status, stderr } = shell(`"${copy}/bin/loam.js" apply -auto-approve -no-color`, cwd);
  expect([status, stderr]).toEqual([1, expect.stringContaining('loam cannot lock files on this system')]);
  expect(readdirSync(cwd)).not.toContain('ran');
});

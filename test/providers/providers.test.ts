// Real providers with their real servers, beside Terraform. ALL_PROVIDERS=1 adds four more.
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { run } from '../support/run.mjs';

const CLUSTER = ['kube-apiserver', 'etcd', 'openssl'];
const NEEDS = {
  kubernetes: CLUSTER,
  vault: ['vault'],
  ...(process.env.ALL_PROVIDERS && {
    helm: CLUSTER,
    consul: ['consul'],
    postgresql: ['initdb', 'psql'],
    dns: ['named', 'nsupdate', 'dig'],
  }),
};

// A provider whose settings are unknown calls its default address, where a developer may have a real server.
const ISOLATED = [
  process.getuid?.() === 0 ? '-n' : '-rn',
  'sh',
  '-c',
  'PATH=$PATH:/usr/sbin; ip link set lo up && exec "$@"',
  'sh',
];
const RUNNER = [process.execPath, '--import', 'tsx', fileURLToPath(new URL('run.mjs', import.meta.url))];

test.concurrent.for(Object.keys(NEEDS))(
  '%s: loam and Terraform take turns',
  { timeout: 600_000 },
  async (name, context) => {
    requires(context, 'providers', 'terraform', 'unshare', 'ip', ...NEEDS[name]);
    const { code, stdout, stderr } = await run('unshare', [...ISOLATED, ...RUNNER, name]);
    expect(stdout + stderr).toMatch(/^\d+ steps agree\n/);
    expect(code).toBe(0);
  },
);

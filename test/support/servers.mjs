// The parity cases' servers, for tests written in JavaScript.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PARITY_LIB = fileURLToPath(new URL('../parity/lib', import.meta.url));

export const startMoto = () => startServer('with_aws', 'AWS_ENDPOINT_URL');
export const startPostgres = () => startServer('with_postgres', 'POSTGRES_URL');
/** Its `url` is all that a `connection` block needs, as an HCL object. */
export const startSshd = () =>
  startServer(
    String.raw`with_sshd; SERVER="{host=\"127.0.0.1\",port=$SSH_PORT,user=\"$SSH_USER\",key_file=\"$SSH_KEY\",host_key=\"$SSH_HOST_KEY\"}"`,
    'SERVER',
  );

/** The server lasts until its shell's input ends, which it also does if this process dies. */
async function startServer(starter, urlVariable) {
  const root = mkdtempSync(join(tmpdir(), 'server-'));
  const script = `mkdir "$SCRATCH"; . "$PARITY_LIB/prelude.sh"; ${starter}; echo "$${urlVariable}"; read -r _; kill -INT $(jobs -p); kill $(jobs -p)`;
  const env = { ...process.env, PARITY_LIB, SCRATCH: join(root, 'scratch') };
  const shell = spawn('bash', ['-c', script], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const [line] = await once(shell.stdout, 'data');
  async function stop() {
    shell.stdin.end();
    await once(shell, 'exit');
    rmSync(root, { recursive: true, force: true });
  }
  return { url: String(line).trim(), stop };
}

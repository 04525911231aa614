import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startMoto } from '../../test/support/servers.mjs';

const OUTCOME = /^(Plan: .*|Apply complete!.*|No changes\.|Success!|\s+\+ digest = .*)/gm;
const WAITING = fileURLToPath(new URL('waiting.cjs', import.meta.url));
const SLOW_API = fileURLToPath(new URL('slow-api.mjs', import.meta.url));
const SERVERS = {
  aws: { variable: 'AWS_ENDPOINT_URL', start: startMoto },
  api: { variable: 'REST_API_URI', start: startSlowApi },
};

async function startSlowApi() {
  const server = spawn(process.execPath, [SLOW_API], { stdio: ['ignore', 'pipe', 'inherit'] });
  const [line] = await once(server.stdout, 'data');
  return { url: String(line).trim(), stop: () => server.kill() };
}

/** Memory is that of the largest single process, providers included. */
export function measure(command, cwd, env) {
  const report = join(env.HOME, 'time');
  const start = performance.now();
  const run = spawnSync('time', ['-o', report, '-f', '%M', ...command], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  if (run.status !== 0)
    throw new Error(
      `${command.join(' ')} failed: ${run.error ? 'GNU time is not installed' : run.stderr.slice(-2000)}`,
    );
  return { seconds, mib: Number(readFileSync(report, 'utf8')) / 1024, outcome: String(run.stdout.match(OUTCOME)) };
}

function storedAddresses(cwd) {
  const states = readdirSync(cwd, { recursive: true }).filter((path) =>
    /^[^/]+\/[^/]+\/terraform\.tfstate$/.test(path),
  );
  const addresses = (path) =>
    JSON.parse(readFileSync(join(cwd, path), 'utf8')).resources.map(({ type, name }) => `${path} ${type}.${name}`);
  return String(states.flatMap(addresses).sort());
}

/** A workload's steps in a fresh folder with a fresh home, so that nothing is cached before its `init`. */
export async function onePass(tool, workload, scale, { notesWaiting = false } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'bench-'));
  const cwd = join(home, 'work');
  const server = await SERVERS[workload.server]?.start();
  const env = {
    ...process.env,
    HOME: home,
    BENCH_WAITING: join(home, 'waiting'),
    ...(server && { [SERVERS[workload.server].variable]: server.url }),
  };
  try {
    for (const [name, text] of Object.entries(workload.files(scale))) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
    const program = notesWaiting ? [process.execPath, '--require', WAITING, tool] : [tool];
    const commandFor = (args) => {
      if (!workload.isRecursive) return [...program, ...args];
      if (isAbsolute(tool)) return [...program, ...args, '-recursive'];
      // Many root modules are not a peer's job alone, so it runs under Terragrunt.
      // Its own provider cache is not safe for inits that run at once from a mirror.
      const options = ['--non-interactive', '--no-color', '--no-auto-provider-cache-dir'];
      return ['terragrunt', 'run', '--all', ...options, '--tf-path', tool, '--', ...args];
    };
    const run = (args) => ({
      ...measure(commandFor(args), cwd, env),
      // The tools print different totals over many root modules, so their states are compared instead.
      ...(workload.isRecursive && { outcome: storedAddresses(cwd) }),
      waiting: notesWaiting && Number(readFileSync(env.BENCH_WAITING, 'utf8')),
    });
    const flags = workload.flags?.[isAbsolute(tool) ? 'loam' : 'peer'] ?? [];
    const steps = Object.entries(workload.steps).map(([step, args]) => [step, [...args, ...flags]]);
    return Object.fromEntries([['init', ['init', '-no-color']], ...steps].map(([step, args]) => [step, run(args)]));
  } finally {
    await server?.stop();
    rmSync(home, { recursive: true, force: true });
  }
}

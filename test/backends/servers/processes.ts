import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A folder, and the servers started in it. */
export class Site {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'loam-backend-')));
  #endings = [];

  path(name) {
    return join(this.dir, name);
  }

  start(program, args, { signal = 'SIGKILL', ...options } = {}) {
    const log = openSync(this.path('log'), 'a');
    const child = spawn(program, args, { cwd: this.dir, stdio: ['ignore', log, log], ...options });
    const exited = once(child, 'exit');
    this.#endings.push(() => (child.kill(signal), exited));
  }

  onStop(end) {
    this.#endings.push(end);
  }

  /** Gives the port. */
  async listen(server) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.#endings.push(() => server.close().closeAllConnections());
    return server.address().port;
  }

  /** Repeats until `attempt` gives something and does not throw. */
  async until(attempt) {
    for (let tries = 0; tries < 600; tries++) {
      const result = await Promise.resolve()
        .then(attempt)
        .catch(() => undefined);
      if (result) return result;
      await sleep(200);
    }
    throw new Error(
      `the server did not start:\n${existsSync(this.path('log')) && readFileSync(this.path('log'), 'utf8').slice(-2000)}`,
    );
  }

  /** Makes server.pem, which is its own authority, and server.key. */
  certify(name) {
    const args = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout server.key -out server.pem -addext subjectAltName=${name}`;
    execFileSync('openssl', args.split(' '), { cwd: this.dir, stdio: 'ignore' });
    return { cert: this.path('server.pem'), key: this.path('server.key') };
  }

  async stop() {
    for (const end of this.#endings.reverse()) await end();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from 'ssh2';
import { Failure, messageOf } from '../../../base/index.ts';
import type { Connection, Endpoint, Login } from '../connection.ts';
import type { LocalMachine } from '../local-machine.ts';
import { whenStopped } from '../stopping.ts';
import { agentFor } from './agent.ts';
import { logIn, readCredentials, UnknownHost, type Credentials } from './login.ts';
import { dial } from './proxy.ts';
import { Session } from './session.ts';

const ATTEMPT_MS = 30_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [500, 10_000];

interface Surroundings {
  readonly machine: LocalMachine;
  readonly stop: AbortSignal;
  readonly output: (line: string) => void;
}

/** A new host takes a while to listen and to get its keys, so every failure to connect is retried until the timeout. */
export async function withSession(
  connection: Connection,
  { machine, stop, output }: Surroundings,
  use: (session: Session) => Promise<void>,
): Promise<void> {
  const { bastion, target, timeoutMs } = connection;
  const agent = agentFor(connection, machine);
  // Whoever gets the agent can sign in anywhere as the user, so a host that proves nothing gets it only on request.
  const forwardsAgent = agent !== undefined && (connection.usesAgent === true || Boolean(target.hostKey));
  const hops = [...(bastion ? [bastion] : []), target].map((login) => readCredentials(login, agent));
  for (const line of describe(connection, agent !== undefined)) output(line);
  const deadline = Date.now() + timeoutMs;
  let reason: string | undefined;

  for (let pause = FIRST_PAUSE_MS; !stop.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const link = new AbortController();
    const hangUp = (): void => link.abort();
    const forget = whenStopped(stop, hangUp);
    const timer = setTimeout(hangUp, Math.min(ATTEMPT_MS, Math.max(deadline - Date.now(), 2 * FIRST_PAUSE_MS)));
    try {
      const client = await connect(connection, hops, link.signal).catch((error: unknown) => {
        const latest = link.signal.aborted ? (reason ?? 'the host did not answer') : describeFault(error);
        if (latest !== reason) output(`Not connected yet: ${latest}`);
        reason = latest;
      });
      clearTimeout(timer);
      if (client) {
        output('Connected!');
        await use(new Session(client, connection.isWindows, forwardsAgent));
        return void client.end();
      }
    } catch (error) {
      if (!stop.aborted) throw error;
    } finally {
      forget();
      hangUp();
    }
    if (!stop.aborted && Date.now() + pause >= deadline)
      throw new Failure('Failed to connect over SSH', `timeout - last error: ${reason}.`);
    await sleep(pause, undefined, { signal: stop }).catch(() => undefined);
  }
  throw new Failure('The provisioner was interrupted', 'Its connection has been closed.');
}

async function connect({ proxy }: Connection, hops: readonly Credentials[], signal: AbortSignal): Promise<Client> {
  let client: Client | undefined;
  for (const hop of hops) {
    const attempt = async (asAuthority: boolean): Promise<Client> => {
      const stream = client ? await forward(client, hop.login) : await dial(hop.login, proxy, signal);
      // A forwarded channel stays half open when the host hangs up, and the library would wait on it for ever.
      stream.on('end', () => stream.destroy());
      signal.addEventListener('abort', () => stream.destroy());
      return logIn(stream, hop, asAuthority);
    };
    // A key does not say whether it is a host's or an authority's, and a host shows only one thing on each connection.
    client = await attempt(false).catch((first: unknown) => {
      if (!(first instanceof UnknownHost)) throw first;
      return attempt(true).catch((second: unknown) => {
        if (!(second instanceof UnknownHost)) throw second;
        throw new Error(
          `host key mismatch with "${hop.login.prefix}host_key": ${first.message}, and ${second.message}`,
        );
      });
    });
  }
  return client!;
}

function forward(bastion: Client, { host, port }: Endpoint): Promise<Duplex> {
  return new Promise((resolve, reject) =>
    bastion.forwardOut('127.0.0.1', 0, host, port, (error, channel) =>
      error ? reject(new Error(`the bastion could not reach the host (${error.message})`)) : resolve(channel),
    ),
  );
}

function describeFault(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join(', ') : messageOf(error);
}

function describe({ target, bastion, proxy, isWindows }: Connection, hasAgent: boolean): string[] {
  const facts = ({ host, user, password, privateKey, certificate, hostKey }: Login): string[] =>
    Object.entries({
      Host: host,
      User: user,
      Password: !!password,
      'Private key': !!privateKey,
      Certificate: !!certificate,
      'SSH Agent': hasAgent,
      'Checking Host Key': !!hostKey,
    }).map(([name, value]) => `  ${name}: ${value}`);
  return [
    'Connecting to remote host via SSH...',
    ...facts(target),
    `  Target Platform: ${isWindows ? 'windows' : 'unix'}`,
    ...(bastion ? ['Using configured bastion host...', ...facts(bastion)] : []),
    ...(proxy ? ['Using configured proxy host...', `  ProxyHost: ${proxy.host}`, `  ProxyPort: ${proxy.port}`] : []),
  ];
}

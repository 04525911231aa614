import type { Client, ClientChannel, ExecOptions } from 'ssh2';
import { Failure, messageOf, shellQuoted } from '../../../base/index.ts';
import type { OutputLines } from '../lines.ts';
import { sendOverScp, type Upload } from './scp.ts';

/** `sudo` may insist on a terminal. Without echo, it shows nothing but the script's output. */
const TERMINAL = { term: 'xterm', cols: 80, rows: 40, modes: { ECHO: 0 } } as const;

/** An open connection to a host. */
export class Session {
  readonly #client: Client;
  readonly #isWindows: boolean;
  #forwardsAgent: boolean;

  constructor(client: Client, isWindows: boolean, forwardsAgent: boolean) {
    this.#client = client;
    this.#isWindows = isWindows;
    this.#forwardsAgent = forwardsAgent;
  }

  /** A path as one word of the host's shell. */
  quote(path: string): string {
    if (!this.#isWindows) return shellQuoted(path);
    if (/["%\r\n]/.test(path))
      throw new Failure(
        'Invalid remote path',
        `${JSON.stringify(path)} holds a character that a Windows shell would act on.`,
      );
    return /^[\w:./\\-]+$/.test(path) ? path : `"${path}"`;
  }

  /** How the command went wrong, if it did. */
  async run(command: string, lines: OutputLines): Promise<string | undefined> {
    const channel = await this.#start(command).catch((cause: unknown) => {
      throw new Failure('Failed to start the script', messageOf(cause), { cause });
    });
    lines.follow(channel);
    lines.follow(channel.stderr);
    const [code, signal] = await new Promise<[unknown, unknown]>((resolve) =>
      channel.on('close', (...how: [unknown, unknown]) => resolve(how)),
    );
    if (typeof code === 'number') return code === 0 ? undefined : `Process exited with status ${code}`;
    return typeof signal === 'string'
      ? `Process was ended by ${signal}`
      : 'the connection closed before the process gave an exit status';
  }

  /** Into `destination` if that is a folder, and otherwise as `destination`, unless it must be a folder. */
  async upload(destination: string, uploads: readonly Upload[], mustBeFolder: boolean = false): Promise<void> {
    const path = this.quote(destination.startsWith('-') ? `./${destination}` : destination);
    let complaints = '';
    try {
      const channel = await this.#exec(`scp -r${mustBeFolder ? 'd' : ''}t ${path}`, {});
      channel.stderr.on('data', (chunk: Buffer) => (complaints = (complaints + chunk.toString()).slice(-1000)));
      await sendOverScp(channel, uploads).finally(() => channel.end());
    } catch (cause) {
      throw new Failure('Upload failed', `Cannot write ${destination}: ${messageOf(cause)}. ${complaints}`.trim(), {
        cause,
      });
    }
  }

  async #start(command: string): Promise<ClientChannel> {
    const options = { pty: this.#isWindows ? false : TERMINAL };
    if (this.#forwardsAgent) {
      // A host may forbid agent forwarding, and the script may not need it.
      const channel = await this.#exec(command, { ...options, agentForward: true } as ExecOptions).catch(
        () => undefined,
      );
      if (channel) return channel;
      this.#forwardsAgent = false;
    }
    return this.#exec(command, options);
  }

  #exec(command: string, options: ExecOptions): Promise<ClientChannel> {
    return new Promise((resolve, reject) =>
      this.#client.exec(command, options, (error, channel) =>
        error ? reject(error) : resolve(channel.on('error', reject)),
      ),
    );
  }
}

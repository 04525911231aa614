import { existsSync, readFileSync } from 'node:fs';
import { createAgent, utils, type BaseAgent, type ParsedKey } from 'ssh2';
import { refuse, type Connection } from '../connection.ts';
import { localPath, type LocalMachine } from '../local-machine.ts';

// That of Windows's own OpenSSH. Pageant would need a helper program, but it too can listen on a pipe.
const WINDOWS_AGENT = String.raw`\\.\pipe\openssh-ssh-agent`;

/** The user's SSH agent, if the connection uses one. It offers the key of `agent_identity` first. */
export function agentFor({ usesAgent, agentIdentity }: Connection, machine: LocalMachine): BaseAgent | undefined {
  const socket =
    machine.env['SSH_AUTH_SOCK'] || (usesAgent && process.platform === 'win32' ? WINDOWS_AGENT : undefined);
  if (usesAgent && !socket)
    refuse('agent', 'is true, but SSH_AUTH_SOCK is not set. Start an agent, or set agent = false');
  if (usesAgent === false || !socket) return undefined;
  const agent = createAgent(socket);
  if (!agentIdentity) return agent;

  const path = localPath(machine, agentIdentity);
  const inFiles = [path, `${path}.pub`]
    .filter((file) => existsSync(file))
    .map((file) => utils.parseKey(readFileSync(file)));
  const isPreferred = (key: ParsedKey): boolean =>
    key.comment.endsWith(agentIdentity) ||
    inFiles.some((other) => !(other instanceof Error) && other.getPublicSSH().equals(key.getPublicSSH()));
  const list = agent.getIdentities.bind(agent);
  agent.getIdentities = (done) =>
    list((error, keys) =>
      done(
        error,
        (keys as ParsedKey[] | undefined)?.toSorted((a, b) => Number(isPreferred(b)) - Number(isPreferred(a))),
      ),
    );
  return agent;
}

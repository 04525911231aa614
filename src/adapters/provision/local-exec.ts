import { resolve } from 'node:path';
import { Failure } from '../../base/index.ts';
import type { Provisioner, ProvisionRequest } from '../../model/provider/index.ts';
import { blockSchema } from '../../model/schema/index.ts';
import { BOOL, listOf, mapOf, STRING, type Value } from '../../language/values/index.ts';
import { withVariables } from '../../system/net/index.ts';
import { textOf } from './argument-text.ts';
import { runCommand, type Command } from './command.ts';
import { OutputLines } from './lines.ts';
import type { LocalMachine } from './local-machine.ts';

const SHELL = process.platform === 'win32' ? ['cmd', '/C'] : ['/bin/sh', '-c'];

export function localExec(machine: LocalMachine): Provisioner {
  const attributes = {
    command: { type: STRING, required: true },
    interpreter: listOf(STRING),
    working_dir: STRING,
    environment: mapOf(STRING),
    quiet: BOOL,
  };
  return { schema: blockSchema({ attributes }), run: (request) => run(request, machine) };
}

async function run({ config, stop, output }: ProvisionRequest, machine: LocalMachine): Promise<void> {
  const text = textOf(config, 'command');
  if (!text) throw new Failure('The command is empty', 'Give "command" the text to run.');
  const command = commandOf(text, config, machine);
  const quiet = config.get('quiet')!;
  output(
    quiet.isPresent && quiet.asBool()
      ? 'local-exec: Executing: Suppressed by quiet=true'
      : `Executing: [${command.words.map((word) => JSON.stringify(word)).join(' ')}]`,
  );
  const lines = new OutputLines(output);
  const fault = await runCommand(command, lines, stop);
  if (!fault) return;
  throw new Failure(
    { code: 'provisioner-command-failed', summary: `The command failed: ${fault}` },
    `Error running command '${text}': ${fault}. Output: ${lines.tail}`,
  );
}

function commandOf(text: string, config: Value, machine: LocalMachine): Command {
  const [interpreter, environment] = [config.get('interpreter')!, config.get('environment')!];
  const given = (interpreter.isPresent ? interpreter.items() : []).filter(({ isPresent }) => isPresent);
  const added = [...(environment.isPresent ? environment.entries() : [])].filter(([, value]) => value.isPresent);
  return {
    words: [...(given.length > 0 ? given.map((word) => word.asString()) : SHELL), text],
    isShellLine: given.length === 0,
    cwd: resolve(machine.cwd, textOf(config, 'working_dir') ?? ''),
    env: withVariables(machine.env, Object.fromEntries(added.map(([name, value]) => [name, value.asString()]))),
  };
}

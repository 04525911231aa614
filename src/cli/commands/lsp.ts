import { isSea } from 'node:sea';
import { defineCommand } from '../command.ts';
import { switchFlag } from '../flags.ts';

export const command = defineCommand({
  description:
    'Runs the language server, which an editor starts and talks to over standard input and output. It contacts no backend, downloads nothing, and runs only the providers that your own init has fetched.',
  // Some editors pass it unasked.
  flags: { stdio: switchFlag(undefined) },
  async run({ host: { cwd, env, home, platform } }) {
    const { serve } = await import('../../lsp/index.ts');
    serve({ cwd, env, home, platform }, isSea() ? [process.execPath] : [process.execPath, process.argv[1]!]);
    // The protocol's `exit` ends the process.
    await new Promise(() => undefined);
  },
});

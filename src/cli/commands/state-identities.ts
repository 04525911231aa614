import { listInstances } from '../../app/state/read.ts';
import { compareText, Failure } from '../../base/index.ts';
import { parseJson, type Json } from '../../language/values/index.ts';
import { defineCommand } from '../command.ts';
import { LISTING } from '../flag-groups.ts';
import { switchFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';

export const command = defineCommand({
  usage: '[ADDRESS...]',
  description: 'Prints the identity of each resource instance that has one: what an import block can name it by.',
  maxArgs: Infinity,
  flags: { json: switchFlag('Print JSON. Required.'), ...LISTING },
  async run(caller) {
    if (!caller.flags.json)
      throw new Failure('The `terraform state identities` command requires the `-json` flag.', 'Add -json.');
    const identities = (await listInstances(openRoot(caller), caller.args, caller.flags.id)).flatMap(
      ({ addr, current }): [string, Json][] =>
        current?.identity === undefined ? [] : [[addr.id, parseJson(current.identity)]],
    );
    caller.ui.document(new Map(identities.sort(([a], [b]) => compareText(a, b))), '  ');
  },
});

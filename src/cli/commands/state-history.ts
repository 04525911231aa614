import { MAX_SNAPSHOTS } from '../../adapters/recovery/index.ts';
import { stateHistory } from '../../app/state/history.ts';
import { defineCommand } from '../command.ts';
import { VARS } from '../flag-groups.ts';
import { switchFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';

const EMPTY = `The history is empty. It gains a snapshot when a loam command here has changed this workspace's state and ended.
Terraform's runs, and those on other machines, add none. To see the state as it is now, run: loam state list`;

export const command = defineCommand({
  description: `Lists the last ${MAX_SNAPSHOTS} states that were written or replaced from here, newest first. For a remote state, they are kept only if you turn that on.`,
  flags: { json: switchFlag('Print the list as JSON.'), ...VARS },
  async run(caller) {
    const { flags, ui } = caller;
    const rows = await stateHistory(openRoot(caller));
    if (flags.json) return ui.document({ format_version: '1.0', snapshots: rows }, '  ');
    if (rows.length === 0) return ui.print(EMPTY);
    const line = (serial: string, time: string, count: string): void =>
      ui.print(`${serial.padEnd(8)}${time.padEnd(22)}${count}`);
    line('SERIAL', 'KEPT (UTC)', 'INSTANCES');
    for (const { serial, time, instances } of rows)
      line(String(serial), time.slice(0, 19).replace('T', ' '), String(instances ?? 'unreadable'));
    ui.print('\nTo bring one back, run: loam state restore SERIAL');
  },
});

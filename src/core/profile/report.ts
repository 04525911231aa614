import { shortSource } from '../../model/addrs/index.ts';
import { criticalPath, mostAtOnce, timeWith } from './critical-path.ts';
import type { Phase, Timings, Turn } from './timings.ts';

const MOST_ROWS = 10;

type Timed = { readonly address: string; readonly ms: number };

/** What `-profile` prints, and the `profile` message of a JSON stream. */
export type Profile = {
  readonly phases: { readonly name: string; readonly ms: number; readonly cpu_ms: number }[];
  readonly provider_calls: {
    readonly provider: string;
    readonly call: string;
    readonly count: number;
    readonly ms: number;
  }[];
  readonly walks: WalkProfile[];
};

type WalkProfile = {
  readonly phase: string;
  readonly slowest: Timed[];
  readonly critical_path: Timed[];
  readonly estimates: { readonly parallelism: number; readonly saved_ms: number }[];
};

export function profileOf({ phases, calls }: Timings, parallelism: number): Profile {
  return {
    phases: phases.map(({ name, start, end, cpu }) => ({ name, ms: Math.round(end - start), cpu_ms: Math.round(cpu) })),
    provider_calls: [...calls.values()]
      .sort((a, b) => b.time - a.time)
      .map(({ provider, call, count, time }) => ({ provider, call, count, ms: Math.round(time) })),
    walks: phases.filter(({ turns }) => turns.length > 0).map((phase) => walkProfile(phase, parallelism)),
  };
}

function walkProfile({ name, turns, start, end, cpu }: Phase, width: number): WalkProfile {
  // A walk that found its own pace has run more at once.
  const parallelism = Math.max(width, mostAtOnce(turns));
  const timed = (turn: Turn): Timed => ({ address: turn.addr.id, ms: Math.round(turn.end - turn.start) });
  const now = timeWith(turns, parallelism);
  // Only waiting can overlap: loam's own work is on one thread.
  const saved = (more: number): number =>
    Math.round(Math.max(0, Math.min(now - timeWith(turns, more), end - start - cpu)));
  return {
    phase: name,
    slowest: turns
      .map(timed)
      .sort((a, b) => b.ms - a.ms)
      .slice(0, MOST_ROWS),
    critical_path: criticalPath(turns).map(timed),
    estimates: [2, 4].map((factor) => ({ parallelism: parallelism * factor, saved_ms: saved(parallelism * factor) })),
  };
}

export function profileText({ phases, provider_calls, walks }: Profile): string {
  const total = (rows: readonly { ms: number }[]): string => seconds(rows.reduce((sum, { ms }) => sum + ms, 0));
  const addresses = (rows: readonly Timed[]): string[] => rows.map(({ address, ms }) => row(ms, address));
  return [
    [
      `Profile: ${total(phases)} in all`,
      ...phases.map(({ name, ms, cpu_ms }) => row(ms, `${name.padEnd(22)}(loam's CPU: ${seconds(cpu_ms)})`)),
    ],
    [
      'Provider calls, added up although they overlap:',
      ...provider_calls
        .slice(0, MOST_ROWS)
        .map(({ provider, call, count, ms }) => row(ms, `${shortSource(provider)} ${call} x ${count}`)),
    ],
    ...walks.flatMap(({ phase, slowest, critical_path, estimates }) => [
      [`Slowest resources in ${phase}:`, ...addresses(slowest)],
      [
        `Critical path in ${phase}: ${total(critical_path)}`,
        ...addresses(critical_path.slice(0, 2 * MOST_ROWS)),
        ...(critical_path.length > 2 * MOST_ROWS ? [`  and ${critical_path.length - 2 * MOST_ROWS} more`] : []),
        ...estimates.map(
          ({ parallelism, saved_ms }) =>
            `With -parallelism=${parallelism}, ${phase} could be up to ${seconds(saved_ms)} shorter.`,
        ),
      ],
    ]),
  ]
    .map((lines) => `\n${lines.join('\n')}\n`)
    .join('');
}

function row(ms: number, label: string): string {
  return `${seconds(ms).padStart(10)}  ${label}`;
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(2)} s`;
}

import type { Environment } from './proxy.ts';

/** An environment with more variables. On Windows, `Path` and `PATH` stay one name, as in `process.env`. */
export function withVariables(env: Environment, added?: Environment): Environment {
  if (process.platform !== 'win32') return added ? { ...env, ...added } : env;
  const entries = new Map(
    [...Object.entries(env), ...Object.entries(added ?? {})].map((at) => [at[0].toUpperCase(), at]),
  );
  return new Proxy(Object.fromEntries(entries.values()), {
    get: (_, name) => entries.get(String(name).toUpperCase())?.[1],
  });
}

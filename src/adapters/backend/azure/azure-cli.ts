import type { TokenCredential } from '@azure/identity';
import { fieldOf, runProgram, textOf, tryParseJson } from '../../../system/net/index.ts';
import type { Surroundings } from '../backend.ts';

/** Runs `az` in the backend's environment, where Azure's own library would use that of the process. */
export function runAz(args: readonly string[], around: Surroundings): Promise<string> {
  const odd = args.find((word) => !/^[\p{L}\d .:/_-]+$/u.test(word));
  if (odd !== undefined) throw new Error(`${JSON.stringify(odd)} is not the id of a tenant or a subscription.`);
  return runProgram('az', args, around);
}

export function cliCredential(
  subscription: string | undefined,
  tenant: string | undefined,
  around: Surroundings,
): TokenCredential {
  // `az` refuses the two together, and a subscription implies its tenant.
  const account = subscription ? ['--subscription', subscription] : tenant ? ['--tenant', tenant] : [];
  return {
    async getToken(scope) {
      const resource = String(scope).replace(/\/\.default$/, '');
      const json = tryParseJson(
        await runAz(['account', 'get-access-token', '--output', 'json', '--resource', resource, ...account], around),
      );
      const token = textOf(json, 'accessToken');
      if (!token) throw new Error('az gave no token. Run: az login');
      // Before version 2.54 it gives only the local time.
      const expiresOnTimestamp =
        Number(fieldOf(json, 'expires_on')) * 1000 || Date.parse(textOf(json, 'expiresOn') ?? '') || 0;
      return { token, expiresOnTimestamp };
    },
  };
}

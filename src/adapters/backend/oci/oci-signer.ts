import { createPrivateKey, sign, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Surroundings } from '../backend.ts';
import { readSettingFile, userPath } from '../setting-files.ts';
import type { Settings } from '../settings.ts';

export interface OciSigner {
  readonly region: string;
  /** Gives the headers to add. No request of a backend has its body signed. */
  sign(method: string, host: string, target: string): Record<string, string>;
}

/** An argument, or else the variables that Oracle's tools read for it. */
function ociSetting(settings: Settings, name: string): string | undefined {
  return settings.text(name, `TF_VAR_${name}`, `OCI_${name}`, `OCI_${name.toUpperCase()}`);
}

export function ociSigner(settings: Settings, around: Surroundings): OciSigner {
  const auth = ociSetting(settings, 'auth') ?? 'APIKey';
  const way =
    WAYS.get(auth.toLowerCase()) ??
    settings.refuse(`loam cannot sign in with auth = "${auth}". It has: APIKey, SecurityToken and ResourcePrincipal.`);
  const { region, identify } = way(settings, around);
  identify();
  return {
    region: ociSetting(settings, 'region') ?? region ?? settings.required('region', 'OCI_REGION'),
    sign(method, host, target) {
      const { keyId, key } = identify();
      const date = new Date().toUTCString();
      const text = `date: ${date}\n(request-target): ${method.toLowerCase()} ${target}\nhost: ${host}`;
      const signature = sign('sha256', Buffer.from(text), key).toString('base64');
      const authorization = `Signature version="1",headers="date (request-target) host",keyId="${keyId}",algorithm="rsa-sha256",signature="${signature}"`;
      return { date, authorization };
    },
  };
}

/** `identify` reads its files each time, since a session's token and key are replaced while a run lasts. */
type Way = (
  settings: Settings,
  around: Surroundings,
) => { region: string | undefined; identify: () => { keyId: string; key: KeyObject } };

const apiKey: Way = (settings, around) => {
  const profile = readProfile(settings, around);
  const given = (name: string, inProfile: string): string =>
    ociSetting(settings, name) ?? profile[inProfile] ?? settings.required(name, `OCI_${name.toUpperCase()}`);
  const keyId = [
    given('tenancy_ocid', 'tenancy'),
    given('user_ocid', 'user'),
    given('fingerprint', 'fingerprint'),
  ].join('/');
  const pem =
    ociSetting(settings, 'private_key')?.replaceAll('\\n', '\n') ??
    readSettingFile('private_key_path', given('private_key_path', 'key_file'), around);
  const key = privateKey(pem, ociSetting(settings, 'private_key_password') ?? profile.pass_phrase, settings);
  return { region: profile.region, identify: () => ({ keyId, key }) };
};

const securityToken: Way = (settings, around) => {
  const profile = readProfile(settings, around);
  const inFile = (name: string): string =>
    readSettingFile(
      name,
      profile[name] ?? settings.refuse(`The profile has no ${name}. Run: oci session authenticate`),
      around,
    );
  const passphrase = ociSetting(settings, 'private_key_password') ?? profile.pass_phrase;
  return {
    region: profile.region,
    identify: () => ({
      keyId: `ST$${inFile('security_token_file').trim()}`,
      key: privateKey(inFile('key_file'), passphrase, settings),
    }),
  };
};

const resourcePrincipal: Way = (settings, around) => {
  const { env } = around;
  if (env.OCI_RESOURCE_PRINCIPAL_VERSION !== '2.2')
    settings.refuse('ResourcePrincipal needs OCI_RESOURCE_PRINCIPAL_VERSION=2.2.');
  const textOrFile = (suffix: string): string => {
    const name = `OCI_RESOURCE_PRINCIPAL_${suffix}`;
    const value = env[name] || settings.refuse(`ResourcePrincipal needs ${name}.`);
    return isAbsolute(value) ? readSettingFile(name, value, around).trim() : value;
  };
  const passphrase = env.OCI_RESOURCE_PRINCIPAL_PRIVATE_PEM_PASSPHRASE && textOrFile('PRIVATE_PEM_PASSPHRASE');
  return {
    region: env.OCI_RESOURCE_PRINCIPAL_REGION,
    identify: () => ({
      keyId: `ST$${textOrFile('RPST')}`,
      key: privateKey(textOrFile('PRIVATE_PEM'), passphrase, settings),
    }),
  };
};

const WAYS = new Map([
  ['apikey', apiKey],
  ['securitytoken', securityToken],
  ['resourceprincipal', resourcePrincipal],
]);

function privateKey(key: string, passphrase: string | undefined, settings: Settings): KeyObject {
  try {
    return createPrivateKey({ key, passphrase: passphrase ?? '' });
  } catch {
    return settings.refuse('The private key does not open. It must be PEM, and match private_key_password.');
  }
}

/** A profile of `~/.oci/config`, with what it inherits from DEFAULT. */
function readProfile(settings: Settings, around: Surroundings): Record<string, string | undefined> {
  const path = userPath(around.env.OCI_CONFIG_FILE || '~/.oci/config', around);
  const parts = existsSync(path) ? readSettingFile('OCI_CONFIG_FILE', path, around).split(/^\s*\[(.*)\]\s*$/m) : [];
  const section = (name: string) => {
    const at = parts.findIndex((part, index) => index % 2 === 1 && part === name);
    const lines = at < 0 ? undefined : parts[at + 1]!.matchAll(/^[ \t]*(\w+)[ \t]*=(.*)$/gm);
    return lines && Object.fromEntries(Array.from(lines, ([, key, value]) => [key!, value!.trim()]));
  };
  const name = ociSetting(settings, 'config_file_profile');
  const chosen = name ? (section(name) ?? settings.refuse(`${path} has no profile "${name}".`)) : {};
  return { ...section('DEFAULT'), ...chosen };
}

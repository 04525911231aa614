import { createHmac } from 'node:crypto';
import { compareText } from '../../base/index.ts';
import { HttpClient, listOf, runProgram, textOf, tryParseJson, type HttpResponse } from '../../net/index.ts';
import type { Surroundings } from '../backend.ts';
import type { Settings } from '../settings.ts';
import { refusal } from '../store-faults.ts';
import { entraTokens } from './entra.ts';

const API_VERSION = '2023-11-03';
const MANAGEMENT_API_VERSION = '2023-05-01';
/** A busy partition answers 500 or 503. These waits add up to about eight seconds. */
const RETRIES = 5;

const CLOUDS = new Map([
  [
    'public',
    {
      storage: 'core.windows.net',
      management: 'https://management.azure.com',
      login: 'https://login.microsoftonline.com',
    },
  ],
  [
    'usgovernment',
    {
      storage: 'core.usgovcloudapi.net',
      management: 'https://management.usgovcloudapi.net',
      login: 'https://login.microsoftonline.us',
    },
  ],
  [
    'china',
    {
      storage: 'core.chinacloudapi.cn',
      management: 'https://management.chinacloudapi.cn',
      login: 'https://login.chinacloudapi.cn',
    },
  ],
]);

/** The headers that a shared key signs by value, in order. */
const SIGNED = [
  'content-encoding',
  'content-language',
  'content-length',
  'content-md5',
  'content-type',
  'date',
  'if-modified-since',
  'if-match',
  'if-none-match',
  'if-unmodified-since',
  'range',
];

export interface BlobRequest {
  readonly method?: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Uint8Array;
  /** Sends the path as Terraform does: up to any `?`, with its `%` escapes and its `.` segments as they are. */
  readonly isVerbatim?: boolean;
}

export interface StorageAccount {
  readonly name: string;
  readonly origin: string;
  /** `path` is a container, or a blob in one. */
  send(path: string, request: BlobRequest): Promise<HttpResponse>;
  close(): void;
}

/** Signs in with the block's key or SAS token, with Entra, or with a key that Entra may fetch. */
export async function openStorageAccount(settings: Settings, around: Surroundings): Promise<StorageAccount> {
  const name = settings.required('storage_account_name');
  if (!/^[a-z0-9]{3,24}$/.test(name))
    settings.refuse('"storage_account_name" must be 3 to 24 small letters and digits.');
  if (settings.text('metadata_host', 'ARM_METADATA_HOSTNAME', 'ARM_METADATA_HOST'))
    settings.refuse('loam does not take "metadata_host". Choose a cloud with "environment".');
  const cloud =
    CLOUDS.get((settings.text('environment', 'ARM_ENVIRONMENT') ?? 'public').toLowerCase()) ??
    settings.refuse(`"environment" must be one of: ${[...CLOUDS.keys()].join(', ')}.`);
  const client = new HttpClient(around.env);
  const tokenFor = entraTokens(settings, around, client, cloud.login);

  async function manage(action: string, method: string, suffix: string): Promise<unknown> {
    const group = encodeURIComponent(settings.required('resource_group_name'));
    const authorization = `Bearer ${await tokenFor(cloud.management)}`;
    const subscription =
      settings.text('subscription_id', 'ARM_SUBSCRIPTION_ID') ??
      (await runProgram('az', ['account', 'show', '--query', 'id', '-o', 'tsv'], around)).trim();
    const account = `subscriptions/${encodeURIComponent(subscription)}/resourceGroups/${group}/providers/Microsoft.Storage/storageAccounts/${name}`;
    const url = `${cloud.management}/${account}${suffix}?api-version=${MANAGEMENT_API_VERSION}`;
    const response = await client.request({ url, method, headers: { authorization }, retries: RETRIES });
    const json = tryParseJson(response.body.toString());
    if (response.status !== 200) throw refusal(action, response, textOf(json, 'error', 'message'));
    return json;
  }

  const looksUp = settings.flag('lookup_blob_endpoint', 'ARM_USE_DNS_ZONE_ENDPOINT');
  const found = looksUp
    ? textOf(await manage('find the storage account', 'GET', ''), 'properties', 'primaryEndpoints', 'blob')
    : undefined;
  const { origin } = new URL(found ?? `https://${name}.blob.${cloud.storage}`);
  let key = settings.text('access_key', 'ARM_ACCESS_KEY');
  const sas = key ? undefined : settings.text('sas_token', 'ARM_SAS_TOKEN')?.replace(/^\?/, '');
  if (!key && !sas && !settings.flag('use_azuread_auth', 'ARM_USE_AZUREAD')) {
    key = textOf(listOf(await manage("get the storage account's key", 'POST', '/listKeys'), 'keys')[0], 'value');
  }
  const seconds = settings.count('timeout_seconds', 'ARM_TIMEOUT_SECONDS');
  return {
    name,
    origin,
    async send(path, { method = 'GET', query = {}, headers: given, body, isVerbatim }) {
      const search = [new URLSearchParams(query).toString().replaceAll('+', '%20'), sas].filter(Boolean).join('&');
      const escaped = `/${path.split('/').map(encodeURIComponent).join('/')}`;
      const url = new URL(`${origin}${escaped}?${search}`);
      const exactPath = isVerbatim ? escaped.split('%3F')[0]!.replace(/%25(?=[\da-f]{2})/gi, '%') : url.pathname;
      const headers: Record<string, string> = {
        ...given,
        'x-ms-date': new Date().toUTCString(),
        'x-ms-version': API_VERSION,
      };
      if (method === 'PUT') headers['content-length'] = `${body?.length ?? 0}`;
      if (key)
        headers.authorization = `SharedKey ${name}:${signature(key, method, `/${name}${exactPath}`, query, headers)}`;
      else if (!sas) headers.authorization = `Bearer ${await tokenFor('https://storage.azure.com')}`;
      return client.request({
        url,
        exactPath,
        method,
        headers,
        body,
        retries: RETRIES,
        timeoutMs: seconds ? seconds * 1000 : undefined,
      });
    },
    close: () => client.close(),
  };
}

export const errorCodeOf = ({ headers }: HttpResponse): string => String(headers['x-ms-error-code'] ?? '');

export function expected(action: string, response: HttpResponse, ...alsoFine: string[]): HttpResponse {
  if (response.status < 300 || alsoFine.includes(errorCodeOf(response))) return response;
  throw refusal(action, response, errorCodeOf(response));
}

function signature(
  key: string,
  method: string,
  resource: string,
  query: Readonly<Record<string, string>>,
  headers: Readonly<Record<string, string>>,
): string {
  // The service puts an underscore before the digits, which shows in the names of a blob's metadata.
  const rank = (name: string): string => name.replaceAll('_', ' ');
  const lines = (pairs: [string, string][]): string[] =>
    pairs.toSorted(([a], [b]) => compareText(rank(a), rank(b))).map(([name, value]) => `${name}:${value}`);
  const standard = SIGNED.map((name) => (headers[name] === '0' ? '' : (headers[name] ?? '')));
  const own = lines(Object.entries(headers).filter(([name]) => name.startsWith('x-ms-')));
  const text = [method, ...standard, ...own, resource, ...lines(Object.entries(query))].join('\n');
  return createHmac('sha256', Buffer.from(key, 'base64')).update(text).digest('base64');
}

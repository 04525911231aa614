// Which layers each layer may import, besides `base`. The linter's configuration is generated from this table.
const LANGUAGE = ['language/values', 'language/hcl'];
const CONFIG = [...LANGUAGE, 'model/addrs', 'model/schema', 'model/config'];
const MODEL = [...CONFIG, 'model/provider', 'model/state', 'model/plan', 'model/settings', 'model/policy'];
const SYSTEM = ['system/files', 'system/net'];

/** These never touch the disk, the network or the process: the outside is handed to them. */
export const PURE_LAYERS: Record<string, string[]> = {
  base: [],

  'language/values': [],
  'language/hcl': ['language/values'],
  'language/functions': LANGUAGE,

  'model/addrs': LANGUAGE,
  'model/schema': LANGUAGE,
  'model/config': [...LANGUAGE, 'model/addrs'],
  'model/state': ['language/values', 'model/addrs'],
  'model/plan': ['language/values', 'model/addrs', 'model/state'],
  'model/settings': [...LANGUAGE, 'model/addrs'],
  'model/policy': CONFIG,
  'model/provider': ['language/values', 'model/addrs', 'model/schema'],

  'core/eval': [...CONFIG, 'model/provider'],
  'core/engine': [...MODEL, 'core/eval'],
  'core/test-runner': [...MODEL, 'core/eval', 'core/engine'],
  'core/policy': [...MODEL, 'language/functions'],
  'core/profile': [...MODEL, 'core/engine'],

  views: [...MODEL, 'core/engine', 'core/eval', 'core/test-runner', 'core/profile'],
};

const OUTWARD_LAYERS: Record<string, string[]> = {
  'system/files': [],
  'system/net': ['system/files'],

  'adapters/plugin': [...MODEL, ...SYSTEM],
  'adapters/provision': [...MODEL, ...SYSTEM, 'adapters/plugin'],
  'adapters/install': [...CONFIG, ...SYSTEM],
  'adapters/backend': [...CONFIG, ...SYSTEM, 'model/state'],
  'adapters/recovery': [...MODEL, ...SYSTEM, 'core/engine', 'adapters/backend'],
};

const BELOW_APP = Object.keys({ ...PURE_LAYERS, ...OUTWARD_LAYERS }).filter((layer) => layer !== 'views');

export const LAYERS: Record<string, string[]> = {
  ...PURE_LAYERS,
  ...OUTWARD_LAYERS,
  app: BELOW_APP,
  cli: [...BELOW_APP, 'views', 'lsp'],
  library: [...BELOW_APP, 'views'],
  lsp: [...BELOW_APP, 'views'],
};

/** Files that a layer may import past an index. A front end does so to load only the part that it runs. */
export const REACHES_INTO: Record<string, string[]> = {
  views: ['app/events.ts', 'app/root-reports.ts'],
  cli: ['app/**', 'views/**'],
  library: ['app/**', 'views/**'],
  lsp: ['app/**'],
};

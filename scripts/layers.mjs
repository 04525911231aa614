// Which layers each layer may import, besides `base`. The linter's configuration is generated from this table.
const LANGUAGE = ['values', 'hcl'];
const MODEL = [...LANGUAGE, 'addrs', 'schema', 'config'];

const BELOW_CLI = {
  base: [],
  values: [],
  hcl: ['values'],
  functions: LANGUAGE,
  addrs: LANGUAGE,
  schema: LANGUAGE,
  config: [...LANGUAGE, 'addrs'],
  state: ['values', 'addrs'],
  plan: ['values', 'addrs', 'state'],
  provider: ['values', 'addrs', 'schema'],
  eval: [...MODEL, 'provider'],
  engine: [...MODEL, 'provider', 'eval', 'state', 'plan'],
  render: [...MODEL, 'state', 'plan', 'engine'],
  testing: [...MODEL, 'provider', 'eval', 'state', 'plan', 'engine'],
  net: [],
  plugin: ['values', 'addrs', 'schema', 'provider'],
  provision: ['values', 'schema', 'provider', 'plugin', 'net'],
  install: [...MODEL, 'net'],
  profile: ['addrs', 'provider', 'engine'],
  recovery: ['values', 'addrs', 'state', 'backend', 'engine', 'install'],
  backend: [...MODEL, 'state', 'net'],
};

export const LAYERS = {
  ...BELOW_CLI,
  // The script of a plan's HTML page, which runs in a browser.
  page: ['render'],
  cli: [...Object.keys(BELOW_CLI), 'page'],
  library: [...Object.keys(BELOW_CLI), 'cli'],
};

/** Past an index: the library uses the commands' steps, the page is imported as text, and it takes only types. */
export const REACHES_INTO = { library: ['cli'], cli: ['page'], page: ['render'] };

/** These never touch the disk, the network or the process: the outside is handed to them. */
export const PURE_LAYERS = [
  'base',
  'values',
  'hcl',
  'functions',
  'addrs',
  'schema',
  'config',
  'state',
  'plan',
  'provider',
  'eval',
  'engine',
  'profile',
  'render',
  'testing',
];

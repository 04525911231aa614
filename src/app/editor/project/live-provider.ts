import { setTimeout as sleep } from 'node:timers/promises';
import { pluginFactory, type PluginFactory } from '../../../adapters/plugin/index.ts';
import { messageOf, Semaphore } from '../../../base/index.ts';
import { containsSecret, encodeMsgpack, isSecret, transform, Value } from '../../../language/values/index.ts';
import type { Provider, ProviderFactory, ProviderResponse } from '../../../model/provider/index.ts';
import { impliedType, type ProviderSchema } from '../../../model/schema/index.ts';
import type { Environment } from '../../../system/net/index.ts';
import type { Patience } from './patience.ts';
import type { TrustedProvider } from './trust.ts';
import { validatorOf, type Question } from './validator.ts';

/** How long a check waits for a provider that is running. A later answer starts another check. */
const ANSWER_PATIENCE_MS = 30;
const ANSWER_TIMEOUT_MS = 60_000;
const IDLE_MS = 5 * 60_000;
const MOST_VERDICTS = 5000;
const MOST_AT_ONCE = 10;
const NOTHING: ProviderResponse = { diagnostics: [] };

/** One package's process and all that it has said. It starts when it is asked something new, and ends when idle. */
export class LiveProvider {
  readonly #env: Environment;
  readonly #cacheDir: string;
  readonly #patience: Patience;
  readonly #slots = new Semaphore(MOST_AT_ONCE);
  readonly #schemas = new Map<string, Promise<ProviderSchema>>();
  /** Undefined while the answer is awaited. */
  readonly #verdicts = new Map<string, ProviderResponse | undefined>();
  #schema: Promise<ProviderSchema> | undefined;
  #hasNoSchema = false;
  #plugin: PluginFactory | undefined;
  #process: Promise<Provider> | undefined;
  #isPrompt = false;
  #idle: NodeJS.Timeout | undefined;

  constructor(env: Environment, cacheDir: string, patience: Patience) {
    // A provider must not read the editor's terminal.
    this.#env = { ...env, TF_REATTACH_PROVIDERS: undefined, LOAM_PROVIDER_TERMINAL: '0' };
    this.#cacheDir = cacheDir;
    this.#patience = patience;
  }

  schema(trusted: TrustedProvider): Promise<ProviderSchema> {
    return (this.#schema ??= this.#timed(this.#pluginOf(trusted).schema())
      .catch((error: unknown) => {
        this.#hasNoSchema = true;
        throw error;
      })
      // Describing itself leaves a provider at its largest, and its files may change before it is next needed.
      .finally(() => this.stop()));
  }

  /** `trusted` has just been checked, so it is what a new process starts from. */
  factory(trusted: TrustedProvider, schema: ProviderSchema): ProviderFactory {
    const validator = validatorOf(schema, (question) => this.#answer(trusted, question));
    return { schema: () => Promise.resolve(schema), start: () => Promise.resolve(validator) };
  }

  forgetFailures(): void {
    for (const [key, verdict] of this.#verdicts) if (verdict?.isUnanswered) this.#verdicts.delete(key);
    if (!this.#hasNoSchema) return;
    [this.#schema, this.#hasNoSchema] = [undefined, false];
    this.#schemas.clear();
  }

  async stop(): Promise<void> {
    const plugin = this.#plugin;
    clearTimeout(this.#idle);
    [this.#plugin, this.#process, this.#isPrompt] = [undefined, undefined, false];
    await plugin?.closeAll();
  }

  #pluginOf(trusted: TrustedProvider): PluginFactory {
    const cacheDir = this.#cacheDir;
    // It does not run in the repository, from where it might load settings or programs.
    const options = { ...trusted, env: this.#env, cwd: cacheDir, cacheDir, sharedSchemas: this.#schemas };
    return (this.#plugin ??= pluginFactory(options));
  }

  async #answer(trusted: TrustedProvider, question: Question): Promise<ProviderResponse> {
    const config = withoutSecrets(question.config);
    const key = question.subject + Buffer.from(encodeMsgpack(config, impliedType(question.block))).toString('latin1');
    if (this.#verdicts.has(key)) return this.#verdicts.get(key) ?? NOTHING;
    if (this.#verdicts.size >= MOST_VERDICTS) this.#verdicts.delete(this.#verdicts.keys().next().value!);
    this.#verdicts.set(key, undefined);
    const asking = this.#ask(trusted, (provider) => question.ask(provider, config)).then((verdict) => {
      this.#verdicts.set(key, verdict);
      return verdict;
    });
    const prompt = this.#isPrompt ? await Promise.race([asking, sleep(ANSWER_PATIENCE_MS)]) : undefined;
    if (prompt) return prompt;
    this.#isPrompt = false;
    this.#patience.follow(asking.then(({ diagnostics }) => diagnostics.length > 0));
    return NOTHING;
  }

  async #ask(
    trusted: TrustedProvider,
    ask: (provider: Provider) => Promise<ProviderResponse>,
  ): Promise<ProviderResponse> {
    const process = (this.#process ??= this.#pluginOf(trusted).start());
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    let reason = 'It ended without an answer.';
    try {
      const response = await this.#slots.run(() => this.#timed(process.then(ask)));
      this.#isPrompt = true;
      if (!response.isUnanswered) return response;
    } catch (error) {
      reason = messageOf(error);
    }
    if (this.#process === process) await this.stop();
    const detail = `${trusted.source} has not checked this block. ${reason} It is asked again when you change the block or save.`;
    return { isUnanswered: true, diagnostics: [{ severity: 'warning', summary: 'Plugin did not respond', detail }] };
  }

  /** Ending a provider that hangs fails its calls. */
  #timed<T>(work: Promise<T>): Promise<T> {
    const timer = setTimeout(() => void this.stop(), ANSWER_TIMEOUT_MS).unref();
    return work.finally(() => clearTimeout(timer));
  }
}

/** A provider may quote what it refuses. */
function withoutSecrets(config: Value): Value {
  const hide = (_: unknown, part: Value): Value => (isSecret(part) ? Value.unknown(part.type) : part);
  return containsSecret(config) ? transform(config, hide) : config;
}

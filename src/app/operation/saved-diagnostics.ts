// What a saved plan keeps of its warnings and errors. They end up in comments and pages, which many people read.
import { describeRange, type Diagnostic } from '../../base/index.ts';
import { SecretSearch } from '../../core/engine/index.ts';
import type { InputValue } from '../../core/eval/index.ts';
import { SENSITIVE, Value } from '../../language/values/index.ts';
import { HIDDEN_KEY, withoutSecretKeys } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import type { Plan, SavedDiagnostic } from '../../model/plan/index.ts';
import type { Environment } from '../../system/net/index.ts';

const ANY_KEY = /\["(?:[^"\\\n]|\\.)*"\]/g;
const SECRET_NAME = /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|AUTH|(^|_)KEY($|_)/i;
const URL_PASSWORD = /^\w[\w+.-]*:\/\/[^/:@]*:([^/@]+)@/;

/** Where the secrets that a message may quote are found. A run that failed early has only some of it. */
export interface SecretSources {
  readonly env: Environment;
  readonly config?: Config | undefined;
  readonly variables?: ReadonlyMap<string, InputValue> | undefined;
  readonly plan?: Plan | undefined;
}

export function diagnosticsToSave(
  diagnostics: readonly Diagnostic[],
  { env, config, variables = new Map(), plan }: SecretSources,
): SavedDiagnostic[] {
  if (diagnostics.length === 0) return [];
  const secrets = [...(config?.module.variables.values() ?? [])].flatMap(
    ({ name, sensitive, ephemeral, default: usual }) =>
      sensitive || ephemeral ? (variables.get(name)?.value ?? usual ?? []) : [],
  );
  secrets.push(...credentialsIn(env).map((text) => Value.string(text)));
  const search = plan
    ? SecretSearch.ofPlan(plan, secrets)
    : SecretSearch.ofValues(secrets.map((value) => value.withMarks([SENSITIVE])));
  // Only a plan tells which instance keys are made from a secret.
  const withoutKeys = (text: string): string =>
    plan ? withoutSecretKeys(text, plan.secretKeys) : text.replace(ANY_KEY, HIDDEN_KEY);
  const saved = diagnostics.map(
    ({ severity, code, summary, detail, address, range, checked, redact }): SavedDiagnostic => {
      // Our own messages go by the marks. A provider is given values without them.
      const isProviders = code === 'provider-diagnostic';
      const hide = (text: string): string => search.redact(withoutKeys(redact?.(text) ?? text), isProviders);
      return {
        severity,
        summary: isProviders ? hide(summary) : withoutKeys(summary),
        detail: hide(detail),
        address: address && withoutKeys(address),
        place: range && describeRange(range),
        failed: checked && code !== 'check-block-assertion-known-after-apply' ? withoutKeys(checked) : undefined,
      };
    },
  );
  return [...new Map(saved.map((one) => [JSON.stringify(one), one])).values()];
}

/** Providers sign in from the environment. A CI service masks those values in its log, but not in a comment. */
function credentialsIn(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && !/^(true|false)$/i.test(value) ? value : (URL_PASSWORD.exec(value)?.[1] ?? []),
  );
}

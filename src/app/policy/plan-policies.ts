// The policies of one run of one root module.
import { type Range, didYouMean, parseVersion, satisfies } from '../../base/index.ts';
import { lookUp } from '../../core/engine/index.ts';
import { Judge, ObjectIndex, providerSubject, type Finding, type JudgeOptions } from '../../core/policy/index.ts';
import { quoteText, Value, ValueError } from '../../language/values/index.ts';
import { formatKey, sourceParts, shortSource } from '../../model/addrs/index.ts';
import type { Plan, Verdict } from '../../model/plan/index.ts';
import type { Policy, Subject } from '../../model/policy/index.ts';
import type { ProviderPlace, State } from '../../model/state/index.ts';
import { withEngine } from '../operation/engine.ts';
import type { Candidate } from '../operation/candidate.ts';
import { withInputs, readPolicies, machineOf } from './load.ts';
import {
  unconfigured,
  moduleSubjects,
  resourceSubjects,
  storedObject,
  objectsAfter,
  localName,
} from './plan-subjects.ts';
import { reportFindings, type Reporting } from './verdicts.ts';

export class PlanPolicies {
  readonly #setting: Omit<Candidate, 'plan'>;
  readonly #files: JudgeOptions['files'];
  readonly #policies: readonly Policy[];
  readonly #overrides: readonly string[];
  /** By address. A plan does not keep their settings, which may be secrets. */
  readonly #providers = new Map<string, Subject>();
  #findings: readonly Finding[] = [];

  /** Throws if a policy cannot be read. */
  constructor(setting: Omit<Candidate, 'plan'>, folders: readonly string[], overrides: readonly string[]) {
    this.#setting = setting;
    this.#files = withInputs(setting.root, readPolicies(setting.root, folders));
    this.#policies = [...this.#files.keys()].flatMap(({ policies }) => policies);
    this.#overrides = overrides;
    this.#checkNames();
  }

  has(name: string): boolean {
    return this.#policies.some((policy) => policy.name === name);
  }

  /** While planning. A provider that fails a policy still plans, so that every verdict shows at once. */
  noteProvider(home: ProviderPlace, attrs: Value, range: Range | undefined): true {
    const subject = this.#providerSubject(home, attrs, range);
    this.#providers.set(subject.address, subject);
    return true;
  }

  async judgePlan(plan: Plan): Promise<Verdict[]> {
    const { root, config, installed } = this.#setting;
    const configured = new Set(Array.from(this.#providers.values(), ({ names }) => names.at(-1)));
    const idle = [...installed.values()]
      .filter(({ source }) => !configured.has(source))
      .map((one) => unconfigured(one, config));
    const subjects = [
      ...moduleSubjects(config),
      ...this.#providers.values(),
      ...idle,
      ...resourceSubjects(config, plan.changes),
    ];
    const findings = await this.#judge(plan).judge(subjects);
    // A provider that has no settings yet is judged when it gets them.
    this.#findings = findings.filter(({ subject, result }) => result === 'deny' || !idle.includes(subject));
    return reportFindings(this.#findings, this.#reporting(plan), root.sink);
  }

  /** While applying, before the provider is configured. */
  async admitProvider(plan: Plan, home: ProviderPlace, attrs: Value, range: Range | undefined): Promise<boolean> {
    const { sink } = this.#setting.root;
    const findings = await this.#judge(plan).judge([this.#providerSubject(home, attrs, range)]);
    const errors = sink.errorCount;
    reportFindings(this.#newFailures(findings), this.#reporting(plan), sink);
    return sink.errorCount === errors;
  }

  /** Judges what was not known in the plan. After a failed apply, only what has been made or changed counts. */
  async judgeApplied(plan: Plan, state: State): Promise<void> {
    const { root, config, schemas } = this.#setting;
    const open = new Set(
      this.#findings.filter(({ result }) => result === 'unknown').map(({ subject }) => subject.address),
    );
    if (open.size === 0) return;
    const changes = plan.changes.flatMap((change) => {
      const { addr, after, action } = change;
      if (after.isWhollyKnown && !root.sink.hasErrors) return change;
      const [was, is] = [plan.priorState, state].map((one) => one.get(addr.id)?.current?.attributes);
      const isUndone = action !== 'no-op' && was === is;
      const stored = isUndone && root.sink.hasErrors ? undefined : storedObject(state, schemas, addr);
      return stored ? { ...change, after: stored } : [];
    });
    const subjects = [...moduleSubjects(config), ...resourceSubjects(config, changes)].filter(({ address }) =>
      open.has(address),
    );
    const findings = await this.#judge({ ...plan, changes, priorState: state }).judge(subjects);
    reportFindings(this.#newFailures(findings), { ...this.#reporting(plan), isAfterApply: true }, root.sink);
  }

  #newFailures(findings: readonly Finding[]): Finding[] {
    const keyOf = ({ range, subject }: Finding): string => `${range.file.name} ${range.start} ${subject.address}`;
    const told = new Set(this.#findings.filter(({ result }) => result === 'deny').map(keyOf));
    return findings.filter(
      (finding) => (finding.result === 'deny' || finding.result === 'error') && !told.has(keyOf(finding)),
    );
  }

  #judge(plan: Plan): Judge {
    const { root, config, schemas, variables } = this.#setting;
    const index = new ObjectIndex((type) => objectsAfter(plan, schemas, type));
    return new Judge({
      ...machineOf(root),
      files: this.#files,
      resources: (type, filter) => {
        this.#checkFilter(type, filter);
        return index.find(type, filter);
      },
      // The plan's own providers have ended by now, and few policies ask.
      dataSource: async (type, given) =>
        (await withEngine(root, { config, state: plan.priorState, onlySchemas: true }, ({ context }) =>
          lookUp(context, { plan, variables }, { type, config: given }),
        )) ?? Value.DYNAMIC,
    });
  }

  /** A misspelt attribute would match nothing, and a policy that forbids a match would always pass. */
  #checkFilter(type: string, filter: Value | undefined): void {
    if (!filter?.isKnown) return;
    const blocks = [...this.#setting.schemas.values()].flatMap(
      (schema) => schema.resource('managed', type)?.block ?? [],
    );
    for (const name of blocks.length > 0 ? filter.entries().keys() : []) {
      if (blocks.some((block) => block.attributes.has(name) || block.blocks.has(name))) continue;
      throw new ValueError(`${quoteText(type)} has no attribute ${quoteText(name)}. Check the filter's spelling`);
    }
  }

  /** A saved plan keeps its overrides, for the objects that they were given for. */
  #reporting({ verdicts = [], secretKeys }: Plan): Reporting {
    const carried = new Set(
      verdicts.filter(({ result }) => result === 'overridden').map(({ policy, address }) => `${policy} ${address}`),
    );
    const isOverridden = ({ policy: { level, name }, subject }: Finding): boolean =>
      level === 'mandatory_overridable' &&
      (this.#overrides.includes(name) || carried.has(`${name} ${subject.address}`));
    return { isOverridden, secretKeys };
  }

  #providerSubject({ provider, providerKey }: ProviderPlace, attrs: Value, range: Range | undefined): Subject {
    const { config, installed } = this.#setting;
    const { source, alias } = provider;
    const address = provider.id + formatKey(providerKey);
    return providerSubject({
      address,
      source,
      alias,
      attrs,
      range,
      name: localName(config, source),
      version: installed.get(source)?.version,
    });
  }

  /** A misspelt name guards nothing, and overrides nothing. */
  #checkNames(): void {
    const { root, schemas, installed } = this.#setting;
    const { sink } = root;
    for (const name of this.#overrides) {
      const named = this.#policies.filter((policy) => policy.name === name);
      if (
        named.some(({ level }) => level === 'mandatory_overridable') ||
        (named.length === 0 && root.options.sharesVariables)
      )
        continue;
      const names = this.#policies.map((policy) => policy.name);
      const fault = named.length > 0 ? 'is not mandatory_overridable.' : `does not exist.${didYouMean(name, names)}`;
      sink.warn('Policy cannot be overridden', `The policy "${name}" ${fault}`, named[0]?.range);
    }
    for (const { kind, target, range } of this.#policies) {
      if (kind !== 'resource' || target.includes('*')) continue;
      const isOwner = [...schemas.keys()].some((source) => sourceParts(source).type === target.split('_')[0]);
      if (isOwner && ![...schemas.values()].some((schema) => schema.resource('managed', target)))
        sink.warn(
          'Policy matches nothing',
          `No provider here has the resource type ${target}. Check its spelling.`,
          range,
        );
    }
    for (const { source, versions, range } of [...this.#files.keys()].flatMap(({ providers }) => providers)) {
      const version = [...installed.values()].find((one) => shortSource(one.source) === shortSource(source))?.version;
      const parsed = version === undefined ? undefined : parseVersion(version);
      if (parsed && !satisfies(parsed, versions))
        sink.warn(
          'Policy is for another provider version',
          `This project has ${source} ${version}, whose attributes may differ.`,
          range,
        );
    }
  }
}

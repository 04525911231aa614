import type { AppEvent, InitStep } from '../app/events.ts';
import { printable, entryOf } from '../base/index.ts';
import type { EngineEvent } from '../core/engine/index.ts';
import { profileText } from '../core/profile/index.ts';
import { quoteText } from '../language/values/index.ts';
import { withoutSecretKeys } from '../model/addrs/index.ts';
import type { ActionInvocation } from '../model/plan/index.ts';
import {
  Activities,
  durationText,
  idSuffix,
  objectId,
  secondsOf,
  WORDS,
  type Activity,
  type ObjectId,
  retryText,
} from './activities.ts';
import type { Colors } from './colors.ts';
import { INIT_STEPS } from './init-steps.ts';
import { objectName } from './object-name.ts';
import { planText, rule } from './plan-text.ts';
import { Progress } from './progress.ts';
import { planSummary } from './review/summary.ts';
import { prefixed, rootsPlanText, rootsOutcomeText } from './roots-text.ts';
import { StatusArea } from './status-area.ts';
import { humanReport } from './test/human-report.ts';
import { type Report, totalsOf } from './test/report.ts';
import { applyTotals, Tally } from './totals.ts';
import { outputsText } from './value-text.ts';
import type { View, ViewOptions } from './view.ts';
import { wrapText } from './wrap.ts';

export function humanView(options: ViewOptions): View {
  const { colors, columns, showSensitive } = options;
  const tally = new Tally();
  const screen = new StatusArea(options.write, columns);
  const activities = new Activities(() => {
    if (options.live) screen.show(liveLines());
    else for (const activity of activities.dueForReminder()) headline(reminder(activity));
  });
  const secretKeys: string[] = [];
  let progress: Progress | undefined;
  // The count comes first, since the area cuts a long list at its end.
  const liveLines = (): string[] => [
    ...(progress?.lines() ?? []),
    ...activities
      .running()
      .filter(secondsOf)
      .map((one) => withoutSecretKeys(reminder(one), secretKeys)),
  ];
  const print = (text: string): void => screen.print(withoutSecretKeys(text, secretKeys), liveLines);
  const headline = (text: string): void => print(`${colors.bold(oneLine(text))}\n`);

  let tests: Report | undefined;
  const rootViews = new Map<string, View>();
  const viewOf = (name: string): View =>
    entryOf(rootViews, name, () =>
      humanView({
        ...options,
        live: false,
        write: (text) => options.write(prefixed(name, text, colors)),
        writeError: (text) => options.writeError(prefixed(name, text, colors)),
      }),
    );

  function showStep(event: EngineEvent): void {
    tally.note(event);
    progress?.note(event);
    if (event.type === 'secret-keys' && !showSensitive) secretKeys.push(event.block);
    const line = eventLine(event, activities);
    if (line === undefined || (options.concise && isRoutine(event))) return;
    if (event.type === 'provision-output' || event.type === 'action-progress') print(`${printable(line)}\n`);
    else headline(line);
  }

  function showProgress(): void {
    if (options.live) screen.show(liveLines());
    else for (const line of progress!.dueForLog()) print(`${line}\n`);
  }

  function endProgress(): void {
    progress?.close();
    progress = undefined;
    screen.show([]);
  }

  function notify(event: AppEvent): void {
    switch (event.type) {
      case 'engine':
        return showStep(event.event);
      case 'progress-start':
        return void (progress = new Progress(event.phase, event.total, showProgress));
      case 'progress-end':
        return endProgress();
      case 'log':
        return print(`${printable(event.message)}\n`);
      case 'notice':
        screen.show([]);
        return options.writeError(`${colors.yellow(printable(event.message))}\n\n`);
      case 'init':
        return print(`${initLine(event.step, colors)}\n`);
      case 'planned': {
        const textOptions = { schemas: event.schemas, colors, columns: columns(), showSensitive };
        return event.isSaved ? undefined : print((options.summary ? planSummary : planText)(event.plan, textOptions));
      }
      case 'applied':
        return print(
          `\n${colors.bold(colors.green(applyTotals(event.mode === 'destroy' ? 'destroy' : 'apply', tally.counts)))}\n`,
        );
      case 'outputs':
        if (event.outputs.size === 0) return;
        return print(`\n${colors.bold(colors.green('Outputs:'))}\n\n${outputsText(event.outputs, showSensitive)}`);
      case 'root':
        return viewOf(event.name).notify(event.event);
      case 'roots-planned':
        return print(rootsPlanText(event.roots, { ...options, columns: columns() }));
      case 'roots-applied':
      case 'roots-tested':
        return print(rootsOutcomeText(event.roots, event.type === 'roots-applied'));
      case 'profile':
        // On standard error, so that whatever reads the plan does not meet it.
        return options.writeError(withoutSecretKeys(printable(profileText(event.profile)), secretKeys));
      case 'remote-message':
        if (typeof event.text === 'object') return options.showDiagnostics([event.text]);
        return event.text === undefined ? undefined : print(`${printable(event.text)}\n`);
      case 'remote-plan':
        return print(planText(event.plan, { schemas: event.schemas, colors, columns: columns() }));
      case 'tests-start':
        return void (tests = humanReport(options, event.schemas));
      case 'test':
        return tests?.event(event.event, event.savedAs);
      case 'tests-end':
        return tests?.summary(totalsOf(event.results, event.status));
      default:
        return;
    }
  }

  return {
    notify,
    nextStep(planPath) {
      const advice =
        planPath === undefined
          ? wrapText(
              'Note: This plan was not saved, so "loam apply" will plan again. To apply exactly what you reviewed, save it with -out=FILE.',
              columns() - 1,
            )
          : `Saved the plan to: ${printable(planPath)}\n\nTo apply exactly this plan, run:\n    loam apply ${quoteText(planPath)}`;
      print(`${rule({ colors, columns: columns() })}\n${advice}\n`);
    },
    close() {
      for (const view of rootViews.values()) view.close();
      activities.close();
      endProgress();
    },
  };
}

function initLine(step: InitStep, { bold, green }: Colors): string {
  const { text } = INIT_STEPS[step];
  if (step === 'done') return `\n${green(text)}`;
  return step === 'lock-file-created' || step === 'lock-file-changed' ? `\n${text}` : bold(text);
}

function oneLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n');
}

function isRoutine(event: EngineEvent): boolean {
  return /^(refresh|ephemeral)-/.test(event.type) || ('step' in event && event.step === 'read');
}

const LONGEST_ID = 80;

function reminder(activity: Activity): string {
  const { name, verb } = activity;
  const id = unlessHidden(activity.id);
  const seconds = secondsOf(activity);
  const twoDigits = (count: number): string => String(Math.floor(count)).padStart(2, '0');
  const text = id && id.text.length > LONGEST_ID ? `${id.text.slice(0, 38)}...${id.text.slice(-39)}` : id?.text;
  const elapsed = `${twoDigits(seconds / 60)}m${twoDigits(seconds % 60)}s elapsed`;
  return oneLine(`${name}: Still ${WORDS[verb].doing.toLowerCase()}... [${id ? `${id.key}=${text}, ` : ''}${elapsed}]`);
}

function eventLine(event: EngineEvent, activities: Activities): string | undefined {
  switch (event.type) {
    case 'refresh-start':
      return `${objectName(event)}: Refreshing state...${idSuffix(unlessHidden(objectId(event.value)))}`;
    case 'apply-start':
    case 'ephemeral-start': {
      const { name, id } = activities.start(event, event.step, 'value' in event ? event.value : undefined);
      return `${name}: ${WORDS[event.step].doing}...${idSuffix(unlessHidden(id))}`;
    }
    case 'apply-complete':
    case 'ephemeral-complete': {
      const duration = durationText(activities.end(event, event.step));
      const id = 'value' in event && event.step !== 'delete' ? objectId(event.value) : undefined;
      return `${event.addr.id}: ${WORDS[event.step].noun} complete after ${duration}${idSuffix(unlessHidden(id))}`;
    }
    case 'apply-errored':
    case 'ephemeral-errored':
      return void activities.end(event, event.step);
    case 'import-prepare':
      return `${event.addr.id}: Preparing import... [id=${importId(event)}]`;
    case 'import-start':
      return `${event.addr.id}: Importing... [id=${importId(event)}]`;
    case 'import-complete':
      return `${event.addr.id}: Import complete [id=${importId(event)}]`;
    case 'provision-start':
      return `${event.addr.id}: Provisioning with '${event.provisioner}'...`;
    case 'provision-output':
      return event.line.trim() ? `${event.addr.id} (${event.provisioner}): ${event.line.trimEnd()}` : undefined;
    case 'action-start':
      return `Action started: ${actionName(event.invocation)}`;
    case 'action-progress':
      return `Action ${actionName(event.invocation)}: ${event.message}`;
    case 'action-complete':
      return `Action complete: ${actionName(event.invocation)}`;
    case 'action-errored':
      return `Action failed: ${actionName(event.invocation)} - ${event.message}`;
    case 'retry':
      return `${objectName(event)}: ${retryText(event)}`;
    case 'stopping':
      return 'Stopping operation...';
    case 'secret-keys':
    case 'refresh-complete':
    case 'refresh-errored':
    case 'provision-complete':
    case 'provision-errored':
      return undefined;
  }
}

function unlessHidden(id: ObjectId | undefined): ObjectId | undefined {
  return id?.isHidden ? undefined : id;
}

function importId({ id, isSecret }: { readonly id: string; readonly isSecret: boolean }): string {
  return isSecret ? '(sensitive value)' : id;
}

function actionName({ addr, trigger }: ActionInvocation): string {
  return `${addr.id} (triggered by ${trigger?.resource.id ?? 'CLI'})`;
}

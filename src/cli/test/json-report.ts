import { plural, type Diagnostic } from '../../base/index.ts';
import { diagnosticJson, distinctDiagnostics, planJson, stateJson } from '../../render/index.ts';
import type { RunResult, TestEvent, TestFile, TestRun } from '../../testing/index.ts';
import type { Json } from '../../values/index.ts';
import type { Ui } from '../ui.ts';
import { objectsLeft, statusWord, summaryWords, type Report, type ReportOptions } from './report.ts';

type Fields = Record<string, Json | undefined>;

const PLAN_PARTS = [
  'output_changes',
  'resource_changes',
  'resource_drift',
  'relevant_attributes',
  'action_invocations',
];

export function jsonReport(ui: Ui, { schemas, verbose }: ReportOptions): Report {
  const emit = (type: string, message: string, about: Fields, body: Json, level?: string): void =>
    ui.emit(type, message, { ...about, [type]: body }, level);
  const about = (file: TestFile, run?: TestRun): Fields => ({ '@testfile': file.path, '@testrun': run?.name });
  const fileProgress = (file: TestFile, words: string, fields: Fields): void =>
    emit('test_file', `${file.path}... ${words}`, about(file), { path: file.path, ...fields });
  const runProgress = (file: TestFile, run: TestRun, words: string, fields: Fields): void =>
    emit('test_run', `  "${run.name}"... ${words}`, about(file, run), { path: file.path, run: run.name, ...fields });

  function diagnose(diagnostics: readonly Diagnostic[], subject: Fields): void {
    for (const each of distinctDiagnostics(diagnostics)) {
      const [label, level] = each.severity === 'error' ? ['Error', 'error'] : ['Warning', 'warn'];
      emit('diagnostic', `${label}: ${each.summary}`, subject, diagnosticJson(each), level);
    }
  }

  function runComplete(file: TestFile, { run, status, plan, state, diagnostics }: RunResult): void {
    runProgress(file, run, statusWord(status), { progress: 'complete', status });
    if (verbose && plan) {
      const json = planJson(plan, { config: undefined, schemas }) as Fields;
      const body = {
        plan_format_version: json.format_version,
        ...Object.fromEntries(PLAN_PARTS.map((key) => [key, json[key]])),
      };
      emit('test_plan', '-verbose flag enabled, printing plan', about(file, run), body);
    }
    if (verbose && state) {
      const { format_version, values } = stateJson(state, schemas) as { format_version: string; values?: Fields };
      emit('test_state', '-verbose flag enabled, printing state', about(file, run), {
        state_format_version: format_version,
        root_module: {},
        ...values,
      });
    }
    diagnose(diagnostics, about(file, run));
  }

  function event(happened: TestEvent, savedAs: string | undefined): void {
    const { file } = happened;
    switch (happened.type) {
      case 'file-start':
        return fileProgress(file, 'in progress', { progress: 'starting' });
      case 'file-teardown':
        return fileProgress(file, 'tearing down', { progress: 'teardown' });
      case 'run-start':
        return runProgress(file, happened.run, 'in progress', { progress: 'starting', elapsed: 0 });
      case 'run-teardown':
        return runProgress(file, happened.run, 'tearing down', { progress: 'teardown', elapsed: 0 });
      case 'run-complete':
        return runComplete(file, happened.result);
      case 'left-behind': {
        const { run, state, diagnostics } = happened;
        const message = `The clean-up after ${file.path}/${run.name} did not finish, so some objects may still exist.`;
        emit(
          'test_cleanup',
          message,
          about(file, run),
          { failed_resources: objectsLeft(state), state_file: savedAs },
          'error',
        );
        return diagnose(diagnostics, about(file, run));
      }
      case 'file-complete': {
        const { status, diagnostics } = happened.result;
        fileProgress(file, statusWord(status), { progress: 'complete', status });
        return diagnose(diagnostics, about(file));
      }
    }
  }

  return {
    start(files) {
      const message = `Found ${plural(files.length, 'file')} and ${plural(files.flatMap(({ runs }) => runs).length, 'run block')}`;
      emit('test_abstract', message, {}, new Map(files.map(({ path, runs }) => [path, runs.map(({ name }) => name)])));
    },
    event,
    summary: (totals) => emit('test_summary', summaryWords(totals).join(' '), {}, { ...totals }),
  };
}

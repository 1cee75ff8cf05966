// The pages of jobs, stages and tasks. Each takes a View and returns the content of the page.

import { timeline } from './charts.js';
import { dag } from './dag.js';
import { count, duration, plural, size, time } from './format.js';
import {
  PAGE_LENGTH, durationColumn, figures, heading, html, link, meter, note, numberColumn, pager, pill, section,
  sizeColumn, small, table,
} from './widgets.js';

const MOST_ADVICE_ABOVE_JOBS = 2;
const SIZES = [['Input', 'inputBytes'], ['Output', 'outputBytes'], ['Shuffle read', 'shuffleReadBytes'],
  ['Shuffle write', 'shuffleWriteBytes'], ['Spilled', 'diskBytesSpilled']];
const sizeColumns = SIZES.map(([title, field]) => sizeColumn(title, (row) => row[field]));
const sizeFigures = (totals) => SIZES.map(([title, field]) => [title, totals[field] > 0 && size(totals[field])]);
const startedColumn = { title: 'Started', cell: (row) => time(row.startMicros) };
const failureNote = ({ failureReason }) => failureReason && note('failed', 'Why it failed', html('pre', {}, failureReason));

export const adviceNotes = (view, isWanted = () => true) =>
  view.overview.advice.filter(isWanted).reverse().map((advice) =>
    note('advice', advice.title,
      small(link(view.stageLink(advice), `stage ${advice.stageId}`), advice.count > 1 && `, seen ${count(advice.count)} times`),
      html('p', {}, advice.finding), html('p', { class: 'soft' }, advice.remedy)));

function progress(view, row, done, total) {
  if (row.status === 'SKIPPED') return html('span', { class: 'soft' }, `${count(total)} skipped`);
  if (row.status === 'SUCCEEDED') total = done;
  const extras = [[row.numActiveTasks, view.stateOf({ status: 'RUNNING' })], [row.numFailedTasks, 'failed'], [row.numSkippedTasks, 'skipped']];
  return meter(total, [['succeeded', done], ['running', row.numActiveTasks]], `${count(done)} / ${count(total)}`,
    small(extras.filter(([number]) => number > 0).map(([number, word]) => `${count(number)} ${word}`).join(', ')));
}

const jobTable = (view, jobs) => table(jobs, [
  { title: 'Job', cell: (job) => job.jobId },
  { title: 'Description', kind: 'text', cell: (job) => [link(view.link('jobs', job.jobId), job.description ?? job.name),
    small(job.description && job.name, job.jobGroup && ` group ${job.jobGroup}`)] },
  { title: 'Status', cell: (job) => pill(view.stateOf(job)) },
  startedColumn, durationColumn,
  numberColumn('Stages', (job) => `${job.numCompletedStages} / ${job.stageIds.length - job.numSkippedStages}`),
  { title: 'Tasks', cell: (job) => progress(view, job, job.numCompletedTasks, job.numTasks - job.numSkippedTasks) },
  ...sizeColumns,
], 'No job has started.');

const stageTable = (view, stages) => table(stages, [
  { title: 'Stage', cell: (stage) => [stage.stageId, stage.attemptId > 0 && ` (retry ${stage.attemptId})`] },
  { title: 'Name', kind: 'text', cell: (stage) => link(view.stageLink(stage), stage.name) },
  { title: 'Job', cell: (stage) => stage.jobId !== undefined && link(view.link('jobs', stage.jobId), stage.jobId) },
  { title: 'Status', cell: (stage) => pill(view.stateOf(stage)) },
  startedColumn, durationColumn,
  { title: 'Tasks', cell: (stage) => progress(view, stage, stage.numCompleteTasks, stage.numTasks) },
  ...sizeColumns,
]);

async function jobList(view) {
  const { overview } = view;
  const [jobs, running] = await Promise.all([view.get(`jobs?offset=${view.offset}&length=${PAGE_LENGTH}`),
    view.get(`jobs?status=running&length=${PAGE_LENGTH}`)]);
  const elsewhere = running.filter((job) => !jobs.some((shown) => shown.jobId === job.jobId));
  const dropped = overview.numJobs - overview.numRetainedJobs;
  return [
    figures(['Uptime', duration(overview.application.attempts[0].duration * 1000)], ['Jobs', count(overview.numJobs)],
      ['Failed jobs', overview.numFailedJobs > 0 && count(overview.numFailedJobs)],
      ['Tasks done', count(overview.numCompletedTasks)], ['Threads', overview.threads > 0 && count(overview.threads)],
      ...sizeFigures(overview)),
    adviceNotes(view).slice(0, MOST_ADVICE_ABOVE_JOBS),
    elsewhere.length > 0 && section('Also running', '', jobTable(view, elsewhere)),
    section('Jobs', dropped > 0 && small(`${plural(dropped, 'earlier job')} dropped; see spark.ui.retainedJobs`),
      jobTable(view, jobs), pager(view, overview.numRetainedJobs)),
  ];
}

async function jobDetail(view, id) {
  const [job, stages, tasks] = await Promise.all(['', '/stages?rdds=true', '/timeline'].map((rest) => view.get(`jobs/${id}${rest}`)));
  return [
    heading(`Job ${job.jobId}: ${job.description ?? job.name}`, pill(view.stateOf(job)), job.description && small(job.name)),
    figures(['Duration', duration(job.durationMicros)], ['Time in tasks', duration(job.runMicros)],
      ['Tasks done', `${count(job.numCompletedTasks)} / ${count(job.numTasks - job.numSkippedTasks)}`], ...sizeFigures(job)),
    failureNote(job),
    adviceNotes(view, (advice) => advice.jobId === job.jobId),
    dag(view, stages),
    timeline(view, tasks),
    section('Stages', '', stageTable(view, stages.slice().reverse().slice(view.offset, view.offset + PAGE_LENGTH)), pager(view, stages.length)),
  ];
}

async function stageList(view) {
  const stages = await view.get(`stages?offset=${view.offset}&length=${PAGE_LENGTH}`);
  return section('Stages', '', stageTable(view, stages), pager(view, view.overview.numRetainedStages));
}

// A title, a format, the name to sort by, and where a task's metrics and a summary hold it.
const MEASURES = [
  ['CPU time', (nanos) => duration(nanos / 1000), 'cpu', (metrics) => metrics.executorCpuTime],
  ['Input', size, 'input', (metrics) => metrics.inputMetrics.bytesRead],
  ['Records read', count, undefined, (metrics) => metrics.inputMetrics.recordsRead],
  ['Output', size, 'output', (metrics) => metrics.outputMetrics.bytesWritten],
  ['Records written', count, undefined, (metrics) => metrics.outputMetrics.recordsWritten],
  ['Shuffle read', size, 'shuffleRead', (metrics) => metrics.shuffleReadMetrics.localBytesRead],
  ['Shuffle write', size, 'shuffleWrite', (metrics) => metrics.shuffleWriteMetrics.bytesWritten],
  ['Spilled', size, 'spill', (metrics) => metrics.diskBytesSpilled],
];
const QUANTILES = [[0, 'Least'], [0.25, '25%'], [0.5, 'Median'], [0.75, '75%'], [0.95, '95%'], [1, 'Most']];

function quantileTable(summary) {
  const rows = [['Duration', duration, summary.durationMicros],
    ...MEASURES.map(([title, format, , of]) => [title, format, of(summary)]).filter(([, , values]) => values.at(-1) > 0)];
  return table(rows, [{ title: 'For each task', cell: ([title]) => title },
    ...QUANTILES.map(([, title], index) => numberColumn(title, ([, format, values]) => format(values[index])))]);
}

function taskTable(view, stage, tasks, sortBy) {
  const sortable = (name, column) => (name === undefined ? column : {
    ...column,
    sort: view.with({ sortBy: sortBy === `-${name}` ? name : `-${name}`, offset: 0 }),
    order: { [name]: 'ascending', [`-${name}`]: 'descending' }[sortBy],
  });
  return table(tasks, [
    sortable('partition', { title: 'Partition', cell: (task) => [task.partitionId, task.attempt > 0 && ` (retry ${task.attempt})`] }),
    sortable('id', { title: 'Task', cell: (task) => task.taskId }),
    { title: 'Status', cell: (task) => pill(view.stateOf(task)) },
    numberColumn('Thread', (task) => task.thread),
    numberColumn('Started after', (task) => duration(task.startMicros - stage.startMicros)),
    sortable('runtime', durationColumn),
    ...MEASURES.map(([title, format, name, of]) => sortable(name, {
      ...numberColumn(title, (task) => task.status !== 'RUNNING' && format(of(task.taskMetrics))),
      showIf: (task) => of(task.taskMetrics) > 0 || sortBy.endsWith(name),
    })),
    { title: 'Error', kind: 'text', cell: (task) => html('pre', {}, task.errorMessage), showIf: (task) => task.errorMessage },
  ]);
}

async function stageDetail(view, id, attempt) {
  const route = `stages/${id}/${attempt}`;
  const sortBy = view.query.get('sortBy') ?? '-runtime';
  const stage = await view.get(`${route}?details=false&rdds=true`);
  const [tasks, threads, summary] = await Promise.all([
    view.get(`${route}/taskList?offset=${view.offset}&length=${PAGE_LENGTH}&sortBy=${encodeURIComponent(sortBy)}`),
    view.get(`${route}/timeline`),
    stage.numCompleteTasks > 0 && view.get(`${route}/taskSummary?quantiles=${QUANTILES.map(([share]) => share)}`).catch(() => undefined)]);
  const dropped = stage.numCompleteTasks + stage.numFailedTasks + stage.numKilledTasks + stage.numActiveTasks - stage.numRetainedTasks;
  return [
    heading(`Stage ${stage.stageId}${stage.attemptId > 0 ? ` (retry ${stage.attemptId})` : ''}: ${stage.name}`, pill(view.stateOf(stage)),
      stage.jobId !== undefined && small('of ', link(view.link('jobs', stage.jobId), `job ${stage.jobId}`))),
    figures(['Duration', duration(stage.durationMicros)], ['Time in tasks', duration(stage.runMicros)],
      ['Tasks done', `${count(stage.numCompleteTasks)} / ${count(stage.numTasks)}`],
      ['Failed tasks', stage.numFailedTasks > 0 && count(stage.numFailedTasks)], ...sizeFigures(stage)),
    failureNote(stage),
    adviceNotes(view, (advice) => advice.stageId === stage.stageId),
    timeline(view, threads),
    html('div', { class: 'beside' },
      summary && section('Quantiles', small('of the tasks that succeeded'), quantileTable(summary)), dag(view, [stage])),
    section('Tasks', dropped > 0 && small(`${plural(dropped, 'earlier task')} dropped; see spark.ui.retainedTasks`),
      taskTable(view, stage, tasks, sortBy), pager(view, stage.numRetainedTasks)),
  ];
}

export const jobs = (view, id) => (id === undefined ? jobList(view) : jobDetail(view, Number(id)));
export const stages = (view, id, attempt = 0) => (id === undefined ? stageList(view) : stageDetail(view, Number(id), Number(attempt)));

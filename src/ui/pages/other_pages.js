// The pages about an application as a whole, and the list of applications.

import { memoryChart } from './charts.js';
import { count, date, duration, size, time } from './format.js';
import { adviceNotes } from './job_pages.js';
import {
  PAGE_LENGTH, empty, figures, heading, html, link, meter, numberColumn, pager, pill, section, small, table,
} from './widgets.js';

const MOST_BLOCKS = 500;
const code = (text) => html('code', {}, text);
const usageColumns = [numberColumn('In memory', (row) => size(row.memoryUsed)), numberColumn('On disk', (row) => size(row.diskUsed))];

export function applications(view, all) {
  const attempt = (application) => application.attempts[0];
  return section('Applications', '', table(all.slice(view.offset, view.offset + PAGE_LENGTH), [
    { title: 'Name', kind: 'text', cell: (row) => [link(`#/${encodeURIComponent(row.id)}/jobs`, row.name || row.id), small(row.damage)] },
    { title: 'Id', cell: (row) => code(row.id) },
    { title: 'State', cell: (row) => pill(row.state) },
    { title: 'Started', cell: (row) => date(attempt(row).startTimeEpoch * 1000) },
    numberColumn('Duration', (row) => attempt(row).startTimeEpoch > 0 && duration(attempt(row).duration * 1000)),
    { title: 'User', cell: (row) => attempt(row).sparkUser },
  ], 'There is no event log in this folder. Run a program with spark.eventLog.enabled and spark.eventLog.dir set.'), pager(view, all.length));
}

async function cachedRdd(view, id) {
  const rdd = await view.get(`storage/rdd/${id}?length=${MOST_BLOCKS}`);
  return [
    heading(`RDD ${rdd.id}: ${rdd.name}`, small(rdd.callSite)),
    figures(['Cached partitions', `${count(rdd.numCachedPartitions)} / ${count(rdd.numPartitions)}`],
      ['In memory', size(rdd.memoryUsed)], ['On disk', size(rdd.diskUsed)], ['At most', size(rdd.peakBytes)]),
    section(rdd.numCachedPartitions > MOST_BLOCKS ? `The first ${MOST_BLOCKS} partitions` : 'Partitions', small(rdd.storageLevel),
      table(rdd.partitions, [{ title: 'Block', cell: (block) => block.blockName }, ...usageColumns])),
  ];
}

export async function storage(view, id) {
  if (id !== undefined) return cachedRdd(view, Number(id));
  const rdds = await view.get('storage/rdd?released=true');
  return section('Cached RDDs', '', table(rdds.reverse(), [
    { title: 'RDD', cell: (rdd) => rdd.id },
    { title: 'Name', kind: 'text', cell: (rdd) => [link(view.link('storage', rdd.id), rdd.name || 'unnamed'), small(rdd.callSite)] },
    { title: 'Storage level', cell: (rdd) => rdd.storageLevel.replace(' 1x Replicated', '') },
    { title: 'Cached partitions', cell: (rdd) => (rdd.numCachedPartitions === 0 && rdd.peakBytes > 0 ? html('span', { class: 'soft' }, 'released')
      : meter(rdd.numPartitions, [['storage', rdd.numCachedPartitions]], `${count(rdd.numCachedPartitions)} / ${count(rdd.numPartitions)}`)) },
    ...usageColumns,
    numberColumn('At most', (rdd) => size(rdd.peakBytes)),
  ], 'No job has used an RDD that is marked with cache() or persist().'));
}

export async function memory(view) {
  const usage = await view.get('memory');
  const totalOf = (sample) => sample.storage + sample.shuffle + sample.working;
  const last = usage.samples.at(-1) ?? { storage: 0, shuffle: 0, working: 0 };
  return [
    figures(['Budget', size(usage.budget)], ['Highest sample', size(Math.max(0, ...usage.samples.map(totalOf)))],
      ['Cached partitions', size(last.storage)], ['Shuffles', size(last.shuffle)], ['Working memory', size(last.working)],
      ['Spilled so far', size(view.overview.diskBytesSpilled)]),
    memoryChart(usage),
  ];
}

export async function executors(view) {
  const counted = (title, field) => numberColumn(title, (row) => count(row[field]));
  const sized = (title, field) => numberColumn(title, (row) => size(row[field]));
  return section('Executors', small('one process runs all tasks'), table(await view.get('executors'), [
    { title: 'Id', cell: (row) => row.id },
    counted('Threads', 'totalCores'), counted('Running', 'activeTasks'), counted('Done', 'completedTasks'), counted('Failed', 'failedTasks'),
    numberColumn('Time in tasks', (row) => duration(row.totalDuration * 1000)),
    sized('Input', 'totalInputBytes'), sized('Shuffle read', 'totalShuffleRead'), sized('Shuffle write', 'totalShuffleWrite'),
    counted('Blocks', 'rddBlocks'), sized('Cache in memory', 'memoryUsed'), sized('Cache on disk', 'diskUsed'), sized('Budget', 'maxMemory'),
  ]));
}

export async function accumulators(view) {
  return section('Accumulators', small('their totals change as each job ends'), table(await view.get('accumulators'), [
    { title: 'Name', kind: 'text', cell: (row) => row.name },
    { title: 'Value', kind: 'text', cell: (row) => row.value || html('span', { class: 'soft' }, 'of a type that is not shown') },
    { title: 'As of', cell: (row) => link(view.stageLink(row), `stage ${row.stageId}`) },
  ], 'No job has added to an accumulator that has a name.'));
}

export async function errors(view) {
  return section('Errors', small('of tasks, also those that a retry made good'), table(await view.get('errors'), [
    { title: 'Time', cell: (error) => time(error.micros) },
    { title: 'Stage', cell: (error) => [link(view.stageLink(error), `stage ${error.stageId}`), small(error.stageName)] },
    numberColumn('First partition', (error) => error.partitionId),
    numberColumn('Times', (error) => count(error.count)),
    { title: 'Message', kind: 'text', cell: (error) => html('pre', {}, error.message) },
  ], 'No task has failed.'));
}

export function advice(view) {
  const notes = adviceNotes(view);
  return notes.length > 0 ? [heading('What to fix'), notes] : section('What to fix', '',
    empty('Nothing so far: no skewed partition, no spilling, no stage with too few partitions, and no costly RDD that is computed twice.'));
}

export async function environment(view) {
  const { runtime, sparkProperties, origins, systemProperties } = await view.get('environment');
  const { id, attempts } = view.overview.application;
  const columns = [{ title: 'Key', kind: 'text', cell: ([key]) => code(key) }, { title: 'Value', kind: 'text', cell: ([, value]) => code(value) }];
  const origin = { title: 'From', kind: 'text', cell: ([key]) => origins[key] };
  const isDefault = ([key]) => origins[key] === 'default';
  return [
    section('Settings', '', table(sparkProperties.filter((row) => !isDefault(row)), [...columns, origin])),
    section('Left at their defaults', '', table(sparkProperties.filter(isDefault), columns)),
    section('System', '', table([['application', id], ['user', attempts[0].sparkUser], ['tindra', runtime.tindraVersion], ...systemProperties], columns)),
  ];
}

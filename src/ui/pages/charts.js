// Charts over time: the tasks of each thread, and memory.

import { count, duration, size } from './format.js';
import { empty, legend, section, svg } from './widgets.js';

const LEFT = 84;
const RIGHT = 36;
const AXIS = 26;
const MOST_IDLE_THREADS = 32;
const HUES = 4;
const MOST_STAGES_IN_LEGEND = 8;

/** A chart as wide as the page. `draw` gets the function from a time to its place, and returns the marks. */
function chart(label, start, end, height, draw) {
  const width = Math.max(480, document.querySelector('main').clientWidth - 50);
  const span = Math.max(1, end - start);
  const xOf = (micros) => LEFT + ((micros - start) / span) * (width - LEFT - RIGHT);
  const unit = span > 7200e6 ? 3600e6 : span > 120e6 ? 60e6 : 1;
  const magnitude = unit * 10 ** Math.floor(Math.log10(span / unit / 8));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((each) => span / each <= 10);
  const ticks = Array.from({ length: Math.floor(span / step) + 1 }, (_, index) => {
    const x = xOf(start + index * step);
    return [svg('line', { x1: x, x2: x, y1: 0, y2: height, class: 'grid' }),
      svg('text', { x, y: height + 15, 'text-anchor': 'middle', class: 'soft' }, index === 0 ? '0' : duration(index * step))];
  });
  return svg('svg', { viewBox: `0 0 ${width} ${height + AXIS}`, role: 'img', 'aria-label': label }, ticks, draw(xOf));
}

const rowLabel = (y, text) => svg('text', { x: LEFT - 10, y: y + 4, 'text-anchor': 'end', class: 'soft' }, text);

export function timeline(view, { start, end, threads: busy }) {
  const title = 'Tasks on each thread';
  if (busy.length === 0) return section(title, '', empty('No task has run, or none is retained.'));
  const idle = Array.from({ length: Math.min(view.overview.threads, MOST_IDLE_THREADS) }, (_, thread) => ({ thread, bars: [] }))
    .filter(({ thread }) => !busy.some((other) => other.thread === thread));
  const threads = [...busy, ...idle].sort((a, b) => a.thread - b.thread);
  const bars = threads.flatMap((thread) => thread.bars);
  const stageIds = [...new Set(bars.map((bar) => bar.stageId))].sort((a, b) => a - b);
  const hueOf = (stageId) => `hue${stageIds.indexOf(stageId) % HUES}`;
  const row = threads.length > 16 ? 14 : 26;

  const drawBar = (bar, y, xOf) => {
    const width = xOf(bar.end) - xOf(bar.start);
    const isMerged = bar.tasks > 1;
    const tone = { FAILED: 'failed', KILLED: 'killed' }[bar.status] ?? hueOf(bar.stageId);
    const opacity = bar.status === 'RUNNING' ? 0.5 : isMerged ? 0.35 + (0.65 * bar.busy) / Math.max(1, bar.end - bar.start) : 1;
    const what = isMerged ? `${count(bar.tasks)} short tasks` : `partition ${bar.partitionId} (${bar.status.toLowerCase()})`;
    return svg('rect', {
      x: xOf(bar.start), y, width: Math.max(1, width > 5 ? width - 1 : width), height: row - 5, opacity,
      class: `mark ${tone}`, 'shape-rendering': 'crispEdges',
    }, svg('title', {}, `Stage ${bar.stageId}, ${what}: ${duration(bar.busy)}`));
  };
  const key = stageIds.length <= MOST_STAGES_IN_LEGEND ? stageIds.map((id) => [hueOf(id), `stage ${id}`]) : [];
  if (bars.some((bar) => bar.status === 'FAILED')) key.push(['failed', 'failed']);
  if (bars.some((bar) => bar.status === 'KILLED')) key.push(['killed', 'cancelled']);
  if (bars.some((bar) => bar.tasks > 1)) key.push(['', 'short tasks are merged, and paler where the thread was idle between them']);
  return section(title, legend(...key), chart(title, start, end, threads.length * row + 4, (xOf) =>
    threads.map((thread, index) => [rowLabel(index * row + row / 2 + 1, `thread ${thread.thread}`),
      thread.bars.map((bar) => drawBar(bar, index * row + 4, xOf))])));
}

export function memoryChart({ startMicros, endMicros, samples }) {
  const title = 'Memory over time';
  if (samples.length === 0) return section(title, '', empty('No memory of the budget has been seen in use.'));
  const height = 200;
  const peak = Math.max(1024, ...samples.map((sample) => sample.storage + sample.shuffle + sample.working));
  const top = 2 ** Math.ceil(Math.log2(peak));
  const yOf = (bytes) => height - (bytes / top) * (height - 10);
  const layers = [['working', (sample) => sample.storage + sample.shuffle + sample.working],
    ['shuffle', (sample) => sample.storage + sample.shuffle], ['storage', (sample) => sample.storage]];
  return section(title, legend(['storage', 'cached partitions'], ['shuffle', 'shuffles'], ['working', 'tables, buffers and results']),
    chart(title, startMicros, endMicros, height, (xOf) => [
      [0, 0.25, 0.5, 0.75, 1].map((share) => [rowLabel(yOf(share * top), size(share * top)),
        svg('line', { x1: LEFT, x2: xOf(endMicros), y1: yOf(share * top), y2: yOf(share * top), class: 'grid' })]),
      layers.map(([tone, bytesOf]) => {
        const steps = samples.map((sample) => `H${xOf(sample.micros)}V${yOf(bytesOf(sample))}`).join('');
        return svg('path', { class: `mark ${tone}`, d: `M${LEFT} ${height}${steps}H${xOf(endMicros)}V${height}z` });
      })]));
}

// The graph of a job: a box for each stage, from left to right, with its RDDs from top to bottom.

import { plural, shortened } from './format.js';
import { empty, html, legend, section, svg } from './widgets.js';

const MOST_STAGES = 40;
const MOST_RDDS = 12;
const NODE = { width: 204, height: 38, step: 52 };
const BOX = { width: 236, head: 46, gapX: 52, gapY: 16, margin: 16 };

/** Gives each stage a box, just left of the first stage that needs it. */
function arrange(stages) {
  const boxes = new Map(stages.map((stage) => [stage.stageId, { stage, depth: 0, rdds: stage.rdds.slice(-MOST_RDDS) }]));
  for (const box of [...boxes.values()].reverse()) {
    box.parents = box.stage.parentIds.map((id) => boxes.get(id)).filter(Boolean);
    for (const parent of box.parents) parent.depth = Math.max(parent.depth, box.depth + 1);
  }
  const deepest = Math.max(...[...boxes.values()].map((box) => box.depth));
  const bottoms = [];
  for (const box of boxes.values()) {
    box.x = BOX.margin + (deepest - box.depth) * (BOX.width + BOX.gapX);
    box.y = bottoms[box.depth] ?? 2;
    box.height = BOX.head + box.rdds.length * NODE.step;
    bottoms[box.depth] = box.y + box.height + BOX.gapY;
  }
  const width = 2 * BOX.margin + deepest * (BOX.width + BOX.gapX) + BOX.width;
  return { boxes: [...boxes.values()], width, height: Math.max(...bottoms.filter(Boolean)) };
}

const placeOf = (box, index) => ({ x: box.x + (BOX.width - NODE.width) / 2, y: box.y + BOX.head + index * NODE.step });
const edge = (d, tone = '') => svg('path', { d, class: `edge ${tone}`, 'marker-end': 'url(#arrow)' });

function edgesInto(box) {
  const edges = [];
  const middle = NODE.height / 2;
  box.rdds.forEach((rdd, index) => {
    const to = placeOf(box, index);
    for (const id of rdd.parentIds) {
      const source = box.rdds.findIndex((other) => other.id === id);
      if (source < 0) continue;
      const from = placeOf(box, source);
      edges.push(source === index - 1 ? edge(`M${to.x + NODE.width / 2} ${from.y + NODE.height}V${to.y}`)
        : edge(`M${from.x + NODE.width} ${from.y + middle}h9V${to.y + middle}h-9`));
    }
  });
  for (const parent of box.parents) {
    const last = parent.rdds.at(-1);
    const from = placeOf(parent, Math.max(0, parent.rdds.length - 1));
    const to = placeOf(box, Math.max(0, box.rdds.findLastIndex((rdd) => rdd.parentIds.includes(last?.id))));
    const [x, y, bend] = [from.x + NODE.width, from.y + middle, BOX.gapX];
    edges.push(edge(`M${x} ${y}C${x + bend} ${y} ${to.x - bend} ${to.y + middle} ${to.x} ${to.y + middle}`, 'shuffle'));
  }
  return edges;
}

function drawRdd(rdd, { x, y }) {
  const place = rdd.callSite.replace(/^.*? at /, '');
  return svg('g', { class: 'rdd' },
    svg('title', {}, `${rdd.name} [${rdd.id}]\n${rdd.callSite}\n${plural(rdd.numPartitions, 'partition')}`),
    svg('rect', { x, y, width: NODE.width, height: NODE.height, rx: 6, class: rdd.cached ? 'node storage' : 'node' }),
    svg('text', { x: x + 10, y: y + 16, class: 'strong' }, `${shortened(rdd.operation || rdd.name, rdd.cached ? 15 : 22)} [${rdd.id}]`),
    rdd.cached && svg('text', { x: x + NODE.width - 8, y: y + 16, 'text-anchor': 'end', class: 'toned storage' }, 'cached'),
    svg('text', { x: x + 10, y: y + 31, class: 'soft' }, shortened(/RDD$/.test(rdd.name) ? place : `${place} · ${rdd.name.split('/').at(-1)}`, 33)));
}

function drawStage(view, box) {
  const { stage, x, y } = box;
  const hidden = stage.rdds.length - box.rdds.length;
  return svg('g', { class: view.stateOf(stage) },
    svg('rect', { x, y, width: BOX.width, height: box.height, rx: 8, class: 'box' }),
    svg('a', { href: view.stageLink(stage) }, svg('text', { x: x + 16, y: y + 20, class: 'strong' }, `Stage ${stage.stageId}`)),
    svg('text', { x: x + BOX.width - 16, y: y + 20, 'text-anchor': 'end', class: 'toned' }, view.stateOf(stage)),
    svg('text', { x: x + 16, y: y + 36, class: 'soft' }, plural(stage.numTasks, 'task'), hidden > 0 && ` · ${hidden} earlier RDDs not shown`),
    box.rdds.map((rdd, index) => drawRdd(rdd, placeOf(box, index))));
}

/** `attempts` are stages with their RDDs, parents first. */
export function dag(view, attempts) {
  const stages = [...new Map(attempts.map((stage) => [stage.stageId, stage])).values()];
  if (stages.length === 0) return section('Graph', '', empty('Its stages are no longer retained.'));
  const { boxes, width, height } = arrange(stages.slice(-MOST_STAGES));
  const arrow = svg('marker', { id: 'arrow', markerWidth: 7, markerHeight: 8, refX: 7, refY: 4, orient: 'auto', markerUnits: 'userSpaceOnUse' },
    svg('path', { d: 'M0 0L7 4L0 8z' }));
  return section(stages.length > MOST_STAGES ? `Graph of the last ${MOST_STAGES} of ${stages.length} stages` : 'Graph',
    stages.length > 1 && legend(['storage', 'cached'], ['shuffle', 'from another stage'], ['skipped', 'skipped, as its output exists or is not needed']),
    html('div', { class: 'scroll dag' },
      svg('svg', { width, height, role: 'img', 'aria-label': 'Stages and their RDDs' },
        arrow, boxes.map((box) => drawStage(view, box)), boxes.map(edgesInto))));
}

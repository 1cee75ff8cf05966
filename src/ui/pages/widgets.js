// The parts of a page. Every string becomes a text node, so nothing that a user wrote is ever parsed as HTML.

import { count, duration, size } from './format.js';

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
export const replace = (element, ...children) => element.replaceChildren(...present(children));

export const link = (href, ...text) => html('a', { href }, text);
export const small = (...text) => html('small', {}, text);
export const pill = (state) => html('span', { class: `pill ${state}` }, state);
export const empty = (text) => html('p', { class: 'empty' }, text);
export const heading = (...parts) => html('h1', {}, parts);
export const note = (tone, title, ...body) => html('div', { class: `note ${tone}` }, html('b', {}, title), body);

export const section = (title, aside, ...body) =>
  html('section', {}, title && html('div', { class: 'title' }, html('h2', {}, title), aside), body);

/** Takes pairs of a label and a value, and leaves out those without a value. */
export const figures = (...pairs) =>
  html('div', { class: 'figures' },
    pairs.map(([label, value]) => value && html('div', {}, small(label), html('b', {}, value))));

export const legend = (...pairs) =>
  html('div', { class: 'legend' }, pairs.map(([tone, label]) => html('span', {}, html('i', { class: tone }), label)));

/** `parts` are pairs of a tone and an amount. */
export function meter(total, parts, ...label) {
  const pieces = parts.map(([tone, amount]) => {
    const piece = html('i', { class: tone });
    piece.style.width = `${total > 0 ? (100 * amount) / total : 0}%`;
    return piece;
  });
  return html('div', { class: 'progress' }, html('span', { class: 'track' }, pieces), html('span', {}, label));
}

/**
 * A column has a `title`, a `cell` function and perhaps a `kind`, which is a class. One with `showIf` appears only
 * if that holds for some row. `sort` is a link that orders by it, and `order` says how it is ordered now.
 */
export function table(rows, columns, whenEmpty = 'None.') {
  if (rows.length === 0) return empty(whenEmpty);
  const shown = columns.filter((column) => !column.showIf || rows.some(column.showIf));
  const arrows = { ascending: ' ↑', descending: ' ↓' };
  const head = shown.map(({ title, kind, sort, order }) =>
    html('th', { class: kind, 'aria-sort': order }, sort ? link(sort, title) : title, arrows[order]));
  const body = rows.map((row) => html('tr', {}, shown.map(({ cell, kind }) => html('td', { class: kind }, cell(row)))));
  return html('div', { class: 'scroll' }, html('table', {}, html('thead', {}, html('tr', {}, head)), html('tbody', {}, body)));
}

export const numberColumn = (title, cell) => ({ title, cell, kind: 'number' });
export const sizeColumn = (title, bytesOf) =>
  ({ ...numberColumn(title, (row) => bytesOf(row) > 0 && size(bytesOf(row))), showIf: bytesOf });
export const durationColumn = numberColumn('Duration', (row) => duration(row.durationMicros));

export const PAGE_LENGTH = 50;

export function pager(view, total) {
  if (total <= PAGE_LENGTH && view.offset === 0) return undefined;
  const last = Math.max(0, Math.floor((total - 1) / PAGE_LENGTH) * PAGE_LENGTH);
  const step = (label, offset) =>
    offset < 0 || offset > last || offset === view.offset ? html('span', { class: 'soft' }, label)
      : link(view.with({ offset }), label);
  return html('div', { class: 'pager' },
    `${count(view.offset + 1)}–${count(Math.min(total, view.offset + PAGE_LENGTH))} of ${count(total)}`,
    step('First', 0), step('Previous', view.offset - PAGE_LENGTH), step('Next', view.offset + PAGE_LENGTH), step('Last', last));
}

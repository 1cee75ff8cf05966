// Shows the page that the address names, as #/APPLICATION/PAGE/ARGUMENTS?QUERY, and keeps it up to date.

import { jobs, stages } from './job_pages.js';
import { accumulators, advice, applications, environment, errors, executors, memory, storage } from './other_pages.js';
import { html, link, note, pill, replace } from './widgets.js';

const PAGES = new Map(Object.entries({ jobs, stages, storage, memory, executors, accumulators, errors, advice, environment }));
const REFRESH_MILLIS = 1000;
/** A page that is slow to make is refreshed less often, so that watching a job takes little from it. */
const REST_FACTOR = 10;

class Unreachable extends Error {}

async function get(route) {
  const response = await fetch(`api/v1/${route}`).catch(() => { throw new Unreachable(); });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** What a page knows about where it is. */
class View {
  constructor(hash) {
    const [path, query] = hash.replace(/^#?\/?/, '').split('?');
    this.path = path;
    [this.application, this.page = 'jobs', ...this.arguments] = path.split('/').filter(Boolean);
    if (this.application) this.application = encodeURIComponent(decodeURIComponent(this.application));
    this.query = new URLSearchParams(query);
    this.offset = Math.max(0, parseInt(this.query.get('offset'), 10) || 0);
  }

  get(route) { return get(`applications/${this.application}/${route}`); }
  link(...parts) { return `#/${[this.application, ...parts].join('/')}`; }
  stageLink({ stageId, attemptId = 0 }) { return this.link('stages', stageId, attemptId); }
  with(changes) { return `#/${this.path}?${new URLSearchParams({ ...Object.fromEntries(this.query), ...changes })}`; }

  /** One word for a job, stage or task. */
  stateOf({ status, cancelled }) {
    if (cancelled || status === 'KILLED') return 'cancelled';
    if (status === 'RUNNING' || status === 'ACTIVE') return this.overview.application.state === 'running' ? 'running' : 'unfinished';
    return status === 'COMPLETE' || status === 'SUCCESS' ? 'succeeded' : status.toLowerCase();
  }
}

function header(view) {
  const brand = html('a', { class: 'brand', href: '#/' }, html('img', { src: 'icon.svg', alt: '', width: 20 }), 'Tindra');
  if (!view?.overview) return brand;
  const { application, advice: notes, numErrors } = view.overview;
  const badges = { advice: notes.length, errors: numErrors };
  const tabs = [...PAGES.keys()].map((page) =>
    html('a', { href: view.link(page), 'aria-current': page === view.page ? 'page' : undefined },
      page[0].toUpperCase() + page.slice(1), badges[page] > 0 && html('b', {}, badges[page])));
  return [brand, html('nav', {}, tabs), html('span', { class: 'app' }, application.name), pill(application.state)];
}

function warningAbout({ state, damage }) {
  if (!damage) return undefined;
  return note('failed', state === 'crashed' ? 'This application ended without stopping its context' : 'This event log is damaged',
    html('p', {}, `${damage} The pages show what came before.`));
}

/** Returns the content, and whether it may change. */
async function load(view, isFirst) {
  if (!view.application) {
    const all = await get('applications');
    if (!isFirst || all.length !== 1) return [applications(view, all), true];
    view.application = encodeURIComponent(all[0].id);
    view.path = `${view.application}/jobs`;
    history.replaceState(null, '', `#/${view.path}`);
  }
  view.overview = await view.get('overview');
  const { application } = view.overview;
  if (!PAGES.has(view.page)) throw new Error(`unknown page: ${view.page}`);
  return [[warningAbout(application), await PAGES.get(view.page)(view, ...view.arguments)], application.state === 'running'];
}

function show(view, content) {
  const main = document.querySelector('main');
  const isSamePage = main.dataset.path === view?.path;
  const scrolled = [...main.querySelectorAll('.scroll')].map((pane) => [pane.scrollLeft, pane.scrollTop]);
  const focused = document.activeElement?.getAttribute('href');
  replace(document.querySelector('header'), header(view));
  replace(main, content);
  main.dataset.path = view?.path;
  document.title = view?.overview ? `${view.overview.application.name} · ${view.page} · Tindra` : 'Tindra';
  if (!isSamePage) return scrollTo(0, 0);
  main.querySelectorAll('.scroll').forEach((pane, index) => pane.scrollTo(...(scrolled[index] ?? [0, 0])));
  return [...document.links].find((each) => each.getAttribute('href') === focused)?.focus({ preventScroll: true });
}

let turn = 0;
let timer;

async function refresh() {
  clearTimeout(timer);
  const myTurn = ++turn;
  const started = performance.now();
  let view;
  let content;
  let mayChange = true;
  try {
    view = new View(location.hash);
    [content, mayChange] = await load(view, myTurn === 1);
  } catch (error) {
    if (!(error instanceof Unreachable))
      content = note('failed', 'This page cannot be shown', html('p', {}, `${error.message}. `, link('#/', 'See all applications.')));
  }
  if (myTurn !== turn) return;
  document.getElementById('offline').hidden = Boolean(content);
  if (content) show(view, content);
  if (mayChange) refreshAfter(Math.max(REFRESH_MILLIS, REST_FACTOR * (performance.now() - started)));
}

/** Waits while nobody is looking, or while text is selected. */
function refreshAfter(millis) {
  timer = setTimeout(() => (document.hidden || !getSelection().isCollapsed ? refreshAfter(REFRESH_MILLIS) : refresh()), millis);
}

addEventListener('hashchange', refresh);
addEventListener('resize', () => { clearTimeout(timer); refreshAfter(100); });
refresh();

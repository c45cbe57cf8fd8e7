/** Runs in the report. It only moves what the page holds, and never makes markup out of text. */
export const SCRIPT: string = `
const byId = (id) => document.getElementById(id);
const steps = JSON.parse(byId('steps')?.textContent ?? '[]');
const scrub = byId('scrub');
const isTrouble = (step) => step.hasFinding || step.ending !== 'verified';
const map = document.querySelector('.site');
const wholeMap = map?.getAttribute('viewBox');
let current = -1;
let drawn = '';
let timer;

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const shape = (tag, attributes) => set(document.createElementNS(byId('strip').namespaceURI, tag), attributes);
const placed = ([x, y, yaw]) => 'translate(' + x + ' ' + y + ') rotate(' + (yaw * 180) / Math.PI + ')';
const box = ([width, height]) => ({ x: -width / 2, y: -height / 2, width, height });

function poseAt(track, seconds) {
  const next = track.findIndex(([at]) => at > seconds);
  if (next <= 0) return track.at(next)?.slice(1);
  const [from, to] = [track[next - 1], track[next]];
  const share = (seconds - from[0]) / (to[0] - from[0]);
  const turn = Math.atan2(Math.sin(to[3] - from[3]), Math.cos(to[3] - from[3]));
  return [from[1] + share * (to[1] - from[1]), from[2] + share * (to[2] - from[2]), from[3] + share * turn];
}

function drawCartons(index, isOver) {
  const cartons = new Map();
  for (const [at, step] of steps.slice(0, index + 1).entries()) {
    for (const move of at < index || isOver ? [...step.before, ...step.after] : step.before) cartons.set(move.id, move);
  }
  const standing = [...cartons.values()].filter(({ pose }) => pose);
  const subject = standing.find(({ id }) => id === steps[index].carton);
  byId('subject').firstChild.textContent = subject?.id ?? '';
  if (subject) {
    const [x, y] = subject.pose;
    const awayFromRobot = steps[index].track.at(-1)?.[2] > y ? -1 : 1;
    set(byId('subject'), { transform: placed([x, y + awayFromRobot * byId('subject').dataset.offset, 0]) });
  }
  byId('cartons').replaceChildren(...standing.map(({ id, pose, size }) => {
    const carton = shape('rect', { ...box(size), transform: placed(pose) });
    carton.appendChild(shape('title', {})).textContent = id;
    return carton;
  }));
}

function drawMap(index, seconds) {
  const step = steps[index];
  const isOver = seconds >= step.seconds;
  const pose = poseAt(step.track, seconds);
  set(byId('robot'), pose ? { visibility: 'visible', transform: placed(pose) } : { visibility: 'hidden' });
  set(byId('load'), box((!(isOver && step.after.some((move) => move.pose)) && step.load) || [0, 0]));
  const [, , width, height] = wholeMap.split(' ').map(Number);
  const zoom = Math.min(1, 9 / Math.max(width, height));
  const around = pose && [pose[0] - (zoom * width) / 2, -pose[1] - (zoom * height) / 2, zoom * width, zoom * height];
  set(map, { viewBox: byId('close').checked && around ? around.join(' ') : wholeMap });
  const sighting = step.sightings.findLast(([at]) => at <= seconds && seconds < at + 0.6);
  const people = sighting?.[1] ?? (seconds >= step.seconds - 2 ? step.people : []);
  byId('people').replaceChildren(...people.map(([cx, cy]) => shape('circle', { class: 'person', cx, cy, r: 0.25 })));
  if (drawn !== index + ' ' + isOver) drawCartons(index, isOver);
  drawn = index + ' ' + isOver;
}

function choose(index) {
  document.querySelector('.route.current')?.classList.remove('current');
  byId('r' + steps[index].seq)?.classList.add('current');
  const block = byId('a' + steps[index].seq);
  const heading = document.createElement('h3');
  heading.append(...['.seq', '.what', '.how'].flatMap((part) => [block.querySelector(part).cloneNode(true), ' ']));
  byId('now').replaceChildren(heading, block.querySelector('.body').cloneNode(true));
  byId('now').querySelector('.jump')?.remove();
  current = index;
}

function show(time) {
  scrub.value = time;
  const now = Number(scrub.value);
  const index = steps.findLastIndex(({ start }) => start <= now);
  const seconds = now - steps[index].start;
  if (index !== current) choose(index);
  if (byId('robot')) drawMap(index, seconds);
  const x = (100 * now) / scrub.max + '%';
  set(byId('cursor'), { x1: x, x2: x });
  byId('clock').textContent = 'Action ' + (index + 1) + ' of ' + steps.length + ', ' + Math.floor(seconds) + ' s in';
  scrub.setAttribute('aria-valuetext', byId('clock').textContent + ': ' + byId('now').firstChild.textContent);
}

const goTo = (index) => show(steps[Math.max(0, index)]?.start ?? scrub.max);
const advance = (seconds) => show(Number(scrub.value) + seconds);

function play() {
  if (!timer && scrub.value === scrub.max) show(0);
  timer = timer ? clearInterval(timer) : setInterval(() => (scrub.value === scrub.max ? play() : advance(0.25)), 40);
  byId('play').textContent = timer ? 'Pause' : 'Play';
}

function follow(hash) {
  const index = steps.findIndex(({ seq }) => '#a' + seq === hash);
  if (index < 0) return;
  goTo(index);
  byId('replay').scrollIntoView();
  byId('now').focus({ preventScroll: true });
}

if (steps.length > 0) {
  const keys = {
    ArrowRight: () => advance(1),
    ArrowLeft: () => advance(-1),
    PageDown: () => goTo(current + 1),
    PageUp: () => goTo(current - 1),
  };
  scrub.addEventListener('input', () => show(scrub.value));
  scrub.addEventListener('keydown', (event) => {
    if (!keys[event.key] || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  byId('strip').addEventListener('click', (event) => {
    const { left, width } = byId('strip').getBoundingClientRect();
    show(((event.clientX - left) / width) * scrub.max);
  });
  byId('close').addEventListener('input', () => advance(0));
  byId('play').addEventListener('click', play);
  byId('previous').addEventListener('click', keys.PageUp);
  byId('next').addEventListener('click', keys.PageDown);
  byId('trouble').disabled = !steps.some(isTrouble);
  byId('trouble').addEventListener('click', () => {
    const later = steps.findIndex((step, index) => index > current && isTrouble(step));
    goTo(later < 0 ? steps.findIndex(isTrouble) : later);
  });

  const blocks = steps.map(({ seq }) => byId('a' + seq));
  for (const block of blocks) {
    const link = set(document.createElement('a'), { class: 'jump', href: '#' + block.id });
    link.textContent = 'Show on the map';
    block.querySelector('.body').append(link);
  }
  document.addEventListener('click', (event) => {
    const hash = event.target.closest('a')?.hash ?? '';
    if (!/^#a\\d+$/.test(hash)) return;
    event.preventDefault();
    history.pushState(null, '', hash);
    follow(hash);
  });
  addEventListener('hashchange', () => follow(location.hash));
  byId('sift').addEventListener('input', () => {
    const words = byId('words').value.toLowerCase();
    for (const [index, block] of blocks.entries()) {
      block.hidden = (byId('only').checked && !isTrouble(steps[index])) || !block.textContent.toLowerCase().includes(words);
    }
    byId('sifted').textContent = blocks.filter(({ hidden }) => !hidden).length + ' of ' + blocks.length;
  });
  goTo(steps.findIndex(({ hasFinding }) => hasFinding));
  follow(location.hash);
}
`;

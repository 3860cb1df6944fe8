// Names and paths come from the traced program, so they reach the page only as textContent or canvas text.

/**
 * @typedef {object} Report
 * @property {string[]} processes
 * @property {string[]} notes
 * @property {string[][][]} tables
 * @property {{title: string, steps: string[]}[]} findings
 * @property {string[]} tracks
 * @property {string[]} texts
 * @property {number[]} spans
 * @property {number[]} arrows
 */

/**
 * Times are in nanoseconds. `reach` is the latest end of this span and those before it on its track.
 * @typedef {{start: number, end: number, reach: number, name: number, site: number, failure: number}} Span
 */

const ROW = 24, AXIS = 22, LABELS = 220, MAX_ARROWS = 300;
const HINT = "Scroll or press + and - to zoom, drag or press the arrows to move, double-click to see everything.";

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {Report} */
const report = JSON.parse(find("#report").textContent ?? "");

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 */
function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function showSummary() {
  for (const line of report.processes) add(find("#processes"), "p", line);
  for (const finding of report.findings) {
    const box = add(find("#findings"), "div");
    box.className = "finding";
    add(box, "strong", finding.title);
    for (const step of finding.steps) add(box, "p", step);
  }
  if (report.findings.length === 0) add(find("#findings"), "p", "No findings.");
  for (const note of report.notes) add(find("#findings"), "p", "Note: " + note);
  for (const rows of report.tables) {
    const table = add(find("#tables"), "table");
    rows.forEach((cells, i) => {
      const row = add(table, "tr");
      for (const cell of cells) add(row, i === 0 ? "th" : "td", cell);
    });
  }
}

function readTracks() {
  const tracks = report.tracks.map(() => /** @type {Span[]} */ ([]));
  for (let i = 0; i < report.spans.length; i += 6) {
    const [track, start, duration, name, site, failure] = report.spans.slice(i, i + 6);
    tracks[track].push({ start, end: start + duration, reach: 0, name, site, failure });
  }
  for (const spans of tracks) {
    let reach = -Infinity;
    for (const span of spans.sort((a, b) => a.start - b.start)) span.reach = reach = Math.max(reach, span.end);
  }
  return tracks;
}

const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const tracks = readTracks();
const first = Math.min(...tracks.map((spans) => spans[0]?.start ?? Infinity));
const whole = Math.max(1, ...tracks.map((spans) => (spans[spans.length - 1]?.reach ?? 0) - first));
const view = { start: first, length: whole };

const plotWidth = () => Math.max(canvas.clientWidth - LABELS, 1);

/** @param {number} x */
const timeAt = (x) => view.start + ((x - LABELS) / plotWidth()) * view.length;

/** @param {number} ns */
function timeText(ns, step = ns / 100) {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.max(ns, step, 1)) / 3)));
  const decimals = Math.max(0, Math.ceil(3 * unit - Math.log10(Math.max(step, 1))));
  return (ns / 1000 ** unit).toFixed(decimals) + " " + ["ns", "µs", "ms", "s"][unit];
}

/**
 * The index of the first span that reaches a time.
 * @param {Span[]} spans
 * @param {number} time
 */
function firstReaching(spans, time) {
  let low = 0;
  for (let high = spans.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (spans[middle].reach < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Spans that end within a pixel already drawn are skipped, so the work depends on the width alone.
 * @param {Span[]} spans
 * @param {number} y
 * @param {number} scale pixels for each nanosecond
 */
function drawTrack(spans, y, scale) {
  const end = view.start + view.length;
  for (let i = firstReaching(spans, view.start); i < spans.length && spans[i].start <= end; ) {
    const span = spans[i];
    const from = Math.max(span.start, view.start), x = LABELS + (from - view.start) * scale;
    const width = Math.max((Math.min(span.end, end) - from) * scale, 1);
    pen.fillStyle = span.failure ? "#e33" : `hsl(${40 + ((span.name * 67) % 280)} 60% 70%)`;
    pen.fillRect(x, y + 3, width > 3 ? width - 1 : width, ROW - 6);
    const letters = Math.floor((width - 6) / pen.measureText("m").width);
    pen.fillStyle = "#111";
    if (letters > 2) pen.fillText(report.texts[span.name].slice(0, letters), x + 3, y + 16);
    i = Math.max(i + 1, firstReaching(spans, from + 1 / scale));
  }
}

/** @param {number} scale */
function drawArrows(scale) {
  const end = view.start + view.length, a = report.arrows, visible = [];
  for (let i = 0; i < a.length && visible.length <= MAX_ARROWS; i += 4) {
    if (a[i + 3] >= view.start && a[i + 3] <= end) visible.push(i);
  }
  if (visible.length > MAX_ARROWS) return; // they would hide the commands
  pen.beginPath();
  for (const i of visible) {
    const [x0, x1] = [a[i + 1], a[i + 3]].map((time) => LABELS + Math.max(time - view.start, 0) * scale);
    const [y0, y1] = [a[i], a[i + 2]].map((track) => AXIS + (track + 0.5) * ROW);
    const angle = Math.atan2(y1 - y0, x1 - x0);
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    for (const side of [-0.5, 0.5]) {
      pen.moveTo(x1, y1);
      pen.lineTo(x1 - 6 * Math.cos(angle + side), y1 - 6 * Math.sin(angle + side));
    }
  }
  pen.stroke();
}

function draw() {
  const height = AXIS + ROW * tracks.length, ink = getComputedStyle(canvas).color;
  canvas.style.height = height + "px";
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px monospace";
  pen.strokeStyle = ink;
  const scale = plotWidth() / view.length, least = 110 / scale, power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((n) => n * power >= least) ?? 10);
  for (let time = Math.ceil(view.start / step) * step; time < view.start + view.length; time += step) {
    const x = LABELS + (time - view.start) * scale;
    pen.fillStyle = "#8884";
    pen.fillRect(x, 0, 1, height);
    pen.fillStyle = ink;
    pen.fillText(timeText(time, step), x + 4, 14);
  }
  drawArrows(scale);
  tracks.forEach((spans, i) => {
    pen.fillStyle = ink;
    pen.fillText(report.tracks[i].slice(0, 31), 6, AXIS + i * ROW + 16);
    drawTrack(spans, AXIS + i * ROW, scale);
  });
}

/**
 * @param {number} start
 * @param {number} length
 */
function look(start, length) {
  view.length = length;
  view.start = Math.max(first, Math.min(start, first + whole - length));
  draw();
}

/**
 * @param {number} time which stays where it is
 * @param {number} factor
 */
function zoom(time, factor) {
  const length = Math.min(Math.max(view.length * factor, 100), whole);
  look(time - ((time - view.start) * length) / view.length, length);
}

/** @param {MouseEvent} event */
function describe(event) {
  const track = Math.floor((event.offsetY - AXIS) / ROW), spans = tracks[track] ?? [];
  if (event.offsetX < LABELS) return report.tracks[track] ?? HINT;
  const span = spans[firstReaching(spans, timeAt(event.offsetX - 2))];
  if (!span || span.start > timeAt(event.offsetX + 2)) return HINT;
  const [name, site, failure] = [span.name, span.site, span.failure].map((i) => report.texts[i]);
  return `${name}: ${timeText(span.end - span.start)}, from ${site} ${failure}`;
}

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(timeAt(event.offsetX), Math.exp(event.deltaY / 300));
});
canvas.addEventListener("pointermove", (event) => {
  if (event.buttons) look(view.start - (event.movementX / plotWidth()) * view.length, view.length);
  find("#detail").textContent = describe(event);
});
canvas.addEventListener("keydown", (event) => {
  const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key], move = { ArrowLeft: -0.2, ArrowRight: 0.2 }[event.key];
  if (factor) zoom(view.start + view.length / 2, factor);
  if (move) look(view.start + move * view.length, view.length);
});
canvas.addEventListener("dblclick", () => look(first, whole));
addEventListener("resize", draw);

showSummary();
find("#detail").textContent = HINT;
draw();

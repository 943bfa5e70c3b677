// The time axis. Only what is in view is drawn, so an hour costs no more than a minute.
// The report holds this module inline, and the review page imports it.

export const $ = (id) => document.getElementById(id);
const chart = $("chart");
const overview = $("overview");

const GUTTER = 92;
const MIN_SPAN_S = 1;
const LANES = { strokes: [28, 68], speed: [80, 164], pitch: [180, 270], words: [284, 338] };
const WORD_HEIGHT = 24;
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200];

let data;
let player; // a video element, or anything with its clock, play, pause and events
let slot = null; // of the line that is being edited
const view = { start: 0, span: 1 };
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const plotWidth = () => chart.clientWidth - GUTTER;
const timeAt = (x) => view.start + ((x - GUTTER) / plotWidth()) * view.span;
let queued = false;
let chosenSpan; // the reader's, which a long slot widens only while it is shown

// The items, sorted and each starting with [start, end], that touch a stretch of time.
function between(items, from, to) {
  const firstWhere = (test) => {
    let [low, high] = [0, items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (test(items[middle])) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return items.slice(firstWhere((item) => item[1] >= from), firstWhere((item) => item[0] > to));
}

export function clock(exact, decimals) {
  const time = Number(exact.toFixed(decimals)); // or 59.97 would be 0:60.0
  const pad = (text, length) => String(text).padStart(length, "0");
  const minutes = Math.floor(time / 60);
  const start = minutes >= 60 ? `${Math.floor(minutes / 60)}:${pad(minutes % 60, 2)}` : minutes;
  return `${start}:${pad((time % 60).toFixed(decimals), decimals ? decimals + 3 : 2)}`;
}

// A cleared canvas, in CSS pixels and the page's colours.
function painter(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  pen.lineJoin = pen.lineCap = "round";
  const style = getComputedStyle(canvas);
  const colours = {};
  const use = (name, alpha = 1) => {
    pen.fillStyle = pen.strokeStyle = colours[name] ??= style.getPropertyValue(`--${name}`);
    pen.globalAlpha = alpha;
  };
  const box = (name, alpha, ...rectangle) => {
    use(name, alpha);
    pen.fillRect(...rectangle);
  };
  const text = (name, words, x, y, font = "11px", align = "left") => {
    use(name);
    pen.font = `${font} system-ui, sans-serif`;
    pen.textAlign = align;
    pen.fillText(words, x, y);
  };
  return { pen, width, height, use, box, text };
}

function drawLabels({ box, text, width }) {
  for (const [lane, title, unit, colour] of [
    ["strokes", "Strokes", "salience", "ink"],
    ["speed", "Hand speed", "shoulders/s", "hand"],
    ["pitch", "Pitch", "Hz", "pitch"],
    ["words", "Words", "", "ink"],
  ]) {
    const [top, bottom] = LANES[lane];
    const middle = (top + bottom) / 2;
    text(colour, title, 0, unit ? middle - 7 : top + WORD_HEIGHT / 2, "600 12px");
    text("soft", unit, 0, middle + 8);
    if (unit) box("rule", 1, GUTTER, bottom, width, 1);
    if (data[lane].points) {
      text("soft", data[lane].high, GUTTER - 6, top + 2, "10px", "right");
      text("soft", data[lane].low, GUTTER - 6, bottom - 2, "10px", "right");
    }
  }
}

function drawTicks({ box, text }, x) {
  const step = TICKS_S.find((s) => (s / view.span) * plotWidth() >= 70) ?? TICKS_S.at(-1);
  for (let n = Math.floor(view.start / step); n * step <= view.start + view.span; n++) {
    const left = Math.round(x(n * step));
    box("rule", 0.6, left, 4, 1, LANES.pitch[1] - 4);
    text("soft", clock(n * step, step < 1 ? 1 : 0), left + 5, 10);
  }
}

function drawCurve({ pen, use }, x, lane, colour, filled) {
  const { points, step } = data[lane];
  const [top, bottom] = LANES[lane];
  // Zoomed out, a pixel shows its highest point. The groups are fixed, so scrolling is steady.
  const group = Math.ceil(view.span / step / plotWidth());
  const first = Math.floor(view.start / step / group) * group;
  const last = Math.min(points.length, (view.start + view.span) / step + 2 * group);
  const runs = [[]];
  for (let index = first; index < last; index += group) {
    let peak = 0;
    for (let i = index; i < index + group; i++) if (points[i] > peak) peak = points[i];
    if (peak) runs.at(-1).push([x(index * step), bottom - ((peak - 1) / 254) * (bottom - top)]);
    else if (runs.at(-1).length) runs.push([]);
  }
  pen.lineWidth = group > 2 ? 1 : 1.75;
  for (const run of runs.filter((run) => run.length)) {
    pen.beginPath();
    pen.moveTo(...run[0]);
    for (const point of run) pen.lineTo(...point);
    use(colour);
    pen.stroke();
    if (!filled) continue;
    pen.lineTo(run.at(-1)[0], bottom);
    pen.lineTo(run[0][0], bottom);
    use(colour, 0.14);
    pen.fill();
  }
}

function drawStrokes({ pen, use, box, text }, x, close) {
  const [top, bottom] = LANES.strokes;
  // The two hands' strokes overlap, so the search looks a little wider than the view.
  const strokes = between(data.strokes, view.start - 5, view.start + view.span + 5);
  let free = 0; // where the last figure ended
  for (const [start, end, apex, salience, , followed, surprisal] of strokes) {
    const colour = followed ? "accent" : "free";
    const y = bottom - 4 - salience * (bottom - top - 8);
    box(colour, close ? 1 : 0.6, x(apex) - 0.75, y, 1.5, bottom - y);
    if (!close) continue;
    box(colour, 0.45, x(start), bottom - 3, x(end) - x(start), 3);
    use(colour);
    pen.beginPath();
    pen.arc(x(apex), y, 4, 0, 2 * Math.PI);
    pen.fill();
    if (surprisal === null || x(apex) < free) continue;
    const figure = `${surprisal.toFixed(1)} bits`;
    text("soft", figure, x(apex) + 7, y, "10px");
    free = x(apex) + 9 + pen.measureText(figure).width;
  }
}

function drawWords({ pen, use, box, text }, x) {
  const [top] = LANES.words;
  const words = between(data.words, view.start - 1, view.start + view.span + 1);
  const hanging = [];
  for (const [start, end, word, apex] of words) {
    const accented = apex !== null;
    const [left, width] = [x(start), Math.max(1, x(end) - x(start) - 1.5)];
    if (accented) {
      use("accent", 0.7);
      pen.lineWidth = 1;
      pen.setLineDash([2, 4]);
      pen.beginPath();
      pen.moveTo(x(apex), LANES.strokes[1]);
      pen.lineTo(x(apex), top - 10);
      pen.lineTo(clamp(x(apex), left, left + width), top);
      pen.stroke();
      pen.setLineDash([]);
    }
    use(accented ? "accent" : "chip");
    pen.beginPath();
    pen.roundRect(left, top, width, WORD_HEIGHT, 5);
    pen.fill();
    const font = accented ? "600 12px" : "12px";
    pen.font = `${font} system-ui, sans-serif`;
    const needed = pen.measureText(word).width;
    const middle = left + width / 2;
    if (needed <= width - 2) {
      text(accented ? "card" : "ink", word, middle, top + WORD_HEIGHT / 2 + 1, font, "center");
    } else if (accented || view.span < plotWidth() / 60) {
      hanging.push({ word, middle, needed, font, accented });
    }
  }
  // A word that is quicker to say than to write hangs below its box. Accents get the room first.
  const hung = [];
  for (const one of hanging.sort((a, b) => b.accented - a.accented)) {
    const { word, middle, needed, font, accented } = one;
    if (hung.some((other) => 2 * Math.abs(other.middle - middle) < other.needed + needed + 8)) continue;
    box("free", 0.6, middle - 0.5, top + WORD_HEIGHT, 1, 6);
    text(accented ? "accent" : "ink", word, middle, top + WORD_HEIGHT + 15, font, "center");
    hung.push(one);
  }
}

function drawLines({ box }, x, lines, top, height) {
  for (const [start, end] of lines) box("free", 0.45, x(start), top, x(end) - x(start), height);
  for (const [start, end] of lines.filter((line) => line[3])) {
    box("warn", 0.9, x(start), top, Math.max(2, x(end) - x(start)), height);
  }
}

function drawChart() {
  const paint = painter(chart);
  const { pen, width, height, box, text } = paint;
  const scale = plotWidth() / view.span;
  const x = (time) => GUTTER + (time - view.start) * scale;
  const close = scale >= 12;
  drawLabels(paint);
  pen.beginPath();
  pen.rect(GUTTER, 0, width, height);
  pen.clip();
  if (slot) box("pitch", 0.07, x(slot.start_s), 20, x(slot.end_s) - x(slot.start_s), height);
  drawTicks(paint, x);
  drawCurve(paint, x, "speed", "hand", true);
  drawCurve(paint, x, "pitch", "pitch", false);
  drawStrokes(paint, x, close);
  const lines = between(data.lines, view.start, view.start + view.span);
  if (close) drawWords(paint, x);
  else drawLines(paint, x, lines, LANES.words[0], WORD_HEIGHT);
  if (!data.speed.seen) text("soft", "No hands were tracked", GUTTER + 12, 122, "12px");
  box("ink", 1, x(player.currentTime) - 0.75, 20, 1.5, LANES.words[0] + WORD_HEIGHT - 16);
}

function drawOverview() {
  const paint = painter(overview);
  const { pen, width, height, use, box, text } = paint;
  const x = (time) => GUTTER + (time / data.duration) * (width - GUTTER);
  text("soft", "Whole video", 0, height / 2);
  drawLines(paint, x, data.lines, 7, height - 14);
  const shown = [x(view.start), 1, Math.max(3, x(view.span) - GUTTER - 1), height - 2];
  box("pitch", 0.12, ...shown);
  use("pitch");
  pen.strokeRect(...shown);
  box("ink", 1, x(player.currentTime) - 0.75, 0, 1.5, height);
}

function redraw() {
  if (queued) return;
  queued = true;
  requestAnimationFrame(() => {
    queued = false;
    if (!player.paused) {
      follow();
      redraw();
    }
    drawChart();
    drawOverview();
    const caption = between(data.lines, player.currentTime, Infinity)[0]?.[2] ?? "";
    if ($("caption").textContent !== caption) $("caption").textContent = caption;
  });
}

function show(start, span = view.span) {
  view.span = clamp(span, MIN_SPAN_S, data.duration);
  view.start = clamp(start, 0, data.duration - view.span);
  redraw();
}

const inView = (time) => time >= view.start && time <= view.start + view.span;
let followedTime = 0;

// Turn the page when the playhead leaves it, but stay where the reader has scrolled to.
function follow(always) {
  const time = player.currentTime;
  if (!inView(time) && (always || inView(followedTime))) show(time - view.span / 20);
  followedTime = time;
}

export function zoom(factor, around) {
  around ??= inView(player.currentTime) ? player.currentTime : view.start + view.span / 2;
  const span = clamp(view.span * factor, MIN_SPAN_S, data.duration);
  chosenSpan = span;
  show(around - ((around - view.start) * span) / view.span, span);
}

export function seek(time) {
  player.currentTime = clamp(time, 0, data.duration);
  follow(true);
  redraw();
}

let drag = null;
chart.onpointerdown = (event) => {
  drag = { x: event.offsetX, start: view.start, moved: false };
  chart.setPointerCapture(event.pointerId);
};
chart.onpointermove = (event) => {
  if (drag) {
    drag.moved ||= Math.abs(event.offsetX - drag.x) > 4;
    if (drag.moved) show(drag.start - ((event.offsetX - drag.x) / plotWidth()) * view.span);
    return;
  }
  const time = timeAt(event.offsetX);
  const [stroke] = event.offsetY < LANES.speed[1] ? between(data.strokes, time, time) : [];
  chart.title = stroke
    ? `${stroke[4]} hand, apex at ${clock(stroke[2], 1)}, salience ${stroke[3]}` +
      (stroke[6] === null ? "" : `, surprisal ${stroke[6].toFixed(1)} bits`)
    : (between(data.words, time, time)[0]?.[2] ?? "");
};
chart.onpointerup = (event) => {
  if (drag && !drag.moved && event.offsetX >= GUTTER) {
    const time = timeAt(event.offsetX);
    seek(time);
    chart.dispatchEvent(new CustomEvent("pick", { detail: time }));
  }
  drag = null;
};
chart.onpointercancel = () => (drag = null);
chart.onwheel = (event) => {
  const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (event.ctrlKey || event.metaKey) {
    zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), timeAt(event.offsetX));
  } else if (sideways) {
    show(view.start + ((event.deltaX || event.deltaY) / plotWidth()) * view.span);
  } else return;
  event.preventDefault();
};
chart.onkeydown = (event) => {
  const action = {
    ArrowLeft: () => seek(player.currentTime - view.span / 20),
    ArrowRight: () => seek(player.currentTime + view.span / 20),
    "+": () => zoom(0.5),
    "-": () => zoom(2),
    " ": () => (player.paused ? player.play() : player.pause()),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};
overview.onpointerdown = overview.onpointermove = (event) => {
  if (!event.buttons) return;
  overview.setPointerCapture(event.pointerId);
  show(((event.offsetX - GUTTER) / plotWidth()) * data.duration - view.span / 2);
};
$("zoom-in").onclick = () => zoom(0.5);
$("zoom-out").onclick = () => zoom(2);
$("zoom-all").onclick = () => zoom(Infinity);

export function setTimeline(timeline) {
  data = timeline;
  for (const curve of [data.speed, data.pitch]) {
    const bytes = atob(curve.points);
    curve.points = new Uint8Array(bytes.length).map((_, index) => bytes.charCodeAt(index));
  }
  data.speed.seen = data.speed.points.some(Boolean);
  if (player) show(view.start);
}

// Shade a slot, and bring all of it into view.
export function showSlot(span) {
  slot = span;
  const length = span.end_s - span.start_s;
  if (inView(span.start_s) && inView(span.end_s)) redraw();
  else show(span.start_s - length / 20, Math.max(chosenSpan, length * 1.1));
}

export function startChart(source) {
  player = source;
  for (const event of ["play", "seeking"]) {
    player.addEventListener(event, () => {
      follow(true);
      redraw();
    });
  }
  matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
  new ResizeObserver(redraw).observe(chart);
  // At first the scale is one at which most words fit their boxes.
  chosenSpan = plotWidth() / 150;
  show(0, chosenSpan);
  drawChart();
}

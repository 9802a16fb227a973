// Plots with two axes. An axis is { label, values }, and may have `log`, and `whole` for whole ticks.
const PLOT = { width: 520, height: 300, left: 58, right: 14, top: 12, bottom: 42 };
const brief = (value) => Number(value.toPrecision(4)).toLocaleString("en-US", { maximumFractionDigits: 10 });

function drawn(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

// Round values that enclose the data. A logarithmic axis has 0 one step before its first power.
function ticksOf({ values, log, whole }) {
  const known = log ? values.filter((value) => value > 0).map(Math.log10) : values;
  const least = known.length ? Math.min(...known) : 0;
  const most = known.length ? Math.max(...known) : 0;
  const rough = (most - least || Math.abs(most) || 1) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const fitting = [1, 2, 5, 10].map((each) => each * power).find((each) => each >= rough);
  const step = log ? 1 : Math.max(fitting, whole ? 1 : 0);
  const first = Math.floor(least / step);
  const length = Math.max(Math.ceil(most / step) - first + 1, 2);
  const ticks = Array.from({ length }, (_, place) => (first + place) * step);
  return log ? [0, ...ticks.map((each) => 10 ** each)] : ticks;
}

function scaleOf(axis, from, to) {
  const ticks = ticksOf(axis);
  const position = (value) => (axis.log ? Math.log10(value || ticks[1] / 10) : value);
  const [first, last] = [position(ticks[0]), position(ticks.at(-1))];
  return { ticks, at: (value) => from + ((to - from) * (position(value) - first)) / (last - first) };
}

// `draw` gets functions that make a line, a dot and a label from the data's own values.
function plot(xAxis, yAxis, draw) {
  const [right, bottom] = [PLOT.width - PLOT.right, PLOT.height - PLOT.bottom];
  const [x, y] = [scaleOf(xAxis, PLOT.left, right), scaleOf(yAxis, bottom, PLOT.top)];
  const words = (text, left, top, anchor, more) => drawn("text", { x: left, y: top, "text-anchor": anchor, ...more }, text);
  const line = (className, points) => drawn("polyline",
    { class: className, points: points.map(([a, b]) => `${x.at(a)},${y.at(b)}`).join(" ") });
  const dot = (className, [a, b], title, r = 3) => drawn("circle",
    { class: className, cx: x.at(a), cy: y.at(b), r }, drawn("title", {}, title));
  const label = ([a, b], text) => {
    const isLeft = x.at(a) + 7 * text.length < PLOT.width;
    const top = y.at(b) < 30 ? y.at(b) + 18 : y.at(b) - 9;
    return words(text, x.at(a) + (isLeft ? 9 : -9), top, isLeft ? "start" : "end", { class: "remark" });
  };
  const ends = ({ ticks }) => [ticks[0], ticks.at(-1)];
  return drawn("svg", { class: "axes", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img",
    "aria-label": `${yAxis.label} against ${xAxis.label}` },
  ...x.ticks.flatMap((tick) => [line("grid", ends(y).map((end) => [tick, end])),
    words(brief(tick), x.at(tick), bottom + 16, "middle")]),
  ...y.ticks.flatMap((tick) => [line("grid", ends(x).map((end) => [end, tick])),
    words(brief(tick), PLOT.left - 6, y.at(tick) + 4, "end")]),
  words(xAxis.label, (PLOT.left + right) / 2, PLOT.height - 6, "middle"),
  words(yAxis.label, -(PLOT.top + bottom) / 2, 12, "middle", { transform: "rotate(-90)" }),
  ...draw({ line, dot, label, span: ends(x) }));
}

const seriesKeys = (...names) => make("div", { className: "legend" }, ...names.map((name, place) =>
  name && make("span", {}, make("i", { className: `key series-${place}` }), name)));

// Flash and RAM by their parts, and the arena over time.
function partsBar(title, over, total, parts) {
  const known = parts.filter(([, size]) => size !== null);
  const sum = known.reduce((all, [, size]) => all + size, 0);
  return make("div", { className: "parts" },
    make("p", {}, make("b", {}, title), total ? ` ${over}${number(total)} bytes` : " not measured"),
    make("div", { className: "stack" }, ...parts.map(([name, size], series) =>
      size && box(`series-${series}`, { width: `${(100 * size) / sum}%` }, name))),
    make("p", { className: "legend" }, ...parts.map(([name, size], series) =>
      make("span", {}, box(`key series-${series}`, {}), `${name} ${size === null ? "?" : number(size)}`))));
}

panels.push(({ memory }) => memory && panel("", "Flash and RAM", "without the test runner and your application",
  partsBar("Flash", memory.over, memory.flash, memory.flash_parts),
  partsBar("RAM", memory.over, memory.ram, memory.ram_parts),
  memory.fit && make("p", {}, chip(memory.fit_kind, `The model ${memory.fit}`))));

panels.push(({ memory, arena }) => {
  if (!memory?.layers.length) return null;
  const sizes = memory.layers.map(([, size]) => size);
  const [most, every] = [largest(sizes), Math.ceil(sizes.length / 16)];
  const top = Math.max(1, most, arena || 0);
  const peak = sizes.indexOf(most);
  const columns = memory.layers.map(([op, size], index) =>
    box(index === peak ? "column peak" : "column", { height: `${(100 * size) / top}%` },
      `layer ${index}, ${op}: ${number(size)} bytes`, index % every === 0 && make("span", {}, index)));
  const mark = (size, words) => box("level", { bottom: `${(100 * size) / top}%` }, "", words);
  const isApart = !arena || Math.abs(arena - most) > top / 8;
  return panel("", "The arena over time", "bytes of the tensors that are alive, by layer",
    make("div", { className: "columns" }, ...columns,
      isApart && mark(most, `peak ${number(most)}`),
      arena && mark(arena, `arena ${number(arena)}, with the engine's own data and scratch`)),
    table("peak", [[`Alive at the peak, in layer ${peak}`, "name"], ["Type", "words"], ["Layers"], ["Bytes"]],
      memory.at_peak.map(([name, type, first, last, size]) => [name, type, `${first} to ${last}`, number(size)])));
});

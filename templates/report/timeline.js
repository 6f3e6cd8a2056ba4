// One uPlot chart for each lane of a step. The charts share their cursor and their zoom.
(() => {
  const root = document.getElementById("timeline");
  const { steps } = JSON.parse(document.getElementById("timeline-data").textContent);
  const [shown, beside] = root.querySelectorAll("select");
  const [zoomIn, reset] = root.querySelectorAll("button");
  const holder = root.querySelector(".lanes");
  const COLOURS = {
    CPU: ["teal", "amber", "grey"],
    Device: ["blue", "violet", "teal", "amber"],
    "Device busy": ["violet", "amber"],
    Memory: ["grey"],
    "Compaction debt": ["amber"],
    "Level 0": ["amber"],
    Flushes: ["teal"],
    Compactions: ["violet"],
    "Write stalls": ["red", "amber"],
  };
  const BARS = ["Flushes", "Compactions", "Write stalls"];
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
  const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
  const TICK_SECONDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 86400];
  let charts = [];
  let whole, view, focus, pickedBeside;

  // A LOG has the time at which it began, and is read by the time of day.
  function timeOfDay(seconds) {
    const text = new Date(1000 * (steps[shown.value].began + seconds)).toISOString();
    const span = view.max - view.min;
    return span > 43200 ? text.slice(5, 16).replace("T", " ") : text.slice(11, span < 15 ? 21 : 19);
  }

  function clock(seconds) {
    if (steps[shown.value].began) return timeOfDay(seconds);
    const size = Math.abs(seconds);
    const parts = [[Math.floor(size / 3600), "h"], [Math.floor(size / 60) % 60, "min"], [+(size % 60).toFixed(2), "s"]];
    const text = parts.filter(([count]) => count).map((part) => part.join(" ")).join(" ");
    return (seconds < 0 ? "−" : "") + (text || "0");
  }

  function element(parent, tag, className, text = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
  }

  const valuesOf = (lane) => Object.values(lane.lines);
  const throughputOf = (step) => step.lanes.find((lane) => lane.title === "Throughput");

  // Under the cursor the readouts show that interval. Otherwise they show the mean of what is in view, without the
  // start-up and the warm-up unless nothing else is in view.
  function showValues(index) {
    const { width, warm_up: warmUp } = steps[shown.value];
    const times = charts[0].plot.data[0];
    const from = view.max > warmUp + width / 2 ? Math.max(view.min, warmUp) : view.min;
    root.querySelector(".when").textContent = index == null
      ? `Means from ${clock(from)} to ${clock(view.max)}`
      : `From ${clock(times[index] - width / 2)} to ${clock(times[index] + width / 2)}`;
    const wanted = (at) => (index == null ? times[at] >= from && times[at] <= view.max : at === index);
    for (const { plot, readouts } of charts) {
      readouts.forEach((readout, line) => {
        const values = plot.data[line + 1].filter((value, at) => value != null && wanted(at));
        const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
        readout.textContent = values.length ? plain(+mean.toFixed(2)) : "–";
      });
    }
  }

  function zoom(min, max) {
    const half = Math.min(whole.max - whole.min, Math.max(max - min, 4 * steps[shown.value].width)) / 2;
    const middle = Math.min(Math.max((min + max) / 2, whole.min + half), whole.max - half);
    view = { min: middle - half, max: middle + half };
    reset.disabled = 2 * half >= whole.max - whole.min;
    for (const { plot } of charts) plot.setScale("x", view);
    showValues(null);
  }

  function roundedUp(value) {
    const unit = 10 ** Math.floor(Math.log10(value));
    return unit * [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10].find((factor) => factor * unit >= value * 0.9999);
  }

  // The time before 0 and the warm-up are not part of the result.
  function shadeUnmeasured(plot) {
    const { left, top, width, height } = plot.bbox;
    const end = plot.valToPos(steps[shown.value].warm_up, "x", true);
    plot.ctx.fillStyle = colour("shade");
    plot.ctx.fillRect(left, top, Math.max(0, Math.min(end - left, width)), height);
  }

  function addLane(lane, times, isLast) {
    const box = element(holder, "div", "lane");
    const heading = element(box, "div", "lane-heading");
    element(element(heading, "b", "", `${lane.title} `), "span", "unit", lane.unit);
    const isBars = BARS.includes(lane.title);
    const series = Object.keys(lane.lines).map((label, line) => {
      const hue = (COLOURS[lane.title] ?? ["blue", "grey"])[line];
      const key = element(heading, "span", "key", label && `${label} `);
      key.style.setProperty("--key", `var(--${hue})`);
      const look = isBars
        ? { width: 0, fill: themed(hue, "b0"), paths: uPlot.paths.bars({ size: [1, Infinity] }) }
        : { width: 1.5, stroke: themed(hue), fill: line ? undefined : themed(hue, "18") };
      return { ...look, points: { show: false }, readout: element(key, "output", "") };
    });
    const top = (plot, low, high) => [0, lane.unit.startsWith("%") ? 100 : roundedUp(high || 1)];
    const isMain = ["Throughput", "Writes"].includes(lane.title);
    const plot = new uPlot({
      width: holder.clientWidth,
      height: (isMain ? 170 : 60) + (isLast ? 24 : 0),
      padding: [7, 20, 7, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { show: false },
        sync: { key: "timeline" },
        drag: { setScale: false },
        bind: { dblclick: () => () => zoom(whole.min, whole.max) },
      },
      scales: { x: { time: false, range: () => [view.min, view.max] }, y: { range: top } },
      axes: [
        { ...AXIS, size: isLast ? 24 : 0, space: 80, incrs: TICK_SECONDS, values: (_, at) => at.map(isLast ? clock : () => "") },
        { ...AXIS, size: 46, space: 34, ...(isMain ? {} : { splits: (_, __, low, high) => [low, high] }), values: (_, at) => at.map(short) },
      ],
      series: [{}, ...series],
      plugins: [followTheme(), followFinger(zoom)],
      hooks: {
        drawClear: [shadeUnmeasured],
        setCursor: [({ cursor }) => {
          if (cursor.idx != null) focus = times[cursor.idx];
          if (charts.length) showValues(cursor.idx);
        }],
        setSelect: [(self) => {
          const { left, width } = self.select;
          if (width < 4) return;
          const range = [left, left + width].map((position) => self.posToVal(position, "x"));
          // The other lanes get the same selection from the shared cursor, and must all convert it before the zoom.
          setTimeout(() => {
            for (const { plot } of charts) plot.setSelect({ left: 0, width: 0 }, false);
            zoom(...range);
          });
        }],
      },
    }, [times, ...valuesOf(lane)], box);
    return { plot, readouts: series.map(({ readout }) => readout) };
  }

  function withOther(lane, times) {
    const other = steps[beside.value];
    if (lane.title !== "Throughput" || !other) return lane;
    const [rates] = valuesOf(throughputOf(other));
    const resampled = times.map((time) => rates[Math.floor(time / other.width) - other.first] ?? null);
    const [ours, theirs] = [steps[shown.value], other].map(({ name }) => name.split(" · "));
    const label = (own, others) => own.filter((word) => !others.includes(word)).join(" · ") || own.join(" · ");
    return { ...lane, lines: { [`${label(ours, theirs)}:`]: valuesOf(lane)[0], [`${label(theirs, ours)}:`]: resampled } };
  }

  function draw() {
    const step = steps[shown.value];
    for (const { plot } of charts) plot.destroy();
    charts = [];
    holder.replaceChildren();
    const times = valuesOf(step.lanes[0])[0].map((_, index) => (step.first + index + 0.5) * step.width);
    view = whole = { min: times[0] - step.width / 2, max: times.at(-1) + step.width / 2 };
    focus = undefined;
    charts = step.lanes.map((lane) => addLane(withOther(lane, times), times, lane === step.lanes.at(-1)));
    root.querySelector(".about").textContent = [
      step.first < 0 && "In the grey part before 0, the program starts and opens the database.",
      step.warm_up && `The grey part up to ${clock(step.warm_up)} is the warm-up, which the result leaves out.`,
      step.idle.length && `Zero throughout: ${step.idle.join(", ")}.`,
    ].filter(Boolean).join(" ");
    zoom(whole.min, whole.max);
  }

  // The same step on another host, build or point is drawn beside the chosen step, until the reader picks another.
  function choose() {
    const step = steps[shown.value];
    const others = [...steps.entries()].filter(([, other]) => other !== step && throughputOf(step) && throughputOf(other));
    beside.replaceChildren(new Option("nothing", ""), ...others.map(([index, other]) => new Option(other.name, index)));
    const rivals = others.filter(([, other]) => other.is_middle && other.work === step.work && other.side !== step.side);
    const bestRival = rivals.sort(([, a], [, b]) => b.figure - a.figure)[0]?.[0] ?? "";
    const isOffered = [...beside.options].some((option) => option.value === pickedBeside);
    beside.value = isOffered ? pickedBeside : bestRival;
    beside.parentElement.hidden = !others.length;
    draw();
  }

  shown.addEventListener("change", choose);
  beside.addEventListener("change", () => {
    pickedBeside = beside.value;
    draw();
  });
  followKeys(holder, () => charts[0].plot, zoom);
  reset.addEventListener("click", () => {
    hideCursor(charts[0].plot);
    zoom(whole.min, whole.max);
  });
  zoomIn.addEventListener("click", () => {
    const [middle, quarter] = [focus ?? (view.min + view.max) / 2, (view.max - view.min) / 4];
    zoom(middle - quarter, middle + quarter);
  });
  new ResizeObserver(() => {
    for (const { plot } of charts) plot.setSize({ width: holder.clientWidth, height: plot.height });
  }).observe(holder);
  choose();
})();

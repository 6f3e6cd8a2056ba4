// Draws each Chart of rockslab/report/charts.py with uPlot. Every trace has its own x values.
(() => {
  const font = `12px ${pageStyle.fontFamily}`;
  const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }).format;
  const DASHES = { dashed: [6, 4], dotted: [1.5, 3] };
  const MARKERS = {
    dot: (path, x, y, pixel) => circle(path, x, y, 2.6 * pixel),
    ring: (path, x, y, pixel) => circle(path, x, y, 3.8 * pixel),
    cross: (path, x, y, pixel) => [4, -4].forEach((up) => stroke(path, x, y, 4 * pixel, up * pixel)),
    dash: (path, x, y, pixel) => stroke(path, x, y, 18 * pixel, 0),
  };
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const widthOf = (text) => ruler.measureText(text).width;
  const widthOfLabels = (labels) => 8 + Math.ceil(Math.max(0, ...labels.map(widthOf)));
  const heightOfLabels = (labels) => (labels.some((label) => label.includes("\n")) ? 40 : 22);

  function circle(path, x, y, radius) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }

  function stroke(path, x, y, across, up) {
    path.moveTo(x - across, y - up);
    path.lineTo(x + across, y + up);
  }

  // The range holds every point, band and tick of one direction.
  function scaleOf(chart, direction) {
    const axis = chart[direction];
    const [to, from] = axis.is_log ? [Math.log, Math.exp] : [Number, Number];
    const values = [
      ...chart.traces.flatMap(({ points }) => points.map((point) => point[direction === "x" ? 0 : 1])),
      ...chart.bands.flatMap((band) => band[direction] ?? []),
      ...axis.ticks.map(([place]) => place),
      ...(axis.from_zero ? [0] : []),
    ].map(to).filter(Number.isFinite).sort((a, b) => a - b);
    const [low, high] = [values[0], values.at(-1)];
    const margin = high > low ? axis.margin * (high - low) : 0.5;
    const range = [axis.from_zero && low === 0 ? 0 : from(low - margin), from(high + margin)];
    return { time: false, distr: axis.is_log ? 3 : 1, range: () => range };
  }

  // A label that would touch the one before it goes on a second line below the x axis, or else is left out.
  function labelsThatFit(plot, ticks, direction) {
    const taken = direction === "x" ? [-Infinity, -Infinity] : [-Infinity];
    return ticks.map(([place, label]) => {
      const position = plot.valToPos(place, direction) * (direction === "x" ? 1 : -1);
      const half = direction === "x" ? widthOf(label) / 2 + 3 : 7;
      const line = taken.findIndex((end) => position - half >= end);
      if (line < 0) return "";
      taken[line] = position + half;
      return "\n".repeat(line) + label;
    });
  }

  function axisOf({ title, ticks }, direction) {
    const axis = {
      ...AXIS,
      scale: direction,
      label: title || undefined,
      labelFont: font,
      labelSize: 18,
      font,
      gap: 4,
      space: direction === "x" ? 70 : 34,
      size: (_, labels) => (direction === "x" ? heightOfLabels : widthOfLabels)(labels ?? []),
      values: (_, places) => places.map(plain),
    };
    if (!ticks.length) return axis;
    return {
      ...axis,
      space: 1,
      splits: () => ticks.map(([place]) => place),
      filter: (_, places) => places,
      values: (plot) => labelsThatFit(plot, ticks, direction),
    };
  }

  // A trace is a series for its line, and another for its markers.
  function seriesOf(trace) {
    const drawn = (addPoint, look) => ({
      facets: [{ scale: "x" }, { scale: "y" }],
      stroke: themed(trace.colour),
      width: 1.5,
      ...look,
      points: { show: false },
      trace,
      paths(plot) {
        const path = new Path2D();
        for (const [x, y] of trace.points) addPoint(path, plot.valToPos(x, "x", true), plot.valToPos(y, "y", true), devicePixelRatio);
        return { stroke: path, fill: look.fill && path };
      },
    });
    const series = [];
    if (trace.line) {
      const dash = DASHES[trace.line]?.map((length) => length * devicePixelRatio);
      series.push(drawn((path, x, y) => path.lineTo(x, y), { dash }));
    }
    if (trace.marker) {
      const look = trace.marker === "dot" ? { fill: themed(trace.colour, "a0"), width: 0.5 } : {};
      series.push(drawn(MARKERS[trace.marker], look));
    }
    return series;
  }

  function drawBands(plot, bands) {
    const { ctx, bbox: { left, top, width, height } } = plot;
    for (const band of bands) {
      const [x0, x1] = band.x?.map((value) => plot.valToPos(value, "x", true)) ?? [left, left + width];
      const [y1, y0] = band.y?.map((value) => plot.valToPos(value, "y", true)) ?? [top + height, top];
      const isLine = x0 === x1 || y0 === y1;
      const half = isLine ? devicePixelRatio : 0;
      ctx.save();
      ctx.fillStyle = colour(band.colour) + (isLine ? "90" : "22");
      ctx.fillRect(x0 - half, y0 - half, x1 - x0 + 2 * half, y1 - y0 + 2 * half);
      ctx.restore();
    }
  }

  for (const figure of document.querySelectorAll("figure.chart")) {
    const chart = JSON.parse(figure.querySelector("script").textContent);
    const holder = figure.querySelector(".plot");
    const size = () => ({ width: holder.clientWidth || document.body.clientWidth, height: 300 });
    const series = chart.traces.flatMap(seriesOf);
    const plot = new uPlot({
      ...size(),
      mode: 2,
      padding: [10, 22, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: scaleOf(chart, "x"), y: scaleOf(chart, "y") },
      axes: [axisOf(chart.x, "x"), axisOf(chart.y, "y")],
      series: [{}, ...series],
      plugins: [followTheme()],
      hooks: { drawAxes: [(self) => drawBands(self, chart.bands)] },
    }, [null, ...series.map(({ trace }) => [0, 1].map((at) => trace.points.map((point) => point[at])))], holder);
    new ResizeObserver(() => plot.setSize(size())).observe(holder);
  }
})();

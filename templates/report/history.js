// One uPlot chart for each track. Runs are evenly spaced, and the axis shows their dates.
(() => {
  const { runs, tracks } = JSON.parse(document.getElementById("history-data").textContent);
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 }).format;
  const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }).format;

  function drawLevels(plot, { levels, changes }) {
    const { ctx, bbox: { left, top, width, height } } = plot;
    const [x, y] = ["x", "y"].map((scale) => (value) => plot.valToPos(value, scale, true));
    const pixel = devicePixelRatio;
    ctx.save();
    ctx.clip(new Path2D(`M${left} 0h${width}v${top + height}h${-width}z`));
    Object.assign(ctx, { font: `600 ${12 * pixel}px ${pageStyle.fontFamily}`, textAlign: "center", textBaseline: "bottom" });
    for (const { at, between: [before, after], label, colour: name } of changes) {
      if (after - before > 1) {
        ctx.fillStyle = `${colour(name)}18`;
        ctx.fillRect(x(before), top, x(after) - x(before), height);
      }
      ctx.fillStyle = colour(name);
      ctx.fillRect(x(at - 0.5) - pixel / 2, top, pixel, height);
      ctx.fillText(label, x(at - 0.5), top - 2 * pixel);
    }
    ctx.fillStyle = colour("ink");
    for (const [first, last, level] of levels) {
      ctx.fillRect(x(first - 0.5), y(level) - 0.75 * pixel, x(last + 0.5) - x(first - 0.5), 1.5 * pixel);
    }
    ctx.restore();
  }

  function addChart(section, track) {
    const [holder, readout] = section.querySelectorAll("figure, output");
    const { values, commits } = track;
    const outliers = new Set(track.outliers);
    const dates = track.runs.map((run) => runs[run][1]);
    const isFewDays = new Set(dates.map((date) => date.slice(0, 10))).size < dates.length / 2 && dates.length < 50;
    const dots = (fill) => ({
      stroke: themed("blue"),
      paths: () => null,
      points: { show: true, size: values.length > 200 ? 4 : 7, fill },
    });
    const zoom = (min, max) => plot.setScale("x", { min, max });
    const plot = new uPlot({
      width: holder.clientWidth,
      height: 210,
      padding: [20, 30, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false } },
      scales: {
        x: { time: false, range: (_, min, max) => [Math.max(0, Math.round(min)) - 0.5, Math.min(values.length - 1, Math.round(max)) + 0.5] },
        y: { range: (_, low, high) => [Math.max(0, low - 0.1 * (high - low) - 0.01 * high), high + 0.1 * (high - low) + 0.01 * high] },
      },
      axes: [
        {
          ...AXIS,
          size: 26,
          space: 90,
          incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000],
          values: (_, at) => at.map((index) => dates[index]?.slice(...(isFewDays ? [5] : [0, 10])) ?? ""),
        },
        { ...AXIS, size: 54, space: 34, values: (_, at) => at.map(short) },
      ],
      series: [{}, dots(themed("blue")), dots(themed("paper"))],
      plugins: [followTheme(), followFinger(zoom)],
      hooks: {
        draw: [(self) => drawLevels(self, track)],
        setCursor: [({ cursor: { idx: at } }) => {
          const parts = at == null ? [] : [runs[track.runs[at]][0], plain(values[at]), commits[at] && `commit ${commits[at]}`];
          readout.textContent = parts.filter(Boolean).join(" · ");
        }],
      },
    }, [
      [...values.keys()],
      ...[false, true].map((isOutlier) => values.map((value, at) => (outliers.has(at) === isOutlier ? value : null))),
    ], holder);
    followKeys(holder, () => plot, zoom);
    new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height: plot.height })).observe(holder);
  }

  document.querySelectorAll(".track").forEach((section, index) => addChart(section, tracks[index]));
})();

// What every uPlot chart of the pages shares: the theme's colours, and the finger and the keys beside the mouse.
const pageStyle = getComputedStyle(document.body);
const colour = (name) => pageStyle.getPropertyValue(`--${name}`).trim();

// uPlot calls a function each time that it draws, so the colour is that of the current theme.
const themed = (name, opacity = "") => () => colour(name) + opacity;

const AXIS = {
  stroke: themed("faint"),
  font: `11px ${pageStyle.fontFamily}`,
  grid: { stroke: themed("line"), width: 1 },
  ticks: { show: false },
};

// A plugin that draws the chart again when the theme changes.
function followTheme() {
  const isDark = matchMedia("screen and (prefers-color-scheme: dark)");
  return {
    hooks: {
      init: (plot) => (isDark.onchange = () => plot.redraw(false)),
      destroy: () => (isDark.onchange = null),
    },
  };
}

function moveCursor(plot, left) {
  plot.setCursor({ left, top: 1 }, true, true);
}

const hideCursor = (plot) => moveCursor(plot, -10);

// Chromium takes a quick drag for a fling even where nothing scrolls, and the next tap would only stop that fling.
function preventFlingsSideways(element) {
  let first;
  element.addEventListener("touchstart", (event) => ([first] = event.touches), { passive: true });
  element.addEventListener("touchmove", (event) => {
    const [finger] = event.touches;
    const isSideways = Math.abs(finger.clientX - first.clientX) > Math.abs(finger.clientY - first.clientY);
    if (isSideways && event.touches.length === 1 && event.cancelable) event.preventDefault();
  }, { passive: false });
}

// A plugin. A tap reads the chart, a drag sideways calls zoom(min, max), and a drag up or down scrolls the page.
function followFinger(zoom) {
  const SHORTEST_DRAG = 12;

  function init(plot) {
    let start;
    const listen = (type, listener) => plot.over.addEventListener(type, (event) => {
      if (event.pointerType === "mouse") return;
      const { left, width } = plot.over.getBoundingClientRect();
      listener(Math.min(Math.max(event.clientX - left, 0), width));
    });
    const select = (left, width) => plot.setSelect({ left, width, top: 0, height: plot.over.clientHeight }, false);

    plot.over.style.touchAction = "pan-y pinch-zoom";
    preventFlingsSideways(plot.over);
    listen("pointerdown", (position) => moveCursor(plot, (start = position)));
    listen("pointermove", (position) => {
      if (start !== undefined) select(Math.min(start, position), Math.abs(position - start));
    });
    listen("pointerup", (position) => {
      const ends = [Math.min(start, position), Math.max(start, position)];
      select(0, 0);
      start = undefined;
      if (ends[1] - ends[0] < SHORTEST_DRAG) return;
      hideCursor(plot);
      zoom(...ends.map((end) => plot.posToVal(end, "x")));
    });
    listen("pointercancel", () => {
      select(0, 0);
      start = undefined;
    });
  }

  return { hooks: { init } };
}

// While `holder` has the focus, the arrow keys move the cursor of currentPlot(), and + and - call zoom(min, max).
function followKeys(holder, currentPlot, zoom) {
  holder.tabIndex = 0;
  holder.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const plot = currentPlot();
    const places = plot.data[0];
    const { min, max } = plot.scales.x;
    const { idx: current } = plot.cursor;
    const firstInView = places.findIndex((place) => place >= min);
    const middle = places[current] ?? (min + max) / 2;

    function read(index) {
      const place = places[Math.min(Math.max(index, 0), places.length - 1)];
      if (place < min || place > max) zoom(place - (max - min) / 2, place + (max - min) / 2);
      // uPlot applies a new range in a microtask of its own, which comes before this one.
      queueMicrotask(() => moveCursor(plot, plot.valToPos(place, "x")));
    }

    function zoomBy(factor) {
      zoom(middle - (factor * (max - min)) / 2, middle + (factor * (max - min)) / 2);
      if (current != null) queueMicrotask(() => moveCursor(plot, plot.valToPos(middle, "x")));
    }

    const stride = event.shiftKey ? 10 : 1;
    const actions = {
      ArrowLeft: () => read(current == null ? firstInView : current - stride),
      ArrowRight: () => read(current == null ? firstInView : current + stride),
      Home: () => read(0),
      End: () => read(places.length - 1),
      "+": () => zoomBy(0.5),
      "=": () => zoomBy(0.5),
      "-": () => zoomBy(2),
      Escape() {
        hideCursor(plot);
        zoom(places[0] - (max - min), places.at(-1) + (max - min));
      },
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

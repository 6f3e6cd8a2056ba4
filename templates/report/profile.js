// A click widens a frame and its callers to the whole graph, and the styles then hide their siblings.
// The search marks the frames whose names have the text, and Enter widens one after the other.
for (const graph of document.querySelectorAll(".flame")) {
  const [search, verdict] = graph.previousElementSibling.children;
  const labels = [...graph.querySelectorAll("span")];
  let matches = [];

  function withCallers(label) {
    const frames = [];
    for (let frame = label.parentElement; graph.contains(frame); frame = frame.parentElement.parentElement) {
      frames.push(frame);
    }
    return frames;
  }

  function zoomTo(label) {
    for (const frame of graph.querySelectorAll(".zoomed")) frame.classList.remove("zoomed");
    for (const frame of withCallers(label)) frame.classList.add("zoomed");
  }

  // A frame's own width is its share of its caller.
  const shareOf = (label) => withCallers(label).reduce((share, frame) => (share * parseFloat(frame.style.width)) / 100, 1);
  const hasMatchingCaller = (label) => withCallers(label).slice(1).some((frame) => frame.firstChild.matches(".match"));

  search.addEventListener("input", () => {
    const wanted = search.value.replaceAll("rocksdb::", "").trim().toLowerCase();
    for (const label of labels.slice(1)) {
      label.classList.toggle("match", wanted !== "" && label.textContent.toLowerCase().includes(wanted));
    }
    matches = labels.filter((label) => label.matches(".match") && !hasMatchingCaller(label));
    matches.sort((a, b) => shareOf(b) - shareOf(a));
    const percent = 100 * matches.reduce((sum, label) => sum + shareOf(label), 0);
    graph.classList.toggle("searched", matches.length > 0);
    if (!wanted) verdict.textContent = "";
    else if (!matches.length) verdict.textContent = "No frame that is wide enough to draw has this name.";
    else verdict.textContent = `The marked frames take ${percent.toFixed(1)}% of the CPU time. Enter zooms to each.`;
    zoomTo(labels[0]);
  });

  search.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter" || !matches.length) return;
    zoomTo(matches[0]);
    matches.push(matches.shift());
  });

  graph.addEventListener("click", ({ target }) => {
    if (target.matches("span")) zoomTo(target);
  });
}

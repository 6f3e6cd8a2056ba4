// A click widens a frame and its callers to the whole graph. The styles then hide their siblings.
for (const graph of document.querySelectorAll(".flame")) {
  graph.addEventListener("click", ({ target }) => {
    if (!target.matches("span")) return;
    for (const frame of graph.querySelectorAll(".zoomed")) frame.classList.remove("zoomed");
    for (let frame = target.parentElement; graph.contains(frame); frame = frame.parentElement.parentElement) {
      frame.classList.add("zoomed");
    }
  });
}

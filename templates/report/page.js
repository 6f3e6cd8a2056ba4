for (const button of document.querySelectorAll(".command button")) {
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Press Ctrl-C";
    }
  });
}

const hosts = document.getElementById("hosts");
if (hosts) {
  const body = hosts.tBodies[0];
  const headings = [...hosts.tHead.rows[0].cells];
  const natural = new Intl.Collator("en", { numeric: true }).compare;
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      const order = heading.classList.contains("number") ? (a, b) => a - b : natural;
      const keyed = [...body.rows].map((row) => {
        const cell = row.cells[column];
        return { row, key: cell.dataset.number ?? cell.dataset.text ?? cell.textContent };
      });
      // Empty cells go last in both directions.
      keyed.sort((a, b) => !a.key - !b.key || sign * order(a.key, b.key));
      body.replaceChildren(...keyed.map(({ row }) => row));
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
    });
  });
  document.getElementById("host-filter").addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });
}

// Paper cannot unfold, so a printout has the figures and the remarks unfolded. The commands stay folded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:is(.fold, .more):not([open], :has(.step))")];
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
});

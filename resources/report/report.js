// Hovering highlights everything from the same source lines. A click keeps the highlight, and scrolls the listings.
const linesOf = (element) => (element ? element.dataset.lines.split(" ").filter(Boolean) : []);

function mark(kernel, chosen, name) {
  const lines = new Set(linesOf(chosen));
  for (const element of kernel.querySelectorAll("[data-lines]"))
    element.classList.toggle(name, linesOf(element).some((line) => lines.has(line)));
}

for (const kernel of document.querySelectorAll("article")) {
  kernel.addEventListener("pointerover", (event) => mark(kernel, event.target.closest("[data-lines]"), "lit"));
  kernel.addEventListener("pointerleave", () => mark(kernel, null, "lit"));
  kernel.addEventListener("click", (event) => {
    mark(kernel, event.target.closest("[data-lines]"), "chosen");
    for (const listing of kernel.querySelectorAll(".listing")) {
      const line = listing.querySelector(".chosen");
      if (line && !listing.contains(event.target)) listing.scrollTop = line.offsetTop - listing.clientHeight / 3;
    }
  });
}

// The migration table has one tbody for each kernel. The counts above it and the search field narrow it.
function steerTable(section) {
  const table = section.querySelector("table");
  const kernels = [...table.tBodies];
  const [search, status, showAll] = section.querySelector(".tools").children;
  const counts = document.querySelectorAll("[data-set]");
  const headings = [...table.tHead.rows[0].cells];
  let chosen = null;

  function narrow(count) {
    chosen = count;
    const words = search.value.toLowerCase().split(" ");
    for (const each of counts) each.setAttribute("aria-pressed", each === chosen);
    for (const kernel of kernels) {
      const text = kernel.textContent.toLowerCase();
      const isInSet = !chosen || kernel.dataset.sets.split(" ").includes(chosen.dataset.set);
      kernel.hidden = !isInSet || !words.every((word) => text.includes(word));
    }
    showAll.hidden = !chosen && !search.value;
    const shown = kernels.filter((kernel) => !kernel.hidden).length;
    status.textContent = showAll.hidden ? "" : `${shown} of ${kernels.length} rows`;
  }

  function sortBy(heading) {
    const isNumeric = "numbers" in heading.dataset;
    const before = heading.getAttribute("aria-sort");
    const ascends = before ? before === "descending" : !isNumeric;
    for (const each of headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
    const keyOf = (kernel) => {
      const cell = kernel.rows[0].cells[heading.cellIndex];
      return isNumeric ? cell.dataset.key : cell.textContent;
    };
    const compare = (a, b) => (isNumeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
    // Empty cells come last either way.
    const order = (a, b) => !a - !b || (ascends ? compare(a, b) : compare(b, a));
    table.append(...[...kernels].sort((a, b) => order(keyOf(a), keyOf(b))));
  }

  for (const count of counts) count.addEventListener("click", () => narrow(count === chosen ? null : count));
  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
  search.addEventListener("input", () => narrow(chosen));
  showAll.addEventListener("click", () => {
    search.value = "";
    narrow(null);
  });
}

document.querySelectorAll("#migration").forEach(steerTable);

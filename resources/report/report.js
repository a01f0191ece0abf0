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

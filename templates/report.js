"use strict";
const collator = new Intl.Collator(undefined, { numeric: true });

function compareCells(a, b) {
  return "value" in a.dataset || "value" in b.dataset
    ? (a.dataset.value ?? -Number.MAX_VALUE) - (b.dataset.value ?? -Number.MAX_VALUE)
    : collator.compare(a.textContent, b.textContent);
}

for (const table of document.querySelectorAll("table")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rows = [...table.tBodies[0].rows];
      rows.sort((a, b) => sign * compareCells(a.cells[column], b.cells[column]));
      table.tBodies[0].append(...rows);
    });
  });
}

for (const figure of document.querySelectorAll("figure")) {
  const link = document.createElement("a");
  link.textContent = "Save as SVG";
  link.download = `${figure.dataset.name}.svg`;
  link.href = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(figure.querySelector("svg")));
  figure.append(link);
}

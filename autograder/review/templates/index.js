const search = document.getElementById("search");
const body = document.querySelector("#students tbody");
const headers = [...document.querySelectorAll("#students thead th")];
const withoutAccents = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const students = [...body.rows].map((row) => {
  const cells = [...row.cells].map((cell) => cell.textContent);
  return { row, cells, text: withoutAccents([cells[0], cells[2], cells.at(-1)].join(" ")) };
});

function show() {
  const words = withoutAccents(search.value).split(/\s+/);
  const found = students.filter(({ text }) => words.every((word) => text.includes(word)));
  body.replaceChildren();
  for (const { row } of found) body.append(row);
  document.getElementById("shown").value = search.value && `${found.length} of ${students.length}`;
}

function sortBy(header, column) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const points = (text) => (Number.isNaN(Number(text)) ? -1 : Number(text));
  const compare = header.matches(".points") ? (a, b) => points(a) - points(b) : collator.compare;
  students.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  show();
}

headers.forEach((header, column) => header.addEventListener("click", () => sortBy(header, column)));
search.addEventListener("input", show);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});

// Search, filter and sort the table of everyone.
const [search, show, count, table] = ["search", "show", "count", "everyone"].map((id) =>
  document.getElementById(id),
);
const rows = [...table.tBodies[0].rows];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filter() {
  const words = plain(search.value).split(/\s+/);
  for (const row of rows) {
    const isKind = !show.value || row.dataset.kinds.split(" ").includes(show.value);
    row.hidden = !(isKind && words.every((word) => plain(row.textContent).includes(word)));
  }
  // The matches go where they can be seen: just below the search.
  document.getElementById(search.value || show.value ? "tools" : "everyone-title").after(table);
  count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sort(title) {
  const sign = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const text = (row) => row.cells[title.cellIndex].textContent;
  const byText = (a, b) => text(a).localeCompare(text(b), undefined, { numeric: true });
  const byMarks = (a, b) => a.dataset.marks - b.dataset.marks;
  for (const each of title.parentNode.cells) each.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  rows.sort((a, b) => sign * (title.cellIndex === 1 ? byMarks : byText)(a, b));
  table.tBodies[0].append(...rows);
}

for (const title of table.tHead.rows[0].cells) title.onclick = () => sort(title);
search.oninput = show.onchange = filter;
document.getElementById("tools").hidden = false;
filter();

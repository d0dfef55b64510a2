{
  const editor = document.getElementById("editor");
  editor?.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
  });
  if (editor && document.querySelector(".result, .notice")) {
    editor.q.focus({ preventScroll: true });
    editor.q.selectionStart = editor.q.value.length;
  }
  // A query stays in the URL, to be shared and gone back to, unless it is too long for one.
  editor?.addEventListener("submit", () => {
    editor.method = encodeURIComponent(editor.q.value).length > 6000 ? "post" : "get";
  });

  const drop = document.getElementById("drop");
  if (drop) {
    const files = document.getElementById("files");
    const said = document.getElementById("said");
    addEventListener("dragover", (event) => {
      event.preventDefault();
      drop.classList.add("over");
    });
    addEventListener("dragleave", () => drop.classList.remove("over"));
    addEventListener("drop", (event) => {
      event.preventDefault();
      drop.classList.remove("over");
      files.files = event.dataTransfer.files;
      drop.requestSubmit();
    });
    drop.addEventListener("submit", (event) => {
      const size = [...files.files].reduce((sum, file) => sum + file.size, 0);
      const isTooLarge = size > drop.dataset.mebibytes * 2 ** 20;
      if (isTooLarge) event.preventDefault();
      said.textContent = isTooLarge
        ? `That is over ${drop.dataset.mebibytes} MiB. Use tracejury eval FILE --format html.`
        : "Scoring\u2026";
    });
    addEventListener("pageshow", () => (said.textContent = ""));
  }

  for (const form of document.querySelectorAll("form[data-keeps-hash]")) form.action += location.hash;

  for (const field of document.querySelectorAll("[data-remembered]")) {
    field.value ||= localStorage.getItem("name") ?? "";
    field.form.addEventListener("submit", () => localStorage.setItem("name", field.value));
  }
}

// Shows the fields that a choice calls for. Without scripts every field shows, and still works.

function showWhatApplies(form) {
  const values = new FormData(form);
  for (const part of form.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.is.split(" ").includes(values.get(part.dataset.when));
  }
}

for (const form of document.querySelectorAll("form.desk-form")) {
  if (form.querySelector("[data-when]")) {
    showWhatApplies(form);
    form.addEventListener("change", () => showWhatApplies(form));
  }

  for (const all of form.querySelectorAll("[data-ticks]")) {
    const boxes = form.querySelectorAll(`[name="${all.dataset.ticks}"]`);
    all.addEventListener("change", () => boxes.forEach((box) => (box.checked = all.checked)));
  }

  // A double click would record a slip twice.
  let sent = false;
  form.addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
    setTimeout(() => (sent = false), 10_000);
  });
  addEventListener("pageshow", () => (sent = false));
}

// The theme hides the page until it has started, and what is hidden cannot take the focus.
addEventListener("load", () => {
  const news = document.querySelector("[data-arrive]");
  news?.focus({ preventScroll: true });
  news?.scrollIntoView({ block: "center" });
});

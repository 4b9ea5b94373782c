// Select2 gives its boxes no name, so a screen reader cannot say what they are for.
function nameBoxes() {
  const boxes = ".select2-search__field, [role=combobox], [role=textbox]";
  for (const select of document.querySelectorAll("select.admin-autocomplete")) {
    for (const box of select.parentElement.querySelectorAll(boxes)) {
      box.setAttribute("aria-label", select.labels[0].textContent.trim());
    }
  }
}

// Queued behind the admin's own start-up, which makes the boxes.
addEventListener("load", () => django.jQuery(nameBoxes));

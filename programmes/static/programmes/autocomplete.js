// Select2 gives the box in which one types no name, so a screen reader cannot say what it is for.
function nameSearchBoxes() {
  for (const select of document.querySelectorAll("select.admin-autocomplete[multiple]")) {
    const box = select.parentElement.querySelector(".select2-search__field");
    box?.setAttribute("aria-label", select.labels[0].textContent.trim());
  }
}

// Queued behind the admin's own start-up, which makes the boxes.
addEventListener("load", () => django.jQuery(nameSearchBoxes));

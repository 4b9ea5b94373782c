// Keeps what is said of a test message true while it is on its way.

const fate = document.getElementById("fate");

async function lookAgain() {
  try {
    const html = await (await fetch(location.href)).text();
    const news = new DOMParser().parseFromString(html, "text/html").getElementById("fate");
    if (!news) return; // The login has expired.
    // A screen reader says it again each time that it is replaced.
    if (news.innerHTML !== fate.innerHTML) fate.innerHTML = news.innerHTML;
    if (!news.hasAttribute("data-pending")) return;
  } catch {
    // The site may be restarting, with mended settings.
  }
  setTimeout(lookAgain, 1500);
}

if (fate.hasAttribute("data-pending")) setTimeout(lookAgain, 1000);

// Links are followed here, since a page in an editor's frame has no address to add a fragment to.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a") ?? event.target.closest("tr")?.querySelector("a");
  const line = link && document.getElementById(link.getAttribute("href").slice(1));
  if (!line) return;
  event.preventDefault();
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  for (const same of document.querySelectorAll(`a[href="#${line.id}"]`)) {
    (same.closest("tr") ?? same).classList.add("chosen");
  }
  line.classList.add("chosen");
  line.scrollIntoView({ block: "center" });
});

// The source opens at the first function that has a plan.
const first = document.querySelector("h2 a");
if (first) document.getElementById(first.getAttribute("href").slice(1))?.scrollIntoView({ block: "center" });

// Getting around the article, and taking text away from it.
(() => {
  const entries = [...document.querySelectorAll(".contents a")]
    .map((link) => [link, document.getElementById(link.hash.slice(1))]);

  function markSection() {
    const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
    const line = atEnd ? innerHeight : innerHeight / 4;
    const current = entries.findLast(([, section]) => section?.getBoundingClientRect().top < line);
    for (const entry of entries) {
      if (entry === current) entry[0].setAttribute("aria-current", "location");
      else entry[0].removeAttribute("aria-current");
    }
  }
  addEventListener("scroll", markSection, { passive: true });
  markSection();

  const menu = document.querySelector(".menu");
  addEventListener("click", (event) => menu?.contains(event.target) || menu?.removeAttribute("open"));
  menu?.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.firstElementChild.focus();
  });

  for (const id of ["methods-paragraph", "citation", "bibtex"]) {
    const source = document.getElementById(id);
    if (!source) continue;
    const control = fromTemplate("copy"), button = control.querySelector("button"), block = source.closest("pre");
    const report = (outcome) => fill(control, {}, { [id]: true, [outcome]: true });
    button.dataset.copy = id;
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(block ? source.textContent : source.textContent.replace(/[ \n]+/g, " ").trim());
        report("copied");
      } catch {
        // A page served without https has no clipboard.
        getSelection().selectAllChildren(source);
        report("selected");
      }
    });
    button.addEventListener("blur", () => report("idle"));
    report("idle");
    (block ?? source).after(control);
  }
})();

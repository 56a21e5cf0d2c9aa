// A click on anything that belongs to a skill or a method highlights all that does.
document.addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-key]");
  if (!clicked) return;
  const key = clicked.classList.contains("chosen") ? null : clicked.dataset.key;
  document.body.classList.toggle("has-choice", key !== null);
  for (const part of document.querySelectorAll("[data-key]")) {
    const isChosen = part.classList.toggle("chosen", part.dataset.key === key);
    if (part.tagName === "BUTTON") part.setAttribute("aria-pressed", isChosen);
  }
});

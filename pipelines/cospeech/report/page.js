// The report's player. It follows chart.js in one module, since a file: page can import nothing.

const video = document.querySelector("video");

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".time")) return;
  seek(Number(target.dataset.start));
  video.scrollIntoView({ block: "nearest", behavior: "smooth" });
  video.play();
});
video.onerror = () => ($("unplayable").hidden = false);
if (video.error) video.onerror();
setTimeline(JSON.parse($("timeline").textContent));
startChart(video);

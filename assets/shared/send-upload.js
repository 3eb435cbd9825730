// Sends a file to the server as a stream. `end` gets its `key`, or an `error`. A new upload ends the one under way.
(() => {
  let current = null;

  window.sendUpload = (content, { maxBytes, tooLarge }, { progress, end }) => {
    current?.abort();
    if (content.size > Number(maxBytes)) return end({ error: tooLarge });
    const request = (current = new XMLHttpRequest());
    request.open("PUT", "/uploads");
    request.responseType = "json";
    request.upload.onprogress = (event) => progress(event.loaded / (event.total || 1));
    request.onerror = () => end({ error: "The upload failed. Check that it is a file, and that paretoscope is still running." });
    request.onload = () => end(request.response ?? { error: `The server refused it (status ${request.status}).` });
    progress(0);
    request.send(content);
  };
})();
